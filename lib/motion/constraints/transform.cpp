#include <algorithm>
#include <array>
#include <cassert>

#include "core/trig.h"
#include "motion/constraints/solvers.h"

namespace kadr::motion {
namespace {

using Property = TransformConstraint::Parameter;
using enum TransformConstraint::Parameter;

bool is_scale(Property property) { return property == kScaleX || property == kScaleY; }

/// Returns the angle from the x axis to the y axis minus 90, in degrees.
double compute_shear(const Affine& world_matrix) {
  return wrap_degrees(
      compute_angle({dot(world_matrix.x_axis, world_matrix.y_axis), world_matrix.compute_determinant()}) - 90);
}

double& get_local_property(BonePose& pose, Property property) {
  const std::array properties{&pose.angle,   &pose.position.x, &pose.position.y,
                              &pose.scale.x, &pose.scale.y,    &pose.shear.y};
  return *properties[property];
}

double compute_world_property(const Affine& world_matrix, Property property) {
  switch (property) {
    case kAngle: return compute_angle(world_matrix.x_axis);
    case kX: return world_matrix.origin.x;
    case kY: return world_matrix.origin.y;
    case kScaleX: return compute_length(world_matrix.x_axis);
    case kScaleY: return compute_length(world_matrix.y_axis);
    case kShearY: return compute_shear(world_matrix);
  }
  return 0;
}

/// Returns the source bone's `property` plus its offset. An angle in skeleton space is in [0, 360).
double compute_source_property(const TransformConstraint& constraint, BoneTree& bones, Property property) {
  const double offset = constraint.offsets[property];
  if (constraint.is_source_local) {
    BonePose source = bones.get_local_pose(constraint.source_index);
    return get_local_property(source, property) + offset;
  }
  const Affine source = bones.get_world_matrix(constraint.source_index) *
                        Affine::make_translation({constraint.offsets[kX], constraint.offsets[kY]});
  const double value = compute_world_property(source, property);
  if (property == kX || property == kY) return value;
  if (is_scale(property)) return value + offset;
  const double degrees = wrap_degrees(value + offset * get_handedness(source));
  return property == kAngle && degrees < 0 ? degrees + 360 : degrees;
}

/// Blends one property toward `value` by `mix`.
struct PropertyDriver {
  Property property;
  double value;
  double mix;
  bool is_additive;

  /// Returns the property's value at `mix` 1.
  double compute_target_value(double current_value) const {
    if (!is_additive) return value;
    return is_scale(property) ? current_value * value : current_value + value;
  }

  BonePose apply_to_pose(BonePose pose) const {
    double& current_value = get_local_property(pose, property);
    current_value = interpolate_values(current_value, compute_target_value(current_value), mix);
    return pose;
  }

  Affine apply_to_matrix(Affine world_matrix) const {
    const double current_value = compute_world_property(world_matrix, property);
    const double mixed_value = interpolate_values(current_value, compute_target_value(current_value), mix);
    const double angle_delta = wrap_degrees(compute_target_value(current_value) - current_value) * mix;
    switch (property) {
      case kAngle: return rotate_axes(world_matrix, angle_delta);
      case kX: world_matrix.origin.x = mixed_value; break;
      case kY: world_matrix.origin.y = mixed_value; break;
      case kScaleX: world_matrix.x_axis = normalize_vector(world_matrix.x_axis) * mixed_value; break;
      case kScaleY: world_matrix.y_axis = normalize_vector(world_matrix.y_axis) * mixed_value; break;
      case kShearY: world_matrix.y_axis = rotate_axes(world_matrix, angle_delta).y_axis; break;
    }
    return world_matrix;
  }
};

}  // namespace

void apply_transform_constraint(const TransformConstraint& constraint, const ConstraintParameters& parameters,
                                BoneTree& bones) {
  for (const TransformConstraint::Mapping& mapping : constraint.mappings) {
    assert(mapping.min <= mapping.max);
    if (parameters[mapping.to] == 0) continue;
    const double value = compute_source_property(constraint, bones, mapping.from) * mapping.factor + mapping.offset;
    const PropertyDriver driver{mapping.to, std::clamp(value, mapping.min, mapping.max), parameters[mapping.to],
                                constraint.is_additive};
    for (const std::uint32_t bone_index : constraint.bone_indices) {
      if (constraint.is_target_local) {
        bones.set_local_pose(bone_index, driver.apply_to_pose(bones.get_local_pose(bone_index)));
      } else {
        bones.set_world_matrix(bone_index, driver.apply_to_matrix(bones.get_world_matrix(bone_index)));
      }
    }
  }
}

}  // namespace kadr::motion
