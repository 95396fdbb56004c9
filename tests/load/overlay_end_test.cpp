#include <format>
#include <string_view>

#include "support/scene_directory.h"

namespace kadr::load {
namespace {

/// Returns the bone angle at `frame` with an overlay that rotates from 0 to 90 degrees in 10 frames and ends at
/// frame 28.
double compute_overlay_angle(int frame, std::string_view extra_keys) {
  const scene::Scene scene = SceneDirectory().load_layers(std::format(
      R"({{"skeleton": {{"bones": [{{"name": "arm", "length": 8, "angle": 0}}], "animations": {{"raise":
            {{"length": 10, "bones": {{"arm": {{"angle": {{"from": 0, "to": 90}}}}}}}}}}}},
          "play": [{{"clip": "raise", "over": true, "end": 28{}}}]}})",
      extra_keys));
  return inspect_bone(scene, frame, "arm").angle;
}

TEST(OverlayEnd, PlaysOnceAndHoldsUntilEnd) {
  EXPECT_DOUBLE_EQ(compute_overlay_angle(15, ""), 90);
  EXPECT_DOUBLE_EQ(compute_overlay_angle(27, ""), 90);
  EXPECT_DOUBLE_EQ(compute_overlay_angle(28, ""), 0);
}

TEST(OverlayEnd, LoopsOnlyWithRepeat) { EXPECT_DOUBLE_EQ(compute_overlay_angle(15, R"(, "repeat": true)"), 45); }

}  // namespace
}  // namespace kadr::load
