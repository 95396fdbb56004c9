#include <gmock/gmock.h>

#include <array>
#include <set>

#include "image/read_image.h"
#include "io/files.h"
#include "load/load_scene.h"
#include "render/renderer.h"
#include "sheet/page_layout.h"
#include "sheet/write_sheet.h"
#include "support/image_matchers.h"
#include "support/property.h"
#include "support/temporary_directory.h"

namespace kadr::sheet {
namespace {

using testing::HasSubstr;

class WriteSheet : public testing::Test {
 protected:
  /// A translucent bone that rotates by 360 degrees and is hidden in frame 3. Frame 12 equals frame 0.
  scene::Scene load_test_scene() const {
    return load::load_scene(
        directory.write_file("spin.json", R"({"size": [48, 40], "fps": "30000/1001", "last_frame": 12, "layers": [
      {"position": [24, 20], "opacity": 0.7, "visible": [{"frame": 0, "value": true}, {"frame": 3, "value": false}, {"frame": 4, "value": true}],
       "skeleton": {"color": "#e08030", "bones": [{"name": "a", "length": 22, "angle": {"from": 0, "to": 360}}]}}]})"));
  }

  SheetIndex write_test_sheet(const SheetOptions& options, const std::string& name = "out/hero.png") const {
    return write_sheet(std::array{load_test_scene()}, directory / name, options);
  }

  std::set<std::string> list_output_files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(directory / "out"))
      names.insert(entry.path().filename());
    return names;
  }

  TemporaryDirectory directory;
};

TEST_F(WriteSheet, RoundTripsFramesThroughOneOrManyPages) {
  for (const int max_page_size : {4096, 40}) {
    const SheetIndex index = write_test_sheet({.max_page_size = max_page_size});
    const scene::Scene source_scene = load_test_scene();
    const scene::Scene imported_scene =
        load::load_scene(directory.write_file("import.json", R"({"size": [48, 40], "fps": "30000/1001", "loop": true,
                                                                "layers": [{"cels": {"sheet": "out/hero.json"}}]})"));

    EXPECT_EQ(index.pages.size() > 1, max_page_size == 40);
    EXPECT_EQ(index.regions.size(), 12U);
    ASSERT_EQ(imported_scene.get_frame_count(), 13);
    render::RenderContext context;
    for (int frame = 0; frame < 13; ++frame) {
      EXPECT_THAT(render::Renderer(imported_scene).render_frame(frame, context),
                  EqualsImage(render::Renderer(source_scene).render_frame(frame, context)))
          << frame;
    }
  }
}

TEST_F(WriteSheet, CompressionDoesNotChangePixels) {
  const image::RgbaImage fast_page = image::read_image(write_test_sheet({}).pages[0].image_file);

  EXPECT_THAT(image::read_image(write_test_sheet({.compression = output::Compression::small}).pages[0].image_file),
              EqualsImage(fast_page));
}

TEST_F(WriteSheet, TrimsFramesAndExtrudesEdges) {
  const SheetIndex index = write_test_sheet({.extrude = 2});
  const image::RgbaImage page = image::read_image(index.pages[0].image_file);

  // The bone is 6 pixels wide and extends from the centre past the right edge.
  EXPECT_EQ(index.frames[0].trimmed_bounds, (PixelRect{21, 17, 48, 23}));
  const PixelRect bounds = index.regions[index.frames[0].region_index].bounds;
  EXPECT_NE(page.get_pixel(bounds.right - 1, bounds.top + 3).a, 0);
  EXPECT_EQ(page.get_pixel(bounds.right + 1, bounds.top + 3), page.get_pixel(bounds.right - 1, bounds.top + 3));
  EXPECT_EQ(page.get_pixel(bounds.left + 9, bounds.top - 2), page.get_pixel(bounds.left + 9, bounds.top));
}

TEST_F(WriteSheet, AlignsOriginsOfAllAnimations) {
  std::array scenes{load_test_scene(), load_test_scene()};
  scenes[0].name = "rig/low";
  scenes[0].origin = {10, 30};
  scenes[1].name = "rig/high";
  scenes[1].origin = {15, 5};

  const SheetIndex index = write_sheet(scenes, directory / "rig.png", {});

  EXPECT_EQ(index.origin, (Vec2{15, 30}));
  EXPECT_EQ(index.frame_size, (PixelSize{53, 65}));
  EXPECT_EQ(index.animations[1].name, "rig/high");
  EXPECT_EQ(index.frames[0].trimmed_bounds.left, 21 + 5);
  EXPECT_EQ(index.frames[13].trimmed_bounds.top, 17 + 25);
}

TEST_F(WriteSheet, RemovesStalePagesAndPreservesOtherSheets) {
  write_test_sheet({.max_page_size = 40});
  write_test_sheet({});
  EXPECT_EQ(list_output_files(), (std::set<std::string>{"hero.json", "hero.png"}));

  write_test_sheet({}, "out/hero-1.png");
  const Bytes initial_content = io::read_file(directory / "out/hero.png");
  EXPECT_THAT(capture_error_message([&] { write_test_sheet({.max_page_size = 40}); }), HasSubstr("hero-1.png"));
  EXPECT_EQ(io::read_file(directory / "out/hero.png"), initial_content);
  write_test_sheet({});
  EXPECT_EQ(list_output_files(), (std::set<std::string>{"hero-1.json", "hero-1.png", "hero.json", "hero.png"}));
}

TEST_F(WriteSheet, PreservesInputsAndForeignFiles) {
  EXPECT_THAT(capture_error_message([&] { write_test_sheet({.force = true}, "spin.png"); }), HasSubstr("spin.json"));

  directory.write_file("out/hero.json", "{}");
  EXPECT_THAT(capture_error_message([&] { write_test_sheet({}); }), HasSubstr("--force"));
  EXPECT_NO_THROW(write_test_sheet({.force = true}));
}

TEST_F(WriteSheet, RejectsFrameLargerThanPage) {
  EXPECT_THAT(capture_error_message([&] { write_test_sheet({.max_page_size = 20}); }),
              HasSubstr("frame 0: the trimmed and extruded size 29x8 exceeds --max-size 20"));
}

TEST(PageLayout, RectsAreInsidePageAndSeparatedByPadding) {
  EXPECT_TRUE(rc::check([] {
    const auto length = rc::gen::inRange(1, 65);
    const auto sizes =
        *rc::gen::nonEmpty(rc::gen::container<std::vector<PixelSize>>(rc::gen::construct<PixelSize>(length, length)));
    const int padding = *rc::gen::inRange(0, 5);
    const PageLayout layout = compute_page_layout(sizes, padding, 64);
    std::vector<PixelRect> padded_rects;
    for (const auto& rect : layout.rects) {
      if (!rect) continue;
      RC_ASSERT((*rect & PixelRect::from_size(layout.size) & PixelRect{0, 0, 64, 64}) == *rect);
      const PixelRect padded_rect{rect->left, rect->top, rect->right + padding, rect->bottom + padding};
      for (const PixelRect& other_rect : padded_rects) RC_ASSERT((other_rect & padded_rect).is_empty());
      padded_rects.push_back(padded_rect);
    }
    RC_ASSERT(!padded_rects.empty());
  }));
}

}  // namespace
}  // namespace kadr::sheet
