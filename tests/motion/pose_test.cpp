#include <gmock/gmock.h>

#include <cmath>

#include "core/trig.h"
#include "motion/skeleton.h"
#include "support/points.h"
#include "support/property.h"

namespace kadr::motion {
namespace {

TEST(MorphWeights, ArePositiveAndSumToOne) {
  EXPECT_TRUE(rc::check([] {
    const auto weight = rc::gen::map(rc::gen::inRange(-2, 12), [](int tenths) { return tenths / 10.0; });
    const auto channel = rc::gen::construct<ChannelPose>(rc::gen::inRange(-1, 4), weight);
    const auto channels =
        *rc::gen::resize(8, rc::gen::container<std::vector<ChannelPose>>(rc::gen::resize(100, channel)));
    const MorphWeights weights = compute_morph_weights({}, channels);
    double total_weight = weights.neutral;
    RC_ASSERT(weights.neutral > 0);
    for (const MorphWeights::TargetWeight& target : weights.targets) {
      RC_ASSERT(target.weight > 0);
      total_weight += target.weight;
    }
    RC_ASSERT(std::abs(total_weight - 1) < 1e-12);
  }));
}

TEST(MorphWeights, AreNormalizedWhenChannelWeightsExceedOne) {
  const MorphWeights weights = compute_morph_weights({}, std::vector<ChannelPose>{{0, 1.5}, {1, 0.5}, {2, 0}});
  ASSERT_EQ(weights.targets.size(), 2);
  EXPECT_EQ(weights.neutral, 1e-6);
  EXPECT_NEAR(weights.targets[0].weight, 0.75 * (1 - 1e-6), 1e-15);
  EXPECT_NEAR(weights.targets[1].weight, 0.25 * (1 - 1e-6), 1e-15);
}

TEST(BonePose, InheritModeSelectsParentTransformComponents) {
  // Rotated by 90 degrees, scaled by 2 along x, and reflected and scaled by 3 along y.
  const Affine parent_matrix = BonePose{.position = {5, 0}, .angle = 90, .scale = {2, -3}}.compute_world_matrix({});
  const auto compute_axes = [&](Inherit mode) {
    const Affine matrix = BonePose{.position = {1, 1}, .inherit = mode}.compute_world_matrix(parent_matrix);
    EXPECT_THAT(matrix.origin, IsNearPoint({8, 2}));
    return std::pair(matrix.x_axis, matrix.y_axis);
  };
  EXPECT_THAT(compute_axes(kInheritAll), testing::Pair(IsNearPoint({0, 2}), IsNearPoint({3, 0})));
  EXPECT_THAT(compute_axes(kInheritOnlyTranslation), testing::Pair(IsNearPoint({1, 0}), IsNearPoint({0, 1})));
  EXPECT_THAT(compute_axes(kInheritNoRotationOrReflection), testing::Pair(IsNearPoint({3, 0}), IsNearPoint({0, 2})));
  EXPECT_THAT(compute_axes(kInheritNoScale), testing::Pair(IsNearPoint({0, 1}), IsNearPoint({1, 0})));
  EXPECT_THAT(compute_axes(kInheritNoScaleOrReflection), testing::Pair(IsNearPoint({0, 1}), IsNearPoint({-1, 0})));
}

TEST(BonePose, ShearRotatesEachAxis) {
  const Affine matrix = BonePose{.angle = 10, .shear = {20, -40}}.compute_world_matrix({});
  EXPECT_NEAR(compute_angle(matrix.x_axis), 30, 1e-9);
  EXPECT_NEAR(compute_angle(matrix.y_axis), 60, 1e-9);
  EXPECT_NEAR(compute_length(matrix.y_axis), 1, 1e-12);
}

TEST(BonePose, IsFiniteUnderSingularParent) {
  for (const Inherit mode : {kInheritNoRotationOrReflection, kInheritNoScale, kInheritNoScaleOrReflection}) {
    const Affine matrix = BonePose{.angle = 30, .inherit = mode}.compute_world_matrix(Affine::make_scaling({0, 0}));
    EXPECT_TRUE(std::isfinite(matrix.compute_determinant())) << mode;
  }
}

TEST(Deformation, RepeatedCrossfadesMergeEqualShapes) {
  const Displacement shape;
  Pose pose{.deformations = {{0, &shape, 1}}};
  for (int i = 0; i < 5; ++i) blend_poses(pose, Pose(pose), 0.5);
  ASSERT_EQ(pose.deformations.size(), 1);
  EXPECT_EQ(pose.deformations[0].weight, 1);
}

TEST(Deformation, OffsetsEachInfluenceInItsBoneSpace) {
  Attachment attachment{.points = {{1, 0}, {1, 0}}, .deform_group = 3};
  attachment.binding = {.bones = {{0}, {1}}, .influences = {{0, 0, 0.5}, {1, 1, 0.5}}, .influence_end_offsets = {2}};
  Animation clip;
  clip.deform_timelines.push_back({3,
                                   {{}, {{{1, {8, 0}}}}},
                                   Track<int>::make_constant(0),
                                   Track<double>(Track<double>::Keyframes{{0, 0}, {4, 1}})});
  Pose pose{.slots = {{}}};
  clip.apply_to_pose(1, pose);

  const std::vector<Affine> bone_matrices{Affine{}, Affine::make_rotation({0, 1})};
  EXPECT_THAT(compute_posed_vertices(attachment, pose, 0, bone_matrices),
              testing::ElementsAre(IsNearPoint({0.5, 1.5})));
}

}  // namespace
}  // namespace kadr::motion
