#pragma once

#include <vector>

#include "encode/png/huffman_table.h"

namespace kadr::encode {

/// A hash-chain LZ77 match finder for scanlines of tiled, flat-colour and pixel-art images. These are mostly zeros, so
/// it searches only at nonzero bytes and passes the ranges between matches to `find_zero_runs`.
class MatchFinder {
 public:
  /// Positions are offsets from `bytes`. The data must be followed by `kOverrunBytes` readable bytes.
  void reset_window(const std::uint8_t* bytes);
  /// Excludes the bytes before `position` as match sources.
  void set_window_begin(std::uint32_t position) { window_begin_ = position; }

  /// Appends tokens that cover [`begin`, `end`). Successive ranges must ascend; bytes between them may be match
  /// sources.
  void find_matches(std::uint32_t begin, std::uint32_t end, std::vector<Token>& tokens);

 private:
  struct Match {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t distance = 0;
  };

  std::uint32_t skip_zeros(std::uint32_t position, std::uint32_t end) const;
  /// Returns the previous position with the same hash, or 0.
  std::uint32_t insert_position(std::uint32_t position);
  void insert_range(std::uint32_t position, std::uint32_t end);
  /// Inserts `position` and returns the longest match within [`begin`, `end`) that contains it, or an empty one.
  Match find_longest_match(std::uint32_t position, std::uint32_t begin, std::uint32_t end, int max_chain_length);
  bool is_profitable(const Match& match) const;

  const std::uint8_t* bytes_ = nullptr;
  std::uint32_t window_begin_ = 0;
  std::uint32_t tokenized_end_ = 0;
  std::uint32_t last_distance_ = 0;
  std::vector<std::uint32_t> hash_heads_;
  std::vector<std::uint32_t> hash_chain_;
};

}  // namespace kadr::encode
