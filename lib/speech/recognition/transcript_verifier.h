#pragma once

#include "speech/recognition/transcript_aligner.h"

namespace kadr::speech {

enum class TranscriptMatch {
  match,
  uncertain,  ///< Partly wrong words, or a voice that the model recognizes poorly.
  mismatch,
};

struct RecognizedSegment {
  PhoneTrack phones;
  TranscriptMatch transcript_match = TranscriptMatch::match;
};

/// Re-examines segments that `TranscriptAligner` rejected. Its thresholds are absolute, so an unusual voice or
/// name exceeds them too. The likelihood ratio between the transcript and free recognition does not depend on
/// the voice as much.
class TranscriptVerifier {
 public:
  explicit TranscriptVerifier(const SpeechModel& model);

  /// Uses the words of `candidate` if they match, and free recognition otherwise.
  RecognizedSegment recognize_segment(const Utterance& utterance, const RejectedAlignment& candidate);

 private:
  std::vector<DecodedWord> align_words(const Utterance& utterance, std::span<const Pronunciation> words);

  Decoder word_decoder_;
  Decoder aligner_;
  Decoder scorer_;
};

/// The fraction of the shorter of `phones` and `transcript` that is in phone sequences common to both, counting
/// only sequences too long to be common by chance.
double compute_phone_overlap(const PhoneTrack& phones, std::span<const WordPronunciations> transcript);

}  // namespace kadr::speech
