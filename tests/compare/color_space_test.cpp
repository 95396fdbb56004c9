#include <gmock/gmock.h>

#include "compare/frame_comparator.h"
#include "encode/png/small_png.h"
#include "support/image_matchers.h"
#include "support/tagged_png.h"
#include "support/temporary_directory.h"

namespace kadr::compare {
namespace {

Bytes encode_tagged_png(Rgba pixel, const Bytes& cicp = {}) {
  const Bytes png = encode::encode_small_png(image::RgbaImage({1, 1}, pixel), false);
  return cicp.empty() ? png : insert_png_chunk(png, "cICP", cicp);
}

class CompareColorSpaces : public testing::Test {
 protected:
  FrameResult compare_contents(const Bytes& expected, const Bytes& actual) {
    return comparator.compare_pair({.expected_file = directory.write_file("expected.png", view_as_text(expected)),
                                    .actual_file = directory.write_file("actual.png", view_as_text(actual))},
                                   context);
  }

  /// Returns the expected image of the report for two files that differ.
  image::RgbaImage read_report_image(const Bytes& expected, const Bytes& actual) {
    return image::read_image(directory / compare_contents(expected, actual).image_paths.expected);
  }

  TemporaryDirectory directory;
  io::OverwritePolicy policy;
  ReportDirectory report{directory.get_path(), policy};
  FrameComparator comparator{MatchRules{}, &report};
  FrameComparator::Context context;
  const Bytes p3_png = encode_tagged_png({200, 60, 50, 255}, kDisplayP3Cicp);
  const Rgba p3_as_srgb{217, 42, 39, 255};
};

TEST_F(CompareColorSpaces, EqualProfilesCompareStoredValues) {
  // In Display P3, both colours clip to sRGB 255, 0, 0. HDR values cannot be converted at all.
  for (const Bytes& cicp : {kDisplayP3Cicp, Bytes{9, 16, 0, 1}}) {
    const Bytes red_png = encode_tagged_png({255, 0, 0, 255}, cicp);
    EXPECT_EQ(compare_contents(red_png, encode_tagged_png({250, 0, 0, 255}, cicp)).status, ComparisonStatus::changed);
    EXPECT_EQ(compare_contents(red_png, insert_png_chunk(red_png, "teSt", {})).status, ComparisonStatus::same);
  }
}

TEST_F(CompareColorSpaces, DifferentProfilesCompareConvertedValues) {
  const Bytes corrupt_png = insert_png_chunk(encode_tagged_png({}), "gAMA", {1});
  EXPECT_EQ(compare_contents(p3_png, encode_tagged_png(p3_as_srgb)).status, ComparisonStatus::same);
  EXPECT_EQ(compare_contents(p3_png, encode_tagged_png({200, 60, 50, 255})).status, ComparisonStatus::changed);
  EXPECT_EQ(compare_contents(p3_png, corrupt_png).status, ComparisonStatus::error);
}

TEST_F(CompareColorSpaces, RenderedFrameIsComparedWithConvertedGolden) {
  const FramePair pair{.expected_file = directory.write_file("golden.png", view_as_text(p3_png)),
                       .render_actual = [&] { return image::RgbaImage({1, 1}, p3_as_srgb); }};
  EXPECT_EQ(comparator.compare_pair(pair, context).status, ComparisonStatus::same);
}

TEST_F(CompareColorSpaces, ReportImageHasComparedValues) {
  EXPECT_THAT(read_report_image(p3_png, encode_tagged_png({200, 60, 50, 255})),
              EqualsImage(image::RgbaImage({1, 1}, p3_as_srgb)));
  EXPECT_THAT(read_report_image(p3_png, encode_tagged_png({0, 0, 0, 255}, kDisplayP3Cicp)),
              EqualsImage(image::RgbaImage({1, 1}, {200, 60, 50, 255})));
}

TEST_F(CompareColorSpaces, ReportImageHasExifOrientationApplied) {
  // A big-endian TIFF header and one entry: orientation 6, a rotation by 90 degrees.
  const Bytes exif{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, 6, 0, 0, 0, 0, 0, 0};
  const Bytes png = encode::encode_small_png(image::RgbaImage({2, 1}, p3_as_srgb), false);
  EXPECT_THAT(read_report_image(insert_png_chunk(png, "eXIf", exif), png),
              EqualsImage(image::RgbaImage({1, 2}, p3_as_srgb)));
}

TEST_F(CompareColorSpaces, IgnoreMaskIsNotConverted) {
  const Bytes linear_mask = encode_tagged_png({100, 100, 100, 255}, {1, 8, 0, 1});  // sRGB level 168.
  const MatchRules rules{.ignore_mask_file = directory.write_file("mask.png", view_as_text(linear_mask))};
  EXPECT_THAT(capture_error_message([&] { IgnoredRegions{rules}; }), testing::HasSubstr("ignores no pixels"));
}

}  // namespace
}  // namespace kadr::compare
