// Huffman-encodes one vector of literals at a time. Included once for each Highway target.

#if defined(KADR_ENCODE_LITERAL_ENCODER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KADR_ENCODE_LITERAL_ENCODER_INL_H
#undef KADR_ENCODE_LITERAL_ENCODER_INL_H
#else
#define KADR_ENCODE_LITERAL_ENCODER_INL_H
#endif

#include <hwy/highway.h>

#include <array>

#include "encode/png/literal_shuffle_tables.h"

HWY_BEFORE_NAMESPACE();
namespace kadr::encode::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::uint8_t, 64>;
using WordTag = hn::Repartition<std::uint64_t, ByteTag>;
using ByteVector = hn::Vec<ByteTag>;
using WordVector = hn::Vec<WordTag>;

inline constexpr ByteTag kBytes;
inline constexpr WordTag kWords;
inline constexpr std::ptrdiff_t kVectorBytes = hn::MaxLanes(kBytes);
inline constexpr std::ptrdiff_t kVectorWords = hn::MaxLanes(kWords);

/// The codes of one vector of literals, concatenated eight to a word.
struct alignas(kVectorBytes) EncodedVector {
  std::uint64_t words[kVectorWords];
  std::uint64_t lengths[kVectorWords];
  /// For a word longer than kMaxBitsPerWrite: the length of its first four codes, and its last four codes.
  std::uint64_t first_half_lengths[kVectorWords];
  std::uint64_t second_halves[kVectorWords];

  HWY_INLINE void clear_words() {
    hn::Store(hn::Zero(kWords), kWords, words);
    hn::Store(hn::Zero(kWords), kWords, lengths);
  }
};

/// Looks up codes with byte shuffles and concatenates them pairwise in three rounds, without data-dependent branches.
class LiteralEncoder {
 public:
  explicit LiteralEncoder(const LiteralShuffleTables& tables)
      : small_table_(load_table(tables.small_residuals)), large_table_(load_table(tables.large_residuals)) {}

  /// Encodes the first `byte_count` bytes, which is kVectorBytes if `kIsFull`, and less otherwise.
  template <bool kIsFull>
  HWY_INLINE void encode_literals(const std::uint8_t* bytes, std::ptrdiff_t byte_count, EncodedVector& output) const {
    const auto [lengths, ranks] = look_up_codes(hn::LoadU(kBytes, bytes));
    const auto valid_lengths = kIsFull ? lengths : hn::IfThenElseZero(hn::FirstN(kBytes, byte_count), lengths);
    const WordVector first_half_lengths = hn::SumsOf8(valid_lengths & cast_to_bytes(hn::Set(kWords, 0xffffffff)));
    const WordVector word_lengths = hn::SumsOf8(valid_lengths);
    hn::Store(word_lengths, kWords, output.lengths);
    hn::Store(first_half_lengths, kWords, output.first_half_lengths);

    const ByteVector suffixes = reverse_byte_bits(ranks);
    const WordVector second_halves = pack_four_codes<4>(suffixes, lengths);
    WordVector words = pack_four_codes<0>(suffixes, lengths) | second_halves << first_half_lengths;
    if (!kIsFull) {
      const WordVector bit_counts = hn::BitCast(kWords, hn::Min(cast_to_bytes(word_lengths), hn::Set(kBytes, 63)));
      words = hn::AndNot(hn::Set(kWords, ~std::uint64_t{0}) << bit_counts, words);
    }
    hn::Store(words, kWords, output.words);
    hn::Store(second_halves, kWords, output.second_halves);
  }

 private:
  using HalfWordTag = hn::Repartition<std::uint32_t, ByteTag>;
  using HalfWords = hn::Vec<HalfWordTag>;

  struct Codes {
    ByteVector lengths;
    ByteVector ranks;

    HWY_INLINE Codes operator[](ByteVector indices) const {
      return {hn::TableLookupBytes(lengths, indices), hn::TableLookupBytes(ranks, indices)};
    }
  };

