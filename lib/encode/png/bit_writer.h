#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace kadr::encode {

static_assert(std::endian::native == std::endian::little, "bit and channel packing requires little-endian words");

/// The number of bytes that kernels may read or write past the end of their data.
inline constexpr std::size_t kOverrunBytes = 128;

inline std::uint64_t load_word(const std::uint8_t* source) {
  std::uint64_t word = 0;
  std::memcpy(&word, source, sizeof word);
  return word;
}

/// Up to 56 bits, least significant first. `+` concatenates.
struct BitString {
  std::uint64_t value = 0;
  std::uint64_t length = 0;

  friend BitString operator+(BitString first, BitString second) {
    return {first.value | second.value << first.length, first.length + second.length};
  }
};

inline BitString reverse_bits(BitString bits) {
  BitString result;
  while (bits.length-- > 0) result = result + BitString{bits.value >> bits.length & 1, 1};
  return result;
}

/// Writes to a caller-owned buffer without bounds checks. Small enough for loops to keep a copy in registers.
class BitWriter {
 public:
  static constexpr unsigned kMaxBitsPerWrite = 56;

  explicit BitWriter(std::uint8_t* output) : cursor_(output) {}

  void write_bits(BitString bits) {
    pending_bits_ = pending_bits_ + bits;
    std::memcpy(cursor_, &pending_bits_.value, sizeof pending_bits_.value);
    cursor_ += pending_bits_.length / 8;
    pending_bits_.value >>= pending_bits_.length & kMaxBitsPerWrite;
    pending_bits_.length %= 8;
  }

  unsigned get_bits_to_byte_boundary() const { return -pending_bits_.length % 8; }
  std::size_t get_bit_offset(const std::uint8_t* origin) const { return (cursor_ - origin) * 8 + pending_bits_.length; }

  /// Pads to a byte boundary and returns the next `byte_count` bytes, which the caller fills.
  std::uint8_t* reserve_bytes(std::size_t byte_count) {
    write_bits({0, get_bits_to_byte_boundary()});
    cursor_ += byte_count;
    return cursor_ - byte_count;
  }

 private:
  std::uint8_t* cursor_;
  BitString pending_bits_;
};

}  // namespace kadr::encode
