#include "encode/png/deflate_kernels.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encode/png/deflate_kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include "encode/png/literal_encoder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kadr::encode::HWY_NAMESPACE {
namespace {

HWY_INLINE WordVector load_words(const std::uint8_t* source) { return hn::BitCast(kWords, hn::LoadU(kBytes, source)); }

HWY_INLINE BitString extract_low_bits(std::uint64_t word, std::uint64_t bit_count) {
  return {word & ((std::uint64_t{1} << bit_count) - 1), bit_count};
}

HWY_INLINE BitString load_bits(const std::uint8_t* source, std::size_t bit_offset, std::size_t bit_count) {
  return extract_low_bits(load_word(source + bit_offset / 8) >> bit_offset % 8, bit_count);
}

/// Returns the address of 16 zeros in the next run that is worth a match; it may be past `end`. Flat-colour images have
/// short edges, so within kMaxEdgeSize 16 zeros suffice. Later runs must fill a block, and after kSkipOffset only every
/// fourth block is tested: a shorter run there saves a few bits but takes as long as hundreds of literals.
HWY_INLINE const std::uint8_t* find_next_zero_run(const std::uint8_t* cursor, const std::uint8_t* end) {
  constexpr std::ptrdiff_t kMaxEdgeSize = 64;
  constexpr std::ptrdiff_t kSkipOffset = 768;
  constexpr std::ptrdiff_t kBlockSize = 32;
  for (std::ptrdiff_t i = 0; i < kMaxEdgeSize && cursor < end; i += kVectorBytes, cursor += kVectorBytes) {
    const auto is_zero = (load_words(cursor) | load_words(cursor + 8)) == hn::Zero(kWords);
    if (!hn::AllFalse(kWords, is_zero)) return cursor + 8 * hn::FindKnownFirstTrue(kWords, is_zero);
  }
  for (const std::uint8_t* begin = cursor; end - cursor >= kBlockSize;
       cursor += cursor - begin < kSkipOffset ? kBlockSize : 4 * kBlockSize) {
    const hn::CappedTag<std::uint8_t, kBlockSize> block_tag;
    const auto block = hn::LoadU(block_tag, cursor) | hn::LoadU(block_tag, cursor + kBlockSize - hn::Lanes(block_tag));
    if (hn::AllTrue(block_tag, block == hn::Zero(block_tag))) return cursor;
  }
  return end;
}

HWY_INLINE const std::uint8_t* find_next_nonzero(const std::uint8_t* cursor, const std::uint8_t* end) {
  for (; cursor < end; cursor += kVectorBytes) {
    const auto is_nonzero = hn::LoadU(kBytes, cursor) != hn::Zero(kBytes);
    if (!hn::AllFalse(kBytes, is_nonzero)) return std::min(end, cursor + hn::FindKnownFirstTrue(kBytes, is_nonzero));
  }
  return end;
}

/// Delays writing by kLookahead vectors, so that the CPU overlaps it with encoding.
class WordQueue {
 public:
  /// Caller-owned, so that the queue's members can stay in registers.
  using Storage = std::array<EncodedVector, 2048 / kVectorBytes>;

  explicit WordQueue(Storage& storage) : storage_(storage), head_(storage.data()) {
    for (EncodedVector& entry : std::span(storage).first<kLookahead>()) entry.clear_words();
  }

  HWY_INLINE EncodedVector& get_tail() { return head_[kLookahead]; }

  /// Writes and removes the oldest entry, which makes a new tail entry available.
  HWY_INLINE void write_head(BitWriter& writer) {
    write_entry(*head_, writer);
    if (HWY_LIKELY(++head_ != storage_.data() + storage_.size() - kLookahead)) return;
    std::copy_n(head_, kLookahead, storage_.data());
    head_ = storage_.data();
  }

  HWY_INLINE void flush_entries(BitWriter& writer) const {
    for (const EncodedVector& entry : std::span(head_, kLookahead)) write_entry(entry, writer);
  }

 private:
  static constexpr std::size_t kLookahead = 2;

  static HWY_INLINE void write_entry(const EncodedVector& entry, BitWriter& writer) {
    // Load the lengths before any store, since a load may stall on an earlier store's unresolved address.
    std::uint64_t lengths[kVectorWords];
    HWY_UNROLL(8)
    for (std::ptrdiff_t i = 0; i < kVectorWords; ++i) lengths[i] = entry.lengths[i];
    HWY_UNROLL(8)
    for (std::ptrdiff_t i = 0; i < kVectorWords; ++i) {
      if (HWY_LIKELY(lengths[i] <= BitWriter::kMaxBitsPerWrite)) {
        writer.write_bits({entry.words[i], lengths[i]});
      } else {
        const BitString first_half = extract_low_bits(entry.words[i], entry.first_half_lengths[i]);
        const BitString second_half = extract_low_bits(entry.second_halves[i], lengths[i] - first_half.length);
        writer.write_bits(first_half);
        writer.write_bits(second_half);
      }
    }
  }

