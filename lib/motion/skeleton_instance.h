#pragma once

#include <memory>
#include <span>
#include <vector>

#include "motion/playlist.h"

namespace kadr::motion {

/// The fixed position of `pivot` from `time` until the next contact.
struct PivotContact {
  Time time = 0;
  int pivot = kOriginPivot;
  Vec2 position;
  Vec2 ground_velocity;  ///< Velocity of `position`, which cancels the stride of an in-place clip.

  Vec2 compute_position(Time current_time) const { return position + ground_velocity * (current_time - time); }
};

/// Contacts sorted by time. If `period` is positive, they repeat, offset by `stride` in each cycle.
struct ContactSequence {
  std::vector<PivotContact> contacts;
  Time period = 0;
  Vec2 stride;
};

/// A pose and its bone matrices, after constraints and root motion.
struct SolvedPose {
  Pose pose;
  std::vector<Affine> bone_matrices;  ///< Bone space to skeleton space.
  Affine to_layer;                    ///< Skeleton space to layer space: root motion, then `kFlipY`.
};

/// A skeleton with one layer's resolved skin, clip playlist and root motion: the displacement that keeps the current
/// pivot fixed. Consecutive identical cycles are stored as one cycle and a stride, so memory and per-frame cost do not
/// grow with the duration.
class SkeletonInstance {
 public:
  /// Precomputes the pivot contacts up to `last_frame_time`.
  SkeletonInstance(std::shared_ptr<const Skeleton> skeleton, std::shared_ptr<const ResolvedSkin> skin,
                   Playlist playlist, Time last_frame_time);

  const Skeleton& get_skeleton() const { return *skeleton_; }
  const ResolvedSkin& get_skin() const { return *skin_; }
  const Playlist& get_playlist() const { return playlist_; }

  SolvedPose evaluate_pose(Time time) const {
    SolvedPose result{.pose = sample_pose(*skeleton_, playlist_, time)};
    result.bone_matrices = solve_constraints(*skeleton_, *skin_, result.pose);
    result.to_layer = kFlipY * compute_root_transform(time, result.bone_matrices);
    return result;
  }

 private:
  /// Returns the skeleton-space transform that moves the pivot at `time` to its contact position.
  Affine compute_root_transform(Time time, std::span<const Affine> bone_matrices) const;

  std::shared_ptr<const Skeleton> skeleton_;
  std::shared_ptr<const ResolvedSkin> skin_;
  Playlist playlist_;
  std::vector<double> tilt_angles_;  ///< By playback: the rotation in degrees that makes its stride horizontal.
  std::vector<ContactSequence> sequences_;
};

}  // namespace kadr::motion
