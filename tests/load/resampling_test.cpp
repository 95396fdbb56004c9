#include <format>
#include <string>
#include <tuple>

#include "spine/test_rig.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Loads a 24 fps scene at the output rate `fps`. `angle` is the track of its bone "arm".
scene::Scene load_at_rate(FrameRate fps, const std::string& keys,
                          const std::string& angle = R"({"from": 0, "to": 90})") {
  return SceneDirectory().load_json(
      std::format(R"({{"size": [8, 8], {} "layers": [{{"bones": {{"arm": {{"angle": {}}}}},
      "skeleton": {{"bones": [{{"name": "arm", "angle": 0}}]}}}}]}})",
                  keys, angle),
      {.fps = fps});
}

std::string format_linear_track(int last_frame) {
  return std::format(R"([{{"frame": 0, "value": 0}}, {{"frame": {}, "value": 90}}])", last_frame);
}

TEST(Resampling, KeepsDuration) {
  for (const auto& [fps, expected] : {std::tuple(FrameRate{12, 1}, 240),
                                      {{24, 1}, 480},
                                      {{60, 1}, 1200},
                                      {{30000, 1001}, 599},
                                      {{24000, 1001}, 480}}) {
    EXPECT_EQ(load_at_rate(fps, R"("last_frame": 479,)").get_frame_count(), expected);
    EXPECT_EQ(load_at_rate(fps, "", format_linear_track(479)).get_frame_count(), expected);
    EXPECT_EQ(load_at_rate(fps, R"("last_frame": 480, "loop": true,)").get_frame_count(), expected);
  }
}

TEST(Resampling, KeepsStillImageAsOneFrame) { EXPECT_EQ(load_at_rate({60, 1}, "", "0").get_frame_count(), 1); }

TEST(Resampling, SamplesKeyPairAtSameTimes) {
  const scene::Scene scene = load_at_rate({60, 1}, R"("last_frame": 9,)");
  EXPECT_NEAR(inspect_bone(scene, 10, "arm").angle, 40, 1e-9);  // Authored frame 4 of 9.
  EXPECT_NEAR(inspect_bone(scene, 24, "arm").angle, 90, 1e-9);
}

TEST(Resampling, RetimesLoopToEqualSteps) {
  for (const scene::Scene& scene : {load_at_rate({8, 1}, R"("loop": true, "last_frame": 16,)"),
                                    load_at_rate({8, 1}, R"("loop": true,)", format_linear_track(16))}) {
    ASSERT_EQ(scene.get_frame_count(), 5);
    for (int frame = 0; frame < 5; ++frame) EXPECT_NEAR(inspect_bone(scene, frame, "arm").angle, 18 * frame, 1e-9);
    EXPECT_THAT(scene.notes, ElementsAre(HasSubstr("from 0.66667 s to 0.625 s")));
  }
  EXPECT_THAT(load_at_rate({12, 1}, R"("loop": true, "last_frame": 16,)").notes, IsEmpty());
}

TEST(Resampling, ConvertsGoldenFrames) {
  const std::string keys = R"("last_frame": 479, "golden": [0, 240, 479],)";
  EXPECT_THAT(load_at_rate({12, 1}, keys).golden_frames, ElementsAre(0, 120, 239));
  EXPECT_THAT(load_at_rate({60, 1}, keys).golden_frames, ElementsAre(0, 600, 1197));
}

/// Bone "b" moves right at 30 units a second for 20 frames at 30 fps, and then jumps to `final_x`.
std::string format_translation_timeline(int final_x) {
  return std::format(R"("bones": {{"b": {{"translate": [{{"x": 0}}, {{"time": 0.6, "x": 18}},
      {{"time": 0.6667, "x": {}}}]}}}})",
                     final_x);
}

TEST(Resampling, RetimesBakedLoop) {
  const scene::Scene scene =
      spine::TestRig{.animation = format_translation_timeline(0)}.bake_scenes({.fps = FrameRate{8, 1}}).at(0);
  ASSERT_EQ(scene.get_frame_count(), 5);
  EXPECT_NEAR(inspect_bone(scene, 4, "b").start.x - inspect_bone(scene, 0, "b").start.x, 16, 1e-6);
  EXPECT_THAT(scene.notes, ElementsAre(HasSubstr("from 0.66667 s to 0.625 s")));
}

TEST(Resampling, KeepsDurationOfBakedAnimation) {
  const spine::TestRig rig{.animation = format_translation_timeline(20)};
  EXPECT_EQ(rig.bake_scenes().at(0).get_frame_count(), 21);
  EXPECT_EQ(rig.bake_scenes({.fps = FrameRate{60, 1}}).at(0).get_frame_count(), 42);
}

TEST(Resampling, DoesNotRetimeBakeFileAtAuthoredRate) {
  const scene::Scene scene =
      spine::TestRig{.animation = format_translation_timeline(0)}.load_bake_file(R"(, "fps": 8)").at(0);
  EXPECT_NEAR(inspect_bone(scene, 4, "b").start.x - inspect_bone(scene, 0, "b").start.x, 15, 1e-6);
  EXPECT_THAT(scene.notes, ElementsAre(HasSubstr("5.334 frames at 8 fps")));
}

}  // namespace
}  // namespace kadr::load
