#include "speech/recognition/transcript_aligner.h"

#include <algorithm>
#include <cassert>
#include <format>

#include "core/text.h"

namespace kadr::speech {
namespace {

/// The maximum distance, in words, between the expected and the actual first word of an utterance.
constexpr int kNarrowSearchRadius = 4;
constexpr int kWideSearchRadius = 400;

constexpr int kMinTicksPerWord = 12;
constexpr double kSkipProbability = 1e-12;
constexpr double kSilenceProbability = 1e-8;

// Costs are negated decoder scores. Per tick, correct words cost 10 in a studio recording and 30 from a simple
// synthesizer; wrong words cost 50.
constexpr double kMaxCostPerTick = 40;
constexpr double kMissedSpeechCost = 120;
constexpr double kMaxRunExcessCost = 1200;   // About two consecutive wrong words.
constexpr double kMaxTotalExcessCost = 100;  // Allows for a breath.

/// The decoder's name for a word encodes its transcript index.
std::string format_word_name(int index, std::size_t pronunciation_index) {
  return std::format("{} {}", index, pronunciation_index);
}

std::optional<int> parse_word_index(const DecodedWord& word) {
  return parse_number<int>(std::string_view(word.word).substr(0, word.word.find(' ')));
}

/// Detects both failures of forced alignment: words aligned to other audio, and speech aligned to silence.
bool is_acoustic_match(std::span<const DecodedWord> words, const Utterance& utterance, double missed_speech_cost) {
  double total_excess = 0;
  double run_excess = 0;
  for (const DecodedWord& word : words) {
    const double word_excess = parse_word_index(word)
                                   ? -word.score - kMaxCostPerTick * word.ticks.get_tick_count()
                                   : missed_speech_cost * utterance.slice_ticks(word.ticks).sum_opening();
    total_excess += word_excess;
    run_excess = std::max(run_excess + word_excess, 0.0);
    if (run_excess > kMaxRunExcessCost) return false;
  }
  return !words.empty() && total_excess <= kMaxTotalExcessCost;
}

bool covers_speech_majority(std::span<const DecodedWord> words, const Utterance& utterance) {
  double covered_opening = 0;
  for (const DecodedWord& word : words) {
    if (parse_word_index(word)) covered_opening += utterance.slice_ticks(word.ticks).sum_opening();
  }
  return covered_opening > utterance.sum_opening() / 2;
}

}  // namespace

TranscriptAligner::TranscriptAligner(Decoder& decoder, std::span<const WordPronunciations> transcript,
                                     int preceding_tick_count, int total_tick_count)
    : decoder_(decoder),
      transcript_(transcript),
      words_per_tick_(static_cast<double>(transcript.size()) / total_tick_count),
      remaining_tick_count_(total_tick_count - preceding_tick_count),
      next_word_index_(preceding_tick_count * words_per_tick_),
      is_synchronized_(preceding_tick_count == 0) {
  assert(preceding_tick_count >= 0 && preceding_tick_count < total_tick_count);
}

/// Builds a linear grammar of transcript words, which can start within `search_radius` words of the expected one and
/// end after any word.
Grammar TranscriptAligner::build_grammar(const Utterance& utterance, int search_radius) {
  const int word_count = static_cast<int>(transcript_.size());
  const int expected_index = std::min(static_cast<int>(next_word_index_), word_count);
  const int first_index = std::max(expected_index - search_radius, 0);
  const int end_index =
      std::min(expected_index + search_radius + utterance.ticks.get_tick_count() / kMinTicksPerWord, word_count);
  Grammar grammar{.state_count = end_index - first_index + 3};
  const auto get_state_before = [&](int index) { return index - first_index + 1; };
  grammar.arcs.push_back({0, 0, kSilenceWord});
  grammar.arcs.push_back({grammar.state_count - 1, grammar.state_count - 1, kSilenceWord});
  grammar.arcs.push_back({0, grammar.state_count - 1, {}});  // A breath or a click.
  for (int index = first_index; index < end_index; ++index) {
    const int next_state = get_state_before(index + 1);
    for (std::size_t variant = 0; variant < transcript_[index].size(); ++variant) {
      const std::string name = format_word_name(index, variant);
      if (!decoder_.add_word(name, transcript_[index][variant])) continue;
      if (index > first_index) grammar.arcs.push_back({get_state_before(index), next_state, name});
      if (index <= expected_index + search_radius)
        grammar.arcs.push_back({0, next_state, name, index == expected_index ? 1 : kSkipProbability});
    }
    const bool is_premature_end = remaining_tick_count_ == 0 && index + 1 < word_count;
    grammar.arcs.push_back({next_state, next_state, kSilenceWord, kSilenceProbability});
    grammar.arcs.push_back({next_state, grammar.state_count - 1, {}, is_premature_end ? kSkipProbability : 1});
  }
  return grammar;
}

std::expected<PhoneTrack, RejectedAlignment> TranscriptAligner::align_utterance(const Utterance& utterance) {
  remaining_tick_count_ -= utterance.ticks.get_tick_count();
  std::vector<DecodedWord> words;
  for (const int search_radius : {kNarrowSearchRadius, kWideSearchRadius}) {
    if (search_radius == kNarrowSearchRadius && !is_synchronized_) continue;
    words = decoder_.decode_words(utterance, build_grammar(utterance, search_radius));
    if (!is_acoustic_match(words, utterance, kMissedSpeechCost)) continue;
    for (const DecodedWord& word : words) {
      if (const auto index = parse_word_index(word)) {
        next_word_index_ = *index + 1;
        is_synchronized_ = true;
      }
    }
    return decoder_.align_phones(utterance, words, decoder_);
  }
  next_word_index_ += utterance.ticks.get_tick_count() * words_per_tick_;
  is_synchronized_ = false;
  return std::unexpected(
      RejectedAlignment{decoder_.get_pronunciations(words),
                        is_acoustic_match(words, utterance, 0) && covers_speech_majority(words, utterance)});
}

}  // namespace kadr::speech
