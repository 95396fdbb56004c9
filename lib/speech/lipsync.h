#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "speech/cues.h"
#include "speech/phones.h"

namespace kadr::speech {

enum class Recognizer {
  english,   ///< Forced alignment where the transcript matches, and English word recognition elsewhere.
  phonetic,  ///< Phone recognition without a dictionary, for any language.
};

struct LipsyncOptions {
  std::filesystem::path transcript_path;  ///< A text file, or an empty path.
  Recognizer recognizer = Recognizer::english;
  std::filesystem::path model_directory;  ///< A PocketSphinx model, or empty for the installed US English one.
};

struct LipsyncResult {
  CueSheet cues;
  std::vector<TickRange> unmatched_segments;  ///< Speech segments that were recognized without the transcript.
};

/// `loudness` is the result of `measure_loudness(audio_path)`. The cues may differ slightly between machines. Throws if
/// the transcript is unrelated to the speech.
LipsyncResult recognize_visemes(const std::filesystem::path& audio_path, const Loudness& loudness,
                                const LipsyncOptions& options);

/// Describes `result.unmatched_segments` or an unused transcript, if there is either.
std::optional<std::string> format_transcript_note(const LipsyncResult& result, const LipsyncOptions& options);

}  // namespace kadr::speech
