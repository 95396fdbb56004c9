#pragma once

#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kadr {

/// The fields of an error or warning, in display order. Only `message` is required.
struct Diagnostic {
  std::filesystem::path file;
  std::string location;  ///< A JSON pointer, or a line and column.
  std::string message;
  std::string fix;
};

/// An error that the user can cause or correct. `what()` returns the formatted diagnostic.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);

  const Diagnostic& get_diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// Returns an error for the current `errno`, such as "out/a.png: cannot write: No space left on device".
Error make_system_error(const std::filesystem::path& file, std::string_view action);

/// Makes untrusted `text` safe for a terminal: escapes control characters and replaces invalid UTF-8 with U+FFFD.
std::string escape_control_characters(std::string_view text);

/// Returns `escape_control_characters(text)` in double quotes.
std::string quote_text(std::string_view text);

/// Returns a fix hint for `name`: the most similar of `valid_names` if it is close, or else a list of them.
std::string suggest_name(std::string_view name, std::span<const std::string> valid_names);

}  // namespace kadr
