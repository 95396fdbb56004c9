#include "motion/playlist.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>
#include <variant>

#include "core/overloaded.h"

namespace kadr::motion {
namespace {

/// Rises linearly from 0 at `start` to 1 at `start + duration`.
double evaluate_ramp(Time time, Time start, Time duration) {
  if (time + kTimeEpsilon >= start + duration) return 1;
  return time > start ? (time - start) / duration : 0;
}

void blend_or_replace_pose(Pose& pose, Pose target_pose, double weight) {
  if (weight < 1) {
    blend_poses(pose, target_pose, weight);
  } else {
    pose = std::move(target_pose);
  }
}

void apply_playbacks(std::span<const ClipPlayback> playbacks, Time time, Pose& pose) {
  if (playbacks.empty()) return;
  if (playbacks.size() == 1 && playbacks[0].compute_weight(time) == 1) {
    playbacks[0].clip->apply_to_pose(playbacks[0].compute_clip_time(time), pose);
    return;
  }
  const Pose base_pose = pose;
  for (const ClipPlayback& playback : playbacks) {
    Pose clip_pose = base_pose;
    playback.clip->apply_to_pose(playback.compute_clip_time(time), clip_pose);
    blend_or_replace_pose(pose, std::move(clip_pose), playback.compute_weight(time));
  }
}

bool affects_masked_bone(const Constraint& constraint, const std::vector<bool>& bone_mask) {
  const auto is_in_mask = [&](std::uint32_t bone_index) { return bone_mask[bone_index]; };
  return std::visit(
      Overloaded{[&](const IkConstraint& ik) { return is_in_mask(ik.child_index.value_or(ik.bone_index)); },
                 [&](const auto& solver) { return std::ranges::any_of(solver.bone_indices, is_in_mask); }},
      constraint.solver);
}

/// Restores from `base_pose` the bones outside `bone_mask`, and the constraints that affect no bone inside it.
void apply_bone_mask(const std::vector<bool>& bone_mask, const Skeleton& skeleton, const Pose& base_pose,
                     Pose& clip_pose) {
  assert(bone_mask.size() <= clip_pose.bones.size());
  for (std::size_t bone_index = 0; bone_index < bone_mask.size(); ++bone_index) {
    if (!bone_mask[bone_index]) clip_pose.bones[bone_index] = base_pose.bones[bone_index];
  }
  for (std::size_t i = 0; i < skeleton.constraints.size(); ++i) {
    if (!affects_masked_bone(skeleton.constraints[i], bone_mask))
      clip_pose.constraint_parameters[i] = base_pose.constraint_parameters[i];
  }
}

void apply_overlay(const ClipOverlay& overlay, const Skeleton& skeleton, Time time, Pose& pose) {
  const ClipPlayback& playback = overlay.playback;
  const double weight = playback.compute_weight(time) * (1 - evaluate_ramp(time, overlay.end, playback.fade_duration));
  if (weight == 0) return;
  Pose clip_pose = pose;
  playback.clip->apply_to_pose(playback.compute_clip_time(time), clip_pose);
  if (!overlay.bone_mask.empty()) apply_bone_mask(overlay.bone_mask, skeleton, pose, clip_pose);
  blend_or_replace_pose(pose, std::move(clip_pose), weight);
}

}  // namespace

Time ClipPlayback::compute_clip_time(Time time) const {
  assert(clip != nullptr && speed > 0);
  if (clip->duration == 0) return 0;
  const Phase phase = compute_phase(std::max(time - start, 0.0) * speed, clip->duration);
  const double last_cycle = std::ceil(cycle_count) - 1;
  if (phase.cycle_count < last_cycle) return phase.remainder;
  const Time final_time = (cycle_count - last_cycle) * clip->duration;
  return phase.cycle_count > last_cycle ? final_time : std::min(phase.remainder, final_time);
}

double ClipPlayback::compute_weight(Time time) const { return evaluate_ramp(time, start, fade_duration); }

std::span<const ClipPlayback> Playlist::find_active_playbacks(Time time) const {
  const auto end = std::ranges::upper_bound(playbacks, time + kTimeEpsilon, {}, &ClipPlayback::start);
  auto first = end;
  while (first != playbacks.begin()) {
    if ((--first)->compute_weight(time) == 1) break;
  }
  return {first, end};
}

Pose sample_pose(const Skeleton& skeleton, const Playlist& playlist, Time time) {
  Pose pose = skeleton.rest_pose;
  skeleton.base_tracks.apply_to_pose(time, pose);
  apply_playbacks(playlist.find_active_playbacks(time), time, pose);
  for (const ClipOverlay& overlay : playlist.overlays) apply_overlay(overlay, skeleton, time, pose);
  playlist.override_tracks.apply_to_pose(time, pose);
  return pose;
}

}  // namespace kadr::motion
