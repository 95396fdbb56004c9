#include "compare/difference.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/property.h"
#include "support/simd_targets.h"
#include "support/temporary_directory.h"

namespace kadr::compare {
namespace {

using image::RgbaImage;
using testing::HasSubstr;

Difference measure_with_rules(const auto& expected, const auto& actual, const MatchRules& rules = {}) {
  return measure_difference(expected, actual, rules.tolerance, IgnoredRegions(rules));
}

int compute_reference_distance(Rgba p, Rgba q) {
  if (p.a == 0 || q.a == 0) return std::max(p.a, q.a);
  return std::max({std::abs(p.r - q.r), std::abs(p.g - q.g), std::abs(p.b - q.b), std::abs(p.a - q.a)});
}

/// Sets one channel of about every `period`-th pixel to a random value, which is 0 in a third of the cases.
RgbaImage add_noise(RgbaImage pixels, unsigned period, std::mt19937& random) {
  for (Rgba& pixel : pixels.get_pixels()) {
    const auto channel = std::array{&Rgba::r, &Rgba::g, &Rgba::b, &Rgba::a}[random() % 4];
    if (random() % period == 0) pixel.*channel = random() % 3 == 0 ? 0 : random();
  }
  return pixels;
}

TEST(Difference, MatchesScalarReferenceOnEverySimdTarget) {
  const auto check_property = [](unsigned noise_seed) {
    const PixelSize size{*rc::gen::inRange(1, 80), *rc::gen::inRange(1, 6)};
    const PixelRect ignored_rect = PixelRect::from_position_and_size(
        *rc::gen::inRange(0, 20), *rc::gen::inRange(0, 4), {*rc::gen::inRange(1, 30), *rc::gen::inRange(1, 4)});
    const MatchRules rules{.tolerance = *rc::gen::element(0, 40, 80), .ignored_rects = {ignored_rect}};
    std::mt19937 random(noise_seed);
    const RgbaImage expected = add_noise(RgbaImage(size, {200, 100, 50, 255}), 1, random);
    const RgbaImage actual = add_noise(expected, 9, random);
    const auto get_distance = [&](int x, int y) {
      const bool is_ignored = !(ignored_rect & PixelRect{x, y, x + 1, y + 1}).is_empty();
      return is_ignored ? 0 : compute_reference_distance(expected.get_pixel(x, y), actual.get_pixel(x, y));
    };

    RgbaImage diff_image = expected;
    draw_diff_image(expected, actual, rules.tolerance, IgnoredRegions(rules), diff_image);
    Difference reference;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const bool exceeds_tolerance = get_distance(x, y) > rules.tolerance;
        RC_ASSERT((diff_image.get_pixel(x, y).r == 255) == exceeds_tolerance);
        reference.max_distance = std::max(reference.max_distance, get_distance(x, y));
        reference.pixel_count += exceeds_tolerance ? 1 : 0;
        if (exceeds_tolerance) reference.bounds = reference.bounds | PixelRect{x, y, x + 1, y + 1};
      }
    }
    const Difference difference = measure_with_rules(expected, actual, rules);
    RC_ASSERT(difference.pixel_count == reference.pixel_count);
    RC_ASSERT(difference.bounds == reference.bounds);
    RC_ASSERT(difference.max_distance == reference.max_distance);
    RC_ASSERT(get_distance(difference.worst_pixel.x, difference.worst_pixel.y) == reference.max_distance);
  };
  for_each_simd_target([&] { EXPECT_TRUE(rc::check(check_property)); });
}

TEST(Difference, IgnoresColorOnlyAtAlphaZero) {
  const auto measure_distance = [](Rgba p, Rgba q) {
    return measure_with_rules(RgbaImage({1, 1}, p), RgbaImage({1, 1}, q)).max_distance;
  };
  EXPECT_EQ(measure_distance({255, 0, 9, 0}, {0, 255, 0, 0}), 0);
  EXPECT_EQ(measure_distance({255, 255, 255, 255}, {255, 255, 255, 0}), 255);
  EXPECT_EQ(measure_distance({0, 0, 0, 255}, {0, 0, 0, 0}), 255);
  EXPECT_EQ(measure_distance({255, 0, 0, 1}, {200, 0, 0, 1}), 55);  // Equal after premultiplication.
}

