#include "load/speech_tracks.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "io/files.h"
#include "load/load_caches.h"
#include "load/load_context.h"
#include "speech/cue_files.h"
#include "speech/cue_validation.h"
#include "speech/cues.h"
#include "speech/lipsync.h"
#include "speech/loudness.h"

namespace kadr::load {
namespace {

/// Only `visemes` can run speech recognition.
enum class SpeechAnalysis : std::uint8_t { loudness, visemes };

struct SpeechLine {
  Time start_time = 0;
  std::filesystem::path audio_path;                  ///< Empty if the line has only cues.
  std::shared_ptr<const speech::Loudness> loudness;  ///< Null if `audio_path` is empty.
  std::optional<speech::CueSheet> cue_sheet;         ///< Always present for `SpeechAnalysis::visemes`.

  double get_duration_seconds() const {
    return std::max(loudness ? loudness->duration : 0, cue_sheet ? cue_sheet->duration : 0);
  }
};

class SpeechLineReader {
 public:
  SpeechLineReader(const JsonField& field, LoadContext& context, Timebase& timebase)
      : field_(field), context_(context), assets_(context.assets), timebase_(timebase) {
    if (field.is_string()) return;
    field.require_known_keys({"audio", "cues", "transcript", "start", "phonetic", "volume", "fps"});
    if (!find_member("audio") && !find_member("cues")) {
      throw field.make_error(R"(the speech line has neither "audio" nor "cues")", R"(add "audio", "cues" or both)");
    }
  }

  SpeechLine read_line(SpeechAnalysis analysis, Time default_start_time) const {
    const auto start = find_member("start");
    SpeechLine line{.start_time = start ? timebase_.read_duration(*start) : default_start_time};
    const speech::LipsyncOptions options = read_lipsync_options();
    if (const auto audio = find_member("audio")) read_audio(*audio, line);
    if (const auto cues = find_member("cues")) line.cue_sheet = read_cue_file(*cues, line);
    if (!line.cue_sheet && analysis == SpeechAnalysis::visemes) line.cue_sheet = recognize_cues(line, options);
    if (line.cue_sheet) track_cues(*line.cue_sheet);
    timebase_.extend_end_time(line.start_time + timebase_.convert_seconds(line.get_duration_seconds(), field_));
    if (is_scene_timebase()) register_line(line);
    return line;
  }

 private:
  /// A line that is only a path acts as "cues" or "audio", depending on its extension.
  std::optional<JsonField> find_member(std::string_view key) const {
    if (!field_.is_string()) return field_.find_member(key);
    // ".xml" and ".pgo" are unsupported. They are listed so that the cue reader's error names their format.
    constexpr std::array kCueExtensions{".tsv", ".json", ".dat", ".txt", ".xml", ".pgo"};
    const bool is_cue_file = std::ranges::contains(kCueExtensions, io::get_lowercase_extension(field_.get_path()));
    return key == (is_cue_file ? "cues" : "audio") ? std::optional(field_) : std::nullopt;
  }

  bool is_scene_timebase() const { return &timebase_ == &context_.timebase; }

  /// Adds the cues to the fingerprint, because recognition may differ between models and machines.
  void track_cues(const speech::CueSheet& sheet) const {
    std::string text = std::format("{}", sheet.duration);
    for (const speech::Cue& cue : sheet.cues) {
      text += std::format("{}{}", speech::get_viseme_letter(cue.viseme), cue.start);
    }
    assets_.track_setting(text);
  }

  speech::CueSheet read_cue_file(const JsonField& cues, const SpeechLine& line) const {
    const auto fps = find_member("fps");
    speech::CueSheet sheet =
        speech::read_cues(assets_.resolve_file(cues), fps ? read_frame_rate(*fps) : timebase_.get_authored_fps());
    if (!line.loudness || speech::has_matching_duration(sheet, *line.loudness)) return sheet;
    throw cues.make_error(
        std::format("the cues in {} last {:.2f} s, but the audio in {} lasts {:.2f} s",
                    quote_text(cues.get_path().filename().string()), sheet.duration,
                    quote_text(line.audio_path.filename().string()), line.loudness->duration),
        "regenerate the cues with kadr lipsync or, if they belong to this audio, end them with a rest at its duration; "
        R"(for a Moho file, also check "fps")");
  }

