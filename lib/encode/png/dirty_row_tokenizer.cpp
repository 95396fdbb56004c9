#include "encode/png/dirty_row_tokenizer.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "encode/png/deflate_kernels.h"

namespace kadr::encode {

void DirtyRowTokenizer::start_frame(const ScanlineLayout& layout, const image::BaseFrameRows* base_frame,
                                    const EncodedBaseFrame* encoded_base_frame, MatchStrategy strategy) {
  assert((base_frame == nullptr) == (encoded_base_frame == nullptr));
  constexpr std::size_t kWindowRowCount = 64;
  layout_ = &layout;
  base_frame_ = base_frame;
  encoded_base_frame_ = encoded_base_frame;
  strategy_ = strategy;
  window_.resize((strategy == MatchStrategy::matches ? kWindowRowCount : 1) * layout.get_scanline_size() +
                 kOverrunBytes);
  row_offset_ = window_.size();
}

std::span<const image::SegmentMask> DirtyRowTokenizer::find_dirty_segments(const image::DamagedBand& band) {
  assert(band.occludes_base_frame || base_frame_ != nullptr);
  dirty_masks_.assign(band.bottom - band.top, band.damage);
  if (band.occludes_base_frame) return dirty_masks_;
  const auto compare_row = [&](int y) {
    return find_changed_segments(band.get_row(y), (*base_frame_)[y], band.damage, *layout_);
  };
  image::SegmentMask changes_above = band.top > 0 ? compare_row(band.top - 1) : 0;
  for (int y = band.top; y < band.bottom; ++y) {
    const image::SegmentMask changes = compare_row(y);
    dirty_masks_[y - band.top] = changes | std::exchange(changes_above, changes);
  }
  return dirty_masks_;
}

void DirtyRowTokenizer::start_row(int y, image::SegmentMask dirty_segments, const image::DamagedBand& band) {
  row_offset_ += layout_->get_scanline_size();
  if (row_offset_ + layout_->get_scanline_size() + kOverrunBytes > window_.size()) {
    row_offset_ = 0;
    if (strategy_ == MatchStrategy::matches) finder_.reset_window(window_.data());
  } else if (y != y_ + 1) {
    finder_.set_window_begin(row_offset_);
  }
  y_ = y;
  filter_row(band, y, dirty_segments, image::RowFilter::paeth, *layout_, &window_[row_offset_]);
  valid_segments_ = dirty_segments;
  // A match source may extend from a tokenized range into a spliced one.
  if (strategy_ == MatchStrategy::matches) fill_from_base_frame(layout_->segments.get_full_mask());
}

void DirtyRowTokenizer::fill_from_base_frame(image::SegmentMask required_segments) {
  layout_->segments.for_each_run(required_segments & ~valid_segments_, [this](int left, int right) {
    const std::uint8_t* scanline = encoded_base_frame_->get_scanline(base_frame_->find_first_equal_filtered_row(y_));
    const std::size_t begin = layout_->get_byte_offset(left);
    std::copy(scanline + begin, scanline + layout_->get_byte_offset(right), &window_[row_offset_ + begin]);
  });
  valid_segments_ |= required_segments;
}

ByteSpan DirtyRowTokenizer::read_bytes(std::size_t begin, std::size_t end) {
  assert(begin < end && end <= layout_->get_scanline_size());
  fill_from_base_frame(layout_->get_segment_mask(begin, end));
  return ByteSpan(window_).subspan(row_offset_ + begin, end - begin);
}

std::span<const Token> DirtyRowTokenizer::tokenize_bytes(ByteSpan bytes) {
  tokens_.clear();
  if (strategy_ == MatchStrategy::matches) {
    const std::size_t begin = bytes.data() - window_.data();
    finder_.find_matches(begin, begin + bytes.size(), tokens_);
  } else if (strategy_ == MatchStrategy::zero_runs) {
    find_zero_runs(bytes, tokens_);
  } else {
    tokens_.push_back({static_cast<std::uint32_t>(bytes.size())});
  }
  return tokens_;
}

}  // namespace kadr::encode
