#pragma once

#include <string_view>
#include <vector>

#include "scene/layer_draws.h"

namespace kadr::scene {

class EvaluationObserver;

/// A skeleton layer evaluated at one time. Positions are in canvas pixels. `layer` must outlive it.
class PosedSkeleton {
 public:
  PosedSkeleton(const SkeletonLayer& layer, Time time, const Affine& layer_to_canvas);

  const motion::Skeleton& get_skeleton() const { return rig_.skeleton; }
  const motion::SolvedPose& get_solved_pose() const { return solved_pose_; }
  Vec2 compute_bone_start(std::size_t bone_index) const;
  Vec2 compute_bone_tip(std::size_t bone_index) const;

  /// Appends the bone strokes and then the slots in draw order. `mask` and `observer` may be null.
  void append_draws(std::string_view layer_name, const InheritedState& state, const SharedMask& mask,
                    raster::DrawList& output, EvaluationObserver* observer) const;

 private:
  /// Returns `kNone` for an empty slot. Ignores the slot's visibility.
  int find_attachment(std::uint32_t slot_index) const;
  int get_cel_index(std::uint32_t slot_index, int attachment_index) const;
  std::vector<Vec2> compute_vertices(std::uint32_t slot_index, int attachment_index) const;

  /// The attachment must be textured. `color` multiplies the slot's colour.
  raster::Draw make_slot_draw(std::uint32_t slot_index, int attachment_index, const Color& color) const;
  SharedMask make_slot_mask(std::uint32_t slot_index, const SharedMask& outer_mask) const;
  /// One draw for each run of bones with equal colour.
  raster::DrawList make_stroke_draws(const Color& color) const;

  const Rig& rig_;
  const motion::ResolvedSkin& skin_;
  Time time_;
  motion::SolvedPose solved_pose_;
  Affine layer_to_canvas_;
  Affine skeleton_to_canvas_;
};

}  // namespace kadr::scene
