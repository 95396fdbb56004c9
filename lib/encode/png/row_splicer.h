#pragma once

#include "encode/png/dirty_row_tokenizer.h"

namespace kadr::encode {

/// Partitions each scanline of a frame into ranges that reuse the base frame's bits and ranges that must be encoded.
class RowSplicer {
 public:
  class Sink {
   public:
    virtual void splice_range(const std::uint8_t* bitstream, const SplicePoint& begin, const SplicePoint& end) = 0;
    /// `bytes` belong to the splicer's tokenizer.
    virtual void encode_range(ByteSpan bytes) = 0;

   protected:
    ~Sink() = default;
  };

  /// `base_frame` may be null if every row is fully dirty.
  RowSplicer(const ScanlineLayout& layout, const EncodedBaseFrame* base_frame, DirtyRowTokenizer& tokenizer, Sink& sink)
      : layout_(layout), base_frame_(base_frame), tokenizer_(tokenizer), sink_(sink) {}

  /// Bands must arrive from top to bottom. Rows between them come from the base frame.
  void add_band(const image::DamagedBand& band);
  /// Adds the base frame's rows below the last band.
  void finish_frame();

 private:
  void add_row(image::SegmentMask dirty_mask, const image::DamagedBand& band);

  const ScanlineLayout& layout_;
  const EncodedBaseFrame* base_frame_;
  DirtyRowTokenizer& tokenizer_;
  Sink& sink_;
  std::vector<image::SegmentMask> dirty_masks_;  ///< One for each row added so far.
};

}  // namespace kadr::encode
