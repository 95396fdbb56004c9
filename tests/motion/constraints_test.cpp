#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "core/trig.h"
#include "motion/constraints/solvers.h"
#include "support/points.h"
#include "support/property.h"

namespace kadr::motion {
namespace {

using enum TransformConstraint::Parameter;

MATCHER_P2(IsNearXy, x, y, "") { return compute_length(arg - Vec2{1.0 * x, 1.0 * y}) < 1e-6; }

/// Builds a skeleton incrementally and solves its constraints.
struct TestRig {
  Skeleton skeleton;
  std::vector<Affine> matrices;

  std::uint32_t add_bone(int parent_index, double length, const BonePose& pose = {}) {
    skeleton.bones.push_back({.parent_index = parent_index, .length = length});
    skeleton.rest_pose.bones.push_back(pose);
    return skeleton.bones.size() - 1;
  }

  void add_constraint(decltype(Constraint::solver) solver, const ConstraintParameters& parameters) {
    skeleton.constraints.push_back({.solver = std::move(solver)});
    skeleton.rest_pose.constraint_parameters.push_back(parameters);
  }

  /// Attaches a polyline through `knots` to slot 0, with handles at the thirds of each segment.
  void add_path(const std::vector<Vec2>& knots, const PathGeometry& geometry = {}) {
    Attachment attachment{.role = geometry, .binding = {.bones = {{add_bone(kNone, 0), {}}}}};
    for (std::size_t i = 0; i < knots.size(); ++i) {
      const Vec2 previous_knot = knots[(i + knots.size() - 1) % knots.size()];
      const Vec2 next_knot = knots[(i + 1) % knots.size()];
      attachment.points.append_range(std::array{interpolate_values(knots[i], previous_knot, 1.0 / 3), knots[i],
                                                interpolate_values(knots[i], next_knot, 1.0 / 3)});
    }
    skeleton.slots.push_back({.bone_index = attachment.binding.bones[0].bone_index, .attachment_names = {"path"}});
    skeleton.rest_pose.slots.emplace_back();
    skeleton.attachments.push_back(std::move(attachment));
    skeleton.default_skin.entries = {{0, 0, 0}};
  }

  TestRig& solve_pose() {
    Pose pose = skeleton.rest_pose;
    matrices = solve_constraints(skeleton, resolve_skins(skeleton, {}), pose);
    return *this;
  }

  Vec2 get_origin(std::size_t bone_index) const { return matrices[bone_index].origin; }
  Vec2 get_tip(std::size_t bone_index) const {
    return matrices[bone_index].map_point({skeleton.bones[bone_index].length, 0});
  }
  double get_angle(std::size_t bone_index) const { return compute_angle(matrices[bone_index].x_axis); }
};

struct IkParameters {
  Vec2 target;
  double mix = 1;
  double softness = 0;
  bool bends_clockwise = false;
  bool can_stretch = false;
  bool can_compress = false;

