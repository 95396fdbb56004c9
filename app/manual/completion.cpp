#include <format>
#include <ranges>

#include "core/text.h"
#include "manual/command_help.h"

namespace kadr::app {
namespace {

/// "fast small" for the value name "fast|small". Empty for an uppercase placeholder such as "COLOR|FILE".
std::string format_choices(const OptionHelp& option) {
  if (!option.value_name.contains('|') || option.value_name != convert_to_lowercase(option.value_name)) return {};
  return replace_all(option.value_name, "|", " ");
}

std::string format_subcommand_names(const CommandHelp& command) {
  return join_strings({std::from_range, std::views::transform(command.subcommands, &CommandHelp::name)}, " ");
}

/// A shell pattern that matches the full name of any command.
std::string format_command_pattern(const CommandHelp& program) {
  std::vector<std::string> names;
  for (const CommandHelp* command : program.list_all_commands())
    names.push_back(quote_shell_argument(command->full_name));
  return join_strings(names, "|");
}

std::string format_zsh_command_case(const CommandHelp& command) {
  std::vector<std::string> specs;
  for (const OptionHelp& option : command.options) {
    if (option.is_positional()) continue;
    const std::string choices = format_choices(option);
    const std::string action = choices.empty() ? "_files" : "(" + choices + ")";
    const std::string value_spec =
        option.value_name.empty() ? "" : ":" + replace_all(option.value_name, ":", "\\:") + ":" + action;
    const std::string help = replace_all(replace_all(option.description, "[", "\\["), "]", "\\]");
    for (const std::string& name : option.names) {
      specs.push_back(
          quote_shell_argument(std::format("{}{}[{}]{}", option.is_repeatable ? "*" : "", name, help, value_spec)));
    }
  }
  specs.push_back(command.subcommands.empty() ? "'*:file:_files'"
                                              : "'1:command:(" + format_subcommand_names(command) + ")'");
  return std::format("  '{}') _arguments -S \\\n    {} ;;\n", command.full_name, join_strings(specs, " \\\n    "));
}

std::string format_fish_rules(const CommandHelp& command) {
  const std::string rule_prefix = std::format("complete -c kadr -n '__kadr_is {}'", command.full_name);
  std::string lines;
  for (const CommandHelp& subcommand : command.subcommands) {
    lines +=
        std::format("{} -f -a {} -d {}\n", rule_prefix, subcommand.name, quote_shell_argument(subcommand.description));
  }
  for (const OptionHelp& option : command.options) {
    if (option.is_positional()) continue;
    lines += rule_prefix;
    for (const std::string& name : option.names)
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.value_name.empty()) lines += " -r";
    if (const std::string choices = format_choices(option); !choices.empty()) lines += " -f -a '" + choices + "'";
    lines += " -d " + quote_shell_argument(option.description) + "\n";
  }
  return lines;
}

}  // namespace

std::string format_bash_completion(const CommandHelp& program) {
  constexpr std::string_view kScript = R"(_kadr() {{
  local command=kadr word options choices
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {}) command+=" $word" ;; esac
  done
  case $command in
{}  esac
  case "$command $3" in
{}  esac
  [[ $2 == -* ]] && choices=$options
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2")
}}
complete -o default -F _kadr kadr
)";
  std::string command_cases;
  std::string value_cases;
  for (const CommandHelp* command : program.list_all_commands()) {
    std::vector<std::string> option_names;
    for (const OptionHelp& option : command->options) {
      if (!option.is_positional()) option_names.append_range(option.names);
      if (const std::string choices = format_choices(option); !choices.empty())
        value_cases += std::format("    '{} {}') choices='{}' ;;\n", command->full_name, option.names.back(), choices);
    }
    command_cases += std::format("    '{}') options='{}' choices='{}' ;;\n", command->full_name,
                                 join_strings(option_names, " "), format_subcommand_names(*command));
  }
  return std::format(kScript, format_command_pattern(program), command_cases, value_cases);
}

std::string format_zsh_completion(const CommandHelp& program) {
  constexpr std::string_view kScript = R"(#compdef kadr
local command=kadr
while (( CURRENT > 2 )); do
  case "$command $words[2]" in
    {}) command+=" $words[2]"; shift words; (( CURRENT-- )) ;;
    *) break ;;
  esac
done
case $command in
{}esac
)";
  std::string cases;
  for (const CommandHelp* command : program.list_all_commands()) cases += format_zsh_command_case(*command);
  return std::format(kScript, format_command_pattern(program), cases);
}

std::string format_fish_completion(const CommandHelp& program) {
  constexpr std::string_view kScript = R"(function __kadr_is
  set -l command kadr
  for word in (commandline -opc)
    contains -- "$command $word" {}; and set command "$command $word"
  end
  test "$command" = "$argv"
end
{})";
  std::string lines;
  for (const CommandHelp* command : program.list_all_commands()) lines += format_fish_rules(*command);
  return std::format(kScript, replace_all(format_command_pattern(program), "|", " "), lines);
}

}  // namespace kadr::app
