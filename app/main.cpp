#include <cstdio>
#include <format>
#include <memory>
#include <string>
#include <vector>

#include "commands.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/version.h"
#include "terminal.h"

namespace kadr::app {
namespace {

constexpr const char* kExamples = R"(Examples:
  kadr init demo                                 write a starter scene
  kadr render demo/scene.json -o out             out/frame_0000.png, ...
  kadr preview demo/scene.json -o sheet.png      summarize it in one image
  kadr diff expected out --report report         compare two directories of frames
  kadr golden check                              compare scenes/ with golden/

Exit status: 0 success, 1 frames differ, 2 any other error.)";

int command_exit_status = kExitSuccess;

/// An unset shell variable must not select the current directory or an option's default.
void reject_empty_arguments(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (*argv[i] != '\0') continue;
    throw Error({.message = std::format("the argument after {} is empty", quote_text(argv[i - 1])),
                 .fix = "check for an unset shell variable"});
  }
}

/// For an unknown command, CLI11 reports only that a subcommand is required.
void reject_unknown_command(const CLI::App& app) {
  for (const CLI::App* selected_command : app.get_subcommands()) reject_unknown_command(*selected_command);
  std::vector<std::string> command_names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) command_names.push_back(command->get_name());
  if (command_names.empty() || !app.get_subcommands().empty() || app.remaining().empty()) return;
  const std::string unknown_name = app.remaining().front();
  throw Error(
      {.message = "unknown command " + quote_text(unknown_name), .fix = suggest_name(unknown_name, command_names)});
}

int run_program(int argc, char** argv) {
  CLI::App app("Renders 2D character animation from JSON scenes to PNG frames, and checks frames.", "kadr");
  app.set_version_flag("--version", std::format("kadr {}", get_version()));
  app.require_subcommand(1);

  add_render_command(app);
  add_inspect_command(app);
  add_diff_command(app);
  add_golden_command(app);
  add_lipsync_command(app);
  add_preview_command(app);
  add_sheet_command(app);
  add_init_command(app);
  add_manual_command(app);

  app.footer(kExamples);
  reject_empty_arguments(argc, argv);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) reject_unknown_command(app);
    if (app.exit(error) != 0) return kExitFailure;
  }
  flush_stream();
  return command_exit_status;
}

}  // namespace

void set_command_action(CLI::App& command, std::function<int()> action) {
  const auto thread_count = std::make_shared<int>(0);
  command.add_option("-j,--jobs", *thread_count, "The number of threads (default: one per core, within the CPU quota)")
      ->check(CLI::Range(1, 1024))
      ->option_text("N");
  command.callback([thread_count, action = std::move(action)] {
    run_with_thread_count(*thread_count, [&] { command_exit_status = action(); });
  });
}

}  // namespace kadr::app

int main(int argc, char** argv) {
  kadr::install_signal_handlers();
  int exit_status = kadr::app::kExitFailure;
  try {
    exit_status = kadr::app::run_program(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("kadr: out of memory\n", stderr);
  } catch (const std::exception& error) {
    if (!kadr::is_output_pipe_closed()) std::fprintf(stderr, "kadr: %s\n", error.what());
  }
  kadr::exit_if_interrupted();
  return exit_status;
}
