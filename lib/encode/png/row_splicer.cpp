#include "encode/png/row_splicer.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <numeric>

namespace kadr::encode {

void RowSplicer::add_band(const image::DamagedBand& band) {
  assert(band.top >= std::ssize(dirty_masks_) && band.bottom <= layout_.size.height);
  while (std::ssize(dirty_masks_) < band.top) add_row(0, band);
  for (const image::SegmentMask dirty_mask : tokenizer_.find_dirty_segments(band)) add_row(dirty_mask, band);
}

void RowSplicer::finish_frame() {
  while (std::ssize(dirty_masks_) < layout_.size.height) add_row(0, {});
}

void RowSplicer::add_row(image::SegmentMask dirty_mask, const image::DamagedBand& band) {
  const int y = static_cast<int>(dirty_masks_.size());
  dirty_masks_.push_back(dirty_mask);
  if (dirty_mask == layout_.segments.get_full_mask()) {
    tokenizer_.start_row(y, dirty_mask, band);
    return sink_.encode_range(tokenizer_.read_bytes(0, layout_.get_scanline_size()));
  }

  assert(base_frame_ != nullptr);
  const auto [bitstream, points] = base_frame_->get_encoded_scanline(y);
  const auto window_end = dirty_masks_.end() - 1;
  const image::SegmentMask dirty_mask_above = std::reduce(window_end - std::min(y, base_frame_->get_window_row_count()),
                                                          window_end, image::SegmentMask{0}, std::bit_or());
  if ((dirty_mask | dirty_mask_above) == 0) return sink_.splice_range(bitstream, points.front(), points.back());

  tokenizer_.start_row(y, dirty_mask, band);
  const auto is_clean = [&](const SplicePoint& point) {
    return ((point.dependencies & dirty_mask) | (point.dependencies_above & dirty_mask_above)) == 0;
  };
  const auto end = points.end() - 1;
  for (auto clean_begin = points.begin(); clean_begin != end;) {
    const auto dirty_begin = std::find_if_not(clean_begin, end, is_clean);
    if (dirty_begin != clean_begin) sink_.splice_range(bitstream, *clean_begin, *dirty_begin);
    clean_begin = std::find_if(dirty_begin, end, is_clean);
    if (clean_begin != dirty_begin)
      sink_.encode_range(tokenizer_.read_bytes(dirty_begin->byte_offset, clean_begin->byte_offset));
  }
}

}  // namespace kadr::encode