  void read_audio(const JsonField& audio, SpeechLine& line) const {
    if (!is_scene_timebase()) {
      throw audio.make_error(
          std::format(R"("audio" ({}) is not allowed inside an animation, which has no fixed start time in the scene)",
                      quote_text(audio.get_string())),
          R"(move "speech" to the skeleton layer's "parts", or specify only "cues")");
    }
    line.audio_path = assets_.resolve_file(audio);
    try {
      line.loudness = assets_.get_cache().get_or_compute_result(
          assets_.track_file(line.audio_path), [&] { return speech::measure_loudness(line.audio_path); });
    } catch (const Error& error) {
      throw assets::add_error_location(audio, error);
    }
  }

  speech::LipsyncOptions read_lipsync_options() const {
    speech::LipsyncOptions options{.model_directory = context_.options.speech_model_directory.value_or("")};
    if (const auto transcript = find_member("transcript")) options.transcript_path = assets_.resolve_file(*transcript);
    if (const auto phonetic = find_member("phonetic"); phonetic && phonetic->get_bool()) {
      options.recognizer = speech::Recognizer::phonetic;
    }
    return options;
  }

  speech::CueSheet recognize_cues(const SpeechLine& line, const speech::LipsyncOptions& options) const {
    Fingerprint cache_key = assets_.track_file(line.audio_path).combine_with(options.model_directory.string());
    cache_key = cache_key.combine_with(options.recognizer == speech::Recognizer::phonetic ? "phones" : "words");
    if (!options.transcript_path.empty()) {
      cache_key = cache_key.combine_with(assets_.track_file(options.transcript_path));
    }
    const auto result = assets_.get_cache().get_or_compute_result(
        cache_key, [&] { return speech::recognize_visemes(line.audio_path, *line.loudness, options); });
    const auto note = speech::format_transcript_note(*result, options);
    if (note && !std::ranges::contains(context_.notes, *note)) context_.notes.push_back(*note);
    return result->cues;
  }

  /// Adds `line` to the scene's speech lines and audio clips, once even if it drives several tracks.
  void register_line(const SpeechLine& line) const {
    const bool has_audio = !line.audio_path.empty();
    const std::filesystem::path file = has_audio ? line.audio_path : find_member("cues")->get_path();
    const double start_seconds = timebase_.get_fps().convert_to_seconds(line.start_time);
    const auto add_line = [&] {
      const std::pair indices{context_.speech_lines.size(), context_.audio_clips.size()};
      context_.speech_lines.push_back({file.filename(), line.audio_path, start_seconds, line.get_duration_seconds()});
      if (has_audio) context_.audio_clips.push_back({line.audio_path, start_seconds});
      return indices;
    };
    const auto [line_index, clip_index] =
        context_.caches.speech_line_indices.get_or_create({start_seconds, canonical(file)}, add_line);
    if (const auto volume = find_member("volume"); volume && has_audio) {
      context_.audio_clips[clip_index].volume = volume->get_number(0, 100);
    }
    std::vector<scene::SpeechLineInfo::Cue>& preview_cues = context_.speech_lines[line_index].cues;
    if (!line.cue_sheet || !preview_cues.empty()) return;
    for (std::size_t i = 0; const speech::Cue& cue : line.cue_sheet->cues) {
      preview_cues.push_back({cue.start, line.cue_sheet->get_cue_end(i++), speech::get_viseme_letter(cue.viseme)});
    }
  }

