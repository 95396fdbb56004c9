#include "speech/lipsync.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "speech/recognition/transcript_aligner.h"
#include "speech/recognition/transcript_verifier.h"
#include "speech/text/transcript.h"
#include "speech/viseme_selection.h"

namespace kadr::speech {
namespace {

/// Each worker thread owns its decoders, so memory limits the worker count.
constexpr std::size_t kMaxWorkerCount = 6;
constexpr std::size_t kMaxWordRecognizerCount = 3;  ///< Each loads the word language model.

/// The minimum speech in a section: consecutive segments that one thread aligns, after locating them in the transcript.
constexpr int kSectionTicks = 60 * kTicksPerSecond;
/// The amount of speech that amortizes loading another language model.
constexpr int kTicksPerRecognizer = 8 * kTicksPerSecond;

std::size_t compute_recognizer_count(std::size_t max_count, int tick_count) {
  return std::min<std::size_t>(max_count, 1 + tick_count / kTicksPerRecognizer);
}

/// Calls `process_item(worker, index)` for each index below `item_count`. Each thread calls `make_worker` at most once.
void run_workers(std::size_t max_worker_count, std::size_t item_count, const auto& make_worker,
                 const auto& process_item) {
  std::atomic<std::size_t> next_index = 0;
  const std::size_t thread_count = get_thread_count();
  parallel_for(std::min({max_worker_count, item_count, thread_count}), [&](std::size_t) {
    if (next_index >= item_count) return;
    auto worker = make_worker();
    for (std::size_t index = next_index++; index < item_count; index = next_index++) process_item(worker, index);
  });
}

/// Converts the speech segments of one recording to phones.
class RecordingRecognizer {
 public:
  RecordingRecognizer(const std::filesystem::path& audio_path, const Loudness& loudness,
                      std::vector<TickRange> segments, SpeechModel model)
      : model_(std::move(model)),
        segments_(std::move(segments)),
        features_(audio_path, loudness, segments_, model_),
        results_(segments_.size()) {}

  /// Force-aligns `transcript` where it matches, and recognizes the other segments without it.
  void align_transcript(std::span<const WordPronunciations> transcript) {
    std::vector<std::optional<RejectedAlignment>> rejections(segments_.size());
    std::vector<int> cumulative_ticks{0};
    std::vector<std::size_t> section_starts{0};
    for (const auto [i, segment] : std::views::enumerate(segments_)) {
      if (cumulative_ticks[i] - cumulative_ticks[section_starts.back()] >= kSectionTicks) section_starts.push_back(i);
      cumulative_ticks.push_back(cumulative_ticks[i] + segment.get_tick_count());
    }
    section_starts.push_back(segments_.size());
    const auto align_section = [&](Decoder& decoder, std::size_t section_index) {
      const std::size_t first_index = section_starts[section_index];
      TranscriptAligner aligner(decoder, transcript, cumulative_ticks[first_index], cumulative_ticks.back());
      for (std::size_t i = first_index; i < section_starts[section_index + 1]; ++i) {
        if (auto phones = aligner.align_utterance(get_utterance(i))) {
          results_[i].phones = std::move(*phones);
        } else {
          rejections[i] = std::move(phones.error());
        }
      }
    };
    const auto make_decoder = [&] { return Decoder(model_, SearchMode::grammar); };
    run_workers(kMaxWorkerCount, section_starts.size() - 1, make_decoder, align_section);

    const auto is_rejected = [&](std::size_t i) { return rejections[i].has_value(); };
    const std::vector rejected_indices(std::from_range,
                                       std::views::iota(0UZ, segments_.size()) | std::views::filter(is_rejected));
    const auto verify_segment = [&](TranscriptVerifier& verifier, std::size_t item_index) {
      const std::size_t i = rejected_indices[item_index];
      results_[i] = verifier.recognize_segment(get_utterance(i), rejections[i].value());
    };
    run_workers(
        compute_recognizer_count(kMaxWordRecognizerCount, count_ticks(is_rejected)), rejected_indices.size(),
        [&] { return TranscriptVerifier(model_); }, verify_segment);
  }

  void recognize_phones() {
    run_workers(
        compute_recognizer_count(kMaxWorkerCount, count_all_ticks()), segments_.size(),
        [&] { return Decoder(model_, SearchMode::phones); },
        [&](Decoder& decoder, std::size_t i) { results_[i].phones = decoder.decode_phones(get_utterance(i)); });
  }

  void recognize_words() {
    run_workers(
        compute_recognizer_count(kMaxWordRecognizerCount, count_all_ticks()), segments_.size(),
        [&] { return std::pair{Decoder(model_, SearchMode::words), Decoder(model_, SearchMode::grammar)}; },
        [&](std::pair<Decoder, Decoder>& decoders, std::size_t i) {
          auto& [word_decoder, aligner] = decoders;
          const Utterance utterance = get_utterance(i);
          results_[i].phones = aligner.align_phones(utterance, word_decoder.decode_words(utterance), word_decoder);
        });
  }

