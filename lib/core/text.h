#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kadr {

/// Splits `text` at LF, CRLF or CR, and omits the terminators.
std::vector<std::string_view> split_lines(std::string_view text);

/// Splits `text` at runs of spaces and tabs.
std::vector<std::string_view> split_words(std::string_view text);

/// Removes leading and trailing spaces, tabs, CRs and LFs.
std::string_view trim_whitespace(std::string_view text);

/// Converts only A to Z, independently of the locale.
std::string convert_to_lowercase(std::string_view text);

/// Replaces each occurrence of `pattern`, which must not be empty.
std::string replace_all(std::string text, std::string_view pattern, std::string_view replacement);

std::string join_strings(const std::vector<std::string>& strings, std::string_view separator);

/// Inserts thousands separators: "1,204".
std::string format_thousands(long long number);

/// Appends `noun` in the singular or plural: "1 frame", "1,204 frames".
std::string format_count(long long number, std::string_view noun);

/// Returns `text` as one POSIX shell argument, quoted only if necessary.
std::string quote_shell_argument(std::string_view text);

/// Returns nullopt unless all of `text` is one valid `Number`.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace kadr
