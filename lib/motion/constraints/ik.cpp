#include <algorithm>
#include <cmath>
#include <optional>

#include "core/trig.h"
#include "motion/constraints/solvers.h"

namespace kadr::motion {
namespace {

bool is_enabled(double parameter) { return parameter > 0.5; }

/// Returns the local angle that aims `bone` at `target`, or `bone.angle` if the direction is undefined.
double compute_aim_angle(const BonePose& bone, const Affine& parent_matrix, Vec2 target) {
  const Affine rotation_space = compute_rotation_space(bone, parent_matrix);
  const std::optional<Affine> to_rotation_space = rotation_space.compute_inverse();
  if (!to_rotation_space || target == rotation_space.origin) return bone.angle;
  return compute_angle(to_rotation_space->map_vector(target - rotation_space.origin)) - bone.shear.x +
         (bone.scale.x < 0 ? 180 : 0);
}

void scale_bone(BonePose& bone, double factor, bool is_uniform) {
  bone.scale.x *= factor;
  if (is_uniform) bone.scale.y *= factor;
}

void solve_one_bone_ik(const IkConstraint& ik, const ConstraintParameters& parameters, Vec2 target, BoneTree& bones) {
  const Affine parent_matrix = bones.get_parent_matrix(ik.bone_index);
  BonePose pose = bones.get_local_pose(ik.bone_index);
  const double mix = parameters[IkConstraint::kMix];
  BonePose aimed_pose = pose;
  aimed_pose.angle = compute_aim_angle(pose, parent_matrix, target);
  pose.angle = interpolate_angles(pose.angle, aimed_pose.angle, mix);

  const Affine world_matrix = aimed_pose.compute_world_matrix(parent_matrix);
  const double max_reach = compute_length(world_matrix.x_axis) * bones.get_length(ik.bone_index);
  const double distance = compute_length(target - world_matrix.origin);
  if (max_reach > 0 &&
      is_enabled(parameters[distance > max_reach ? IkConstraint::kStretch : IkConstraint::kCompress])) {
    scale_bone(pose, interpolate_values(1.0, distance / max_reach, mix), ik.scales_uniformly);
  }
  bones.set_local_pose(ik.bone_index, pose);
}

/// Two bones, with the upper bone on the x axis and the joint at (`upper_length`, 0). The tip moves on an ellipse about
/// the joint, which is a circle if the upper bone's scale is uniform.
struct TwoBoneChain {
  double upper_length = 0;
  Vec2 radii;

  Vec2 compute_tip(double cosine) const {
    return {upper_length + radii.x * cosine, radii.y * std::sqrt(1 - cosine * cosine)};
  }

