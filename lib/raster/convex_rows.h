#pragma once

#include <array>
#include <span>

#include "raster/scan_conversion.h"

namespace kadr::raster {

/// The columns that a convex shape covers in each row of a clip rectangle at most `kBandHeight` rows high.
struct ConvexRows {
  /// `vertices` may have either winding order.
  static ConvexRows from_polygon(std::span<const Vec2> vertices, const PixelRect& clip_rect);

  /// At ordinate y, a strip spans x from `left + slope * y` to `right + slope * y`.
  struct Strip {
    double left;
    double right;
    double slope;
  };
  /// The intersection of `strips`.
  static ConvexRows from_strips(std::span<const Strip> strips, const PixelRect& clip_rect);

  Columns operator[](int y) const { return {left[y - top], right[y - top]}; }
  void set_columns(int y, Columns columns) {
    left[y - top] = columns.left;
    right[y - top] = columns.right;
  }

  int top;
  std::array<int, image::kBandHeight> left;
  std::array<int, image::kBandHeight> right;
};

}  // namespace kadr::raster