  Storage& storage_;
  EncodedVector* head_;
};

HWY_INLINE void write_tokens_simd(const std::uint8_t* bytes, std::span<const Token> tokens, const HuffmanTable& table,
                                  const LiteralEncoder& encoder, BitWriter& writer) {
  WordQueue::Storage storage;
  WordQueue queue(storage);
  for (const Token token : tokens) {
    const std::ptrdiff_t tail_count = token.literal_count % kVectorBytes;
    for (const auto* const end = bytes + token.literal_count - tail_count; bytes != end; bytes += kVectorBytes) {
      encoder.encode_literals<true>(bytes, kVectorBytes, queue.get_tail());
      queue.write_head(writer);
    }
    encoder.encode_literals<false>(bytes, tail_count, queue.get_tail());
    bytes += tail_count + token.match_length;

    // The match code occupies the entry's last word.
    if (tail_count > kVectorBytes - 8) {
      queue.write_head(writer);
      queue.get_tail().clear_words();
    }
    const BitString match_code = table.encode_match(token);
    queue.get_tail().words[kVectorWords - 1] = match_code.value;
    queue.get_tail().lengths[kVectorWords - 1] = match_code.length;
    queue.write_head(writer);
  }
  queue.flush_entries(writer);
}

HWY_INLINE void write_tokens_scalar(const std::uint8_t* bytes, std::span<const Token> tokens, const HuffmanTable& table,
                                    BitWriter& writer) {
  for (const Token token : tokens) {
    const std::uint8_t* const end = bytes + token.literal_count;
    for (; end - bytes >= 4; bytes += 4)
      writer.write_bits(
          table.encode_literal(bytes[0]) +
          (table.encode_literal(bytes[1]) + (table.encode_literal(bytes[2]) + table.encode_literal(bytes[3]))));
    for (; bytes != end; ++bytes) writer.write_bits(table.encode_literal(*bytes));
    writer.write_bits(table.encode_match(token));
    bytes += token.match_length;
  }
}

}  // namespace

void find_zero_runs(ByteSpan bytes, std::vector<Token>& tokens) {
  const std::uint8_t* const end = bytes.data() + bytes.size();
  const std::uint8_t* literals_begin = bytes.data();
  for (const std::uint8_t* run_begin; end - (run_begin = find_next_zero_run(literals_begin, end)) >= 16;) {
    const std::uint8_t* const run_end = find_next_nonzero(run_begin + 16, end);
    while (run_begin > literals_begin && load_word(run_begin - 8) == 0) run_begin -= 8;
    if (run_begin > literals_begin) run_begin -= std::countl_zero(load_word(run_begin - 8)) / 8;
    // The first zero is a literal, which is the source of the match.
    for (++run_begin; run_end - run_begin >= Token::kMinLength; literals_begin = run_begin) {
      const auto length = static_cast<std::uint16_t>(std::min<std::ptrdiff_t>(run_end - run_begin, Token::kMaxLength));
      tokens.push_back({static_cast<std::uint32_t>(run_begin - literals_begin), length, 1});
      run_begin += length;
    }
  }
  if (literals_begin < end) tokens.push_back({static_cast<std::uint32_t>(end - literals_begin)});
}

void write_tokens(const std::uint8_t* bytes, std::span<const Token> tokens, const HuffmanTable& table,
                  BitWriter& writer) {
  BitWriter local_writer = writer;  // Byte stores cannot alias a local copy.
  if (const auto& shuffle_tables = table.get_shuffle_tables()) {
    write_tokens_simd(bytes, tokens, table, LiteralEncoder(*shuffle_tables), local_writer);
  } else {
    write_tokens_scalar(bytes, tokens, table, local_writer);
  }
  writer = local_writer;
}

void copy_bits(const std::uint8_t* source, std::size_t bit_offset, std::size_t bit_count, BitWriter& writer) {
  if (bit_count <= BitWriter::kMaxBitsPerWrite) return writer.write_bits(load_bits(source, bit_offset, bit_count));
  const std::size_t head_bit_count = writer.get_bits_to_byte_boundary();
  writer.write_bits(load_bits(source, bit_offset, head_bit_count));
  bit_offset += head_bit_count;
  bit_count -= head_bit_count;

  const std::size_t byte_count = bit_count / 8;
  const int shift = static_cast<int>(bit_offset % 8);
  const std::uint8_t* source_bytes = source + bit_offset / 8;
  std::uint8_t* destination = writer.reserve_bytes(byte_count);
  for (std::size_t i = 0; i < byte_count; i += kVectorBytes) {
    const WordVector words = hn::ShiftRightSame(load_words(source_bytes + i), shift) |
                             hn::ShiftLeftSame(load_words(source_bytes + i + 1), 8 - shift);
    hn::StoreU(hn::BitCast(kBytes, words), kBytes, destination + i);
  }
  writer.write_bits(load_bits(source, bit_offset + 8 * byte_count, bit_count % 8));
}

}  // namespace kadr::encode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::encode {

HWY_EXPORT(find_zero_runs);
HWY_EXPORT(write_tokens);
HWY_EXPORT(copy_bits);

void find_zero_runs(ByteSpan bytes, std::vector<Token>& tokens) { HWY_DYNAMIC_DISPATCH(find_zero_runs)(bytes, tokens); }

void write_tokens(const std::uint8_t* bytes, std::span<const Token> tokens, const HuffmanTable& table,
                  BitWriter& writer) {
  HWY_DYNAMIC_DISPATCH(write_tokens)(bytes, tokens, table, writer);
}

void copy_bits(const std::uint8_t* source, std::size_t bit_offset, std::size_t bit_count, BitWriter& writer) {
  HWY_DYNAMIC_DISPATCH(copy_bits)(source, bit_offset, bit_count, writer);
}

}  // namespace kadr::encode
#endif
