#include "preview/preview.h"

#include <algorithm>
#include <array>

#include <gmock/gmock.h>

#include "load/load_scene.h"
#include "preview/curves.h"
#include "support/image_matchers.h"
#include "support/temporary_directory.h"

namespace kadr::preview {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

class Preview : public testing::Test {
 protected:
  Preview() {
    directory.write_file("dot.png", image::RgbaImage({4, 4}, {255, 0, 0, 255}));
    scene = load::load_scene(directory.write_file("scene.json", R"({"size": [200, 100], "last_frame": 4, "layers": [
      {"name": "<b>&", "position": [100, 90], "skeleton": {"color": "#00ff00", "bones": [
        {"name": "trunk", "length": 40, "angle": 90},
        {"name": "animated", "parent": "trunk", "length": 30, "angle": {"from": 180, "to": 90, "ease": "inertial"}},
        {"name": "static", "parent": "trunk", "length": 20, "angle": 0}]}},
      {"name": "dot", "sprite": "dot.png", "mesh": {"grid": [1, 1]},
       "morph": {"targets": {"wide": {"offsets": {"1": [2, 0]}}},
                 "channels": [{"target": "wide", "weight": [{"frame": 1, "value": 0}, {"frame": 2, "value": 0.5}, {"frame": 3, "value": 0}]}]}}]})"));
  }

  static auto count_pixels(const image::RgbaImage& image, Rgba color) {
    return std::ranges::count(image.get_pixels(), color);
  }

  TemporaryDirectory directory;
  scene::Scene scene;
};

TEST(SampleFrames, UsesIntegerStepAndIncludesLastFrame) {
  EXPECT_THAT(sample_frames({0, 3}, 30), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(sample_frames({10, 20}, 5), ElementsAre(10, 13, 16, 19, 20));
  EXPECT_THAT(sample_frames({7, 7}, 5), ElementsAre(7));
}

TEST_F(Preview, ContactSheetOverlaysBonesOnlyForSelectedLayers) {
  const Rgba bone_color{0xff, 0xc9, 0x33, 255};
  scene.size = {1200, 1000};  // Too large to be enlarged.
  const image::RgbaImage single_frame = render_contact_sheet(scene, {.frames = FrameRange{0, 0}});

  EXPECT_EQ(count_pixels(single_frame, {255, 0, 0, 255}), 16);
  EXPECT_EQ(count_pixels(single_frame, bone_color), 0);
  EXPECT_GT(count_pixels(render_contact_sheet(scene, {.frames = FrameRange{0, 0}, .show_bones = true}), bone_color),
            50);
  EXPECT_THAT(render_contact_sheet(scene, {.frames = FrameRange{0, 0}, .show_bones = true, .layer_names = {"dot"}}),
              EqualsImage(single_frame));
}

TEST_F(Preview, OnionSkinDrawsLastFrameOverTintedEarlierFrames) {
  const auto count_colored_pixels = [](const image::RgbaImage& image) {
    return std::ranges::count_if(image.get_pixels(), [](Rgba p) { return p.g > std::min(p.r, p.b) + 30; });
  };
  const image::RgbaImage last_frame = render_onion_skin(scene, {.frames = FrameRange{4, 4}});
  const image::RgbaImage all_frames = render_onion_skin(scene, {});

  EXPECT_GE(count_pixels(all_frames, {0, 255, 0, 255}), count_pixels(last_frame, {0, 255, 0, 255}));
  EXPECT_GT(count_colored_pixels(all_frames), count_colored_pixels(last_frame) * 5 / 4);
}

TEST_F(Preview, CurvesContainOnlyVaryingValues) {
  const std::vector<CurvePanel> panels = sample_curves(scene, std::array{0, 1, 2, 3, 4}, {});

  ASSERT_EQ(panels.size(), 2U);
  ASSERT_EQ(panels[0].curves.size(), 2U);
  EXPECT_THAT(panels[0].curves[0].values, ElementsAre(1, 1, 0.5, 1, 1));
  EXPECT_THAT(panels[0].curves[1].values, ElementsAre(0, 0, 0.5, 0, 0));
  ASSERT_EQ(panels[1].curves.size(), 1U);
  EXPECT_THAT(panels[1].curves[0].values, Pointwise(DoubleNear(1e-9), {180.0, 168.75, 135.0, 101.25, 90.0}));
  EXPECT_THAT(
      capture_error_message([&] { render_curve_plot(scene, {.frames = FrameRange{0, 1}, .layer_names = {"dot"}}); }),
      HasSubstr("nothing to plot"));
}

TEST_F(Preview, SvgHasOnePathPerPoseAndEscapesNames) {
  const std::string svg = format_skeleton_svg(scene, {});

  EXPECT_THAT(svg, HasSubstr(R"(d="M100.000 90.000 L100.000 50.000 L70.000 50.000 L100.000 50.000 L120.000 50.000")"));
  EXPECT_THAT(svg, HasSubstr("<title>&lt;b&gt;&amp;, frame 4</title>"));
  EXPECT_EQ(std::ranges::count(svg, 'M'), 5);
}

TEST_F(Preview, OverwritesPreviewsButNotInputsOrOtherFiles) {
  const auto capture_write_error = [&](const char* name, bool force) {
    return capture_error_message(
        [&] { write_preview(scene, directory / name, {.max_frame_count = 1, .force = force}); });
  };
  for (const char* name : {"new/a.svg", "new/a.svg", "a.PNG", "a.PNG"})
    EXPECT_EQ(capture_write_error(name, false), "no error");

  directory.write_file("other.svg", "<svg/>");
  EXPECT_THAT(capture_write_error("other.svg", false), HasSubstr("--force"));
  EXPECT_THAT(capture_write_error("dot.png", true), HasSubstr("dot.png"));
  EXPECT_THAT(capture_write_error("a.gif", false), HasSubstr(".png or .svg"));
}

}  // namespace
}  // namespace kadr::preview