  /// Returns the tip position with y >= 0 whose distance from the origin is closest to `distance`.
  Vec2 solve_tip(double distance) const {
    // |tip|^2 - distance^2 = a c^2 + 2 b c + k, where c is the cosine of the joint angle.
    const double a = radii.x * radii.x - radii.y * radii.y;
    const double b = upper_length * radii.x;
    const double k = upper_length * upper_length + radii.y * radii.y - distance * distance;
    // The root with the smaller joint angle, in a form that is also valid for a circle (a = 0).
    const double root = -k / (b + std::sqrt(b * b - a * k));
    if (std::abs(root) <= 1) return compute_tip(root);

    const auto compute_error = [&](double cosine) { return std::abs(compute_length(compute_tip(cosine)) - distance); };
    double best_cosine = 1;
    for (const double extremum : {-1.0, -b / a}) {
      if (std::abs(extremum) <= 1 && compute_error(extremum) < compute_error(best_cosine)) best_cosine = extremum;
    }
    return compute_tip(best_cosine);
  }
};

/// Returns min(`distance`, `max_reach`), smoothed by a parabola within `softness` of `max_reach`.
double soften_distance(double distance, double max_reach, double softness) {
  const double soft_distance = std::min(distance - (max_reach - softness), 2 * softness);
  return soft_distance > 0 ? max_reach - softness + soft_distance - soft_distance * soft_distance / (4 * softness)
                           : distance;
}

bool inherits_scale(const BonePose& bone) {
  return bone.inherit == kInheritAll || bone.inherit == kInheritNoRotationOrReflection;
}

void solve_two_bone_ik(const IkConstraint& ik, const ConstraintParameters& parameters, Vec2 target, BoneTree& bones) {
  const Affine parent_matrix = bones.get_parent_matrix(ik.bone_index);
  BonePose upper = bones.get_local_pose(ik.bone_index);
  BonePose lower = bones.get_local_pose(*ik.child_index);
  const Affine rotation_space = compute_rotation_space(upper, parent_matrix);
  const std::optional<Affine> to_rotation_space = rotation_space.compute_inverse();
  if (!to_rotation_space) return;

  // There is no closed-form solution with shear, or with an off-axis joint under non-uniform scale or `kStretch`.
  const Vec2 upper_scale{std::abs(upper.scale.x), std::abs(upper.scale.y)};
  const bool has_uniform_scale = std::abs(upper_scale.x - upper_scale.y) < 1e-4;
  const bool can_stretch = is_enabled(parameters[IkConstraint::kStretch]);
  upper.shear = {};
  if (!has_uniform_scale || can_stretch) lower.position.y = 0;

  const Affine upper_matrix = upper.compute_world_matrix(parent_matrix);
  const auto measure_length = [&](Vec2 world_vector) {
    return compute_length(to_rotation_space->map_vector(world_vector));
  };
  const Vec2 joint{lower.position.x * upper.scale.x, lower.position.y * upper.scale.y};
  const Vec2 ellipse_scale{
      1, inherits_scale(lower) && !has_uniform_scale && upper_scale.x > 0 ? upper_scale.y / upper_scale.x : 1};
  const double lower_length =
      bones.get_length(*ik.child_index) * std::abs(lower.scale.x) *
      measure_length(inherits_scale(lower) ? upper_matrix.x_axis : normalize_vector(upper_matrix.x_axis));
  const TwoBoneChain chain{measure_length(upper_matrix.map_vector(lower.position)), ellipse_scale * lower_length};

  const double max_reach = chain.upper_length + chain.radii.x;
  const Vec2 local_target = to_rotation_space->map_point(target);
  const double softness = std::max(parameters[IkConstraint::kSoftness], 0.0) * upper_scale.x;
  const double distance = soften_distance(compute_length(local_target), max_reach, softness);
  Vec2 tip = chain.solve_tip(distance);
  if (is_enabled(parameters[IkConstraint::kBendClockwise])) tip.y = -tip.y;
  const double chain_angle = compute_angle(local_target) - compute_angle(tip);

  BonePose solved_pose = upper;
  solved_pose.angle = chain_angle - compute_angle(joint);
  const Affine solved_matrix = solved_pose.compute_world_matrix(parent_matrix);
  const Vec2 joint_to_tip =
      Affine::make_rotation(make_unit_vector(chain_angle)).map_vector(tip - Vec2{chain.upper_length, 0});
  const Vec2 tip_position = solved_matrix.map_point(lower.position) + rotation_space.map_vector(joint_to_tip);

  const double mix = parameters[IkConstraint::kMix];
  upper.angle = interpolate_angles(upper.angle, solved_pose.angle, mix);
  lower.angle = interpolate_angles(lower.angle, compute_aim_angle(lower, solved_matrix, tip_position), mix);
  if (can_stretch && has_uniform_scale && softness == 0 && distance > max_reach && max_reach > 0) {
    const double factor = interpolate_values(1.0, distance / max_reach, mix);
    scale_bone(upper, factor, ik.scales_uniformly);
    if (!inherits_scale(lower)) scale_bone(lower, factor, ik.scales_uniformly);
  }
  bones.set_local_pose(ik.bone_index, upper);
  bones.set_local_pose(*ik.child_index, lower);
}

}  // namespace

void apply_ik_constraint(const IkConstraint& ik, const ConstraintParameters& parameters, BoneTree& bones) {
  if (parameters[IkConstraint::kMix] == 0) return;
  Vec2 target{parameters[IkConstraint::kTargetX], parameters[IkConstraint::kTargetY]};
  if (ik.target_index) target = bones.get_world_matrix(*ik.target_index).map_point(target);
  (ik.child_index ? solve_two_bone_ik : solve_one_bone_ik)(ik, parameters, target, bones);
}

}  // namespace kadr::motion
