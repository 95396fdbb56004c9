#include "speech/recognition/transcript_verifier.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "core/text.h"

namespace kadr::speech {
namespace {

// The score of free recognition minus that of the transcript, per tick of speech. A correct transcript measures up to 2
// with a human voice and 18 with a synthesizer; an unrelated one at least 58 and 28.
constexpr double kMaxMatchDeficit = 20;
constexpr double kMinMismatchDeficit = 26;

/// The sum of `Utterance::opening` above which a gap between words contains speech.
constexpr double kMaxSilentGapOpening = 5;

int sum_scores(std::span<const DecodedWord> words) {
  return std::ranges::fold_left(words, 0, [](int sum, const DecodedWord& word) { return sum + word.score; });
}

}  // namespace

TranscriptVerifier::TranscriptVerifier(const SpeechModel& model)
    : word_decoder_(model, SearchMode::words),
      aligner_(model, SearchMode::grammar),
      scorer_(model, SearchMode::grammar_scoring) {}

/// Force-aligns all of `words`, with optional silence around each. Empty if the grammar has no complete path.
std::vector<DecodedWord> TranscriptVerifier::align_words(const Utterance& utterance,
                                                         std::span<const Pronunciation> words) {
  Grammar grammar{.arcs = {{0, 0, kSilenceWord}}};
  for (const Pronunciation& word : words) {
    scorer_.add_word(word, word);
    grammar.append_word(word);
    grammar.arcs.push_back({grammar.state_count - 1, grammar.state_count - 1, kSilenceWord});
  }
  return scorer_.decode_words(utterance, grammar);
}

RecognizedSegment TranscriptVerifier::recognize_segment(const Utterance& utterance,
                                                        const RejectedAlignment& candidate) {
  const std::vector<DecodedWord> free_words = word_decoder_.decode_words(utterance);
  PhoneTrack free_phones = aligner_.align_phones(utterance, free_words, word_decoder_);
  const auto free_path = align_words(utterance, word_decoder_.get_pronunciations(free_words));
  const auto forced_path = align_words(utterance, candidate.words);
  if (free_phones.empty() || free_path.empty()) return {std::move(free_phones), TranscriptMatch::uncertain};

  double speech_tick_count = 0;
  for (const TimedPhone& phone : free_phones) speech_tick_count += phone.ticks.get_tick_count();
  const double deficit = (sum_scores(free_path) - sum_scores(forced_path)) / speech_tick_count;
  if (forced_path.empty() || deficit >= kMinMismatchDeficit) {
    return {std::move(free_phones), TranscriptMatch::mismatch};
  }
  if (deficit > kMaxMatchDeficit || !candidate.matches_except_for_gaps) {
    return {std::move(free_phones), TranscriptMatch::uncertain};
  }

  PhoneTrack phones = aligner_.align_phones(utterance, forced_path, scorer_);
  // Speech that no word accounts for, such as a name with another pronunciation, keeps the free phones.
  for (const DecodedWord& gap : forced_path) {
    if (gap.word != kSilenceWord || utterance.slice_ticks(gap.ticks).sum_opening() <= kMaxSilentGapOpening) continue;
    for (const auto& [name, ticks] : free_phones) {
      const TickRange overlap{std::max(ticks.begin, gap.ticks.begin), std::min(ticks.end, gap.ticks.end)};
      if (overlap.get_tick_count() > 0) phones.push_back({name, overlap});
    }
  }
  std::ranges::sort(phones, {}, [](const TimedPhone& phone) { return phone.ticks.begin; });
  return {std::move(phones), TranscriptMatch::match};
}

double compute_phone_overlap(const PhoneTrack& phones, std::span<const WordPronunciations> transcript) {
  using PhoneNames = std::vector<std::string_view>;
  PhoneNames shorter_names(std::from_range, std::views::transform(phones, &TimedPhone::name));
  PhoneNames longer_names;
  for (const WordPronunciations& word : transcript) longer_names.append_range(split_words(word.front()));
  if (shorter_names.size() > longer_names.size()) std::swap(shorter_names, longer_names);
  if (shorter_names.empty()) return 0;

  // One more phone for each factor of 4 in the length keeps coincidences rare.
  const std::size_t ngram_size =
      std::min(shorter_names.size(), std::max<std::size_t>(4, (std::bit_width(longer_names.size()) + 1) / 2));
  const auto get_sequence = [&](const PhoneNames& names, std::size_t index) {
    return PhoneNames(&names[index], &names[index] + ngram_size);
  };
  std::set<PhoneNames> sequences;
  for (std::size_t i = 0; i + ngram_size <= longer_names.size(); ++i) sequences.insert(get_sequence(longer_names, i));
  std::size_t covered_count = 0;
  for (std::size_t i = 0, covered_end = 0; i + ngram_size <= shorter_names.size(); ++i) {
    if (!sequences.contains(get_sequence(shorter_names, i))) continue;
    covered_count += i + ngram_size - std::max(i, covered_end);
    covered_end = i + ngram_size;
  }
  return static_cast<double>(covered_count) / static_cast<double>(shorter_names.size());
}

}  // namespace kadr::speech