  PhoneTrack collect_phones() const {
    return {std::from_range, results_ | std::views::transform(&RecognizedSegment::phones) | std::views::join};
  }

  std::vector<TickRange> get_unmatched_segments() const {
    std::vector<TickRange> unmatched_segments;
    for (const auto& [segment, result] : std::views::zip(segments_, results_)) {
      if (result.transcript_match != TranscriptMatch::match) unmatched_segments.push_back(segment);
    }
    return unmatched_segments;
  }

  /// Whether both the acoustic scores and the recognized phones rule out that `transcript` is of this recording.
  bool is_unrelated_to(std::span<const WordPronunciations> transcript) const {
    constexpr double kMinMismatchFraction = 0.75;
    constexpr double kMaxChanceOverlap = 0.25;
    constexpr std::size_t kMinPhoneCount = 12;  // Fewer may be one name or interjection with a wrong pronunciation.
    const auto is_mismatch = [&](std::size_t i) { return results_[i].transcript_match == TranscriptMatch::mismatch; };
    if (count_ticks(is_mismatch) < kMinMismatchFraction * count_all_ticks()) return false;
    const PhoneTrack phones = collect_phones();
    return phones.size() >= kMinPhoneCount && compute_phone_overlap(phones, transcript) < kMaxChanceOverlap;
  }

 private:
  Utterance get_utterance(std::size_t segment_index) const { return features_.get_utterance(segments_[segment_index]); }

  /// Returns the total length of the segments whose index satisfies `is_counted`.
  int count_ticks(const auto& is_counted) const {
    int tick_count = 0;
    for (std::size_t i = 0; i < segments_.size(); ++i) tick_count += is_counted(i) ? segments_[i].get_tick_count() : 0;
    return tick_count;
  }

  int count_all_ticks() const {
    return count_ticks([](std::size_t) { return true; });
  }

  SpeechModel model_;
  std::vector<TickRange> segments_;
  CepstralFeatures features_;
  std::vector<RecognizedSegment> results_;  ///< One per segment.
};

}  // namespace

LipsyncResult recognize_visemes(const std::filesystem::path& audio_path, const Loudness& loudness,
                                const LipsyncOptions& options) {
  const SpeechModel model(options.model_directory);
  std::vector<WordPronunciations> transcript;
  if (!options.transcript_path.empty()) {
    if (options.recognizer == Recognizer::phonetic) {
      throw Error({.file = options.transcript_path,
                   .message = "the phonetic recognizer cannot use a transcript",
                   .fix = "omit the transcript or the phonetic option"});
    }
    transcript = read_transcript(options.transcript_path, model.find_dictionary());
  }
  LipsyncResult result;
  PhoneTrack phones;
  if (std::vector<TickRange> segments = find_speech_segments(loudness); !segments.empty()) {
    RecordingRecognizer recognizer(audio_path, loudness, std::move(segments), model);
    if (options.recognizer == Recognizer::phonetic) {
      recognizer.recognize_phones();
    } else if (transcript.empty()) {
      recognizer.recognize_words();
    } else {
      recognizer.align_transcript(transcript);
    }
    if (recognizer.is_unrelated_to(transcript)) {
      throw Error(
          {.file = options.transcript_path,
           .message = "the transcript does not match the speech in " + quote_text(audio_path.filename().string()),
           .fix = "specify this recording's transcript, or none; other languages need the phonetic mode"});
    }
    result.unmatched_segments = recognizer.get_unmatched_segments();
    phones = recognizer.collect_phones();
  }
  result.cues = select_visemes(phones, static_cast<int>(loudness.duration * kTicksPerSecond + 1e-6));
  return result;
}

std::optional<std::string> format_transcript_note(const LipsyncResult& result, const LipsyncOptions& options) {
  const std::string path = escape_control_characters(options.transcript_path.string());
  if (!path.empty() && std::ranges::all_of(result.cues.cues, [](Cue cue) { return cue.viseme == Viseme::rest; }))
    return path + ": the recording contains no speech, so the transcript was not used";
  if (result.unmatched_segments.empty()) return std::nullopt;
  const TickRange first = result.unmatched_segments.front();
  const long long other_count = std::ssize(result.unmatched_segments) - 1;
  return std::format(
      "{}: the transcript does not match the speech from {:.1f} to {:.1f} s{}, so that was recognized "
      "without it",
      path, 1.0 * first.begin / kTicksPerSecond, 1.0 * first.end / kTicksPerSecond,
      other_count > 0 ? " or in " + format_count(other_count, "other segment") : "");
}

}  // namespace kadr::speech
