#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "image/bitmap.h"

namespace kadr {

/// Describes how two images differ: the pixel count, the bounds, the largest channel difference and the first
/// pixel. Empty if no channel differs by more than `tolerance`.
std::string describe_image_difference(const image::RgbaImage& actual, const image::RgbaImage& expected,
                                      int tolerance = 0);

MATCHER_P2(IsNearImage, expected, tolerance, "") {
  const std::string difference = describe_image_difference(arg, expected, tolerance);
  *result_listener << difference;
  return difference.empty();
}

inline auto EqualsImage(const image::RgbaImage& expected) { return IsNearImage(expected, 0); }

void PrintTo(Rgba pixel, std::ostream* stream);

namespace image {
void PrintTo(const RgbaImage& image, std::ostream* stream);
}

}  // namespace kadr
