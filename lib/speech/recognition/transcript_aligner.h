#pragma once

#include <expected>

#include "speech/recognition/decoder.h"

namespace kadr::speech {

/// The best-scoring transcript words of an utterance that they do not match.
struct RejectedAlignment {
  std::vector<Pronunciation> words;
  bool matches_except_for_gaps = false;  ///< `words` match the majority of the speech, but not all of it.
};

/// Force-aligns consecutive utterances to a transcript, and resynchronizes after the speech deviates from it.
class TranscriptAligner {
 public:
  /// Starts after `preceding_tick_count` of the recording's `total_tick_count` ticks of speech. `decoder` is in
  /// `SearchMode::grammar`.
  TranscriptAligner(Decoder& decoder, std::span<const WordPronunciations> transcript, int preceding_tick_count,
                    int total_tick_count);

  /// Returns the phones of the next `utterance`, if the transcript matches it.
  std::expected<PhoneTrack, RejectedAlignment> align_utterance(const Utterance& utterance);

 private:
  Grammar build_grammar(const Utterance& utterance, int search_radius);

  Decoder& decoder_;
  std::span<const WordPronunciations> transcript_;
  double words_per_tick_;
  int remaining_tick_count_;
  double next_word_index_;  ///< An estimate unless `is_synchronized_`.
  bool is_synchronized_;
};

}  // namespace kadr::speech
