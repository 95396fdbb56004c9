#pragma once

#include <algorithm>
#include <memory>

#include "encode/png/huffman_table.h"
#include "encode/png/row_filter.h"
#include "image/base_frame_rows.h"

namespace kadr::encode {

/// A token boundary in an encoded scanline, and the dependencies of the fragment from there to the next splice point.
/// A frame can reuse the fragment's bits if no segment in either mask is dirty.
struct SplicePoint {
  std::uint32_t byte_offset = 0;              ///< In the scanline.
  std::uint32_t bit_offset = 0;               ///< In `EncodedScanline::bitstream`.
  std::uint32_t adler = 1;                    ///< Adler-32 of the scanline's bytes before `byte_offset`.
  image::SegmentMask dependencies = 0;        ///< Segments of this scanline.
  image::SegmentMask dependencies_above = 0;  ///< Match sources in the preceding `get_window_row_count()` scanlines.
};

struct EncodedScanline {
  const std::uint8_t* bitstream;
  std::span<const SplicePoint> splice_points;  ///< The last one is the end of the scanline and has no fragment.
};

/// The base frame, filtered and deflated once, in fragments that each frame splices into its stream.
class EncodedBaseFrame {
 public:
  /// Filters and tokenizes. The Huffman table depends on `get_symbol_counts()`, so `encode_tokens` is a second step.
  EncodedBaseFrame(const image::BaseFrameRows& base_frame, const ScanlineLayout& layout);
  const SymbolCounts& get_symbol_counts() const { return symbol_counts_; }
  void encode_tokens(const HuffmanTable& table);

  const std::uint8_t* get_scanline(int y) const {
    return get_strip(y).scanlines.get() + y % kStripHeight * layout_.get_scanline_size();
  }
  /// Its bitstream and bit offsets are valid after `encode_tokens`.
  EncodedScanline get_encoded_scanline(int y) const;
  /// How many preceding scanlines a match can reference.
  int get_window_row_count() const {
    return std::min<int>(kStripHeight, Token::kMaxDistance / layout_.get_scanline_size() + 1);
  }

 private:
  /// No match crosses a strip boundary, so strips are processed in parallel.
  static constexpr int kStripHeight = 4 * image::kBandHeight;

  struct Strip {
    int top = 0;
    int bottom = 0;
    std::unique_ptr<std::uint8_t[]> scanlines;
    std::vector<Token> tokens;  ///< None crosses a splice point. Freed after encoding.
    SymbolCounts symbol_counts;
    std::vector<std::uint8_t> bitstream;
    std::vector<SplicePoint> splice_points;
    std::vector<std::uint32_t> row_offsets{0};  ///< The index of each row's first splice point, then their total count.
  };

  const Strip& get_strip(int y) const { return strips_[strip_indices_[y / kStripHeight]]; }
  void filter_strip(const image::BaseFrameRows& base_frame, Strip& strip) const;
  /// Returns the tokens of each row, and sets `strip.symbol_counts`.
  std::vector<std::vector<Token>> tokenize_strip(Strip& strip) const;
  void split_scanline(int y, std::span<const Token> tokens, Strip& strip) const;
  void encode_strip(const HuffmanTable& table, Strip& strip) const;
  void add_match_dependency(std::size_t match_offset, Token token, SplicePoint& point) const;

  ScanlineLayout layout_;
  std::vector<Strip> strips_;
  std::vector<std::size_t> strip_indices_;  ///< Indexed by y / kStripHeight. A uniform background reuses one strip.
  SymbolCounts symbol_counts_;
};

}  // namespace kadr::encode
