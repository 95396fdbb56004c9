#include <unistd.h>

#include <cstdio>
#include <format>
#include <memory>
#include <utility>

#include "batch/batch.h"
#include "commands.h"
#include "core/text.h"
#include "io/json_serialization.h"
#include "options.h"
#include "progress_bar.h"
#include "terminal.h"

namespace kadr::app {
namespace {

constexpr const char* kRenderExamples = R"(Examples:
  kadr render walk.json -o out                       out/frame_0000.png, ...
  kadr render walk.json -o 'out/walk_###.png'        out/walk_000.png, ...
  kadr render walk.json -o walk.mp4                  a video with audio
  kadr render walk.json -o out --scale 0.5 --watch   a draft after every save
  kadr render scenes/*.json -o out                   a subdirectory per scene
  kadr render hero.json --all -o 'out/{scene}.gif'   every animation of a rig
  kadr render film.json -o out --shard 2/8 --resume  one machine's shard)";

struct RenderArguments {
  std::vector<std::string> scene_files;
  std::string output;
  output::RenderOptions render_options;
  load::LoadOptions load_options;
  bool force = false;
  bool watch = false;
  bool json = false;
};

std::string format_verify_result(const output::SceneResult& result) {
  if (result.is_valid()) return format_count(result.frames.get_frame_count(), "frame") + ", complete and up to date";
  std::vector<std::string> messages;
  if (!result.invalid_frames.empty()) {
    messages.push_back(std::format("{} missing, corrupt or stale: {}",
                                   format_count(std::ssize(result.invalid_frames), "frame"),
                                   output::format_frame_ranges({std::from_range, result.invalid_frames})));
  }
  for (const std::filesystem::path& file : result.invalid_files)
    messages.push_back(escape_control_characters(file.string()) + " is missing, edited or stale");
  return join_strings(messages, "; ") + "\n  fix: render again with --resume" +
         (result.invalid_files.empty() ? "" : ", and with --force to overwrite an edited file");
}

std::string format_render_result(const scene::Scene& scene, const output::SceneResult& result) {
  const auto [written_count, kept_count, removed_count] = result.frame_counts;
  std::string text = std::format("{} of {}x{} at {} fps in {:.2f} s", format_count(written_count, "frame"),
                                 scene.size.width, scene.size.height, scene.fps.format_rate(), result.elapsed_seconds);
  if (kept_count > 0) text += std::format(", {} up to date", format_thousands(kept_count));
  if (removed_count > 0) text += std::format(", {} removed", format_count(removed_count, "stale frame"));
  if (scene.is_baked()) text += std::format(", origin at {:g}, {:g}", scene.origin.x, scene.origin.y);
  return text;
}

std::string format_result_json(const std::filesystem::path& file, const scene::Scene& scene,
                               const output::SceneResult& result) {
  const std::vector<std::string> invalid_files(std::from_range, result.invalid_files);
  nlohmann::ordered_json entry{{"file", file.string()},
                               {"name", scene.name},
                               {"output", result.output_path.string()},
                               {"size", {scene.size.width, scene.size.height}},
                               {"fps", scene.fps.format_rate()},
                               {"first_frame", result.frames.first},
                               {"frames", result.frames.get_frame_count()},
                               {"written", result.frame_counts.written_count},
                               {"kept", result.frame_counts.kept_count},
                               {"removed", result.frame_counts.removed_count},
                               {"wrong", result.invalid_frames},
                               {"wrong_files", invalid_files},
                               {"notes", result.notes},
                               {"seconds", result.elapsed_seconds}};
  if (scene.is_baked()) entry["origin"] = {scene.origin.x, scene.origin.y};
  return io::serialize_json(entry);
}

/// Prints a batch's results: a line per scene as it completes, or one JSON object at the end.
class BatchSummary final : public batch::BatchObserver {
 public:
  /// Results go to `stream` and failures to standard error.
  BatchSummary(std::FILE* stream, bool json, const output::RenderOptions& options)
      : stream_(stream), json_(json), options_(options) {}

  void report_result(const std::filesystem::path& file, const scene::Scene& scene,
                     const output::SceneResult& result) override {
    ++(result.is_valid() ? totals_.valid_count : totals_.invalid_count);
    if (json_) return totals_.json_entries.push_back(format_result_json(file, scene, result));
    print_line(escape_control_characters(result.output_path.string()) + ": " +
               (options_.verify ? format_verify_result(result) : format_render_result(scene, result)) +
               format_notes(result.notes));
  }

  void report_failure(const std::filesystem::path& file, const std::string& message) override {
    std::fprintf(stderr, "kadr: %s\n", message.c_str());
    totals_.failed_files.push_back(file);
    if (json_) totals_.json_entries.push_back(io::serialize_json({{"file", file.string()}, {"error", message}}));
  }

  void report_stale_output(const std::filesystem::path& file, const std::filesystem::path& output_path) override {
    totals_.stale_outputs.push_back(output_path);
    if (json_) return;
    print_line(std::format("{}: stale: {} no longer has this animation\n  fix: remove this output and its origin file",
                           escape_control_characters(output_path.string()), escape_control_characters(file.string())));
  }

  /// Prints and resets the totals. Returns the exit status.
  int print_totals() {
    const auto [json_entries, failed_files, stale_outputs, valid_count, invalid_count] = std::exchange(totals_, {});
    const long long scene_count = valid_count + invalid_count + std::ssize(failed_files);
    if (json_) {
      print_line(std::format(R"({{"scenes":[{}],"stale_outputs":{},"failed":{}}})", join_strings(json_entries, ","),
                             io::serialize_json(stale_outputs), failed_files.size()));
    } else if (scene_count > 1) {
      std::string line = std::format("{} of {} {}", valid_count, format_count(scene_count, "scene"),
                                     options_.verify ? "up to date" : "rendered");
      if (!failed_files.empty()) line += std::format(", {} failed:", failed_files.size());
      for (const std::filesystem::path& file : failed_files) line += " " + escape_control_characters(file.string());
      print_line(line);
    }
    if (!failed_files.empty()) return kExitFailure;
    const bool fails_on_stale_output = options_.verify || options_.resume;
    return invalid_count > 0 || (fails_on_stale_output && !stale_outputs.empty()) ? kExitFramesDiffer : kExitSuccess;
  }

 private:
  struct Totals {
    std::vector<std::string> json_entries;
    std::vector<std::filesystem::path> failed_files;
    std::vector<std::string> stale_outputs;
    int valid_count = 0;
    int invalid_count = 0;
  };

  void print_line(const std::string& line) const {
    write_text(line + '\n', stream_);
    flush_stream(stream_);
  }

  std::FILE* stream_;
  bool json_;
  output::RenderOptions options_;
  Totals totals_;
};

void validate_raw_stream(const RenderArguments& arguments) {
  if (arguments.watch || arguments.json || arguments.render_options.resume || arguments.render_options.verify)
    throw Error({.message = "-o - streams frames, so it is incompatible with --watch, --json, --resume and --verify"});
  if (::isatty(STDOUT_FILENO) != 0) {
    throw Error({.message = "-o - writes raw pixels, and standard output is a terminal",
                 .fix = "pipe them to a program, or redirect them to a file"});
  }
}

int run_render(const RenderArguments& arguments) {
  batch::BatchRequest request{.scene_files = {std::from_range, arguments.scene_files},
                              .destination = output::Destination::parse_output_option(arguments.output),
                              .options = arguments.render_options,
                              .all_animations = arguments.load_options.selects_all_animations,
                              .force = arguments.force};
  request.options.stream_descriptor = STDOUT_FILENO;
  request.options.progress = get_progress_bar();
  const bool is_raw_stream = request.destination.kind == output::OutputKind::raw_stream;
  if (is_raw_stream) validate_raw_stream(arguments);

  assets::AssetCache asset_cache;
  const auto load_scenes = [&](const std::filesystem::path& file, batch::Paths& dependencies) {
    return load::load_scenes(file, arguments.load_options, asset_cache, &dependencies);
  };
  BatchSummary summary(is_raw_stream ? stderr : stdout, arguments.json, request.options);
  batch::Batch batch(request, load_scenes, summary);
  if (arguments.watch) {
    batch::watch_and_render(batch, [&] {
      summary.print_totals();
      std::fputs("Watching for changes; press Ctrl-C to stop.\n", stderr);
    });
  }
  batch.render_all_files();
  return summary.print_totals();
}

}  // namespace

void add_render_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("render", "Render scenes to PNG frames, an animation or a video");
  const auto arguments = std::make_shared<RenderArguments>();
  output::RenderOptions& options = arguments->render_options;

  command.add_option("SCENE", arguments->scene_files, "Scenes, Spine rigs or bake files")
      ->required()
      ->type_name("FILE");
  const std::string output_help =
      std::format("A directory, a pattern such as walk_###.png, a file (.png, {}), or - for raw RGBA",
                  encode::format_animation_extensions());
  command.add_option("-o,--output", arguments->output, output_help)->required()->type_name("PATH");
  add_frames_option(command, options.frames);
  add_parsed_option(command, "--shard", options.shard, render::Shard::parse_shard,
                    "Split the frames into N ranges and render only range I", "I/N with I from 1 to N, such as 2/8")
      ->type_name("I/N");
  add_compression_option(command, options.compression);
  command.add_flag("--resume", options.resume, "Keep frames that are up to date");
  command.add_flag("--force", arguments->force, "Overwrite files that kadr did not write, or that were edited");
  command.add_flag("--watch", arguments->watch, "Render again whenever a scene or one of its assets changes");
  command
      .add_flag("--verify", options.verify, "Write nothing; exit with 1 unless the output is complete and up to date")
      ->excludes("--watch");
  command.add_flag("--json", arguments->json, "Print the result as JSON");
  add_load_options(command, arguments->load_options);
  command.footer(kRenderExamples);
  set_command_action(command, [arguments] { return run_render(*arguments); });
}

}  // namespace kadr::app
