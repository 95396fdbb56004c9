#include "encode/png/deflate_kernels.h"

#include <gtest/gtest.h>

#include <functional>

#include "support/property.h"
#include "support/random_generator.h"
#include "support/simd_targets.h"

namespace kadr::encode {
namespace {

constexpr double kMaxShuffleOverhead = 0.03;

/// Each residual magnitude is `ratio` times as frequent as the previous one.
SymbolCounts make_geometric_counts(double ratio) {
  SymbolCounts counts;
  double count = 1e7;
  for (int magnitude = 0; magnitude <= 128; ++magnitude, count *= ratio) {
    counts.literals_and_lengths[magnitude] = counts.literals_and_lengths[(256 - magnitude) % 256] = count;
  }
  return counts;
}

SymbolCounts make_pixel_art_counts() {
  SymbolCounts counts;
  for (const int literal : {0, 37, 80, 176, 219}) counts.literals_and_lengths[literal] = 1000;
  return counts;
}

TEST(HuffmanTable, HasShuffleTablesForGeometricResidualsButNotForPixelArt) {
  for (const double ratio : {0.2, 0.5, 0.8, 0.95, 1.0})
    EXPECT_TRUE(HuffmanTable(make_geometric_counts(ratio), kMaxShuffleOverhead).get_shuffle_tables()) << ratio;
  const HuffmanTable pixel_art_table(make_pixel_art_counts(), kMaxShuffleOverhead);
  EXPECT_FALSE(pixel_art_table.get_shuffle_tables());
  EXPECT_LE(pixel_art_table.encode_literal(37).length, 3);
}

Bytes capture_bitstream(std::size_t max_symbol_count, const std::function<void(BitWriter&)>& write_symbols) {
  Bytes bitstream(6 * max_symbol_count + kOverrunBytes);
  BitWriter writer(bitstream.data());
  write_symbols(writer);
  bitstream.resize(writer.reserve_bytes(0) - bitstream.data());
  return bitstream;
}

TEST(WriteTokens, MatchesScalarReferenceOnEverySimdTarget) {
  const std::vector<HuffmanTable> tables{{make_geometric_counts(0.2), kMaxShuffleOverhead},
                                         {make_geometric_counts(0.9), kMaxShuffleOverhead},
                                         {make_geometric_counts(1), kMaxShuffleOverhead},
                                         {make_pixel_art_counts(), kMaxShuffleOverhead}};
  EXPECT_TRUE(rc::check([&] {
    const auto make_range_generator = [](unsigned min, unsigned max) {
      return rc::gen::resize(100, rc::gen::inRange(min, max + 1));
    };
    const auto literal_count = make_range_generator(0, 199);
    const auto match_length = make_range_generator(Token::kMinLength, Token::kMaxLength);
    const auto tokens = *rc::gen::container<std::vector<Token>>(rc::gen::oneOf(
        rc::gen::construct<Token>(literal_count),
        rc::gen::construct<Token>(literal_count, match_length, rc::gen::just(1)),
        rc::gen::construct<Token>(literal_count, match_length, make_range_generator(1, Token::kMaxDistance))));
    RandomGenerator random(1);
    Bytes bytes;
    for (const Token token : tokens) {
      const int max_magnitude = 1 << random.generate_int(0, 7);
      for (std::uint32_t i = 0; i < token.literal_count; ++i)
        bytes.push_back(random.generate_int(-max_magnitude, max_magnitude));
      bytes.resize(bytes.size() + token.match_length, 99);
    }
    bytes.resize(bytes.size() + kOverrunBytes, 99);

    for (const HuffmanTable& table : tables) {
      const Bytes expected = capture_bitstream(bytes.size(), [&](BitWriter& writer) {
        const std::uint8_t* cursor = bytes.data();
        for (const Token token : tokens) {
          for (std::uint32_t i = 0; i < token.literal_count; ++i) writer.write_bits(table.encode_literal(*cursor++));
          if (token.match_length != 0) writer.write_bits(table.encode_match(token));
          cursor += token.match_length;
        }
      });
      const auto run_kernel = [&](BitWriter& writer) { write_tokens(bytes.data(), tokens, table, writer); };
      std::vector<Bytes> results;
      for_each_simd_target([&] { results.push_back(capture_bitstream(bytes.size(), run_kernel)); });
      RC_ASSERT(results == std::vector(results.size(), expected));
    }
  }));
}

}  // namespace
}  // namespace kadr::encode
