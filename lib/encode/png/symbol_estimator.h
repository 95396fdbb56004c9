#pragma once

#include "encode/png/row_splicer.h"

namespace kadr::encode {

/// Estimates the symbol frequencies of a sample frame, with and without LZ77 match search.
class SymbolEstimator final : public RowSplicer::Sink {
 public:
  struct Counts {
    SymbolCounts run_counts;
    SymbolCounts match_counts;
    double run_fraction = 0;  ///< The fraction of unspliced bytes that zero runs eliminate; 1 if all are spliced.

    /// `run_fraction` becomes the maximum of both operands.
    void add_counts(const Counts& other, double weight = 1);
  };

  /// `with_matches` is counted with the match strategy of `tokenizer`.
  explicit SymbolEstimator(DirtyRowTokenizer& tokenizer) : tokenizer_(tokenizer) {}

  void splice_range(const std::uint8_t* /*bitstream*/, const SplicePoint& begin, const SplicePoint& end) override {
    spliced_byte_count_ += end.byte_offset - begin.byte_offset;
  }
  void encode_range(ByteSpan bytes) override;

  /// Extrapolates to the whole frame. `base_frame` may be null.
  Counts estimate_counts(const ScanlineLayout& layout, const EncodedBaseFrame* base_frame) const;

 private:
  DirtyRowTokenizer& tokenizer_;
  Counts sparse_counts_;  ///< Of all ranges that are almost entirely zeros.
  Counts sample_counts_;  ///< Of a sample of the other, dense ranges.
  std::vector<Token> run_tokens_;
  std::size_t spliced_byte_count_ = 0;
  std::size_t encoded_byte_count_ = 0;
  /// Symbol counts under `MatchStrategy::zero_runs`.
  std::size_t total_symbol_count_ = 0;
  std::size_t dense_symbol_count_ = 0;
  std::size_t sample_symbol_count_ = 0;
  bool is_sampling_ = true;
};

}  // namespace kadr::encode
