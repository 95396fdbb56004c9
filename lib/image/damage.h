#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "core/color.h"
#include "core/geometry.h"

namespace kadr::image {

/// A frame is rendered in bands of this many rows, which stay in the CPU cache until they are encoded.
inline constexpr int kBandHeight = 16;

/// One bit per segment of a row. Bit 0 is the leftmost segment.
using SegmentMask = std::uint64_t;

/// Divides rows into at most 64 segments, so that a row's damage fits in a `SegmentMask`.
class SegmentLayout {
 public:
  /// Segment widths are multiples of this, the lane count of the widest kernel.
  static constexpr int kAlignment = 16;

  explicit SegmentLayout(int width)
      : width_(width), segment_width_((width + 64 * kAlignment - 1) / (64 * kAlignment) * kAlignment) {}

  int get_segment_width() const { return segment_width_; }
  SegmentMask get_full_mask() const { return get_range_mask(0, width_); }

  /// The segments that intersect the non-empty column range [`left`, `right`).
  SegmentMask get_range_mask(int left, int right) const {
    assert(0 <= left && left < right && right <= width_);
    const SegmentMask ones = ~SegmentMask{0};
    return ones << (left / segment_width_) & ones >> (63 - (right - 1) / segment_width_);
  }

  /// Calls `visit(left, right)` with the column range of each run of set bits, from left to right.
  template <typename Visit>
  void for_each_run(SegmentMask mask, Visit visit) const {
    while (mask != 0) {
      const int first = std::countr_zero(mask);
      const int end = first + std::countr_one(mask >> first);
      visit(first * segment_width_, std::min(end * segment_width_, width_));
      mask &= mask + (SegmentMask{1} << first);
    }
  }

 private:
  int width_;
  int segment_width_;
};

/// The rows [`top`, `bottom`) of a frame, in the segments that may differ from the base frame.
///
/// Only the segments in `damage` hold valid pixels, and one vector past each may be read. With a filter margin of 1,
/// the pixel left of each segment and the row above are valid too (zeros outside the canvas), and `damage` extends
/// one pixel right of and below every change.
struct DamagedBand {
  int top = 0;
  int bottom = 0;
  SegmentMask damage = 0;
  bool occludes_base_frame = false;  ///< No pixel comes from the base frame, so comparing with it is useless.
  const Rgba* top_left = nullptr;
  std::ptrdiff_t stride = 0;

  const Rgba* get_row(int y) const { return top_left + (y - top) * stride; }
};

}  // namespace kadr::image
