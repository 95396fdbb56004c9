#include <cstdio>
#include <memory>
#include <print>
#include <utility>

#include "commands.h"
#include "compare/diff.h"
#include "compare/golden/golden.h"
#include "compare/report/formats.h"
#include "options.h"
#include "progress_bar.h"

// The commands that compare frames: `diff` and `golden`.

namespace kadr::app {
namespace {

struct CompareFlags {
  compare::CompareOptions options;
  std::string max_pixels = "0";
  std::vector<std::string> ignored_rects;
  bool print_json = false;
};

/// Returns the exit status.
int print_comparison_result(const compare::ComparisonResult& result, bool print_json) {
  std::print("{}", print_json ? compare::format_comparison_json(result) : compare::format_comparison_summary(result));
  std::fflush(stdout);
  std::string_view previous_error;
  for (const compare::FrameResult& frame : result.frames) {
    for (const std::string& error : frame.errors) {
      if (std::exchange(previous_error, error) != error) std::println(stderr, "kadr: {}", error);
    }
  }
  if (result.count_frames(compare::ComparisonStatus::error) > 0) return kExitFailure;
  return result.has_passed() ? kExitSuccess : kExitFramesDiffer;
}

/// Adds the options that `diff` and `golden check` have in common, and makes `command` call `run_comparison` with them.
void set_compare_action(CLI::App& command,
                        std::function<compare::ComparisonResult(const compare::CompareOptions&)> run_comparison) {
  const auto flags = std::make_shared<CompareFlags>();
  compare::MatchRules& rules = flags->options.rules;
  command.add_option("--tolerance", rules.tolerance, "Maximum difference per channel, 0 to 255")
      ->check(CLI::Range(0, 255))
      ->option_text("N");
  command.add_option("--max-pixels", flags->max_pixels, "Maximum pixels per frame that exceed the tolerance")
      ->option_text("N|P%");
  command.add_option("--ignore", flags->ignored_rects, "Ignore a rectangle; may be repeated")
      ->allow_extra_args(false)
      ->option_text("X,Y,W,H");
  command.add_option("--ignore-mask", rules.ignore_mask_file, "Ignore where this image is white")->option_text("FILE");
  command.add_option("--report", flags->options.report_directory, "Write an HTML report to DIR if frames differ")
      ->option_text("DIR");
  command.add_option("--junit", flags->options.junit_file, "Write JUnit XML")->option_text("FILE");
  command.add_flag("--force", flags->options.force, "Let --report and --junit overwrite files that kadr did not write");
  command.add_flag("--json", flags->print_json, "Print every frame's result as JSON");

  set_command_action(command, [flags, run_comparison = std::move(run_comparison)] {
    compare::CompareOptions options = flags->options;
    compare::remove_previous_junit(options.junit_file);
    options.progress = get_progress_bar();
    options.rules.max_pixels = compare::PixelCountThreshold::parse_threshold(flags->max_pixels);
    for (const auto& text : flags->ignored_rects) options.rules.ignored_rects.push_back(compare::parse_rectangle(text));
    return print_comparison_result(run_comparison(options), flags->print_json);
  });
}

std::shared_ptr<const compare::GoldenOptions> add_golden_options(CLI::App& command) {
  auto options = std::make_shared<compare::GoldenOptions>();
  command.add_option("SCENES_DIR", options->scene_directory, "Searched recursively for NAME.json (default: scenes)");
  command.add_option("GOLDEN_DIR", options->golden_directory, "Contains NAME/frame_####.png (default: golden)");
  command
      .add_option("--only", options->selected_names, "Only this scene, directory or NAME/animation; may be repeated")
      ->allow_extra_args(false)
      ->option_text("NAME");
  options->report_scenes = print_notes;
  add_speech_model_option(command, options->load_options);
  return options;
}

void add_check_command(CLI::App& parent) {
  CLI::App& command = *parent.add_subcommand("check", "Render the scenes in memory and compare with the goldens");
  set_compare_action(command, [golden_options = add_golden_options(command)](const compare::CompareOptions& options) {
    return compare::check_goldens(*golden_options, options);
  });
}

void add_update_command(CLI::App& parent) {
  CLI::App& command = *parent.add_subcommand("update", "Replace the goldens with the rendered frames");
  const auto golden_options = add_golden_options(command);
  const auto options = std::make_shared<compare::UpdateOptions>();
  const auto print_json = std::make_shared<bool>(false);
  command.add_flag("--dry-run", options->dry_run, "List the changes without writing any file");
  command.add_flag("--force", options->force, "Replace goldens that kadr did not write, or that were edited");
  command.add_flag("--json", *print_json, "Print the changes as JSON");
  set_command_action(command, [golden_options, options, print_json] {
    options->progress = get_progress_bar();
    const compare::UpdateResult result = compare::update_goldens(*golden_options, *options);
    std::print("{}", *print_json ? compare::format_update_json(result) : compare::format_update_summary(result));
    return kExitSuccess;
  });
}

}  // namespace

void add_diff_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("diff", "Compare two images, or two directories of frames");
  const auto paths = std::make_shared<std::pair<std::string, std::string>>();
  command.add_option("EXPECTED", paths->first, "An image or a directory")->required();
  command.add_option("ACTUAL", paths->second, "An image or a directory")->required();
  set_compare_action(command, [paths](const compare::CompareOptions& options) {
    return compare::diff_frames(paths->first, paths->second, options);
  });
  command.footer(R"(Examples:
  kadr diff before.png after.png
  kadr diff expected out --report report --junit junit.xml
  kadr diff expected out --tolerance 2 --max-pixels 0.1% --ignore 0,0,200,40

Exact by default, alpha included. Exit status: 0 all match, 1 a frame is changed, resized,
missing or extra, 2 a file is corrupt or there is nothing to compare. Files that are not images
are listed if their bytes differ, and do not affect the status.)");
}

void add_golden_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("golden", "Check scenes against their golden frames, or update those");
  command.require_subcommand(1);
  command.footer(R"(Examples:
  kadr golden check --report report     compare scenes/ with golden/, and report the differences
  kadr golden update --only lift-hall   accept one scene's changes)");
  add_check_command(command);
  add_update_command(command);
}

}  // namespace kadr::app
