#include "inspect/inspection.h"

#include <cmath>

#include "core/overloaded.h"
#include "core/trig.h"
#include "scene/evaluation_observer.h"
#include "scene/posed_skeleton.h"

namespace kadr::inspect {
namespace {

std::vector<Vec2> compute_vertices(const raster::Draw& draw) {
  const Overloaded compute_content_vertices{
      [](const raster::SpriteDraw& sprite) {
        const double right = sprite.texture->get_size().width;
        const double bottom = sprite.texture->get_size().height;
        return sprite.to_canvas.map_points({{0, 0}, {right, 0}, {right, bottom}, {0, bottom}});
      },
      [](const raster::MeshDraw& mesh) { return mesh.vertices; },
      [](const raster::StrokeDraw& stroke) {
        std::vector<Vec2> endpoints;
        for (const auto& line : stroke.lines) endpoints.insert(endpoints.end(), {line.from, line.to});
        return endpoints;
      },
      [](const raster::PolygonDraw& polygon) { return polygon.points; },
      [](const raster::GroupDraw&) { return std::vector<Vec2>{}; }};
  return std::visit(compute_content_vertices, draw.content);
}

class Inspector final : public scene::EvaluationObserver {
 public:
  std::vector<InspectedLayer> layers;

  void enter_layer(const scene::Layer& layer) override {
    if (layer.get_sprite() != nullptr || layer.get_skeleton() != nullptr) layers.push_back({&layer, layer_stack_});
    layer_stack_.push_back(&layer);
  }

  void leave_layer() override { layer_stack_.pop_back(); }

  void observe_skeleton(const scene::PosedSkeleton& skeleton) override {
    const std::vector<motion::Bone>& bones = skeleton.get_skeleton().bones;
    const motion::SolvedPose& solved_pose = skeleton.get_solved_pose();
    std::vector<InspectedBone>& output = layers.back().bones;
    output.reserve(bones.size());
    for (std::size_t i = 0; i < bones.size(); ++i) {
      // The keyframed angle supplies full rotations; the matrix adds shear, mirroring and constraints.
      const motion::BonePose& pose = solved_pose.pose.bones[i];
      const int parent_index = bones[i].parent_index;
      const bool is_absolute = parent_index == motion::kNone || pose.inherit == motion::kInheritOnlyTranslation;
      const double keyframed_angle = pose.angle + (is_absolute ? 0 : output[parent_index].angle);
      const double correction = wrap_degrees(compute_angle(solved_pose.bone_matrices[i].x_axis) - keyframed_angle);
      output.push_back({bones[i].name, parent_index, skeleton.compute_bone_start(i), skeleton.compute_bone_tip(i),
                        std::abs(correction) < 1e-9 ? keyframed_angle : keyframed_angle + correction});
    }
  }

  void observe_draw(const raster::Draw& draw, const scene::DrawOrigin& origin) override {
    const auto* mesh_draw = std::get_if<raster::MeshDraw>(&draw.content);
    InspectedDraw& output =
        layers.back().draws.emplace_back(origin.name, compute_vertices(draw), mesh_draw ? mesh_draw->mesh : nullptr,
                                         origin.group_color * draw.composite.color, origin.cel, origin.attachment_name);
    if (origin.morph == nullptr || origin.morph->targets.empty()) return;
    const motion::MorphWeights weights = motion::compute_morph_weights(*origin.morph, origin.pose->channels);
    output.morph_weights.emplace_back("neutral", weights.neutral);
    for (const auto& [target, weight] : weights.targets)
      output.morph_weights.emplace_back(origin.morph->target_names[target], weight);
  }

 private:
  std::vector<const scene::Layer*> layer_stack_;
};

}  // namespace

std::vector<InspectedLayer> inspect_frame(const scene::Composition& composition, Time time) {
  Inspector inspector;
  raster::DrawList draws;
  scene::build_draw_list(composition, time, draws, &inspector);
  return std::move(inspector.layers);
}

}  // namespace kadr::inspect
