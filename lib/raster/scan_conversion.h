#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "raster/spans.h"

// Scan conversion. A shape covers a pixel if it contains the pixel's centre. By the top-left rule, a centre on an edge
// belongs to the shape right of or below the edge, so adjacent shapes cover each pixel exactly once.

namespace kadr::raster {

/// The first pixel whose centre is at or past `edge`, clamped to [`min_pixel`, `max_pixel`]. NaN gives `min_pixel`.
inline int find_first_pixel(double edge, int min_pixel, int max_pixel) {
  const double position = std::min<double>(max_pixel, std::max<double>(min_pixel, edge - 0.5));
  const int truncated = static_cast<int>(position);
  return truncated + (truncated < position ? 1 : 0);
}

/// The pixels of `clip_rect` whose centres are in `bounds` or less than `margin` outside.
inline PixelRect compute_pixel_bounds(const Bounds& bounds, double margin, const PixelRect& clip_rect) {
  return {find_first_pixel(bounds.min.x - margin, clip_rect.left, clip_rect.right),
          find_first_pixel(bounds.min.y - margin, clip_rect.top, clip_rect.bottom),
          find_first_pixel(bounds.max.x + margin, clip_rect.left, clip_rect.right),
          find_first_pixel(bounds.max.y + margin, clip_rect.top, clip_rect.bottom)};
}

inline Bounds compute_bounds(std::span<const Vec2> points) {
  Bounds bounds;
  for (const Vec2 point : points) bounds.expand_to_include(point);
  return bounds;
}

/// Whether arithmetic on `point` stays finite. Geometry outside this range is not drawn.
inline bool is_drawable(Vec2 point) { return std::abs(point.x) + std::abs(point.y) < 1e13; }

/// Rounds to the nearest 1/256 pixel. On that grid the products in `ConvexRows` are exact.
inline Vec2 snap_to_subpixel_grid(Vec2 point) {
  constexpr double kRoundingBias = 0x1.8p44;
  return {point.x + kRoundingBias - kRoundingBias, point.y + kRoundingBias - kRoundingBias};
}

/// Precomputed point-to-segment distance.
class SegmentDistance {
 public:
  SegmentDistance() = default;
  SegmentDistance(Vec2 from, Vec2 to) : from_(from), length_(compute_length(to - from)) {
    if (length_ > 0) direction_ = (to - from) / length_;
  }

  /// A unit vector.
  Vec2 get_direction() const { return direction_; }

  double compute_squared_distance(Vec2 point) const {
    const double projection = dot(point - from_, direction_);
    const double twice_overshoot = std::max(std::abs(2 * projection - length_), length_) - length_;
    const double perpendicular_distance = cross(point - from_, direction_);
    return twice_overshoot * twice_overshoot / 4 + perpendicular_distance * perpendicular_distance;
  }

 private:
  Vec2 from_;
  Vec2 direction_{1, 0};
  double length_ = 0;
};

inline Vec2 get_pixel_centre(int x, int y) { return {x + 0.5, y + 0.5}; }

inline std::uint8_t quantize_coverage(double coverage) {
  return static_cast<std::uint8_t>(std::min(1.0, std::max(0.0, coverage)) * 255 + 0.5);
}

struct Columns {
  int left = 0;
  int right = 0;

  bool is_empty() const { return right <= left; }
  friend Columns operator&(Columns a, Columns b) { return {std::max(a.left, b.left), std::min(a.right, b.right)}; }
};

/// Calls `is_covered(x)` from each end of `columns` inward until it returns true. Returns the remaining columns.
template <typename IsCovered>
Columns trim_partial_coverage(Columns columns, IsCovered is_covered) {
  while (!columns.is_empty() && !is_covered(columns.left)) ++columns.left;
  while (columns.right - 1 > columns.left && !is_covered(columns.right - 1)) --columns.right;
  return columns;
}

}  // namespace kadr::raster
