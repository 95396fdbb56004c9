#include "encode/png/huffman.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <utility>

namespace kadr::encode {
namespace {

/// Two-queue Huffman construction: `weights` ascend and so do the internal nodes, so no heap is needed.
std::vector<int> compute_leaf_depths(std::vector<std::uint64_t> weights) {
  const std::size_t leaf_count = weights.size();
  std::vector<std::size_t> parents(2 * leaf_count - 1);
  std::size_t next_leaf = 0;
  std::size_t next_internal = leaf_count;
  const auto pop_min_weight = [&] {
    const bool is_leaf =
        next_leaf < leaf_count && (next_internal == weights.size() || weights[next_leaf] <= weights[next_internal]);
    const std::size_t node = is_leaf ? next_leaf++ : next_internal++;
    parents[node] = weights.size();
    return weights[node];
  };
  while (weights.size() < parents.size()) {
    const std::uint64_t first_weight = pop_min_weight();
    weights.push_back(first_weight + pop_min_weight());
  }
  std::vector<int> depths(parents.size());
  for (std::size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaf_count);
  return depths;
}

/// A group is one leaf during construction, and a perfect subtree in the result.
struct Leaf {
  SymbolGroup symbols;
  std::uint64_t count;
};

std::vector<Leaf> make_leaves(std::span<const std::uint64_t> counts, std::span<const SymbolGroup> groups) {
  std::vector<Leaf> leaves;
  auto group = groups.begin();
  for (std::size_t symbol = 0; symbol < counts.size(); symbol += leaves.back().symbols.get_size()) {
    const auto symbols = group != groups.end() && group->first_symbol == symbol ? *group++ : SymbolGroup{symbol, 0};
    leaves.push_back({symbols, std::reduce(&counts[symbol], &counts[symbol] + symbols.get_size())});
  }
  assert(group == groups.end() && leaves.size() >= 2);
  return leaves;
}

std::vector<int> compute_code_lengths(std::span<const std::uint64_t> counts, int max_length,
                                      std::span<const SymbolGroup> groups) {
  std::vector<Leaf> leaves = make_leaves(counts, groups);
  // Raise the weights of rare symbols until no code exceeds `max_length`.
  for (std::uint64_t min_weight = 1 + std::reduce(counts.begin(), counts.end());; min_weight += min_weight / 4 + 1) {
    const auto compute_weight = [&](const Leaf& leaf) {
      return std::max(leaf.count << max_length, min_weight << leaf.symbols.log2_size);
    };
    std::ranges::stable_sort(leaves, {}, compute_weight);
    std::vector<std::uint64_t> weights(leaves.size());
    std::ranges::transform(leaves, weights.begin(), compute_weight);
    const std::vector<int> depths = compute_leaf_depths(std::move(weights));

    std::vector<int> lengths(counts.size());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const SymbolGroup symbols = leaves[i].symbols;
      std::fill_n(&lengths[symbols.first_symbol], symbols.get_size(), depths[i] + symbols.log2_size);
    }
    if (std::ranges::max(lengths) <= max_length) return lengths;
  }
}

}  // namespace

HuffmanCodes build_huffman_codes(std::span<const std::uint64_t> counts, int max_length,
                                 std::span<const SymbolGroup> groups) {
  assert(counts.size() <= std::size_t{1} << max_length);
  const std::vector<int> lengths = compute_code_lengths(counts, max_length, groups);
  HuffmanCodes codes(counts.size());
  unsigned next_code = 0;
  for (unsigned length = 1; std::cmp_less_equal(length, max_length); ++length, next_code *= 2) {
    for (std::size_t symbol = 0; symbol < codes.size(); ++symbol) {
      if (std::cmp_equal(lengths[symbol], length)) codes[symbol] = reverse_bits({next_code++, length});
    }
  }
  return codes;
}

}  // namespace kadr::encode
