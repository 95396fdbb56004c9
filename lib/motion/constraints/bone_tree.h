#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "motion/skeleton.h"

namespace kadr::motion {

/// The bone hierarchy that constraints read and write, as local poses (parent space) or world matrices (skeleton
/// space). A write is visible only in that bone and representation until `propagate_changes`. World matrices are
/// recomputed lazily, so the cost of a constraint does not depend on the number of descendants.
class BoneTree {
 public:
  BoneTree(const Skeleton& skeleton, Pose& pose);

  double get_length(std::uint32_t bone_index) const { return bones_[bone_index].length; }
  const BonePose& get_local_pose(std::uint32_t bone_index) const;
  const Affine& get_world_matrix(std::uint32_t bone_index);
  Affine get_parent_matrix(std::uint32_t bone_index);
  /// Returns world matrices by bone index. Only those of `binding.bones` are guaranteed to be current.
  std::span<const Affine> get_world_matrices(const SkinBinding& binding);

  void set_local_pose(std::uint32_t bone_index, const BonePose& local_pose);
  void set_world_matrix(std::uint32_t bone_index, const Affine& world_matrix);
  /// Commits the pending changes to both representations and invalidates the descendants.
  void propagate_changes();

  std::vector<Affine> release_world_matrices() &&;

 private:
  struct Node {
    int first_child = kNone;
    int next_sibling = kNone;
    bool is_dirty = true;  ///< If true, so are all descendants.
    std::variant<std::monostate, BonePose, Affine> pending_change;
  };

  const Affine& update_world_matrix(std::uint32_t bone_index);
  void invalidate_subtree(std::uint32_t root_index);

  std::span<const Bone> bones_;
  std::span<BonePose> local_poses_;
  std::vector<Affine> world_matrices_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> changed_indices_;
  std::vector<std::uint32_t> traversal_stack_;
};

/// Returns the space in which `pose.angle` is measured: the inherited components of `parent_matrix`, with the origin at
/// the bone's position.
Affine compute_rotation_space(const BonePose& pose, const Affine& parent_matrix);

/// Rotates `world_matrix` about its origin.
Affine rotate_axes(const Affine& world_matrix, double degrees);

/// Returns -1 if `space` is reflected, which reverses angles, and 1 otherwise.
inline double get_handedness(const Affine& space) { return space.compute_determinant() < 0 ? -1 : 1; }

}  // namespace kadr::motion
