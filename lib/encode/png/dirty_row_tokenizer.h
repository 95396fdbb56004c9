#pragma once

#include "core/bytes.h"
#include "encode/png/encoded_base_frame.h"
#include "encode/png/match_finder.h"
#include "encode/png/match_strategy.h"
#include "image/base_frame_rows.h"

namespace kadr::encode {

/// Filters and tokenizes the scanline ranges that cannot be spliced from the base frame. One thread reuses it across
/// frames; a returned span is valid until the next call of the same function or of `start_row`.
class DirtyRowTokenizer {
 public:
  /// `base_frame` and `encoded_base_frame` may both be null if every band occludes the base frame.
  void start_frame(const ScanlineLayout& layout, const image::BaseFrameRows* base_frame,
                   const EncodedBaseFrame* encoded_base_frame, MatchStrategy strategy);

  /// For each row of `band`, the segments whose filtered bytes may differ from the base frame's.
  std::span<const image::SegmentMask> find_dirty_segments(const image::DamagedBand& band);

  /// Advances to row `y` and filters its `dirty_segments`. `band` is unused if that mask is 0.
  void start_row(int y, image::SegmentMask dirty_segments, const image::DamagedBand& band);

  /// Bytes [`begin`, `end`) of the current scanline.
  ByteSpan read_bytes(std::size_t begin, std::size_t end);

  /// `bytes` is a result of `read_bytes`. Calls must proceed from left to right.
  std::span<const Token> tokenize_bytes(ByteSpan bytes);

 private:
  void fill_from_base_frame(image::SegmentMask required_segments);

  const ScanlineLayout* layout_ = nullptr;
  const image::BaseFrameRows* base_frame_ = nullptr;
  const EncodedBaseFrame* encoded_base_frame_ = nullptr;
  MatchStrategy strategy_ = MatchStrategy::none;

  Bytes window_;  ///< The LZ77 window of recent scanlines. One scanline unless `strategy_` is `matches`.
  std::size_t row_offset_ = 0;
  int y_ = 0;
  image::SegmentMask valid_segments_ = 0;
  MatchFinder finder_;
  std::vector<Token> tokens_;
  std::vector<image::SegmentMask> dirty_masks_;
};

}  // namespace kadr::encode
