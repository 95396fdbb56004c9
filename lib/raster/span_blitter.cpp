#include "raster/span_blitter.h"

#include <cstdint>
#include <cstring>

namespace kadr::raster {

void SpanBlitter::add_coverage_spans(SpanKind interior_kind) {
  constexpr int kWordSize = sizeof(std::uint64_t);
  for (int y = clip_rect_.top; y < clip_rect_.bottom; ++y) {
    const std::uint8_t* coverage_row = coverage_.get_row(y);
    const auto load_word = [coverage_row](int x) {
      std::uint64_t word = 0;
      std::memcpy(&word, coverage_row + x, kWordSize);
      return word;
    };
    const auto is_uniform = [](std::uint64_t word) { return word == 0 || ~word == 0; };
    for (int x = clip_rect_.left; x < clip_rect_.right;) {
      const int left = x;
      const std::uint64_t first_word = load_word(x);
      do {
        x += kWordSize;
      } while (x < clip_rect_.right &&
               (is_uniform(first_word) ? load_word(x) == first_word : !is_uniform(load_word(x))));
      if (first_word != 0)
        add_span(y, {left, std::min(x, clip_rect_.right)},
                 is_uniform(first_word) ? interior_kind : SpanKind::partial_coverage);
    }
  }
}

void SpanBlitter::blend_batch(const Source& source) {
  for (const SpanKind kind : {SpanKind::opaque, SpanKind::covered, SpanKind::partial_coverage}) {
    SpanList& list = lists_[std::to_underlying(kind)];
    if (list.count > 0) blend_spans({list.spans.data(), list.count}, kind, source, target_);
    list.count = 0;
  }
}

}  // namespace kadr::raster
