#include "golden_fixture.h"

namespace kadr::compare {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class BakedGolden : public GoldenProject {
 protected:
  BakedGolden() {
    directory.write_file("scenes/page.png", image::RgbaImage({4, 4}, {255, 0, 0, 255}));
    directory.write_file("scenes/rig.atlas", "page.png\nred\nbounds: 0, 0, 4, 4\n");
    directory.write_file("scenes/hero.json", R"({"rig": "rig.json", "fps": 2})");
    write_rig(50);
    run_update();
  }

  /// Writes an 80x80 body at the origin, and a hand at `hand_x` that is visible only in frame 1.
  void write_rig(int hand_x, std::string_view extra_animations = "") const {
    directory.write_file("scenes/rig.json", std::format(R"({{"skeleton": {{"spine": "4.2"}}, "bones": [{{"name": "b"}}],
        "slots": [{{"name": "body", "bone": "b", "attachment": "red"}}, {{"name": "hand", "bone": "b"}}],
        "skins": [{{"name": "default", "attachments": {{"body": {{"red": {{"width": 80, "height": 80}}}},
                   "hand": {{"red": {{"x": {}, "width": 4, "height": 4}}}}}}}}],
        "animations": {{{} "wave": {{"slots": {{"hand": {{"attachment": [
            {{"time": 0.5, "name": "red"}}, {{"time": 1}}, {{"time": 1.5}}]}}}}}}}}}})",
                                                        hand_x, extra_animations));
  }

  std::vector<std::pair<std::string, ComparisonStatus>> find_failures() const {
    std::vector<std::pair<std::string, ComparisonStatus>> failures;
    for (const FrameResult& frame : run_check().frames) {
      if (frame.status != ComparisonStatus::same) failures.emplace_back(frame.name, frame.status);
    }
    return failures;
  }
};

TEST_F(BakedGolden, BoundsChangeWithinMarginAffectsOneFrame) {
  EXPECT_THAT(find_failures(), IsEmpty());
  write_rig(58);
  EXPECT_THAT(find_failures(), ElementsAre(Pair("hero/wave/frame_0001.png", ComparisonStatus::changed)));
  EXPECT_THAT(run_update().changed_names, ElementsAre("hero/wave/frame_0001.png"));
  EXPECT_THAT(find_failures(), IsEmpty());
}

TEST_F(BakedGolden, DrawOutsideCanvasFailsUntilUpdateEnlargesCanvas) {
  write_rig(0);
  run_update();
  write_rig(300);
  EXPECT_THAT(find_failures(), ElementsAre(Pair("hero/wave/frame_0001.png", ComparisonStatus::resized)));
  EXPECT_EQ(run_update().changed_names.size(), 3);
  EXPECT_THAT(find_failures(), IsEmpty());
}

TEST_F(BakedGolden, NewAnimationOrChangedScaleFailsCheck) {
  write_rig(50, R"("stand": {},)");
  EXPECT_THAT(find_failures(), ElementsAre(Pair("hero/stand/frame_0000.png", ComparisonStatus::missing_golden)));
  run_update();
  directory.write_file("scenes/hero.json", R"({"rig": "rig.json", "fps": 2, "scale": 0.5})");
  EXPECT_EQ(find_failures().size(), 4);
}

}  // namespace
}  // namespace kadr::compare
