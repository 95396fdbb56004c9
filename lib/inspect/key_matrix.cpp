#include "inspect/key_matrix.h"

#include <map>
#include <ranges>

namespace kadr::inspect {
namespace {

std::vector<motion::TraversalStep> traverse_bones(std::span<const InspectedBone> bones) {
  return motion::traverse_bone_tree(
      std::ranges::to<std::vector>(std::views::transform(bones, &InspectedBone::parent_index)));
}

}  // namespace

std::vector<KeyMatrix> compute_key_matrices(const scene::Scene& scene) {
  // The ancestors distinguish the instances of a layer in a shared composition.
  std::map<std::pair<const scene::Layer*, std::vector<const scene::Layer*>>, std::vector<InspectedBone>> last_poses;
  for (InspectedLayer& instance : inspect_frame(scene, scene.last_frame))
    last_poses[{instance.layer, instance.ancestors}] = std::move(instance.bones);

  std::vector<KeyMatrix> matrices;
  for (const InspectedLayer& instance : inspect_frame(scene, 0)) {
    if (instance.bones.empty()) continue;
    KeyMatrix& matrix =
        matrices.emplace_back(KeyMatrix{.layer = instance.layer, .sweep = traverse_bones(instance.bones)});
    for (const auto& [bone, first_pose, last_pose] :
         std::views::zip(instance.layer->get_skeleton()->rig->skeleton.bones, instance.bones,
                         last_poses.at({instance.layer, instance.ancestors}))) {
      matrix.links.push_back({bone.name, first_pose.angle, last_pose.angle, bone.length});
    }
  }
  return matrices;
}

std::vector<Vec2> compute_traversal_points(std::span<const InspectedBone> bones) {
  std::vector<Vec2> points;
  const auto append_point = [&](Vec2 point) {
    if (points.empty() || compute_length(point - points.back()) > 1e-6) points.push_back(point);
  };
  for (const motion::TraversalStep step : traverse_bones(bones)) {
    const InspectedBone& bone = bones[step.bone_index];
    append_point(bone.start);
    if (!step.is_backtrack) {
      append_point(bone.tip);
    } else if (bone.parent_index != motion::kNone) {
      append_point(bones[bone.parent_index].tip);
    }
  }
  return points;
}

}  // namespace kadr::inspect
