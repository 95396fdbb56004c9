#include "compare/difference.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <format>

#include "compare/row_kernels.h"

namespace kadr::compare {

/// Rounds up, so that a 16-bit difference of 1 exceeds a tolerance of 0.
static void compute_distances(std::span<const image::Rgba16> expected_row, const image::Rgba16* actual_row,
                              std::uint8_t* distances) {
  for (const image::Rgba16 p : expected_row) {
    const image::Rgba16 q = *actual_row++;
    const int color_distance = std::max({std::abs(p.r - q.r), std::abs(p.g - q.g), std::abs(p.b - q.b)});
    *distances++ = (std::max(std::abs(p.a - q.a), p.a == 0 || q.a == 0 ? 0 : color_distance) + 256) / 257;
  }
}

namespace {

template <typename Pixel>
bool are_rows_equal(const image::Bitmap<Pixel>& expected, const image::Bitmap<Pixel>& actual, int y) {
  return std::memcmp(expected.get_row(y).data(), actual.get_row(y).data(), expected.get_row(y).size_bytes()) == 0;
}

template <typename Pixel>
std::string format_pixel(Pixel pixel) {
  return std::format("#{1:0{0}x}{2:0{0}x}{3:0{0}x}{4:0{0}x}", 2 * sizeof pixel.r, pixel.r, pixel.g, pixel.b, pixel.a);
}

}  // namespace

template <typename Pixel>
Difference measure_difference(const image::Bitmap<Pixel>& expected, const image::Bitmap<Pixel>& actual, int tolerance,
                              const IgnoredRegions& ignored_regions) {
  assert(expected.get_size() == actual.get_size() && tolerance >= 0);
  Bytes padded_distances(expected.get_width() + kDistancePadding);
  const std::span distances = std::span(padded_distances).first(expected.get_width());
  Difference difference;
  for (int y = 0; y < expected.get_height(); ++y) {
    if (are_rows_equal(expected, actual, y)) continue;
    compute_distances(expected.get_row(y), actual.get_row(y).data(), distances.data());
    ignored_regions.fill_row(y, distances, 0);
    const RowStatistics row = compute_row_statistics(distances, tolerance);
    difference.pixel_count += row.pixel_count;
    if (row.pixel_count > 0) difference.bounds = difference.bounds | PixelRect{row.left, y, row.right, y + 1};
    if (row.max_distance > difference.max_distance) {
      const int x = std::ranges::find(distances, row.max_distance) - distances.begin();
      difference.max_distance = row.max_distance;
      difference.worst_pixel = {x, y, format_pixel(expected.get_pixel(x, y)), format_pixel(actual.get_pixel(x, y))};
    }
  }
  return difference;
}

template <typename Pixel>
void draw_diff_image(const image::Bitmap<Pixel>& expected, const image::Bitmap<Pixel>& actual, int tolerance,
                     const IgnoredRegions& ignored_regions, image::RgbaImage& output) {
  assert(expected.get_size() == actual.get_size() && expected.get_size() == output.get_size());
  Bytes distances;
  Bytes ignore_flags;
  for (int y = 0; y < expected.get_height(); ++y) {
    distances.assign(expected.get_width(), 0);
    ignore_flags.assign(expected.get_width(), 0);
    if (!are_rows_equal(expected, actual, y))
      compute_distances(expected.get_row(y), actual.get_row(y).data(), distances.data());
    ignored_regions.fill_row(y, distances, 0);
    ignored_regions.fill_row(y, ignore_flags, 1);
    draw_diff_row(output.get_row(y), distances.data(), ignore_flags.data(), tolerance);
  }
}

using image::Rgba16Image, image::RgbaImage;
template Difference measure_difference(const RgbaImage&, const RgbaImage&, int, const IgnoredRegions&);
template Difference measure_difference(const Rgba16Image&, const Rgba16Image&, int, const IgnoredRegions&);
template void draw_diff_image(const RgbaImage&, const RgbaImage&, int, const IgnoredRegions&, RgbaImage&);
template void draw_diff_image(const Rgba16Image&, const Rgba16Image&, int, const IgnoredRegions&, RgbaImage&);

}  // namespace kadr::compare
