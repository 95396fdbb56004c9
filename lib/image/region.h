#pragma once

#include <algorithm>
#include <vector>

#include "core/geometry.h"
#include "image/damage.h"

namespace kadr::image {

/// A set of tiles of a canvas. A tile is one segment of one band, so its left and top are multiples of 16.
class Region {
 public:
  /// An empty region.
  explicit Region(PixelSize canvas_size);
  /// The tiles that intersect `rect`.
  Region(PixelSize canvas_size, const PixelRect& rect) : Region(canvas_size) { add_rect(rect); }

  /// Adds the tiles that intersect `rect`, which may be empty or exceed the canvas.
  void add_rect(const PixelRect& rect);

  // Union, intersection and difference with a region of the same canvas size.
  Region& operator|=(const Region& other);
  Region& operator&=(const Region& other);
  Region& operator-=(const Region& other);
  friend bool operator==(const Region& a, const Region& b) { return a.canvas_ == b.canvas_ && a.masks_ == b.masks_; }

  bool is_empty() const;
  /// The number of pixels in the region.
  std::size_t compute_area() const;
  /// The bounding box of the tiles, clipped to the canvas.
  PixelRect compute_bounds() const;

  /// Calls `visit(rect)` with each horizontal run of tiles, clipped to the canvas, in row-major order.
  template <typename Visit>
  void for_each_rect(Visit visit) const {
    for (int index = 0; index < get_band_count(); ++index) {
      const int top = index * kBandHeight;
      const int bottom = std::min(top + kBandHeight, canvas_.bottom);
      segments_.for_each_run(masks_[index], [&](int left, int right) { visit(PixelRect{left, top, right, bottom}); });
    }
  }

  const SegmentLayout& get_segment_layout() const { return segments_; }
  int get_band_count() const { return static_cast<int>(masks_.size()); }
  SegmentMask get_band_mask(int band_index) const { return masks_[band_index]; }

 private:
  PixelRect canvas_;
  SegmentLayout segments_;
  std::vector<SegmentMask> masks_;  ///< One per band.
};

}  // namespace kadr::image
