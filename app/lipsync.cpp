#include <array>
#include <cstdio>
#include <format>
#include <memory>
#include <print>

#include "commands.h"
#include "core/error.h"
#include "io/atomic_file_writer.h"
#include "io/files.h"
#include "io/overwrite_policy.h"
#include "speech/cue_files.h"
#include "speech/cue_output.h"
#include "speech/lipsync.h"

namespace kadr::app {
namespace {

struct LipsyncArguments {
  std::filesystem::path audio_path;
  speech::LipsyncOptions options;
  std::filesystem::path output_path;  ///< Empty or "-" for standard output.
  bool writes_json = false;           ///< Implied if `output_path` ends in ".json".
  bool force = false;                 ///< Overwrite a file that is not an unedited cue file.
};

void validate_output_extension(const LipsyncArguments& arguments) {
  const std::string extension = io::get_lowercase_extension(arguments.output_path);
  if (extension != ".json" &&
      (arguments.writes_json || (extension != ".tsv" && extension != ".txt" && !extension.empty()))) {
    throw Error({.file = arguments.output_path,
                 .message = std::format("--output extension {} is not valid for {}", quote_text(extension),
                                        arguments.writes_json ? "--json" : "a cue file"),
                 .fix = arguments.writes_json ? "use the extension .json" : "use the extension .tsv or .json"});
  }
}

bool is_cue_file(const std::filesystem::path& file) {
  try {
    speech::read_cues(file, {});
    return true;
  } catch (const Error&) {
    return false;
  }
}

int run_lipsync(const LipsyncArguments& arguments) {
  const bool writes_file = !arguments.output_path.empty() && arguments.output_path != "-";
  const io::OverwritePolicy policy(arguments.force,
                                   std::array{arguments.audio_path, arguments.options.transcript_path});
  if (writes_file) {
    // Recognition may take minutes, so reject beforehand an output that no result could overwrite.
    validate_output_extension(arguments);
    policy.require_writable(arguments.output_path, is_cue_file);
  }
  const speech::LipsyncResult result = speech::recognize_visemes(
      arguments.audio_path, speech::measure_loudness(arguments.audio_path), arguments.options);
  const bool writes_json = arguments.writes_json || io::get_lowercase_extension(arguments.output_path) == ".json";
  const std::string text =
      writes_json ? speech::format_cues_json(result.cues, arguments.audio_path) : speech::format_cues_tsv(result.cues);
  if (writes_file) {
    policy.require_writable(arguments.output_path, [&](const std::filesystem::path& file) {
      return speech::is_unedited_cue_file(file) || speech::is_equivalent_cue_file(file, result.cues);
    });
    io::ensure_directory(arguments.output_path.parent_path());
    io::write_file(arguments.output_path, view_as_bytes(text));
  }
  if (const auto note = speech::format_transcript_note(result, arguments.options))
    std::println(stderr, "kadr: note: {}", *note);
  if (!writes_file) std::print("{}", text);
  return kExitSuccess;
}

}  // namespace

void add_lipsync_command(CLI::App& app) {
  const auto arguments = std::make_shared<LipsyncArguments>();
  CLI::App& command = *app.add_subcommand("lipsync", "Generate the viseme (mouth shape) cues of a recording");
  command.add_option("AUDIO", arguments->audio_path, "WAV, FLAC, Ogg, Opus or MP3")->required()->type_name("");
  command
      .add_option("-t,--transcript", arguments->options.transcript_path,
                  "Plain-text English transcript: faster and more accurate")
      ->type_name("FILE");
  command.add_option("-o,--output", arguments->output_path, "CUES.tsv or CUES.json (default: standard output)")
      ->type_name("FILE");
  command.add_flag("--json", arguments->writes_json, "Write JSON instead of TSV");
  command.add_flag("--force", arguments->force, "Overwrite a file that kadr did not write, or edited cues");
  command
      .add_flag_callback(
          "--phonetic", [arguments] { arguments->options.recognizer = speech::Recognizer::phonetic; },
          "Recognize phones instead of English words, for other languages")
      ->excludes("--transcript");
  command
      .add_option("--speech-model", arguments->options.model_directory,
                  "PocketSphinx model directory (default: US English)")
      ->type_name("DIR");
  command.footer(R"(Examples:
  kadr lipsync line.wav --transcript line.txt -o line.tsv
  kadr lipsync ligne.mp3 --phonetic --json)");
  set_command_action(command, [arguments] { return run_lipsync(*arguments); });
}

}  // namespace kadr::app
