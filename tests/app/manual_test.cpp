#include <gmock/gmock.h>

#include <iterator>
#include <set>
#include <sstream>

#include "core/text.h"
#include "io/files.h"
#include "support/child_process.h"
#include "support/paths.h"
#include "support/temporary_directory.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

/// The long options that a command's `--help` lists.
std::set<std::string> list_help_options(Arguments command) {
  command.emplace_back("--help");
  const std::string help = run_program(command).stdout_text;
  std::set<std::string> options;
  for (const std::string_view line : split_lines(help)) {
    if (!line.starts_with("  -")) continue;
    const std::string_view names = split_words(line).front();
    for (std::size_t offset = names.find("--"); offset != std::string_view::npos;
         offset = names.find("--", offset + 2)) {
      options.emplace(names.substr(offset, names.find_first_of(",{", offset) - offset));
    }
  }
  return options;
}

/// The bash completions of the last of `words`.
std::set<std::string> get_bash_completions(const Arguments& words) {
  const TemporaryDirectory directory;
  const std::string script = run_program({"manual", "bash"}).stdout_text + R"(
    COMP_WORDS=(kadr "$@") COMP_CWORD=$#
    _kadr kadr "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}")";
  Arguments arguments{directory.write_file("complete", script)};
  arguments.append_range(words);
  std::istringstream completions(run_program(arguments, {.program = "bash"}).stdout_text);
  return {std::istream_iterator<std::string>(completions), {}};
}

/// Every descendant of the command `parent`, as its command-line words.
std::vector<Arguments> list_subcommands(const Arguments& parent) {
  std::vector<Arguments> commands;
  Arguments words = parent;
  words.emplace_back();
  for (const std::string& name : get_bash_completions(words)) {
    words.back() = name;
    commands.push_back(words);
    commands.append_range(list_subcommands(words));
  }
  return commands;
}

TEST(Manual, BashCompletesCommandsAndChoicesButNotFileNames) {
  EXPECT_THAT(get_bash_completions({"ren"}), testing::ElementsAre("render"));
  EXPECT_THAT(get_bash_completions({"render", "a.json", "--compression", ""}), testing::ElementsAre("fast", "small"));
  EXPECT_THAT(get_bash_completions({"render", "-o", ""}), testing::IsEmpty());
}

TEST(Manual, CompletionsManPageAndDocsListEveryOption) {
  const std::string man_page = replace_all(run_program({"manual", "man"}).stdout_text, "\\-", "-");
  const std::string zsh_script = run_program({"manual", "zsh"}).stdout_text;
  const std::string fish_script = run_program({"manual", "fish"}).stdout_text;
  std::string docs;
  for (const std::filesystem::path& page : std::filesystem::directory_iterator(get_source_directory() / "docs")) {
    if (page.extension() == ".md") docs += io::read_text_file(page);
  }

  const std::vector<Arguments> commands = list_subcommands({});
  ASSERT_THAT(commands, testing::Contains(Arguments{"render"}));
  for (Arguments command : commands) {
    const std::string name = "kadr " + join_strings(command, " ");
    EXPECT_THAT(man_page, HasSubstr(".SS " + name));
    const std::set<std::string> options = list_help_options(command);
    for (const std::string& option : options) {
      EXPECT_NE(man_page.find(option, man_page.find(".SS " + name)), std::string::npos) << name << " " << option;
      EXPECT_NE(zsh_script.find(option + "["), std::string::npos) << option;
      EXPECT_NE(fish_script.find(" -l " + option.substr(2)), std::string::npos) << option;
      EXPECT_NE(docs.find(option), std::string::npos) << "docs/ lacks " << name << " " << option;
    }
    command.emplace_back("--");
    EXPECT_EQ(get_bash_completions(command), options) << name;
  }
}

}  // namespace
}  // namespace kadr::app
