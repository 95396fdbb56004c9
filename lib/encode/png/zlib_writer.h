#pragma once

#include "encode/png/row_splicer.h"

namespace kadr::encode {

/// Writes a frame's spliced and encoded ranges as a zlib stream with one deflate block.
class ZlibWriter final : public RowSplicer::Sink {
 public:
  /// The size in bytes that `output` needs: the worst-case stream plus `kOverrunBytes`.
  static std::size_t compute_capacity(const ScanlineLayout& layout);

  ZlibWriter(const HuffmanTable& table, DirtyRowTokenizer& tokenizer, std::uint8_t* output)
      : table_(table), tokenizer_(tokenizer), output_(output), bit_writer_(output) {}

  void write_header();
  void splice_range(const std::uint8_t* bitstream, const SplicePoint& begin, const SplicePoint& end) override;
  void encode_range(ByteSpan bytes) override;
  /// `slice` must have the same Huffman table, and neither header nor trailer.
  void append_slice(const ZlibWriter& slice);
  /// Writes the end-of-block code and the Adler-32 trailer. Returns the end of the stream.
  std::uint8_t* write_trailer();

 private:
  static constexpr std::uint32_t kInitialAdler = 1;

  const HuffmanTable& table_;
  DirtyRowTokenizer& tokenizer_;
  const std::uint8_t* output_;
  BitWriter bit_writer_;
  std::size_t uncompressed_size_ = 0;
  std::uint32_t adler_ = kInitialAdler;
};

}  // namespace kadr::encode
