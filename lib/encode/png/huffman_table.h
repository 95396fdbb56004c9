#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "encode/png/literal_shuffle_tables.h"

namespace kadr::encode {

/// An LZ77 sequence: `literal_count` literals, then a match unless `match_length` is 0.
struct Token {
  static constexpr unsigned kMinLength = 3;
  static constexpr unsigned kMaxLength = 258;
  static constexpr unsigned kMaxDistance = 32'768;

  std::uint32_t literal_count = 0;
  std::uint16_t match_length = 0;
  std::uint16_t match_distance = 0;
};

/// Histograms of deflate's two alphabets.
struct SymbolCounts {
  std::array<std::uint64_t, 286> literals_and_lengths{};
  std::array<std::uint64_t, 30> distances{};

  /// `bytes` points to the first token's data.
  void add_tokens(const std::uint8_t* bytes, std::span<const Token> tokens);
  void add_counts(const SymbolCounts& other, double weight = 1);
  /// The size in bits of the counted symbols under a Huffman code built for them.
  std::uint64_t compute_encoded_bit_count() const;
};

/// The Huffman codes of a dynamic block, shared by many frames. Every symbol has a code, since any may occur later.
class HuffmanTable {
 public:
  /// Four literals, or one match, fit in one `BitWriter::write_bits` call.
  static constexpr int kMaxCodeLength = 14;

  /// Uses a shuffle-compatible code if that enlarges the counted data by at most the fraction `max_shuffle_overhead`.
  HuffmanTable(const SymbolCounts& counts, double max_shuffle_overhead);

  BitString encode_literal(std::uint8_t byte) const { return {literal_codes_[byte], literal_code_lengths_[byte]}; }
  /// Empty if `token` has no match.
  BitString encode_match(Token token) const {
    const unsigned distance = token.match_distance;
    return length_codes_[token.match_length] +
           (distance <= 1 ? short_distance_codes_[distance] : encode_distance(distance));
  }
  /// Empty if the code is not shuffle-compatible, as is typical for pixel art with few colours.
  const std::optional<LiteralShuffleTables>& get_shuffle_tables() const { return shuffle_tables_; }

  /// The header sets BFINAL, so a stream has one block.
  void write_block_header(BitWriter& writer) const;
  void write_end_of_block(BitWriter& writer) const { writer.write_bits(end_of_block_code_); }

 private:
  BitString encode_distance(unsigned distance) const;

  std::array<std::uint16_t, 256> literal_codes_{};
  std::array<std::uint8_t, 256> literal_code_lengths_{};
  std::optional<LiteralShuffleTables> shuffle_tables_;
  std::array<BitString, Token::kMaxLength + 1> length_codes_{};  ///< Indexed by match length; with extra bits.
  std::vector<BitString> distance_codes_;                        ///< Indexed by symbol.
  std::array<BitString, 2> short_distance_codes_{};              ///< For distances 0 (no match) and 1.
  BitString end_of_block_code_;
  std::vector<BitString> block_header_;
};

}  // namespace kadr::encode
