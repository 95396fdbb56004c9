#include "core/text.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <format>
#include <ranges>

namespace kadr {

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
  }
  return lines;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim_whitespace(text); !text.empty(); text = trim_whitespace(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(" \t")));
  }
  return words;
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWhitespace)));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

std::string convert_to_lowercase(std::string_view text) {
  std::string lowercase_text(text);
  for (char& character : lowercase_text) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
  }
  return lowercase_text;
}

std::string replace_all(std::string text, std::string_view pattern, std::string_view replacement) {
  assert(!pattern.empty());
  for (std::size_t offset = 0; (offset = text.find(pattern, offset)) != std::string::npos;
       offset += replacement.size()) {
    text.replace(offset, pattern.size(), replacement);
  }
  return text;
}

std::string join_strings(const std::vector<std::string>& strings, std::string_view separator) {
  return strings | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string format_thousands(long long number) {
  if (number > -1000 && number < 1000) return std::format("{}", number);
  return std::format("{},{:03}", format_thousands(number / 1000), std::abs(number % 1000));
}

std::string format_count(long long number, std::string_view noun) {
  return std::format("{} {}{}", format_thousands(number), noun, number == 1 ? "" : "s");
}

std::string quote_shell_argument(std::string_view text) {
  constexpr std::string_view kSafeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
  if (!text.empty() && text.find_first_not_of(kSafeCharacters) == std::string_view::npos) return std::string(text);
  return "'" + replace_all(std::string(text), "'", R"('\'')") + "'";
}

}  // namespace kadr