TEST(Difference, RoundsSixteenBitDistanceUp) {
  const image::Rgba16Image expected({2, 1}, {0x1000, 0, 0, 0xffff});
  image::Rgba16Image actual = expected;
  actual.get_pixel(1, 0).r += 1;
  const Difference difference = measure_with_rules(expected, actual);
  EXPECT_EQ(difference.pixel_count, 1);
  EXPECT_EQ(difference.worst_pixel.actual_color, "#100100000000ffff");

  actual.get_pixel(0, 0).r += 257;
  EXPECT_EQ(measure_with_rules(expected, actual, {.tolerance = 1}).pixel_count, 0);
  actual.get_pixel(0, 0).r += 1;
  EXPECT_EQ(measure_with_rules(expected, actual, {.tolerance = 1}).pixel_count, 1);
}

TEST(IgnoredRegions, MaskIgnoresBrightOpaquePixels) {
  const TemporaryDirectory directory;
  RgbaImage mask({4, 1}, {255, 255, 255, 255});
  mask.get_pixel(1, 0) = {0, 0, 0, 255};
  mask.get_pixel(2, 0) = {255, 255, 255, 0};
  const MatchRules rules{.ignore_mask_file = directory.write_file("mask.png", mask)};

  EXPECT_EQ(measure_with_rules(RgbaImage({4, 1}), RgbaImage({4, 1}, {1, 1, 1, 1}), rules).bounds,
            (PixelRect{1, 0, 3, 1}));
  EXPECT_THAT(capture_error_message([&] { IgnoredRegions(rules).validate_frame_size({4, 2}); }),
              HasSubstr("size 4x1 differs from the frame size 4x2"));
  directory.write_file("mask.png", RgbaImage({4, 1}));
  EXPECT_THAT(capture_error_message([&] { IgnoredRegions{rules}; }), HasSubstr("ignores no pixels"));
}

TEST(IgnoredRegions, RejectsFullyIgnoredFrame) {
  const IgnoredRegions regions({.ignored_rects = {{0, 0, 2, 9}, {2, 0, 4, 9}}});
  EXPECT_THAT(capture_error_message([&] { regions.validate_frame_size({4, 4}); }), HasSubstr("nothing to compare"));
  EXPECT_NO_THROW(regions.validate_frame_size({4, 10}));
}

TEST(PixelCountThreshold, IsInclusiveAndRejectsInvalidText) {
  for (const auto& [text, max_count] : {std::pair("40", 40), std::pair("0.57%", 57)}) {
    EXPECT_FALSE(PixelCountThreshold::parse_threshold(text).is_exceeded_by(max_count, {100, 100})) << text;
    EXPECT_TRUE(PixelCountThreshold::parse_threshold(text).is_exceeded_by(max_count + 1, {100, 100})) << text;
  }
  for (const char* text : {"", "%", "-1", "0.5", "101%", "nan%", "0,5%", "4px"})
    EXPECT_THAT(capture_error_message([&] { PixelCountThreshold::parse_threshold(text); }), HasSubstr("--max-pixels"))
        << text;
}

TEST(ParseRectangle, AcceptsSummaryFormatAndRejectsInvalidText) {
  for (const char* text : {"410,220,96,64", "410,220 96x64", "410, 220, 96, 64"})
    EXPECT_EQ(parse_rectangle(text), PixelRect::from_position_and_size(410, 220, {96, 64})) << text;
  for (const char* text : {"", "1,2,3", "1,2,3,4,5", "1,2,0,4", "-1,2,3,4", "1,2,3,2147483647"})
    EXPECT_THAT(capture_error_message([&] { parse_rectangle(text); }), HasSubstr("not a rectangle")) << text;
}

}  // namespace
}  // namespace kadr::compare
