#pragma once

#include <array>
#include <span>

#include "raster/convex_rows.h"

namespace kadr::raster {

/// A conservative convex hull of a level's visible texels on the canvas, for skipping transparent corners. It is stored
/// as strips between opposite sides, which intersect a row without a branch.
class ConvexHull {
 public:
  /// An unbounded hull.
  ConvexHull() = default;
  ConvexHull(const TextureLevel& level, const Affine& to_canvas);

  const Bounds& get_bounds() const { return bounds_; }
  ConvexRows scan_rows(const PixelRect& clip_rect) const {
    return ConvexRows::from_strips(std::span(strips_).first(strip_count_), clip_rect);
  }

 private:
  Bounds bounds_;
  std::array<ConvexRows::Strip, kHullNormals.size() / 2> strips_{};
  std::size_t strip_count_ = 0;
};

}  // namespace kadr::raster
