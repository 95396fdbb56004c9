#include "motion/constraints/bone_tree.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <utility>

#include "core/overloaded.h"
#include "core/trig.h"

namespace kadr::motion {
namespace {

/// Returns the local pose that yields `world_matrix`, or `fallback` if `parent_matrix` is singular.
BonePose compute_local_pose(const Affine& world_matrix, const Affine& parent_matrix, const BonePose& fallback) {
  const std::optional<Affine> to_parent = parent_matrix.compute_inverse();
  const std::optional<Affine> to_rotation_space = compute_rotation_space(fallback, parent_matrix).compute_inverse();
  if (!to_parent || !to_rotation_space) return fallback;
  BonePose pose{.position = to_parent->map_point(world_matrix.origin),
                .angle = compute_angle(to_rotation_space->map_vector(world_matrix.x_axis)),
                .inherit = fallback.inherit};

  const std::optional<Affine> to_unscaled = pose.compute_world_matrix(parent_matrix).compute_inverse();
  if (!to_unscaled) return fallback;
  const Affine residual = *to_unscaled * world_matrix;
  const Vec2 y_axis = residual.y_axis * get_handedness(residual);
  pose.scale = {residual.x_axis.x, compute_length(y_axis) * get_handedness(residual)};
  pose.shear.y = compute_angle(-make_perpendicular(y_axis));
  return pose;
}

}  // namespace

Affine compute_rotation_space(const BonePose& pose, const Affine& parent_matrix) {
  // A bone that inherits no scale still has its direction transformed by the full parent matrix.
  if (pose.inherit != kInheritOnlyTranslation && pose.inherit != kInheritNoRotationOrReflection) {
    return parent_matrix * Affine::make_translation(pose.position);
  }
  return BonePose{.position = pose.position, .inherit = pose.inherit}.compute_world_matrix(parent_matrix);
}

Affine rotate_axes(const Affine& world_matrix, double degrees) {
  const Affine rotation = Affine::make_rotation(make_unit_vector(degrees));
  return {rotation.map_vector(world_matrix.x_axis), rotation.map_vector(world_matrix.y_axis), world_matrix.origin};
}

BoneTree::BoneTree(const Skeleton& skeleton, Pose& pose)
    : bones_(skeleton.bones), local_poses_(pose.bones), world_matrices_(bones_.size()), nodes_(bones_.size()) {
  assert(local_poses_.size() == bones_.size());
  for (std::size_t i = 0; i < bones_.size(); ++i) {
    if (bones_[i].parent_index == kNone) continue;
    nodes_[i].next_sibling = std::exchange(nodes_[bones_[i].parent_index].first_child, static_cast<int>(i));
  }
}

const BonePose& BoneTree::get_local_pose(std::uint32_t bone_index) const {
  const auto* pending_value = std::get_if<BonePose>(&nodes_[bone_index].pending_change);
  return pending_value != nullptr ? *pending_value : local_poses_[bone_index];
}

const Affine& BoneTree::get_world_matrix(std::uint32_t bone_index) {
  const auto* pending_value = std::get_if<Affine>(&nodes_[bone_index].pending_change);
  return pending_value != nullptr ? *pending_value : update_world_matrix(bone_index);
}

Affine BoneTree::get_parent_matrix(std::uint32_t bone_index) {
  return bones_[bone_index].parent_index == kNone ? Affine{} : update_world_matrix(bones_[bone_index].parent_index);
}

std::span<const Affine> BoneTree::get_world_matrices(const SkinBinding& binding) {
  for (const SkinBinding::BoneBinding& bone_binding : binding.bones) update_world_matrix(bone_binding.bone_index);
  return world_matrices_;
}

void BoneTree::set_local_pose(std::uint32_t bone_index, const BonePose& local_pose) {
  nodes_[bone_index].pending_change = local_pose;
  changed_indices_.push_back(bone_index);
}

void BoneTree::set_world_matrix(std::uint32_t bone_index, const Affine& world_matrix) {
  nodes_[bone_index].pending_change = world_matrix;
  changed_indices_.push_back(bone_index);
}

void BoneTree::propagate_changes() {
  // Parents first: converting a world matrix to a local pose requires the parent's final matrix.
  std::ranges::sort(changed_indices_);
  for (const std::uint32_t bone_index : changed_indices_) {
    BonePose& local_pose = local_poses_[bone_index];
    const auto commit_pose = [&](const BonePose& pose) {
      local_pose = pose;
      invalidate_subtree(bone_index);
    };
    const auto commit_matrix = [&](const Affine& world_matrix) {
      commit_pose(compute_local_pose(world_matrix, get_parent_matrix(bone_index), local_pose));
      world_matrices_[bone_index] = world_matrix;
      nodes_[bone_index].is_dirty = false;
    };
    std::visit(Overloaded{[](std::monostate) {}, commit_pose, commit_matrix},
               std::exchange(nodes_[bone_index].pending_change, {}));
  }
  changed_indices_.clear();
}

std::vector<Affine> BoneTree::release_world_matrices() && {
  assert(changed_indices_.empty());
  for (std::uint32_t bone_index = 0; bone_index < bones_.size(); ++bone_index) update_world_matrix(bone_index);
  return std::move(world_matrices_);
}

const Affine& BoneTree::update_world_matrix(std::uint32_t bone_index) {
  for (int i = static_cast<int>(bone_index); i != kNone && nodes_[i].is_dirty; i = bones_[i].parent_index) {
    traversal_stack_.push_back(i);
  }
  for (; !traversal_stack_.empty(); traversal_stack_.pop_back()) {
    const std::uint32_t index = traversal_stack_.back();
    const int parent_index = bones_[index].parent_index;
    world_matrices_[index] =
        local_poses_[index].compute_world_matrix(parent_index == kNone ? Affine{} : world_matrices_[parent_index]);
    nodes_[index].is_dirty = false;
  }
  return world_matrices_[bone_index];
}

void BoneTree::invalidate_subtree(std::uint32_t root_index) {
  traversal_stack_.push_back(root_index);
  while (!traversal_stack_.empty()) {
    Node& node = nodes_[traversal_stack_.back()];
    traversal_stack_.pop_back();
    if (std::exchange(node.is_dirty, true)) continue;
    for (int child = node.first_child; child != kNone; child = nodes_[child].next_sibling) {
      traversal_stack_.push_back(child);
    }
  }
}

}  // namespace kadr::motion
