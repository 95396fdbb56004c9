#include <format>

#include "core/text.h"
#include "core/version.h"
#include "manual/command_help.h"

namespace kadr::app {
namespace {

/// Escapes `text` so that roff prints it literally, on one line.
std::string escape_roff(std::string_view text) {
  std::string escaped_text = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\': escaped_text += "\\e"; break;
      case '-': escaped_text += "\\-"; break;
      case '\'': escaped_text += "\\(aq"; break;
      case '\n': escaped_text += ' '; break;
      default: escaped_text += character;
    }
  }
  return escaped_text;
}

std::string format_example_block(std::string_view text) {
  if (text.empty()) return {};
  std::string block = ".PP\n.EX\n";
  for (const std::string_view line : split_lines(text)) block += escape_roff(line) + "\n";
  return block + ".EE\n";
}

std::string format_synopsis(const CommandHelp& command) {
  std::string usage = std::format("\\fB{}\\fR", command.full_name);
  if (!command.subcommands.empty()) usage += " \\fICOMMAND\\fR";
  for (const OptionHelp& option : command.options) {
    const std::string name = escape_roff(option.names.front());
    if (option.is_positional()) {
      const std::string argument = std::format("\\fI{}\\fR{}", name, option.is_repeatable ? "..." : "");
      usage += option.is_required ? " " + argument : " [" + argument + "]";
    } else if (option.is_required) {
      usage += std::format(" \\fB{}\\fR \\fI{}\\fR", name, escape_roff(option.value_name));
    }
  }
  return usage + " [\\fIOPTIONS\\fR]\n";
}

std::string format_option_list(const CommandHelp& command) {
  std::string list;
  for (const OptionHelp& option : command.options) {
    list += std::format(".TP\n\\fB{}\\fR", escape_roff(join_strings(option.names, ", ")));
    if (!option.is_positional() && !option.value_name.empty())
      list += std::format(" \\fI{}\\fR", escape_roff(option.value_name));
    list += "\n" + escape_roff(option.description) + "\n";
  }
  return list;
}

}  // namespace

std::string format_man_page(const CommandHelp& program) {
  std::string page = std::format(".TH KADR 1 \"\" \"kadr {}\" \"User Commands\"\n.ad l\n.nh\n", get_version());
  page += ".SH NAME\nkadr \\- batch renderer for 2D character animation\n";
  page += ".SH SYNOPSIS\n" + format_synopsis(program);
  page += ".SH DESCRIPTION\n" + escape_roff(program.description) + "\n" + format_example_block(program.examples);
  page += ".SH OPTIONS\n" + format_option_list(program);
  page += ".SH COMMANDS\n";
  for (const CommandHelp* command : program.list_all_commands()) {
    if (command == &program) continue;
    page += std::format(".SS {}\n{}.PP\n{}\n", command->full_name, format_synopsis(*command),
                        escape_roff(command->description));
    page += format_option_list(*command) + format_example_block(command->examples);
  }
  return page + ".SH SEE ALSO\nThe scene reference and the other guides are installed in\n.IR share/doc/kadr .\n";
}

}  // namespace kadr::app
