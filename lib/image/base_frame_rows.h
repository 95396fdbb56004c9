#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "image/damage.h"

namespace kadr::image {

/// The base frame's straight-alpha pixels. A row that equals the row above is not stored, so a solid background uses
/// little memory and stays in the CPU cache.
class BaseFrameRows {
 public:
  using RowSink = std::function<void(int y, std::span<const Rgba> row)>;

  /// `render_rows` passes every row to its argument. Bands may arrive concurrently, each in top-down order.
  BaseFrameRows(PixelSize size, const std::function<void(const RowSink&)>& render_rows);

  PixelSize get_size() const { return size_; }
  bool is_opaque() const { return is_opaque_; }
  /// As in a `DamagedBand`, a transparent pixel precedes the row, and one vector past its end may be read.
  const Rgba* operator[](int y) const { return get_row_storage(first_equal_rows_[y]); }
  /// The first row that has the same bytes as row `y` after a PNG filter, which reads the row above.
  int find_first_equal_filtered_row(int y) const { return std::min(y, first_equal_rows_[y] + 1); }

 private:
  static constexpr int kMargin = SegmentLayout::kAlignment;

  Rgba* get_row_storage(std::size_t y) const { return pixels_.get() + y * (size_.width + 2 * kMargin) + kMargin; }
  bool equals_row_above(int y, const Rgba* row) const;

  PixelSize size_;
  std::unique_ptr<Rgba[]> pixels_;  ///< Allocated for all rows; the pages of duplicate rows stay untouched.
  std::vector<int> first_equal_rows_;
  bool is_opaque_ = false;
};

}  // namespace kadr::image
