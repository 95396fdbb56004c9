#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>
#include <vector>

#include "raster/convex_rows.h"
#include "raster/spans.h"

namespace kadr::raster {

/// Batches a shape's spans within a clip rectangle of a band, and blends all spans of each kind in one call.
class SpanBlitter {
 public:
  /// Selects the destination of the following spans. `mask` may be null. `clip_rect` lies within the band.
  void set_target(Band& destination, const Band* mask, const PixelRect& clip_rect, const BlendParameters& parameters) {
    assert(clip_rect.top >= destination.get_top() && clip_rect.bottom <= destination.get_top() + image::kBandHeight);
    assert(clip_rect.left >= 0 && clip_rect.right <= destination.get_width());
    coverage_.set_band_position(destination.get_top(), destination.get_width());
    target_ = {&destination, &coverage_, mask, parameters};
    clip_rect_ = clip_rect;
  }

  const PixelRect& get_clip_rect() const { return clip_rect_; }
  CoverageBand& get_coverage_band() { return coverage_; }

  /// Adds `get_columns(y)`, clipped to the clip rectangle, for each row in [`top`, `bottom`).
  template <typename GetColumns>
  void add_rows(int top, int bottom, SpanKind kind, GetColumns get_columns) {
    assert(bottom - top <= image::kBandHeight);
    SpanList& list = lists_[std::to_underlying(kind)];
    if (list.count + image::kBandHeight > list.spans.size()) list.spans.resize(2 * list.count + image::kBandHeight);
    const Columns clip_columns{clip_rect_.left, clip_rect_.right};
    Span* const spans = list.spans.data();
    std::size_t count = list.count;
    for (int y = top; y < bottom; ++y) {
      const Columns columns = get_columns(y) & clip_columns;
      spans[count] = {y, columns.left, columns.right};
      count += columns.is_empty() ? 0 : 1;  // Branchless, because empty rows are unpredictable.
    }
    list.count = count;
  }

  void add_span(int y, Columns columns, SpanKind kind) {
    add_rows(y, y + 1, kind, [columns](int) { return columns; });
  }

  /// Adds the antialiased ends of a span whose coverage, `compute_coverage(x)` in [0, 1], is below 1 only at its ends.
  /// Returns the fully covered columns that the caller must still add.
  template <typename ComputeCoverage>
  Columns add_antialiased_ends(int y, Columns columns, ComputeCoverage compute_coverage) {
    // Below this interior width, one antialiased span is cheaper than three spans.
    constexpr int kMinInteriorWidth = 48;
    std::uint8_t* coverage_row = coverage_.get_row(y);
    const Columns interior = trim_partial_coverage(
        columns, [&](int x) { return (coverage_row[x] = quantize_coverage(compute_coverage(x))) == 255; });
    const int interior_width = interior.right - interior.left;
    if (interior_width == columns.right - columns.left) return interior;
    if (interior_width >= kMinInteriorWidth) {
      add_span(y, {columns.left, interior.left}, SpanKind::partial_coverage);
      add_span(y, {interior.right, columns.right}, SpanKind::partial_coverage);
      return interior;
    }
    std::fill(coverage_row + interior.left, coverage_row + interior.right, 255);
    add_span(y, columns, SpanKind::partial_coverage);
    return {};
  }

  /// Adds spans for the values of `get_coverage_band()` in the clip rectangle. Fully covered spans get `interior_kind`.
  void add_coverage_spans(SpanKind interior_kind);

  /// Blends the batched spans in unspecified order, and empties the batch.
  void blend_batch(const Source& source);

 private:
  struct SpanList {
    std::vector<Span> spans;
    std::size_t count = 0;
  };

  std::array<SpanList, 3> lists_;
  CoverageBand coverage_;
  SpanTarget target_;
  PixelRect clip_rect_;
};

}  // namespace kadr::raster