  JsonField field_;
  LoadContext& context_;
  AssetLoader& assets_;
  Timebase& timebase_;
};

/// Reads the value of a "speech" key: at least one line, sorted by start time. Each line extends `timebase` and, if
/// that is the scene's, is added to `context.speech_lines` and `context.audio_clips`.
std::vector<SpeechLine> read_speech_lines(const JsonField& field, SpeechAnalysis analysis, LoadContext& context,
                                          Timebase& timebase) {
  std::vector<SpeechLine> lines;
  Time end_time = 0;
  for (const JsonField& item : get_items_or_self(field)) {
    const SpeechLine& line =
        lines.emplace_back(SpeechLineReader(item, context, timebase).read_line(analysis, end_time));
    end_time = line.start_time + timebase.get_fps().convert_to_frames(line.get_duration_seconds());
  }
  if (lines.empty()) throw field.make_error(R"("speech" is empty)", R"(add a line, such as {"audio": "line.wav"})");
  std::ranges::sort(lines, {}, &SpeechLine::start_time);
  const auto duplicate = std::ranges::adjacent_find(lines, {}, &SpeechLine::start_time);
  if (duplicate == lines.end()) return lines;
  throw field.make_error(std::format(R"(two lines have the same "start" (frame {:.9g}))",
                                     timebase.convert_to_authored_frames(duplicate->start_time)),
                         R"(change the "start" of one of them)");
}

std::vector<speech::VisemeKeyframe> read_viseme_keyframes(const JsonField& field, LoadContext& context,
                                                          Timebase& timebase) {
  std::vector<speech::TimedLine<speech::CueSheet>> cue_sheets;
  for (SpeechLine& line : read_speech_lines(field["speech"], SpeechAnalysis::visemes, context, timebase)) {
    cue_sheets.push_back({line.start_time, std::move(*line.cue_sheet)});
  }
  return speech::build_viseme_keyframes(cue_sheets, timebase.get_fps());
}

/// Reads "shapes", which maps visemes to names or indices, as in `{"A": "mouth-shut", "D": 3}`.
speech::VisemeTargets read_viseme_targets(const JsonField& field, const NameTable& names) {
  field.require_known_keys({"A", "B", "C", "D", "E", "F", "G", "H", "X"});
  speech::VisemeTargets targets;
  for (const JsonField& member : field.get_members()) {
    targets[speech::kVisemeLetters.find(member.get_key())] =
        member.is_string() ? static_cast<int>(names.resolve_value(member))
                           : member.get_int(0, static_cast<int>(names.get_count()) - 1);
  }
  return targets;
}

}  // namespace

motion::Track<double> read_loudness_track(const JsonField& field, LoadContext& context, Timebase& timebase) {
  field.require_known_keys({"speech", "strength"});
  const auto strength = field.find_member("strength");
  std::vector<speech::TimedLine<std::vector<double>>> openings;
  for (const SpeechLine& line : read_speech_lines(field["speech"], SpeechAnalysis::loudness, context, timebase)) {
    openings.push_back({line.start_time, line.loudness ? speech::compute_mouth_opening(*line.loudness)
                                                       : speech::compute_cue_opening(*line.cue_sheet)});
  }
  return speech::build_opening_track(openings, strength ? strength->get_number(0, 1) : 1, timebase.get_fps());
}

motion::Track<int> read_viseme_track(const JsonField& field, const NameTable& names, LoadContext& context,
                                     Timebase& timebase) {
  field.require_known_keys({"speech", "shapes"});
  const auto shapes = field.find_member("shapes");
  const speech::VisemeTargets targets =
      shapes ? read_viseme_targets(*shapes, names) : speech::match_viseme_names(names.get_names());
  if (targets == speech::VisemeTargets{}) {
    throw field.make_error("no cel or attachment is named after a viseme",
                           R"(name them A to H and X, or map them with "shapes": {"A": "shut", "D": "open"})");
  }
  return speech::build_viseme_track(read_viseme_keyframes(field, context, timebase), targets);
}

speech::VisemeChannel read_viseme_channel(const JsonField& field, const NameTable& morph_targets, LoadContext& context,
                                          Timebase& timebase) {
  field.require_known_keys({"speech"});
  const speech::VisemeTargets targets = speech::match_viseme_names(morph_targets.get_names());
  if (targets == speech::VisemeTargets{}) {
    throw field.make_error("no morph target is named after a viseme",
                           R"(name them A to H and X, or use "speech" in the "weight" of one target)");
  }
  return speech::build_viseme_channel(read_viseme_keyframes(field, context, timebase), targets, timebase.get_fps());
}

}  // namespace kadr::load
