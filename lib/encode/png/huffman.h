#pragma once

#include <span>
#include <vector>

#include "encode/png/bit_writer.h"

namespace kadr::encode {

/// Indexed by symbol. Each code is bit-reversed, which is the order in which deflate writes it.
using HuffmanCodes = std::vector<BitString>;

/// Consecutive symbols whose codes must have the same length.
struct SymbolGroup {
  std::size_t first_symbol;
  int log2_size;

  std::size_t get_size() const { return std::size_t{1} << log2_size; }
};

/// Builds a complete canonical code of at most `max_length` bits per symbol. `groups` are sorted and disjoint.
HuffmanCodes build_huffman_codes(std::span<const std::uint64_t> counts, int max_length,
                                 std::span<const SymbolGroup> groups = {});

}  // namespace kadr::encode
