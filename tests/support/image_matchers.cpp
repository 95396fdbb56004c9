#include "support/image_matchers.h"

#include <algorithm>
#include <cstdlib>
#include <format>

namespace kadr {

std::string describe_image_difference(const image::RgbaImage& actual, const image::RgbaImage& expected, int tolerance) {
  using testing::PrintToString;
  if (actual.get_size() != expected.get_size()) return "expected " + PrintToString(expected);
  int pixel_count = 0;
  int max_difference = 0;
  PixelRect bounds;
  std::string first_pixel;
  for (int y = 0; y < actual.get_height(); ++y) {
    for (int x = 0; x < actual.get_width(); ++x) {
      const Rgba a = actual.get_pixel(x, y);
      const Rgba b = expected.get_pixel(x, y);
      const int difference =
          std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
      if (difference <= tolerance) continue;
      if (pixel_count++ == 0) {
        first_pixel = std::format("({}, {}) is {}, expected {}", x, y, PrintToString(a), PrintToString(b));
      }
      max_difference = std::max(max_difference, difference);
      bounds = bounds | PixelRect{x, y, x + 1, y + 1};
    }
  }
  if (pixel_count == 0) return {};
  return std::format("{} pixels differ by up to {} within {}x{} at ({}, {}); {}", pixel_count, max_difference,
                     bounds.get_width(), bounds.get_height(), bounds.left, bounds.top, first_pixel);
}

void PrintTo(Rgba pixel, std::ostream* stream) {
  *stream << std::format("rgba({}, {}, {}, {})", pixel.r, pixel.g, pixel.b, pixel.a);
}

void image::PrintTo(const RgbaImage& image, std::ostream* stream) {
  *stream << std::format("a {}x{} image", image.get_width(), image.get_height());
}

}  // namespace kadr
