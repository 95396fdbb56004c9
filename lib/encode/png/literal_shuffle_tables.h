#pragma once

#include <array>
#include <optional>
#include <span>

#include "encode/png/huffman.h"

namespace kadr::encode {

/// The Huffman codes of all 256 literals, as 16-entry lookup tables for a SIMD byte shuffle.
///
/// A code is stored as its length and its rank: the all-ones code of that length minus the code. The rank fits in a
/// byte, since long canonical codes start with ones. The small residuals, -8 to 7, dominate a filtered image and have
/// one entry each. Large residuals form groups of 16 with one length, whose ranks decrease from the group's entry.
struct LiteralShuffleTables {
  using Table = std::array<std::uint8_t, 16>;
  struct Codes {
    alignas(16) Table lengths;
    Table ranks;
  };

  /// The high nibble of `literal + kBias` is the group index, which is 0 for small residuals.
  static constexpr int kBias = 8;
  Codes small_residuals;  ///< Indexed by the low nibble.
  Codes large_residuals;  ///< Indexed by group.

  /// Empty if `codes` does not have this structure.
  static std::optional<LiteralShuffleTables> from_codes(const HuffmanCodes& codes);
};

/// Builds a code for the literal/length alphabet in which each group of large residuals has one code length.
HuffmanCodes build_shuffle_compatible_codes(std::span<const std::uint64_t> counts, int max_length);

}  // namespace kadr::encode
