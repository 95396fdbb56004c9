#include <format>

#include "support/points.h"
#include "support/scene_directory.h"

namespace kadr::scene {
namespace {

constexpr int kStepFrames = 6;
/// Two legs of 100 px, each 20 degrees from the vertical at foot contact.
const double kStepLength = 2 * compute_link_vector(100, -70).x;

/// A layer with two rigid legs. `angle_error`, in degrees, is added to one keyframe of the walk cycle.
std::string format_walk_layer(const std::string& layer_keys, double angle_error = 0) {
  return std::format(R"({{"position": [10, 20], {}, "skeleton": {{
    "bones": [{{"name": "left", "length": 100, "angle": -90}}, {{"name": "right", "length": 100, "angle": -90}},
              {{"name": "arm", "length": 50, "angle": 0}}],
    "animations": {{
      "stand": {{}},
      "wave": {{"length": 5, "bones": {{"arm": {{"angle": {{"from": 0, "to": 90}}}}}}}},
      "limp": {{"length": 7, "bones": {{"left": {{"offset": {{"from": [0, 0], "to": [0, 0.001]}}}}}}}},
      "walk": {{"length": 12, "pivot": [{{"frame": 0, "value": "left"}}, {{"frame": 6, "value": "right"}}], "bones": {{
        "left": {{"angle": [{{"frame": 0, "value": -70}}, {{"frame": 6, "value": {}}}, {{"frame": 12, "value": -70}}]}},
        "right": {{"angle": [{{"frame": 0, "value": -110}}, {{"frame": 6, "value": -70}}, {{"frame": 12, "value": -110}}]}}
      }}}}}}}}}})",
                     layer_keys, -110 + angle_error);
}

Scene load_walk_scene(const std::string& play, double angle_error = 0) {
  return SceneDirectory().load_layers(format_walk_layer(R"("play": )" + play, angle_error),
                                      R"("last_frame": 9600000,)");
}

Vec2 get_hip_position(const Scene& scene, int frame) { return inspect_bone(scene, frame, "left").start; }

/// Expects the pivot foot to be stationary during each step, inclusive of both ends, which rules out a discontinuity.
void expect_stationary_feet(const Scene& scene, int first_frame, int step_count, int step_frames = kStepFrames) {
  for (int step = 0; step < step_count; ++step) {
    const int start = first_frame + step * step_frames;
    const char* const foot = step % 2 == 0 ? "left" : "right";
    for (int frame = start + 1; frame <= start + step_frames; ++frame) {
      EXPECT_THAT(inspect_bone(scene, frame, foot).tip, IsNearPoint(inspect_bone(scene, start, foot).tip, 1e-6))
          << frame;
    }
  }
}

TEST(Pivot, FixesBoneTipUntilOriginBecomesPivot) {
  const Scene scene = SceneDirectory().load_layers(R"({"skeleton": {
    "bones": [{"name": "leg", "length": 10, "angle": {"from": -60, "to": -150}}],
    "pivot": [{"frame": 0, "value": "origin"}, {"frame": 3, "value": "leg"}, {"frame": 6, "value": "origin"}]}})",
                                                   R"("last_frame": 9,)");
  EXPECT_THAT(inspect_bone(scene, 3, "leg").start, IsNearPoint({0, 0}));
  for (const int frame : {3, 4, 5, 6}) EXPECT_THAT(inspect_bone(scene, frame, "leg").tip, IsNearPoint({0, 10}));
  EXPECT_THAT(inspect_bone(scene, 9, "leg").start, IsNearPoint(Vec2{0, 10} - compute_link_vector(10, -120)));
}

TEST(Pivot, RepeatsWithSkeletonTracks) {
  const auto format_swing = [](int from, int to) {
    return std::format(R"("length": 100, "angle": {{"repeat": 12, "keys": [{{"frame": 0, "value": {0}}},
                          {{"frame": 6, "value": {1}}}, {{"frame": 12, "value": {0}}}]}})",
                       from, to);
  };
  const Scene scene = SceneDirectory().load_layers(
      R"({"skeleton": {"bones": [{"name": "left", )" + format_swing(-70, -110) + R"(}, {"name": "right", )" +
          format_swing(-110, -70) +
          R"(}], "pivot": {"repeat": 12, "keys": [{"frame": 0, "value": "left"}, {"frame": 6, "value": "right"}]}}})",
      R"("last_frame": 9600000,)");
  expect_stationary_feet(scene, 9'000'000, 4);
  EXPECT_THAT(get_hip_position(scene, 9'000'000), IsNearPoint({1'500'000 * kStepLength, 0}, 1e-4));
}

