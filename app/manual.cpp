#include <map>
#include <memory>
#include <string>

#include "commands.h"
#include "manual/command_help.h"
#include "terminal.h"

namespace kadr::app {
namespace {

OptionHelp describe_option(const CLI::Option& option) {
  OptionHelp help{.description = option.get_description(),
                  .is_required = option.get_required(),
                  .is_repeatable = option.get_expected_max() > 1};
  for (const std::string& name : option.get_snames()) help.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) help.names.push_back("--" + name);
  if (help.names.empty()) help.names.push_back(option.get_name());
  // After the colon, CLI11 describes the option's validators.
  const std::string type = option.get_option_text().empty() ? option.get_type_name() : option.get_option_text();
  if (option.get_items_expected_max() > 0) help.value_name = type.substr(0, type.find(':'));
  return help;
}

CommandHelp describe_command(const CLI::App& command, const std::string& full_name) {
  CommandHelp help{.name = command.get_name(), .full_name = full_name, .description = command.get_description()};
  const CLI::App* parent = command.get_parent();
  if (parent == nullptr || parent->get_footer() != command.get_footer()) help.examples = command.get_footer();
  for (const CLI::Option* option : command.get_options()) help.options.push_back(describe_option(*option));
  for (const CLI::App* subcommand : command.get_subcommands({}))
    help.subcommands.push_back(describe_command(*subcommand, full_name + " " + subcommand->get_name()));
  return help;
}

}  // namespace

void add_manual_command(CLI::App& app) {
  static const std::map<std::string, std::string (*)(const CommandHelp&)> formatters{{"man", format_man_page},
                                                                                     {"bash", format_bash_completion},
                                                                                     {"zsh", format_zsh_completion},
                                                                                     {"fish", format_fish_completion}};

  CLI::App& command = *app.add_subcommand("manual", "Print the man page or a shell's completion script");
  const auto format = std::make_shared<std::string>("man");
  command.add_option("FORMAT", *format, "man (the default), bash, zsh or fish")
      ->check(CLI::IsMember(formatters).description(""));
  command.footer("Examples:\n  kadr manual | man -l -\n  source <(kadr manual bash)");
  command.callback([&app, format] { write_text(formatters.at(*format)(describe_command(app, app.get_name()))); });
}

}  // namespace kadr::app
