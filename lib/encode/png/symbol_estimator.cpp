#include "encode/png/symbol_estimator.h"

#include <algorithm>

#include "encode/png/deflate_kernels.h"

namespace kadr::encode {

void SymbolEstimator::Counts::add_counts(const Counts& other, double weight) {
  run_counts.add_counts(other.run_counts, weight);
  match_counts.add_counts(other.match_counts, weight);
  run_fraction = std::max(run_fraction, other.run_fraction);
}

void SymbolEstimator::encode_range(ByteSpan bytes) {
  run_tokens_.clear();
  find_zero_runs(bytes, run_tokens_);
  std::size_t symbol_count = run_tokens_.size();
  for (const Token token : run_tokens_) symbol_count += token.literal_count;
  encoded_byte_count_ += bytes.size();
  total_symbol_count_ += symbol_count;
  const auto count_symbols = [&](Counts& counts) {
    counts.run_counts.add_tokens(bytes.data(), run_tokens_);
    counts.match_counts.add_tokens(bytes.data(), tokenizer_.tokenize_bytes(bytes));
  };

  // Sparse ranges are cheap to count in full. If sampled, the empty rows above a sprite would represent the sprite.
  constexpr std::size_t kMinSparseBytesPerSymbol = 32;
  if (symbol_count * kMinSparseBytesPerSymbol <= bytes.size()) return count_symbols(sparse_counts_);

  // Count the first dense symbols in full, then 1 in 48, in contiguous bursts because match search needs history.
  constexpr std::size_t kBurstSymbolCount = 12'000;
  const std::size_t sample_budget = kBurstSymbolCount + dense_symbol_count_ / 48;
  is_sampling_ = sample_symbol_count_ <= sample_budget + (is_sampling_ ? kBurstSymbolCount : 0);
  dense_symbol_count_ += symbol_count;
  if (!is_sampling_) return;
  sample_symbol_count_ += symbol_count;
  count_symbols(sample_counts_);
}

SymbolEstimator::Counts SymbolEstimator::estimate_counts(const ScanlineLayout& layout,
                                                         const EncodedBaseFrame* base_frame) const {
  const double spliced_fraction = 1.0 * spliced_byte_count_ / layout.get_scanline_size() / layout.size.height;
  SymbolCounts spliced_counts;
  if (base_frame != nullptr) spliced_counts.add_counts(base_frame->get_symbol_counts(), spliced_fraction);
  Counts total{spliced_counts, spliced_counts, 1 - 1.0 * total_symbol_count_ / (encoded_byte_count_ + 1)};
  total.add_counts(sparse_counts_);
  total.add_counts(sample_counts_, 1.0 * dense_symbol_count_ / std::max<std::size_t>(sample_symbol_count_, 1));
  return total;
}

}  // namespace kadr::encode
