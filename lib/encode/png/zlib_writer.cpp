#include "encode/png/zlib_writer.h"

#include <libdeflate.h>

#include <cassert>

#include "encode/png/deflate_kernels.h"

namespace kadr::encode {
namespace {

/// Updates `adler` with `byte_count` bytes that changed another Adler-32 from `old_adler` to `new_adler`.
std::uint32_t combine_adler(std::uint32_t adler, std::uint32_t old_adler, std::uint32_t new_adler,
                            std::uint64_t byte_count) {
  constexpr std::uint64_t kModulus = 65'521;
  // The two checksums' s1 (RFC 1950) differ by a constant, which each byte adds to the difference of their s2.
  const std::uint64_t s1_delta = kModulus + (adler & 0xffff) - (old_adler & 0xffff);
  const std::uint64_t s1 = (new_adler & 0xffff) + s1_delta;
  const std::uint64_t s2 = kModulus + (adler >> 16) + (new_adler >> 16) - (old_adler >> 16) + byte_count * s1_delta;
  return static_cast<std::uint32_t>(s2 % kModulus << 16 | s1 % kModulus);
}

}  // namespace

std::size_t ZlibWriter::compute_capacity(const ScanlineLayout& layout) {
  constexpr std::size_t kMaxHeaderSize = 512;
  return layout.size.height * layout.get_scanline_size() * HuffmanTable::kMaxCodeLength / 8 + kMaxHeaderSize +
         kOverrunBytes;
}

void ZlibWriter::write_header() {
  constexpr BitString kZlibHeader{0x0178, 16};
  bit_writer_.write_bits(kZlibHeader);
  table_.write_block_header(bit_writer_);
}

void ZlibWriter::splice_range(const std::uint8_t* bitstream, const SplicePoint& begin, const SplicePoint& end) {
  assert(begin.bit_offset < end.bit_offset);
  copy_bits(bitstream, begin.bit_offset, end.bit_offset - begin.bit_offset, bit_writer_);
  adler_ = combine_adler(adler_, begin.adler, end.adler, end.byte_offset - begin.byte_offset);
  uncompressed_size_ += end.byte_offset - begin.byte_offset;
}

void ZlibWriter::encode_range(ByteSpan bytes) {
  write_tokens(bytes.data(), tokenizer_.tokenize_bytes(bytes), table_, bit_writer_);
  adler_ = libdeflate_adler32(adler_, bytes.data(), bytes.size());
  uncompressed_size_ += bytes.size();
}

void ZlibWriter::append_slice(const ZlibWriter& slice) {
  assert(&slice.table_ == &table_);
  copy_bits(slice.output_, 0, slice.bit_writer_.get_bit_offset(slice.output_), bit_writer_);
  adler_ = combine_adler(adler_, kInitialAdler, slice.adler_, slice.uncompressed_size_);
  uncompressed_size_ += slice.uncompressed_size_;
}

std::uint8_t* ZlibWriter::write_trailer() {
  table_.write_end_of_block(bit_writer_);
  std::uint8_t* trailer = bit_writer_.reserve_bytes(4);
  store_big_endian_32(adler_, trailer);
  return trailer + 4;
}

}  // namespace kadr::encode
