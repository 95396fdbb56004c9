#include <array>
#include <cmath>
#include <format>
#include <string_view>

#include "inspect/key_matrix.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::HasSubstr;

scene::Scene load_skeleton(std::string_view skeleton, std::string_view layer = "") {
  return SceneDirectory().load_json(
      std::format(R"({{"size": [9, 9], "last_frame": 4, "layers": [{{{} "skeleton": {{{}}}}}]}})", layer, skeleton));
}

double compute_tip_error(const scene::Scene& scene, int frame, const char* bone_name, Vec2 expected) {
  return compute_length(inspect_bone(scene, frame, bone_name).tip - expected);
}

TEST(PointPoses, TipsMatchPointsAtKeyframesAndLengthsAreConstant) {
  const scene::Scene scene = load_skeleton(R"("bones": [{"name": "a"}, {"name": "b", "parent": "a", "offset": [0, 10]}],
    "poses": {"from": {"a": [0, -100], "b": [40, -60]}, "to": {"origin": [500, 0], "a": [600, 0], "b": [600, 60]}})");

  EXPECT_LT(compute_tip_error(scene, 0, "b", {40, -60}), 1e-9);
  EXPECT_LT(compute_tip_error(scene, 4, "b", {100, 60}), 1e-9);
  EXPECT_LT(compute_tip_error(scene, 2, "a", Vec2{100, -100} / std::sqrt(2)), 1e-9);
  EXPECT_NEAR(compute_length(inspect_bone(scene, 1, "b").tip - inspect_bone(scene, 1, "b").start), 50, 1e-9);
}

TEST(PointPoses, InterpolatesAlongShortestArc) {
  const scene::Scene scene =
      load_skeleton(R"("bones": [{"name": "a"}], "poses": {"from": {"a": [-40, -30]}, "to": {"a": [-40, 30]}})");

  EXPECT_LT(compute_tip_error(scene, 2, "a", {-50, 0}), 1e-9);
}

TEST(PointPoses, BoneEaseOverridesPoseEasing) {
  const scene::Scene scene = load_skeleton(R"("bones": [{"name": "linear"}, {"name": "eased", "ease": "inertial"}],
    "poses": {"from": {"linear": [9, 0], "eased": [9, 0]}, "to": {"linear": [0, -9], "eased": [0, -9]}})");

  EXPECT_NEAR(inspect_bone(scene, 1, "linear").angle, 90 * 0.25, 1e-9);
  EXPECT_NEAR(inspect_bone(scene, 1, "eased").angle, 90 * 2 * 0.25 * 0.25, 1e-9);
}

TEST(PointPoses, ClipPosesRelativeBoneWithUnposedParent) {
  const scene::Scene scene = load_skeleton(
      R"("bones": [{"name": "a", "length": 100, "angle": 90}, {"name": "b", "parent": "a", "length": 50, "turn": 0}],
    "animations": {"point": {"poses": {"b": [30, -60]}}})",
      R"("play": "point",)");

  EXPECT_LT(compute_tip_error(scene, 0, "b", {30, -60}), 1e-9);
}

TEST(PointPoses, AveragesLengthsWithinToleranceAndRejectsOthers) {
  const auto load_arm = [](int tip_x) {
    return load_skeleton(std::format(
        R"("bones": [{{"name": "arm"}}], "poses": {{"from": {{"arm": [0, 100]}}, "to": {{"arm": [{}, 0]}}}})", tip_x));
  };

  EXPECT_LT(compute_tip_error(load_arm(106), 4, "arm", {103, 0}), 1e-9);
  EXPECT_THAT(capture_error_message([&] { load_arm(130); }),
              HasSubstr(R"(/poses/to/arm: bone "arm" is 130.0 px long in this pose, but 100.0 px)"));
}

TEST(PointPoses, RejectsIncompletePosesAndConflictingKeys) {
  const auto capture_load_error = [](std::string_view skeleton) {
    return capture_error_message([&] { load_skeleton(skeleton); });
  };

  EXPECT_THAT(
      capture_load_error(
          R"("bones": [{"name": "a"}, {"name": "b"}], "poses": {"from": {"a": [1, 0], "b": [1, 0]}, "to": {"a": [1, 0]}})"),
      HasSubstr(R"(/poses/to: the pose omits bone "b")"));
  EXPECT_THAT(capture_load_error(R"("bones": [{"name": "a", "angle": 3}], "poses": {"a": [1, 0]})"),
              HasSubstr("/bones/0/angle"));
  EXPECT_THAT(capture_load_error(R"("bones": [{"name": "a", "length": 30}], "poses": {"a": [9, 0]})"),
              HasSubstr("30.0 px in the skeleton"));
  EXPECT_THAT(capture_load_error(R"("bones": [{"name": "a", "angle": 3, "ease": "hold"}])"),
              HasSubstr("/bones/0/ease"));
}

TEST(BoneTraversal, BacktracksOverVisitedBonesAndEndsAtLastTip) {
  EXPECT_EQ(motion::traverse_bone_tree(std::array{-1, 0, -1, 1, 0}),
            (std::vector<motion::TraversalStep>{{0}, {1}, {3}, {3, true}, {1, true}, {4}, {4, true}, {0, true}, {2}}));
}

TEST(BoneTraversal, IncludesOffsetSegmentInBothDirections) {
  const std::array<inspect::InspectedBone, 3> bones{
      {{"trunk", motion::kNone, {0, 0}, {0, 9}}, {"left", 0, {-1, 9}, {-5, 9}}, {"right", 0, {0, 9}, {5, 9}}}};

  EXPECT_EQ(inspect::compute_traversal_points(bones),
            (std::vector<Vec2>{{0, 0}, {0, 9}, {-1, 9}, {-5, 9}, {-1, 9}, {0, 9}, {5, 9}}));
}

TEST(KeyMatrix, HasUnwrappedAnglesAndUnscaledLength) {
  const scene::Scene scene =
      load_skeleton(R"("bones": [{"name": "a", "length": 70, "angle": {"from": 200, "to": 720}}])", R"("scale": 2,)");

  const inspect::KeyMatrix::Link link = inspect::compute_key_matrices(scene).at(0).links.at(0);
  EXPECT_EQ(std::tuple(link.name, link.first_angle, link.last_angle, link.length), std::tuple("a", 200, 720, 70));
}

}  // namespace
}  // namespace kadr::load
