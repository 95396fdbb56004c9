#pragma once

#include <functional>

#include <CLI/CLI.hpp>

#include "terminal.h"

namespace kadr::app {

/// Adds `--jobs` to `command`, and runs `action` with that thread count if the command is selected.
/// `action` returns the exit status.
void set_command_action(CLI::App& command, std::function<int()> action);

// Each adds one subcommand to `app`.
void add_render_command(CLI::App& app);
void add_inspect_command(CLI::App& app);
void add_diff_command(CLI::App& app);
void add_golden_command(CLI::App& app);
void add_lipsync_command(CLI::App& app);
void add_preview_command(CLI::App& app);
void add_sheet_command(CLI::App& app);
void add_init_command(CLI::App& app);
void add_manual_command(CLI::App& app);

}  // namespace kadr::app
