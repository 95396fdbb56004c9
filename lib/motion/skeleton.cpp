#include "motion/skeleton.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace kadr::motion {

ResolvedSkin resolve_skins(const Skeleton& skeleton, std::span<const std::uint32_t> skin_indices) {
  ResolvedSkin result{.active_bones = std::vector<bool>(skeleton.bones.size())};
  for (const Slot& slot : skeleton.slots) result.attachments.emplace_back(slot.attachment_names.size(), kNone);
  for (const Constraint& constraint : skeleton.constraints)
    result.active_constraints.push_back(!constraint.requires_skin);
  const auto merge_skin = [&](const Skin& skin) {
    for (const auto& [slot_index, name_index, attachment_index] : skin.entries)
      result.attachments[slot_index][name_index] = static_cast<int>(attachment_index);
    for (const std::uint32_t index : skin.constraint_indices) result.active_constraints[index] = true;
    // The ancestors of a listed bone are also active, because its matrix depends on them.
    for (const int index : skin.bone_indices) select_bone_and_ancestors(skeleton, index, result.active_bones);
  };
  merge_skin(skeleton.default_skin);
  for (const std::uint32_t index : skin_indices) merge_skin(skeleton.skins[index]);
  for (std::size_t i = 0; i < skeleton.bones.size(); ++i) {
    if (!skeleton.bones[i].requires_skin) result.active_bones[i] = true;
  }
  return result;
}

void select_bone_and_ancestors(const Skeleton& skeleton, int bone_index, std::vector<bool>& bone_mask) {
  for (; bone_index != kNone && !bone_mask[bone_index]; bone_index = skeleton.bones[bone_index].parent_index)
    bone_mask[bone_index] = true;
}

int find_active_attachment(const Skeleton& skeleton, const ResolvedSkin& skin, const Pose& pose,
                           std::uint32_t slot_index) {
  const int name_index = pose.slots[slot_index].attachment;
  if (name_index == kNone || !skin.active_bones[skeleton.slots[slot_index].bone_index]) return kNone;
  return skin.attachments[slot_index][name_index];
}

std::vector<Affine> compute_bone_matrices(const Skeleton& skeleton, const Pose& pose) {
  assert(pose.bones.size() == skeleton.bones.size());
  std::vector<Affine> matrices(skeleton.bones.size());
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const int parent_index = skeleton.bones[i].parent_index;
    assert(parent_index < static_cast<int>(i));
    matrices[i] = pose.bones[i].compute_world_matrix(parent_index == kNone ? Affine{} : matrices[parent_index]);
  }
  return matrices;
}

std::vector<Vec2> compute_posed_vertices(const Attachment& attachment, const Pose& pose, std::uint32_t slot_index,
                                         std::span<const Affine> bone_matrices) {
  const LayerPose& slot_pose = pose.slots[slot_index];
  if (attachment.deform_group == kNone && attachment.morph.targets.empty()) {
    return skin_vertices(attachment.binding, attachment.points, slot_pose.compute_transform(), bone_matrices);
  }
  std::vector<Vec2> points = attachment.points;
  for (const auto& [group, shape, weight] : pose.deformations) {
    if (group == attachment.deform_group) shape->add_to_points(points, weight);
  }
  apply_morph(attachment.morph, slot_pose.channels, points);
  return skin_vertices(attachment.binding, points, slot_pose.compute_transform(), bone_matrices);
}

std::vector<std::uint32_t> compute_draw_order(const Skeleton& skeleton, const Pose& pose) {
  std::vector<std::uint32_t> order(skeleton.slots.size());
  if (pose.draw_order == kNone) {
    std::ranges::iota(order, 0U);
  } else {
    order = skeleton.draw_orders[pose.draw_order];
  }
  const auto get_z = [&](std::uint32_t slot_index) { return pose.slots[slot_index].z; };
  if (!std::ranges::is_sorted(order, {}, get_z)) std::ranges::stable_sort(order, {}, get_z);
  return order;
}

std::vector<TraversalStep> traverse_bone_tree(std::span<const int> parent_indices) {
  // Filled in reverse order, so that the child with the lowest index is popped first.
  std::vector<TraversalStep> stack;
  std::vector<std::vector<TraversalStep>> children(parent_indices.size());
  for (auto bone_index = static_cast<std::uint32_t>(parent_indices.size()); bone_index-- > 0;) {
    (parent_indices[bone_index] < 0 ? stack : children[parent_indices[bone_index]]).push_back({bone_index});
  }

  std::vector<TraversalStep> steps;
  while (!stack.empty()) {
    const TraversalStep step = steps.emplace_back(stack.back());
    stack.pop_back();
    if (step.is_backtrack) continue;
    stack.push_back({step.bone_index, true});
    stack.append_range(children[step.bone_index]);
  }
  while (!steps.empty() && steps.back().is_backtrack) steps.pop_back();
  return steps;
}

}  // namespace kadr::motion
