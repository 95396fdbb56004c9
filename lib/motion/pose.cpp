#include "motion/pose.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>

#include "core/trig.h"
#include "motion/track.h"

namespace kadr::motion {
namespace {

/// Returns the bone's scale and shear, rotated by `angle`.
Affine compute_local_axes(const BonePose& bone, double angle) {
  const Vec2 x_direction = make_unit_vector(angle + bone.shear.x);
  const Vec2 y_direction =
      make_perpendicular(bone.shear.x == bone.shear.y ? x_direction : make_unit_vector(angle + bone.shear.y));
  return {x_direction * bone.scale.x, y_direction * bone.scale.y, {}};
}

/// Returns the scale of `parent_matrix` along and perpendicular to its x axis, without rotation or reflection.
Affine extract_scale(const Affine& parent_matrix) {
  const Vec2 x_direction =
      normalize_vector(parent_matrix.x_axis, -make_perpendicular(normalize_vector(parent_matrix.y_axis, {0, 1})));
  const Vec2 factors{compute_length(parent_matrix.x_axis), std::abs(cross(x_direction, parent_matrix.y_axis))};
  return Affine::make_rotation(x_direction) * Affine::make_scaling(factors) *
         Affine::make_rotation({x_direction.x, -x_direction.y});
}

/// Returns the unit-scale rotation to the direction `bone.angle` as transformed by `parent_matrix`.
Affine compute_unscaled_rotation(const BonePose& bone, const Affine& parent_matrix) {
  Affine rotation = Affine::make_rotation(normalize_vector(parent_matrix.map_vector(make_unit_vector(bone.angle))));
  if (bone.inherit == kInheritNoScale && parent_matrix.compute_determinant() < 0) rotation.y_axis = -rotation.y_axis;
  return rotation;
}

Affine compute_world_axes(const BonePose& bone, const Affine& parent_matrix) {
  switch (bone.inherit) {
    case kInheritOnlyTranslation: return compute_local_axes(bone, bone.angle);
    case kInheritNoRotationOrReflection: return extract_scale(parent_matrix) * compute_local_axes(bone, bone.angle);
    case kInheritNoScale:
    case kInheritNoScaleOrReflection:
      return compute_unscaled_rotation(bone, parent_matrix) * compute_local_axes(bone, 0);
    default: return parent_matrix * compute_local_axes(bone, bone.angle);
  }
}

template <typename Value>
void blend_discrete_value(Value& value, const Value& target, double weight) {
  if (weight >= 0.5) value = target;
}

void blend_bone(BonePose& bone, const BonePose& target, double weight) {
  bone.position = interpolate_values(bone.position, target.position, weight);
  bone.angle = interpolate_angles(bone.angle, target.angle, weight);
  bone.scale = interpolate_values(bone.scale, target.scale, weight);
  bone.shear = interpolate_values(bone.shear, target.shear, weight);
  blend_discrete_value(bone.inherit, target.inherit, weight);
}

void blend_channel(ChannelPose& channel, const ChannelPose& other, double weight) {
  const double channel_weight = interpolate_values(channel.weight, other.weight, weight);
  const bool has_no_transition = channel.next_weight == 0 && other.next_weight == 0;
  if (has_no_transition && channel.target != other.target && channel_weight != 0) {
    channel.next_target = other.target;
    channel.next_weight = other.weight * weight / channel_weight;
  } else {
    blend_discrete_value(channel, other, weight);
  }
  channel.weight = channel_weight;
}

void blend_slot(LayerPose& slot, const LayerPose& target, double weight) {
  slot.position = interpolate_values(slot.position, target.position, weight);
  slot.anchor = interpolate_values(slot.anchor, target.anchor, weight);
  slot.angle = interpolate_angles(slot.angle, target.angle, weight);
  slot.scale = interpolate_values(slot.scale, target.scale, weight);
  slot.opacity = interpolate_values(slot.opacity, target.opacity, weight);
  slot.tint = interpolate_values(slot.tint, target.tint, weight);
  slot.dark_tint = interpolate_values(slot.dark_tint, target.dark_tint, weight);
  blend_discrete_value(slot.z, target.z, weight);
  blend_discrete_value(slot.blend, target.blend, weight);
  for (const auto member : {&LayerPose::visible, &LayerPose::cel, &LayerPose::attachment}) {
    blend_discrete_value(slot.*member, target.*member, weight);
  }
  for (std::size_t i = 0; i < slot.channels.size(); ++i) blend_channel(slot.channels[i], target.channels[i], weight);
}

/// Merges items with the same shape. Otherwise each nested crossfade would double the list.
void blend_deformations(std::vector<Deformation>& deformations, std::span<const Deformation> targets, double weight) {
  for (Deformation& deformation : deformations) deformation.weight *= 1 - weight;
  for (const Deformation& target : targets) {
    auto match = std::ranges::find(deformations, target.shape, &Deformation::shape);
    if (match == deformations.end()) match = deformations.insert(match, {target.group, target.shape});
    match->weight += target.weight * weight;
  }
}

}  // namespace

Affine BonePose::compute_world_matrix(const Affine& parent_matrix) const {
  Affine matrix = compute_world_axes(*this, parent_matrix);
  matrix.origin = parent_matrix.map_point(position);
  return matrix;
}

Affine LayerPose::compute_transform() const {
  // The y axis points down, so a counter-clockwise rotation has a negative angle.
  const Vec2 x_direction = angle == 0 ? Vec2{1, 0} : make_unit_vector(-angle);
  Affine matrix{x_direction * scale.x, make_perpendicular(x_direction) * scale.y, {}};
  matrix.origin = position - matrix.map_vector(anchor);
  return matrix;
}

void blend_poses(Pose& pose, const Pose& target, double weight) {
  assert(pose.bones.size() == target.bones.size() && pose.slots.size() == target.slots.size());
  for (std::size_t i = 0; i < pose.bones.size(); ++i) blend_bone(pose.bones[i], target.bones[i], weight);
  for (std::size_t i = 0; i < pose.slots.size(); ++i) blend_slot(pose.slots[i], target.slots[i], weight);
  for (std::size_t i = 0; i < pose.constraint_parameters.size(); ++i) {
    for (std::size_t j = 0; j < kConstraintParameterCount; ++j) {
      pose.constraint_parameters[i][j] =
          interpolate_values(pose.constraint_parameters[i][j], target.constraint_parameters[i][j], weight);
    }
  }
  blend_deformations(pose.deformations, target.deformations, weight);
  blend_discrete_value(pose.sequences, target.sequences, weight);
  blend_discrete_value(pose.draw_order, target.draw_order, weight);
}

}  // namespace kadr::motion
