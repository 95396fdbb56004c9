#include <cassert>
#include <utility>
#include <variant>

#include "core/overloaded.h"
#include "motion/constraints/solvers.h"

namespace kadr::motion {
namespace {

/// Does nothing if the slot's active attachment is not a path.
void apply_active_path(const PathConstraint& constraint, const ConstraintParameters& parameters,
                       const Skeleton& skeleton, const ResolvedSkin& skin, const Pose& pose, BoneTree& bones) {
  const int attachment_index = find_active_attachment(skeleton, skin, pose, constraint.slot_index);
  if (attachment_index == kNone) return;
  const Attachment& attachment = skeleton.attachments[attachment_index];
  const auto* geometry = std::get_if<PathGeometry>(&attachment.role);
  if (geometry == nullptr) return;
  const path::Spline spline(
      compute_posed_vertices(attachment, pose, constraint.slot_index, bones.get_world_matrices(attachment.binding)),
      geometry->is_closed, geometry->rest_lengths);
  apply_path_constraint(constraint, parameters, spline,
                        bones.get_world_matrix(skeleton.slots[constraint.slot_index].bone_index), bones);
}

}  // namespace

std::vector<Affine> solve_constraints(const Skeleton& skeleton, const ResolvedSkin& skin, Pose& pose) {
  if (skeleton.constraints.empty()) return compute_bone_matrices(skeleton, pose);
  assert(pose.constraint_parameters.size() == skeleton.constraints.size());
  BoneTree bones(skeleton, pose);
  for (std::size_t i = 0; i < skeleton.constraints.size(); ++i) {
    if (!skin.active_constraints[i]) continue;
    const ConstraintParameters& parameters = pose.constraint_parameters[i];
    const Overloaded apply_solver{
        [&](const IkConstraint& ik) {
          if (!ik.target_index || skin.active_bones[*ik.target_index]) apply_ik_constraint(ik, parameters, bones);
        },
        [&](const TransformConstraint& transform) {
          if (skin.active_bones[transform.source_index]) apply_transform_constraint(transform, parameters, bones);
        },
        [&](const PathConstraint& path) { apply_active_path(path, parameters, skeleton, skin, pose, bones); }};
    std::visit(apply_solver, skeleton.constraints[i].solver);
    bones.propagate_changes();
  }
  return std::move(bones).release_world_matrices();
}

}  // namespace kadr::motion
