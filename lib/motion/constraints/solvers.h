#pragma once

#include "motion/constraints/bone_tree.h"
#include "path/spline.h"

// Each function requires that `bones` has no pending changes. The caller then calls `propagate_changes`.

namespace kadr::motion {

void apply_ik_constraint(const IkConstraint& ik, const ConstraintParameters& parameters, BoneTree& bones);

void apply_transform_constraint(const TransformConstraint& constraint, const ConstraintParameters& parameters,
                                BoneTree& bones);

/// `slot_bone_matrix` is the world matrix of the bone of the path's slot.
void apply_path_constraint(const PathConstraint& constraint, const ConstraintParameters& parameters,
                           const path::Spline& spline, const Affine& slot_bone_matrix, BoneTree& bones);

}  // namespace kadr::motion