  static HWY_INLINE ByteVector cast_to_bytes(auto lanes) { return hn::BitCast(kBytes, lanes); }
  static HWY_INLINE ByteVector load_table(const LiteralShuffleTables::Table& table) {
    return hn::LoadDup128(kBytes, table.data());
  }
  static HWY_INLINE Codes load_table(const LiteralShuffleTables::Codes& codes) {
    return {load_table(codes.lengths), load_table(codes.ranks)};
  }

  HWY_INLINE Codes look_up_codes(ByteVector literals) const {
    const ByteVector biased_literals = literals + hn::Set(kBytes, LiteralShuffleTables::kBias);
    const ByteVector low_nibble = biased_literals & hn::Set(kBytes, 15);
    const ByteVector group = hn::ShiftRight<4>(biased_literals);
    const Codes small_codes = small_table_[low_nibble];
    const Codes large_codes = large_table_[group];
    const auto is_small = group == hn::Zero(kBytes);
    return {hn::IfThenElse(is_small, small_codes.lengths, large_codes.lengths),
            hn::IfThenElse(is_small, small_codes.ranks, large_codes.ranks - low_nibble)};
  }

  static HWY_INLINE ByteVector reverse_byte_bits(ByteVector bytes) {
    alignas(16) static constexpr LiteralShuffleTables::Table kNibbleTable{0, 8, 4, 12, 2, 10, 6, 14,
                                                                          1, 9, 5, 13, 3, 11, 7, 15};
    return hn::TableLookupBytes(load_table(kNibbleTable), hn::ShiftRight<4>(bytes)) |
           hn::TableLookupBytes(hn::ShiftLeft<4>(load_table(kNibbleTable)), bytes & hn::Set(kBytes, 15));
  }

  static constexpr int kNoByte = -1;
  static constexpr int kHighByte = 3;

  /// Copies bytes `kLowSource` and `kHighSource` of each word to byte `kDestination` of its low and high half
  /// respectively. All other bytes are zero.
  template <int kLowSource, int kHighSource, int kDestination = 0>
  static HWY_INLINE HalfWords pick_bytes(ByteVector bytes) {
    alignas(kVectorBytes) static constexpr auto kShuffleIndices = [] {
      std::array<std::uint8_t, kVectorBytes> indices{};
      indices.fill(0x80);
      for (int word_offset = 0; word_offset < kVectorBytes; word_offset += 8) {
        if (kLowSource != kNoByte) indices[word_offset + kDestination] = word_offset % 16 + kLowSource;
        if (kHighSource != kNoByte) indices[word_offset + 4 + kDestination] = word_offset % 16 + kHighSource;
      }
      return indices;
    }();
    return hn::BitCast(HalfWordTag(), hn::TableLookupBytesOr0(bytes, hn::Load(kBytes, kShuffleIndices.data())));
  }

  /// Concatenates four codes per word, from index `kFirst`. A code is ones, then the complement of its suffix.
  template <int kFirst>
  static HWY_INLINE WordVector pack_four_codes(ByteVector suffixes, ByteVector lengths) {
    // Each half word holds two codes in its most significant bits.
    const auto pairs =
        hn::Not(pick_bytes<kFirst, kFirst + 2, kHighByte>(suffixes) >> pick_bytes<kFirst + 1, kFirst + 3>(lengths) |
                pick_bytes<kFirst + 1, kFirst + 3, kHighByte>(suffixes));
    // Shift the second pair down until it adjoins the first, then shift both to bit 0.
    const ByteVector next_lengths = cast_to_bytes(hn::ShiftRight<8>(hn::BitCast(kWords, lengths)));
    const ByteVector shift_counts = hn::Set(kBytes, 32) - lengths - next_lengths;
    return hn::BitCast(kWords, pairs >> pick_bytes<kNoByte, kFirst + 2>(shift_counts)) >>
           hn::BitCast(kWords, pick_bytes<kFirst, kNoByte>(shift_counts));
  }

  Codes small_table_;
  Codes large_table_;
};

}  // namespace kadr::encode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