TEST(RootMotion, AccumulatesOverEveryCycle) {
  const Scene scene = load_walk_scene(R"("walk")");
  expect_stationary_feet(scene, 0, 6);
  expect_stationary_feet(scene, 9'599'976, 4);
  EXPECT_THAT(get_hip_position(scene, 0), IsNearPoint({10, 20}));
  EXPECT_THAT(get_hip_position(scene, 120'000), IsNearPoint({10 + 20'000 * kStepLength, 20}, 1e-6));
}

TEST(RootMotion, NeitherDriftsNorSlidesWithOneDegreeError) {
  const Scene scene = load_walk_scene(R"("walk")", 1);
  expect_stationary_feet(scene, 0, 6);
  expect_stationary_feet(scene, 120'000, 4);
  EXPECT_NEAR(get_hip_position(scene, 120'000).y, 20, 1e-6);
  EXPECT_NEAR(inspect_bone(scene, 0, "left").angle, -70, 1e-9);
}

TEST(RootMotion, KeepsHeightWithLargeAngleError) {
  EXPECT_NEAR(get_hip_position(load_walk_scene(R"("walk")", -25), 120'000).y, 20, 1e-6);
}

TEST(RootMotion, AccumulatesHeightWithTravelXy) {
  const Scene scene = load_walk_scene(R"([{"clip": "walk", "travel": "xy"}])", 1);
  const double height_per_cycle = compute_link_vector(100, -70).y - compute_link_vector(100, -109).y;
  expect_stationary_feet(scene, 1200, 4);
  EXPECT_NEAR(get_hip_position(scene, 1200).y, 20 + 100 * height_per_cycle, 1e-6);
}

TEST(RootMotion, TravelNoneMovesFeetAtConstantSpeed) {
  const Scene scene = load_walk_scene(R"([{"clip": "walk", "travel": "none"}])");
  EXPECT_THAT(get_hip_position(scene, 120'000), IsNearPoint({10, 20}));
  for (int frame = 1200; frame < 1206; ++frame) {
    EXPECT_THAT(inspect_bone(scene, frame + 1, "left").tip - inspect_bone(scene, frame, "left").tip,
                IsNearPoint({-kStepLength / kStepFrames, 0}));
  }
}

TEST(RootMotion, KeepsFeetStationaryAtFractionalSpeed) {
  const Scene scene = load_walk_scene(R"([{"clip": "walk", "speed": 1.2}])");
  expect_stationary_feet(scene, 100'000, 6, 5);
  EXPECT_NEAR(get_hip_position(scene, 100'000).x, 10 + 20'000 * kStepLength, 1e-5);
}

TEST(RootMotion, KeepsFeetStationaryThroughFadesAndHoldsFinalPosition) {
  const Scene scene = load_walk_scene(R"(["stand", {"clip": "walk", "start": 6, "fade": 9, "repeat": 10},
                                        {"clip": "stand", "fade": 6}, {"clip": "walk", "start": 200, "fade": 4}])");
  expect_stationary_feet(scene, 6, 20);
  const Vec2 front_foot = inspect_bone(scene, 126, "left").tip;
  for (const int frame : {127, 130, 132, 199})
    EXPECT_THAT(inspect_bone(scene, frame, "left").tip, IsNearPoint(front_foot));
  EXPECT_THAT(get_hip_position(scene, 199), IsNearPoint({front_foot.x, 20}, 1e-6));
  expect_stationary_feet(scene, 200, 6);
}

TEST(RootMotion, KeepsFeetStationaryUnderOverlayClips) {
  expect_stationary_feet(load_walk_scene(R"(["walk", {"clip": "wave", "bones": ["arm"], "repeat": true}])"), 9'000'000,
                         4);
  expect_stationary_feet(
      load_walk_scene(R"(["walk", {"clip": "limp", "over": true, "start": 40, "end": 90, "repeat": true}])"), 0, 24);
}

TEST(RootMotion, RejectsAperiodicMotionAboveStepLimit) {
  EXPECT_THAT(
      capture_error_message([] { load_walk_scene(R"(["walk", {"clip": "limp", "over": true, "repeat": true}])"); }),
      testing::HasSubstr("/layers/0: the number of pivot changes exceeds the limit of 200,000"));
}

TEST(RootMotion, StepLimitIsLowerForLargeSkeleton) {
  std::string bones = R"({"name": "foot", "length": 1, "angle": {"from": 0, "to": 9}})";
  for (int i = 1; i < 1000; ++i) bones += R"(, {"angle": 0, "name": ")" + std::to_string(i) + R"("})";
  const std::string scene = R"({"size": [1, 1], "last_frame": 6000, "layers": [{"skeleton": {
    "pivot": {"keys": [{"frame": 0, "value": "foot"}], "repeat": 1}, "bones": [)" +
                            bones + "]}}]}";
  EXPECT_THAT(capture_error_message([&] { SceneDirectory().load_json(scene); }),
              testing::HasSubstr("exceeds the limit of 5,000 for 1,000 bones and slots"));
}

}  // namespace
}  // namespace kadr::scene
