#pragma once

#include <string>
#include <vector>

// The man page and the completion scripts are generated from the command-line parser, so they always match it.

namespace kadr::app {

struct OptionHelp {
  std::vector<std::string> names;  ///< "-o" and "--output"; for a positional argument, one without dashes.
  std::string value_name;          ///< "FILE", "A-B", "fast|small"; empty for a flag.
  std::string description;
  bool is_required = false;
  bool is_repeatable = false;

  bool is_positional() const { return !names.front().starts_with('-'); }
};

struct CommandHelp {
  std::string name;       ///< "check".
  std::string full_name;  ///< "kadr golden check".
  std::string description;
  std::string examples;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> subcommands;

  /// This command and its descendants, in preorder.
  std::vector<const CommandHelp*> list_all_commands() const {
    std::vector<const CommandHelp*> all_commands{this};
    for (const CommandHelp& subcommand : subcommands) all_commands.append_range(subcommand.list_all_commands());
    return all_commands;
  }
};

std::string format_man_page(const CommandHelp& program);
std::string format_bash_completion(const CommandHelp& program);
std::string format_zsh_completion(const CommandHelp& program);
std::string format_fish_completion(const CommandHelp& program);

}  // namespace kadr::app
