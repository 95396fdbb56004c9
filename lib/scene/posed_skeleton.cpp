#include "scene/posed_skeleton.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/overloaded.h"
#include "scene/evaluation_observer.h"

namespace kadr::scene {

PosedSkeleton::PosedSkeleton(const SkeletonLayer& layer, Time time, const Affine& layer_to_canvas)
    : rig_(*layer.rig),
      skin_(layer.instance->get_skin()),
      time_(time),
      solved_pose_(layer.instance->evaluate_pose(time)),
      layer_to_canvas_(layer_to_canvas),
      skeleton_to_canvas_(layer_to_canvas * solved_pose_.to_layer) {
  assert(rig_.sprites.size() == rig_.skeleton.attachments.size());
  assert(rig_.slot_clips.empty() || rig_.slot_clips.size() == rig_.skeleton.slots.size());
  assert(rig_.bone_strokes.empty() || rig_.bone_strokes.size() == rig_.skeleton.bones.size());
}

Vec2 PosedSkeleton::compute_bone_start(std::size_t bone_index) const {
  return skeleton_to_canvas_.map_point(solved_pose_.bone_matrices[bone_index].origin);
}

Vec2 PosedSkeleton::compute_bone_tip(std::size_t bone_index) const {
  const Vec2 local_tip{rig_.skeleton.bones[bone_index].length, 0};
  return skeleton_to_canvas_.map_point(solved_pose_.bone_matrices[bone_index].map_point(local_tip));
}

void PosedSkeleton::append_draws(std::string_view layer_name, const InheritedState& state, const SharedMask& mask,
                                 raster::DrawList& output, EvaluationObserver* observer) const {
  for (raster::Draw& draw : make_stroke_draws(state.color)) {
    if (observer != nullptr) observer->observe_draw(draw, {layer_name, state.group_color});
    append_draw(std::move(draw), mask, output);
  }

  // A clipping attachment masks the slots after it, up to and including its end slot.
  const motion::Attachment::Clipping* clipping = nullptr;
  SharedMask current_mask = mask;
  for (const std::uint32_t slot_index : motion::compute_draw_order(rig_.skeleton, solved_pose_.pose)) {
    const motion::LayerPose& pose = solved_pose_.pose.slots[slot_index];
    const int attachment_index = find_attachment(slot_index);
    if (attachment_index != motion::kNone && pose.visible != 0) {
      const motion::Attachment& attachment = rig_.skeleton.attachments[attachment_index];
      if (attachment.is_textured()) {
        raster::Draw draw = make_slot_draw(slot_index, attachment_index, state.color);
        if (observer != nullptr) {
          const auto& slot = rig_.skeleton.slots[slot_index];
          observer->observe_draw(draw, {slot.name, state.group_color, get_cel_index(slot_index, attachment_index),
                                        slot.attachment_names[pose.attachment], &attachment.morph, &pose});
        }
        append_draw(std::move(draw), make_slot_mask(slot_index, current_mask), output);
      } else if (clipping == nullptr && std::holds_alternative<motion::Attachment::Clipping>(attachment.role)) {
        clipping = &std::get<motion::Attachment::Clipping>(attachment.role);
        current_mask = make_polygon_mask(compute_vertices(slot_index, attachment_index), mask);
        continue;
      }
    }
    if (clipping != nullptr && clipping->end_slot_index == static_cast<int>(slot_index)) {
      clipping = nullptr;
      current_mask = mask;
    }
  }
}

int PosedSkeleton::find_attachment(std::uint32_t slot_index) const {
  return motion::find_active_attachment(rig_.skeleton, skin_, solved_pose_.pose, slot_index);
}

int PosedSkeleton::get_cel_index(std::uint32_t slot_index, int attachment_index) const {
  const motion::Attachment& attachment = rig_.skeleton.attachments[attachment_index];
  const motion::Pose& pose = solved_pose_.pose;
  int cel = attachment.sequence == motion::kNone ? pose.slots[slot_index].cel : pose.sequences[attachment.sequence];
  if (cel == motion::kNone) cel = attachment.default_cel;
  // A skin may replace an attachment with one that has fewer cels.
  return std::min(cel, static_cast<int>(rig_.sprites[attachment_index].cels.size()) - 1);
}

std::vector<Vec2> PosedSkeleton::compute_vertices(std::uint32_t slot_index, int attachment_index) const {
  return skeleton_to_canvas_.map_points(motion::compute_posed_vertices(
      rig_.skeleton.attachments[attachment_index], solved_pose_.pose, slot_index, solved_pose_.bone_matrices));
}

raster::Draw PosedSkeleton::make_slot_draw(std::uint32_t slot_index, int attachment_index, const Color& color) const {
  const motion::LayerPose& pose = solved_pose_.pose.slots[slot_index];
  const Sprite& sprite = rig_.sprites[attachment_index];
  assert(sprite.cels.size() > 0);
  const Cel& cel = sprite.cels[get_cel_index(slot_index, attachment_index)];
  const raster::CompositeOptions composite{color * compute_pose_color(pose) * sprite.color, pose.dark_tint, pose.blend,
                                           sprite.filter};
  if (cel.mesh) return {raster::MeshDraw{cel.mesh.get(), compute_vertices(slot_index, attachment_index)}, composite};
  const auto& [bone_index, to_bone] = rig_.skeleton.attachments[attachment_index].binding.bones[0];
  const Affine to_skeleton =
      solved_pose_.bone_matrices[bone_index] * to_bone * pose.compute_transform() * cel.to_sprite;
  return {raster::SpriteDraw{cel.texture.get(), snap_transform(skeleton_to_canvas_ * to_skeleton)}, composite};
}

SharedMask PosedSkeleton::make_slot_mask(std::uint32_t slot_index, const SharedMask& outer_mask) const {
  if (rig_.slot_clips.empty()) return outer_mask;
  const auto make_matte_mask = [&](Matte matte) {
    raster::DrawList source;
    if (const int attachment_index = find_attachment(matte.index); attachment_index != motion::kNone) {
      raster::Draw draw = make_slot_draw(matte.index, attachment_index, kWhite);
      draw.composite = {.filter = draw.composite.filter};
      append_draw(std::move(draw), make_slot_mask(matte.index, nullptr), source);
    }
    return make_mask(std::move(source), outer_mask);
  };
  const auto make_track_mask = [&](const PolygonTrack& polygon) {
    return make_polygon_mask(layer_to_canvas_.map_points(polygon.evaluate_at(time_)), outer_mask);
  };
  return std::visit(Overloaded{[&](std::monostate) { return outer_mask; }, make_track_mask, make_matte_mask},
                    rig_.slot_clips[slot_index]);
}

raster::DrawList PosedSkeleton::make_stroke_draws(const Color& color) const {
  const double scale = std::sqrt(std::abs(skeleton_to_canvas_.compute_determinant()));
  raster::DrawList draws;
  for (std::size_t bone_index = 0; bone_index < rig_.bone_strokes.size(); ++bone_index) {
    const BoneStroke& stroke = rig_.bone_strokes[bone_index];
    if (stroke.width == 0) continue;
    const raster::CompositeOptions composite{color * stroke.color};
    if (draws.empty() || draws.back().composite != composite) draws.push_back({raster::StrokeDraw{}, composite});
    std::get<raster::StrokeDraw>(draws.back().content)
        .lines.push_back({compute_bone_start(bone_index), compute_bone_tip(bone_index), stroke.width * scale});
  }
  return draws;
}

}  // namespace kadr::scene
