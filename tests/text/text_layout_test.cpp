#include "text/text_layout.h"

#include <gmock/gmock.h>

#include <string>

#include "raster/compositor.h"
#include "support/image_matchers.h"

namespace kadr::text {
namespace {

// Expected lengths are in font units, from the hmtx, kern and glyf tables of DejaVu Sans 2.37.
constexpr double kUnitsPerEm = 2048;

TEST(MeasureTextWidth, SumsAdvanceWidths) {
  EXPECT_EQ(measure_text_width("", kUnitsPerEm), 0);
  EXPECT_EQ(measure_text_width("HI", kUnitsPerEm), 1540 + 604);
  EXPECT_EQ(measure_text_width("HI", 16), (1540 + 604) * 16 / kUnitsPerEm);
}

TEST(MeasureTextWidth, AppliesKerning) {
  EXPECT_EQ(measure_text_width("AV", kUnitsPerEm), 1401 + 1401 - 131);
  EXPECT_EQ(measure_text_width("To", kUnitsPerEm), 1251 + 1253 - 348);
}

TEST(MeasureTextWidth, MeasuresInvalidUtf8AsReplacementCharacter) {
  EXPECT_EQ(measure_text_width("H\xffI", kUnitsPerEm), 1540 + 2100 + 604);
}

TEST(TruncateText, ReturnsTextThatFitsUnchanged) {
  EXPECT_EQ(truncate_text("HI", kUnitsPerEm, 1540 + 604), "HI");
  EXPECT_EQ(truncate_text("", 12, -1), "");
}

TEST(TruncateText, ReturnsLongestPrefixThatFitsWithEllipsis) {
  EXPECT_EQ(truncate_text("HHHHH", kUnitsPerEm, 2 * 1540 + 2048), "HH…");
  EXPECT_EQ(truncate_text("HHHHH", kUnitsPerEm, 2 * 1540 + 2047), "H…");
  EXPECT_EQ(truncate_text("HHHHH", kUnitsPerEm, 0), "…");
}

TEST(TruncateText, KeepsCombiningMarkWithItsBase) {
  EXPECT_EQ(truncate_text("H\u0301H\u0301HHH", kUnitsPerEm, 2 * 1540 + 2048), "H\u0301H\u0301…");
}

TEST(TruncateText, DropsClusterThatExceedsCodePointLimit) {
  std::string text = "HI";
  while (text.size() < 400'000) text += "\u0301";

  EXPECT_EQ(truncate_text(text, 12, 1000), "H…");
}

TEST(TruncateText, KeepsLogicalStartOfRightToLeftText) {
  const double max_width = measure_text_width("\u05d0\u05d1…", 12);

  EXPECT_EQ(truncate_text("\u05d0\u05d1\u05d2\u05d3\u05d4\u05d5", 12, max_width), "\u05d0\u05d1…");
}

TEST(BuildTextOutline, MatchesGlyphCoordinates) {
  // "I" is a rectangle from x = 201 to 403 and y = 0 to 1493, and advances by 604.
  constexpr double kScale = 64 / kUnitsPerEm;
  const auto make_stem = [&](double offset) {
    const double left = 3 + (offset + 201) * kScale;
    const double right = 3 + (offset + 403) * kScale;
    const double top = 50 - 1493 * kScale;
    return raster::PolygonDraw{{{left, top}, {right, top}, {right, 50}, {left, 50}}};
  };

  EXPECT_THAT(raster::rasterize_image({{build_text_outline("II", 64, {3, 50})}}, {48, 56}),
              IsNearImage(raster::rasterize_image({{make_stem(0)}, {make_stem(604)}}, {48, 56}), 1));
}

TEST(BuildTextOutline, LeavesCounterUnfilled) {
  const image::RgbaImage image = raster::rasterize_image({{build_text_outline("O", 100, {0, 90})}}, {80, 100});

  EXPECT_EQ(image.get_pixel(10, 54).a, 255);
  EXPECT_EQ(image.get_pixel(39, 54).a, 0);
}

TEST(BuildTextOutline, FillsNothingBetweenGlyphsAtDifferentHeights) {
  // The accent is raised above the capital. The spaces cover x = 22 to 103.
  const image::RgbaImage image =
      raster::rasterize_image({{build_text_outline("H\u0301        I", 32, {0, 40})}}, {128, 48});

  for (int y = 0; y < 48; ++y) EXPECT_EQ(image.get_pixel(40, y).a, 0) << "y = " << y;
}

}  // namespace
}  // namespace kadr::text
