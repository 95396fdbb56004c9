#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "import/spine/atlas.h"
#include "import/spine/json_parser.h"
#include "import/spine/rig_builder.h"
#include "io/files.h"
#include "spine/test_rig.h"
#include "support/tagged_png.h"

namespace kadr::spine {
namespace {

/// A 4x4 page of grey `level` whose columns have alpha 255, 204, 153 and 102.
image::RgbaImage make_alpha_ramp(int level, bool is_premultiplied) {
  image::RgbaImage page({4, 4});
  for (int i = 0; i < 16; ++i) {
    const auto alpha = static_cast<std::uint8_t>(255 - 51 * (i % 4));
    const auto value = static_cast<std::uint8_t>(is_premultiplied ? level * alpha / 255 : level);
    page.get_pixels()[i] = {value, value, value, alpha};
  }
  return page;
}

bool detect_in_page(const image::RgbaImage& page, const char* atlas_name) {
  return detect_premultiplied_alpha(std::vector{std::make_shared<const image::RgbaImage>(page)}, atlas_name);
}

TEST(PageAlpha, DetectsColourProportionalToAlpha) {
  EXPECT_TRUE(detect_in_page(make_alpha_ramp(255, true), "hero.atlas"));
  EXPECT_TRUE(detect_in_page(make_alpha_ramp(100, true), "hero.atlas"));
}

TEST(PageAlpha, ClassifiesEveryStraightRampAsStraight) {
  for (int level = 0; level < 256; ++level) {
    EXPECT_FALSE(detect_in_page(make_alpha_ramp(level, false), "hero.atlas")) << level;
  }
}

TEST(PageAlpha, NameDecidesOnlyAmbiguousPixels) {
  const image::RgbaImage ambiguous_page({4, 4}, {50, 50, 50, 100});
  EXPECT_TRUE(detect_in_page(ambiguous_page, "hero-pma.atlas.txt"));
  for (const char* name : {"hero.atlas", "hero-no-pma.atlas", "shipmate.atlas"}) {
    EXPECT_FALSE(detect_in_page(ambiguous_page, name)) << name;
  }
  EXPECT_FALSE(detect_in_page(make_alpha_ramp(255, false), "hero-pma.atlas"));
}

TEST(PageAlpha, OptionAndAtlasEntryOverrideDetection) {
  const auto render_pixel = [](const std::string& entry, const char* layer_keys) {
    const TestRig rig{.version = "3.8.99",
                      .atlas = "page.png\nsize: 4, 4\n" + entry + "white\n  xy: 0, 0\n  size: 4, 4\n",
                      .page = make_alpha_ramp(255, true)};
    return rig.render_frame(0, layer_keys).get_pixel(10, 10);
  };
  EXPECT_EQ(render_pixel("", R"("play": "a")"), (Rgba{255, 255, 255, 153}));
  EXPECT_NEAR(render_pixel("pma: false\n", R"("play": "a")").r, 153, 1);
  EXPECT_NEAR(render_pixel("", R"("premultiplied": false)").r, 153, 1);
}

TEST(PageAlpha, UnpremultipliesBeforeConvertingToSrgb) {
  const TestRig rig{.version = "3.8.99",
                    .atlas = "page.png\nsize: 4, 4\nwhite\n  xy: 0, 0\n  size: 4, 4\n",
                    .page = make_alpha_ramp(55, true)};
  const auto rig_file = rig.write_files();
  const Bytes png = insert_png_chunk(io::read_file(rig.directory / "page.png"), "gAMA", encode_big_endian({100'000}));
  rig.directory.write_file("page.png", std::string(png.begin(), png.end()));
  const scene::Scene scene = load::load_scene(rig_file);
  const Rgba pixel =
      render_scene(scene, 0).get_pixel(static_cast<int>(scene.origin.x), static_cast<int>(scene.origin.y));
  EXPECT_EQ(pixel.a, 153);
  EXPECT_NEAR(pixel.r, 128, 1);  // The sRGB encoding of linear 55 / 255.
}

TEST(PageAlpha, RejectsPageThatChangesAfterItIsDecoded) {
  const TestRig rig{.atlas = "page.png\npma: true\nwhite\nbounds: 0, 0, 4, 4"};
  assets::AssetCache cache;
  AssetLoader loader(cache);
  const SpineDocument document = parse_spine_json(loader.load_json(rig.write_files()));
  loader.load_image({rig.directory / "page.png"});
  rig.directory.write_file("page.png", make_alpha_ramp(55, true));
  ImportContext context{.assets = loader};
  EXPECT_THAT(capture_error_message([&] { build_rig(document, context); }), testing::HasSubstr("changed after"));
}

}  // namespace
}  // namespace kadr::spine
