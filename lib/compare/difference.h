#pragma once

#include <cstdint>
#include <string>

#include "compare/match_rules.h"
#include "image/read_image.h"

namespace kadr::compare {

/// The first pixel, in row-major order, that has the maximum distance.
struct WorstPixel {
  int x = 0;
  int y = 0;
  std::string expected_color;  ///< "#rrggbbaa", with four digits per channel at 16 bits.
  std::string actual_color;
};

/// The difference between two images outside the ignored regions.
struct Difference {
  std::int64_t pixel_count = 0;  ///< The pixels whose distance exceeds the tolerance.
  PixelRect bounds;              ///< The bounding box of those pixels.
  int max_distance = 0;          ///< The maximum channel difference of any pixel, 0 to 255, rounded up.
  WorstPixel worst_pixel;
};

// In both functions, `Pixel` is `Rgba` or `Rgba16`, all images have the same size, and `tolerance` is 0 to 255.

template <typename Pixel>
Difference measure_difference(const image::Bitmap<Pixel>& expected, const image::Bitmap<Pixel>& actual, int tolerance,
                              const IgnoredRegions& ignored_regions);

/// Overwrites `output`, which is `expected` itself or an 8-bit copy of it, with the diff image.
template <typename Pixel>
void draw_diff_image(const image::Bitmap<Pixel>& expected, const image::Bitmap<Pixel>& actual, int tolerance,
                     const IgnoredRegions& ignored_regions, image::RgbaImage& output);

}  // namespace kadr::compare
