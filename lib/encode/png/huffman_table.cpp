#include "encode/png/huffman_table.h"

#include <algorithm>
#include <cassert>

#include "encode/png/huffman.h"

// The symbols and the block header are those of RFC 1951, sections 3.2.5 and 3.2.7.

namespace kadr::encode {
namespace {

constexpr unsigned kEndOfBlock = 256;

struct RangeSymbol {
  unsigned symbol;
  BitString extra_bits;
};

/// Splits a length or distance into a symbol for its `high_bit_count` most significant bits, and extra bits.
RangeSymbol compute_range_symbol(unsigned value, int high_bit_count) {
  const unsigned extra_count = std::max(std::bit_width(value) - high_bit_count, 0);
  return {(extra_count << (high_bit_count - 1)) + (value >> extra_count),
          {value & ((1U << extra_count) - 1), extra_count}};
}

RangeSymbol compute_length_symbol(unsigned length) {
  assert(length >= Token::kMinLength && length <= Token::kMaxLength);
  if (length == Token::kMaxLength) return {285, {}};
  const auto [symbol, extra_bits] = compute_range_symbol(length - Token::kMinLength, 3);
  return {kEndOfBlock + 1 + symbol, extra_bits};
}

RangeSymbol compute_distance_symbol(unsigned distance) {
  assert(distance >= 1 && distance <= Token::kMaxDistance);
  return compute_range_symbol(distance - 1, 2);
}

std::vector<BitString> encode_block_header(const HuffmanCodes& literal_codes, const HuffmanCodes& distance_codes) {
  constexpr unsigned kRepeatPrevious = 16;
  constexpr std::array kCodeLengthOrder{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  HuffmanCodes codes = literal_codes;
  codes.append_range(distance_codes);

  std::vector<RangeSymbol> code_lengths;
  std::array<std::uint64_t, kCodeLengthOrder.size()> counts{};
  for (std::size_t i = 0; i < codes.size(); ++counts[code_lengths.back().symbol]) {
    unsigned run = 0;
    while (i > 0 && run < 6 && i + run < codes.size() && codes[i + run].length == codes[i - 1].length) ++run;
    code_lengths.push_back(run >= 3 ? RangeSymbol{kRepeatPrevious, {run - 3, 2}}
                                    : RangeSymbol{static_cast<unsigned>(codes[i].length), {}});
    i += run >= 3 ? run : 1;
  }

  const HuffmanCodes header_codes = build_huffman_codes(counts, 7);
  constexpr BitString kFinalDynamicBlock{0b101, 3};
  std::vector<BitString> header{
      kFinalDynamicBlock, {literal_codes.size() - 257, 5}, {distance_codes.size() - 1, 5}, {counts.size() - 4, 4}};
  for (const int symbol : kCodeLengthOrder) header.push_back({header_codes[symbol].length, 3});
  for (const auto& [symbol, extra_bits] : code_lengths) header.push_back(header_codes[symbol] + extra_bits);
  return header;
}

std::uint64_t count_bits(const SymbolCounts& counts, const HuffmanCodes& literal_codes,
                         const HuffmanCodes& distance_codes) {
  std::uint64_t bit_count = 0;
  for (unsigned symbol = 0; symbol < literal_codes.size(); ++symbol) {
    const unsigned extra_count = symbol > 264 && symbol < 285 ? (symbol - 261) / 4 : 0;
    bit_count += counts.literals_and_lengths[symbol] * (literal_codes[symbol].length + extra_count);
  }
  for (unsigned symbol = 0; symbol < distance_codes.size(); ++symbol) {
    bit_count += counts.distances[symbol] * (distance_codes[symbol].length + std::max(symbol / 2, 1U) - 1);
  }
  return bit_count;
}

}  // namespace

void SymbolCounts::add_tokens(const std::uint8_t* bytes, std::span<const Token> tokens) {
  for (const Token token : tokens) {
    for (std::uint32_t i = 0; i < token.literal_count; ++i) ++literals_and_lengths[bytes[i]];
    bytes += token.literal_count + token.match_length;
    if (token.match_length == 0) continue;
    ++literals_and_lengths[compute_length_symbol(token.match_length).symbol];
    ++distances[compute_distance_symbol(token.match_distance).symbol];
  }
}

void SymbolCounts::add_counts(const SymbolCounts& other, double weight) {
  const auto add_histogram = [weight](auto& sums, const auto& counts) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += static_cast<std::uint64_t>(counts[i] * weight);
  };
  add_histogram(literals_and_lengths, other.literals_and_lengths);
  add_histogram(distances, other.distances);
}

std::uint64_t SymbolCounts::compute_encoded_bit_count() const {
  return count_bits(*this, build_huffman_codes(literals_and_lengths, HuffmanTable::kMaxCodeLength),
                    build_huffman_codes(distances, HuffmanTable::kMaxCodeLength));
}

HuffmanTable::HuffmanTable(const SymbolCounts& counts, double max_shuffle_overhead)
    : distance_codes_(build_huffman_codes(counts.distances, kMaxCodeLength)) {
  const auto optimal_codes = build_huffman_codes(counts.literals_and_lengths, kMaxCodeLength);
  const auto shuffle_codes = build_shuffle_compatible_codes(counts.literals_and_lengths, kMaxCodeLength);
  const double max_bit_count = (1 + max_shuffle_overhead) * count_bits(counts, optimal_codes, distance_codes_);
  const auto& codes =
      count_bits(counts, shuffle_codes, distance_codes_) <= max_bit_count ? shuffle_codes : optimal_codes;
  for (std::size_t byte = 0; byte < literal_codes_.size(); ++byte) {
    literal_codes_[byte] = codes[byte].value;
    literal_code_lengths_[byte] = codes[byte].length;
  }
  shuffle_tables_ = LiteralShuffleTables::from_codes(codes);
  for (unsigned length = Token::kMinLength; length <= Token::kMaxLength; ++length) {
    const auto [symbol, extra_bits] = compute_length_symbol(length);
    length_codes_[length] = codes[symbol] + extra_bits;
  }
  short_distance_codes_[1] = encode_distance(1);
  end_of_block_code_ = codes[kEndOfBlock];
  block_header_ = encode_block_header(codes, distance_codes_);
}

BitString HuffmanTable::encode_distance(unsigned distance) const {
  const auto [symbol, extra_bits] = compute_distance_symbol(distance);
  return distance_codes_[symbol] + extra_bits;
}

void HuffmanTable::write_block_header(BitWriter& writer) const {
  for (const BitString bits : block_header_) writer.write_bits(bits);
}

}  // namespace kadr::encode
