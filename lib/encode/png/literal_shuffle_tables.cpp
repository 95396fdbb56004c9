#include "encode/png/literal_shuffle_tables.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <numeric>

namespace kadr::encode {

HuffmanCodes build_shuffle_compatible_codes(std::span<const std::uint64_t> counts, int max_length) {
  constexpr int kBias = LiteralShuffleTables::kBias;
  std::vector<SymbolGroup> groups;
  for (std::size_t symbol = 16 - kBias; symbol < 256 - kBias; symbol += 16) groups.push_back({symbol, 4});

  // In smooth images nearly every symbol is rare, and more than 256 codes of one length would overflow a rank.
  std::vector<std::uint64_t> adjusted_counts(counts.begin(), counts.end());
  const std::uint64_t min_count = (std::reduce(counts.begin(), counts.end()) >> (max_length - 2)) + 1;
  for (const SymbolGroup group : {groups.front(), groups.back()}) {
    for (std::uint64_t& count : std::span(adjusted_counts).subspan(group.first_symbol, group.get_size()))
      count = std::max(count, min_count);
  }
  return build_huffman_codes(adjusted_counts, max_length, groups);
}

std::optional<LiteralShuffleTables> LiteralShuffleTables::from_codes(const HuffmanCodes& codes) {
  assert(codes.size() >= 256);
  LiteralShuffleTables tables{};
  for (int biased_literal = 0; biased_literal < 256; ++biased_literal) {
    const BitString code = codes[static_cast<std::uint8_t>(biased_literal - kBias)];
    const std::uint64_t rank = reverse_bits({~code.value, code.length}).value;
    if (rank > 255) return std::nullopt;
    const auto [group, low_nibble] = std::div(biased_literal, 16);
    if (group == 0 || low_nibble == 0) {
      Codes& table = group == 0 ? tables.small_residuals : tables.large_residuals;
      table.lengths[group + low_nibble] = code.length;
      table.ranks[group + low_nibble] = rank;
    } else if (code.length != tables.large_residuals.lengths[group]) {
      return std::nullopt;
    }
  }
  return tables;
}

}  // namespace kadr::encode