  operator ConstraintParameters() const {
    return {mix, softness, 1.0 * bends_clockwise, 1.0 * can_stretch, 1.0 * can_compress, target.x, target.y};
  }
};

TestRig solve_one_bone(const IkParameters& ik, const BonePose& pose = {}, bool scales_uniformly = false) {
  TestRig rig;
  rig.add_constraint(IkConstraint{.bone_index = rig.add_bone(kNone, 10, pose), .scales_uniformly = scales_uniformly},
                     ik);
  return rig.solve_pose();
}

/// The bone lengths are 30 and 40.
TestRig solve_two_bones(const IkParameters& ik, const BonePose& upper_pose = {}, int lower_inherit_mode = kInheritAll) {
  TestRig rig;
  rig.add_bone(kNone, 30, upper_pose);
  rig.add_bone(0, 40, {.position = {30, 0}, .inherit = lower_inherit_mode});
  rig.add_constraint(IkConstraint{.bone_index = 0, .child_index = 1}, ik);
  return rig.solve_pose();
}

TEST(OneBoneIk, RotatesTowardTargetByMixAlongShortestArc) {
  EXPECT_THAT(solve_one_bone({{0, 50}}).get_tip(0), IsNearXy(0, 10));
  EXPECT_NEAR(solve_one_bone({{0, 50}, 0.5}).get_angle(0), 45, 1e-9);
  EXPECT_THAT(solve_one_bone({make_unit_vector(-170), 0.5}, {.angle = 170}).get_tip(0), IsNearXy(-10, 0));
  EXPECT_THAT(solve_one_bone({{0, 50}}, {.scale = {-1, 1}, .shear = {25, 0}}).get_tip(0), IsNearXy(0, 10));
}

TEST(OneBoneIk, StretchesAndCompressesOnlyWhenEnabled) {
  EXPECT_THAT(solve_one_bone({.target = {0, 50}, .can_stretch = true}).get_tip(0), IsNearXy(0, 50));
  EXPECT_THAT(solve_one_bone({.target = {0, 5}, .can_stretch = true}).get_tip(0), IsNearXy(0, 10));
  EXPECT_THAT(solve_one_bone({.target = {0, 5}, .can_compress = true}).get_tip(0), IsNearXy(0, 5));
  EXPECT_THAT(solve_one_bone({.target = {50, 0}, .can_stretch = true}).matrices[0].y_axis, IsNearXy(0, 1));
  EXPECT_THAT(solve_one_bone({.target = {50, 0}, .can_stretch = true}, {}, true).matrices[0].y_axis, IsNearXy(0, 5));
}

TEST(OneBoneIk, ReachesTargetUnderShearedParentInEveryInheritMode) {
  for (int inherit = kInheritAll; inherit <= kInheritNoScaleOrReflection; ++inherit) {
    TestRig rig;
    rig.add_bone(kNone, 0, {.angle = 33, .scale = {2, -0.5}, .shear = {0, 20}});
    rig.add_constraint(IkConstraint{.bone_index = rig.add_bone(0, 10, {.position = {4, 5}, .inherit = inherit})},
                       IkParameters{.target = {70, -90}, .can_stretch = true});
    EXPECT_THAT(rig.solve_pose().get_tip(1), IsNearXy(70, -90)) << inherit;
  }
}

TEST(TwoBoneIk, SolvesRightTriangleInBothBendDirections) {
  for (const int inherit : {kInheritAll, kInheritOnlyTranslation}) {
    EXPECT_THAT(solve_two_bones({{50, 0}}, {}, inherit).get_tip(0), IsNearXy(18, -24));
    EXPECT_THAT(solve_two_bones({.target = {50, 0}, .bends_clockwise = true}, {}, inherit).get_tip(0),
                IsNearXy(18, 24));
    EXPECT_THAT(solve_two_bones({{50, 0}}, {}, inherit).get_tip(1), IsNearXy(50, 0));
  }
}

TEST(TwoBoneIk, HalfMixAppliesHalfOfEachRotation) {
  const TestRig half_mix = solve_two_bones({{30, 40}, 0.5});
  EXPECT_NEAR(half_mix.get_angle(0), 0, 1e-9);
  EXPECT_NEAR(half_mix.get_angle(1), 45, 1e-9);
}

TEST(TwoBoneIk, MinimizesDistanceToUnreachableTarget) {
  EXPECT_THAT(solve_two_bones({{0, 500}}).get_tip(1), IsNearXy(0, 70));
  EXPECT_THAT(solve_two_bones({{0, 4}}).get_tip(1), IsNearXy(0, 10));
  EXPECT_THAT(solve_two_bones({.target = {0, 500}, .can_stretch = true}).get_tip(1), IsNearXy(0, 500));
  EXPECT_THAT(solve_two_bones({.target = {0, 500}, .can_stretch = true}, {}, kInheritOnlyTranslation).get_tip(1),
              IsNearXy(0, 500));
}

TEST(TwoBoneIk, SoftnessEasesIntoFullExtension) {
  const auto solve_tip = [](double distance) {
    return solve_two_bones({.target = {distance, 0}, .softness = 8}).get_tip(1);
  };
  EXPECT_THAT(solve_tip(62), IsNearXy(62, 0));
  EXPECT_THAT(solve_tip(70), IsNearXy(68, 0));
  EXPECT_THAT(solve_tip(78), IsNearXy(70, 0));
  EXPECT_THAT(solve_two_bones({.target = {200, 0}, .softness = 8, .can_stretch = true}).get_tip(1), IsNearXy(70, 0));
}

TEST(TwoBoneIk, ReachesEveryForwardKinematicsTarget) {
  EXPECT_TRUE(rc::check([] {
    const auto generate_tenths = [](int min, int max) { return *rc::gen::inRange(min, max) / 10.0; };
    const auto generate_scale = [&] { return generate_tenths(5, 20) * *rc::gen::element(-1, 1); };
    TestRig rig;
    rig.add_bone(kNone, 0, {.angle = generate_tenths(0, 3600), .scale = {generate_scale(), generate_scale()}});
    rig.add_bone(
        0, 30, {.position = {3, 4}, .angle = generate_tenths(0, 3600), .scale = {generate_scale(), generate_scale()}});
    rig.add_bone(1, 40, {.position = {30, 0}, .angle = generate_tenths(0, 3600), .scale = {generate_scale(), 1}});
    const Vec2 target = rig.solve_pose().get_tip(2);

    rig.skeleton.rest_pose.bones[1].angle = rig.skeleton.rest_pose.bones[2].angle = 0;
    rig.add_constraint(IkConstraint{.bone_index = 1, .child_index = 2},
                       IkParameters{.target = target, .bends_clockwise = *rc::gen::arbitrary<bool>()});
    RC_ASSERT(compute_length(rig.solve_pose().get_tip(2) - target) < 1e-4);
  }));
}

TEST(IkConstraint, ZeroLengthsScalesAndDistancesYieldFiniteMatrices) {
  for (int zero_mask = 0; zero_mask < 64; ++zero_mask) {
    const auto mask_value = [&](int bit, double value) { return (zero_mask >> bit & 1) != 0 ? 0 : value; };
    TestRig rig;
    rig.add_bone(kNone, 0, {.scale = {mask_value(0, 1), 1}});
    rig.add_bone(0, mask_value(1, 30), {.scale = {mask_value(2, 1), mask_value(3, 1)}});
    rig.add_bone(1, mask_value(4, 30), {.position = {mask_value(1, 30), 0}});
    const ConstraintParameters parameters =
        IkParameters{.target = {mask_value(5, 20), 0}, .can_stretch = true, .can_compress = true};
    rig.add_constraint(IkConstraint{.bone_index = 1, .child_index = 2}, parameters);
    rig.add_constraint(IkConstraint{.bone_index = 2}, parameters);
    EXPECT_TRUE(std::isfinite(compute_length(rig.solve_pose().get_tip(2)))) << zero_mask;
  }
}

TransformConstraint make_copy_constraint(std::uint32_t source_index, std::uint32_t bone_index) {
  TransformConstraint constraint{.bone_indices = {bone_index}, .source_index = source_index};
  for (const auto property : {kAngle, kX, kY, kScaleX, kScaleY, kShearY})
    constraint.mappings.push_back({property, property});
  return constraint;
}

constexpr ConstraintParameters kFullMix{1, 1, 1, 1, 1, 1};

/// Bone 1, a child of bone 0, is the source, and bone 2 is constrained.
TestRig solve_transform(const TransformConstraint& constraint, const ConstraintParameters& mixes) {
  TestRig rig;
  rig.add_bone(kNone, 0, {.position = {100, 0}, .angle = 90});
  rig.add_bone(0, 1, {.position = {10, 0}, .angle = 30, .scale = {2, 3}, .shear = {0, 10}});
  rig.add_bone(kNone, 1, {.position = {0, 4}, .angle = 20, .scale = {5, 5}});
  rig.add_constraint(constraint, mixes);
  return rig.solve_pose();
}

TEST(TransformConstraint, BlendsTowardSourceTransformByMix) {
  const TestRig full_mix = solve_transform(make_copy_constraint(1, 2), kFullMix);
  EXPECT_LT(compute_length(full_mix.matrices[2].map_point({3, 7}) - full_mix.matrices[1].map_point({3, 7})), 1e-9);

  const TestRig half_mix = solve_transform(make_copy_constraint(1, 2), {0.5, 0.5, 0, 0.5});
  EXPECT_NEAR(half_mix.get_angle(2), 70, 1e-9);
  EXPECT_THAT(half_mix.get_origin(2), IsNearXy(50, 4));
  EXPECT_NEAR(compute_length(half_mix.matrices[2].x_axis), 3.5, 1e-9);
}

TEST(TransformConstraint, LocalAndAdditiveModesCombine) {
  const auto expect_transform = [](bool is_local, bool is_additive, Vec2 origin, double angle, double scale) {
    TransformConstraint constraint = make_copy_constraint(1, 2);
    constraint.is_source_local = constraint.is_target_local = is_local;
    constraint.is_additive = is_additive;
    constraint.offsets[kAngle] = 5;
    const TestRig rig = solve_transform(constraint, kFullMix);
    EXPECT_THAT(rig.get_origin(2), IsNearPoint(origin));
    EXPECT_NEAR(rig.get_angle(2), angle, 1e-9);
    EXPECT_NEAR(compute_length(rig.matrices[2].x_axis), scale, 1e-9);
  };
  expect_transform(false, false, {100, 10}, 125, 2);
  expect_transform(false, true, {100, 14}, 145, 10);
  expect_transform(true, false, {10, 0}, 35, 2);
  expect_transform(true, true, {10, 4}, 55, 10);
}

TEST(TransformConstraint, MapsPropertyToAnotherAndClampsIt) {
  TransformConstraint constraint{.bone_indices = {2}, .source_index = 1, .mappings = {{kAngle, kX, 0.5, 7}}};
  EXPECT_THAT(solve_transform(constraint, kFullMix).get_origin(2), IsNearXy(67, 4));
  constraint.mappings[0].max = 50;
  EXPECT_THAT(solve_transform(constraint, kFullMix).get_origin(2), IsNearXy(50, 4));
}

TEST(ConstraintSolver, ChangesPropagateToDescendants) {
  for (int inherit = kInheritAll; inherit <= kInheritNoScaleOrReflection; ++inherit) {
    TestRig rig;
    rig.add_bone(kNone, 0, {.position = {5, 6}, .angle = 70, .scale = {2, -3}, .shear = {0, 15}});
    rig.add_bone(kNone, 1, {.angle = 20, .scale = {1.5, 0.5}});
    rig.add_bone(1, 1, {.scale = {1, -1}, .inherit = inherit});
    rig.add_bone(2, 1, {.position = {2, 1}});
    rig.add_constraint(make_copy_constraint(0, 2), kFullMix);
    const Vec2 expected_origin = rig.solve_pose().matrices[0].map_point({2, 1});
    EXPECT_THAT(rig.get_origin(3), IsNearPoint(expected_origin, 1e-6));

    rig.add_constraint(TransformConstraint{.bone_indices = {1}, .source_index = 0, .mappings = {{kX, kX}}}, kFullMix);
    EXPECT_THAT(rig.solve_pose().get_origin(3), IsNearXy(expected_origin.x + 5, expected_origin.y)) << inherit;
  }
}

// Updating every descendant after each constraint would take 3e10 operations and exceed the test timeout.
TEST(ConstraintSolver, SolvesFullyConstrainedChainInLinearTime) {
  constexpr int kBoneCount = 250'000;
  TestRig rig;
  for (int i = 0; i < kBoneCount; ++i) {
    const std::uint32_t bone_index = rig.add_bone(i - 1, 1, {.position = {i == 0 ? 0.0 : 1.0, 0}, .angle = 90});
    rig.add_constraint(IkConstraint{.bone_index = bone_index}, IkParameters{{0, 2 * kBoneCount}});
  }
  EXPECT_THAT(rig.solve_pose().get_tip(kBoneCount - 1), IsNearXy(0, kBoneCount));
}

TEST(ConstraintSolver, LazyEvaluationMatchesEagerEvaluationExactly) {
  EXPECT_TRUE(rc::check([] {
    constexpr int kBoneCount = 8;
    const auto generate_index = [](int end) -> std::uint32_t {
      return *rc::gen::resize(100, rc::gen::inRange(0, end));
    };
    const auto generate_factor = [&] { return 0.5 + generate_index(100) / 70.0; };
    TestRig rig;
    for (int i = 0; i < kBoneCount; ++i) {
      rig.add_bone(i - 1 - static_cast<int>(generate_index(std::min(i + 1, 3))), 5,
                   {.position = {5, generate_factor()},
                    .angle = 90 * generate_factor(),
                    .scale = {generate_factor(), generate_factor()}});
    }
    Pose pose = rig.skeleton.rest_pose;
    BoneTree eager_tree(rig.skeleton, pose);
    for (int i = 0; i < 10; ++i) {
      for (std::uint32_t bone_index = 0; bone_index < kBoneCount; ++bone_index) eager_tree.get_world_matrix(bone_index);
      TransformConstraint constraint = make_copy_constraint(generate_index(kBoneCount), generate_index(kBoneCount));
      constraint.bone_indices.push_back(generate_index(kBoneCount));
      constraint.is_source_local = generate_index(2) == 0;
      constraint.is_target_local = generate_index(2) == 0;
      const ConstraintParameters mixes{0.5, 0.25, 0.75, 0.5, 0.5, 0.1};
      rig.add_constraint(constraint, mixes);
      apply_transform_constraint(constraint, mixes, eager_tree);
      eager_tree.propagate_changes();
    }
    RC_ASSERT(rig.solve_pose().matrices == std::move(eager_tree).release_world_matrices());
  }));
}

/// Constrains bones 1 to 3, of lengths 10, 30 and 20, to the path (0, 0), (100, 0), (100, 100).
TestRig solve_path(PathConstraint constraint, double position, double spacing, const PathGeometry& geometry = {}) {
  TestRig rig;
  rig.add_path({{0, 0}, {100, 0}, {100, 100}}, geometry);
  for (const double length : {10, 30, 20}) constraint.bone_indices.push_back(rig.add_bone(kNone, length, {.angle = 5}));
  rig.add_constraint(constraint, {position, spacing, 1, 1, 1});
  return rig.solve_pose();
}

TEST(PathConstraint, SpacesBonesInEachMode) {
  using enum PathConstraint::SpacingMode;
  EXPECT_THAT(solve_path({.spacing_mode = bone_length}, 0.1, 2).get_origin(3), IsNearXy(64, 0));
  EXPECT_THAT(solve_path({.spacing_mode = fixed}, 0.1, 2).get_origin(3), IsNearXy(24, 0));
  EXPECT_THAT(solve_path({.spacing_mode = fraction}, 0.1, 0.3).get_origin(3), IsNearXy(100, 40));
  EXPECT_THAT(solve_path({.spacing_mode = proportional}, 0, 1).get_origin(2), IsNearXy(50, 0));
  EXPECT_THAT(solve_path({.spacing_mode = proportional}, 0, 1).get_origin(3), IsNearXy(100, 100));
  const PathConstraint chain{.spacing_mode = proportional, .rotation_mode = PathConstraint::RotationMode::chain_scale};
  EXPECT_THAT(solve_path(chain, 0, 1).get_tip(3), IsNearXy(100, 100));
  EXPECT_THAT(solve_path({.position_is_fraction = false}, 130, 0).get_origin(1), IsNearXy(100, 30));
}

TEST(PathConstraint, RotatesBonesAtCornerInEachMode) {
  using enum PathConstraint::RotationMode;
  // Bone 2 spans the arc from 18 before the corner to 12 after it.
  EXPECT_THAT(solve_path({.rotation_mode = tangent}, 0.36, 0).get_tip(2), IsNearXy(112, 0));
  EXPECT_THAT(solve_path({.rotation_mode = tangent, .angle_offset = 90}, 0.36, 0).get_tip(2), IsNearXy(82, 30));
  EXPECT_THAT(solve_path({.rotation_mode = chain_scale}, 0.36, 0).get_tip(2), IsNearXy(100, 12));
  const Vec2 rigid_tip = Vec2{82, 0} + normalize_vector({18, 12}) * 30;
  EXPECT_THAT(solve_path({.rotation_mode = chain}, 0.36, 0).get_tip(2), IsNearPoint(rigid_tip, 1e-6));
  EXPECT_THAT(solve_path({.rotation_mode = chain}, 0.36, 0).get_origin(3), IsNearPoint(rigid_tip, 1e-6));
}

TEST(PathConstraint, ExtrapolatesOpenPathAndWrapsClosedPath) {
  EXPECT_THAT(solve_path({}, -0.25, 0).get_origin(1), IsNearXy(-50, 0));
  EXPECT_THAT(solve_path({}, 1.25, 0).get_origin(1), IsNearXy(100, 150));
  const double perimeter = 200 + 100 * std::sqrt(2.0);
  EXPECT_THAT(solve_path({.position_is_fraction = false}, 20 - 3 * perimeter, 0, {.is_closed = true}).get_origin(1),
              IsNearXy(20, 0));
}

TEST(PathConstraint, UsesRestLengthsWithoutConstantSpeed) {
  EXPECT_THAT(solve_path({}, 0.625, 0, {.rest_lengths = {10, 40}}).get_origin(1), IsNearXy(100, 50));
}

}  // namespace
}  // namespace kadr::motion
