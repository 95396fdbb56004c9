#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/trig.h"
#include "motion/constraints/solvers.h"

namespace kadr::motion {
namespace {

double compute_world_length(BoneTree& bones, std::uint32_t bone_index) {
  return bones.get_length(bone_index) * compute_length(bones.get_world_matrix(bone_index).x_axis);
}

/// Returns the arc length from each bone's path position to the next.
std::vector<double> compute_spacings(const PathConstraint& constraint, double spacing, double path_length,
                                     BoneTree& bones) {
  using enum PathConstraint::SpacingMode;
  std::vector<double> spacings;
  spacings.reserve(constraint.bone_indices.size());
  for (const std::uint32_t bone_index : constraint.bone_indices)
    spacings.push_back(compute_world_length(bones, bone_index));

  // In tangent mode, the last bone's tip needs no path position.
  const bool is_tangent_mode = constraint.rotation_mode == PathConstraint::RotationMode::tangent;
  const auto lengths = std::span(spacings).first(spacings.size() - (is_tangent_mode ? 1 : 0));
  const double total_length = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  for (std::size_t i = 0; i < spacings.size(); ++i) {
    const double rest_length = bones.get_length(constraint.bone_indices[i]);
    const double scaled_spacing = rest_length > 0 ? spacing * spacings[i] / rest_length : spacing;
    switch (constraint.spacing_mode) {
      case bone_length: spacings[i] += scaled_spacing; break;
      case fixed: spacings[i] = scaled_spacing; break;
      case fraction: spacings[i] = spacing * path_length; break;
      case proportional:
        spacings[i] = spacing * path_length *
                      (total_length > 0 ? spacings[i] / total_length : 1 / std::max<double>(lengths.size(), 1));
        break;
    }
  }
  return spacings;
}

}  // namespace

void apply_path_constraint(const PathConstraint& constraint, const ConstraintParameters& parameters,
                           const path::Spline& spline, const Affine& slot_bone_matrix, BoneTree& bones) {
  using enum PathConstraint::RotationMode;
  const double rotation_mix = parameters[PathConstraint::kMixAngle];
  const Vec2 translation_mix{parameters[PathConstraint::kMixX], parameters[PathConstraint::kMixY]};
  if (constraint.bone_indices.empty() || (rotation_mix == 0 && translation_mix == Vec2{})) return;

  const double path_length = spline.get_arc_length();
  const std::vector<double> spacings =
      compute_spacings(constraint, parameters[PathConstraint::kSpacing], path_length, bones);
  const double angle_offset = constraint.angle_offset * get_handedness(slot_bone_matrix);
  double arc_length = parameters[PathConstraint::kPosition] * (constraint.position_is_fraction ? path_length : 1);
  path::Spline::Sample sample = spline.sample_at(arc_length);
  for (std::size_t i = 0; i < constraint.bone_indices.size(); ++i) {
    const std::uint32_t bone_index = constraint.bone_indices[i];
    path::Spline::Sample next_sample = spline.sample_at(arc_length += spacings[i]);
    const Vec2 chord = next_sample.point - sample.point;

    Affine matrix = bones.get_world_matrix(bone_index);
    matrix.origin = {interpolate_values(matrix.origin.x, sample.point.x, translation_mix.x),
                     interpolate_values(matrix.origin.y, sample.point.y, translation_mix.y)};
    if (const double world_length = compute_world_length(bones, bone_index);
        constraint.rotation_mode == chain_scale && world_length > 0) {
      matrix.x_axis = matrix.x_axis * interpolate_values(1.0, compute_length(chord) / world_length, rotation_mix);
    }

    const bool uses_tangent = constraint.rotation_mode == tangent || std::abs(spacings[i]) < 1e-5;
    const double angle_delta =
        compute_angle(uses_tangent ? sample.tangent : chord) + angle_offset - compute_angle(matrix.x_axis);
    if (constraint.rotation_mode == chain && angle_offset == 0) {
      const Vec2 tip = sample.point + rotate_axes(matrix, angle_delta).x_axis * bones.get_length(bone_index);
      next_sample.point = interpolate_values(next_sample.point, tip, rotation_mix);
    }
    bones.set_world_matrix(bone_index, rotate_axes(matrix, wrap_degrees(angle_delta) * rotation_mix));
    sample = next_sample;
  }
}

}  // namespace kadr::motion
