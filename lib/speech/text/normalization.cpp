#include "speech/text/normalization.h"

#include <utf8proc.h>
#include <bit>

#include <algorithm>
#include <array>
#include <cassert>
#include <span>

#include "core/text.h"

namespace kadr::speech {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kWordLetters = "abcdefghijklmnopqrstuvwxyz'";
constexpr std::size_t kMaxWordLength = 40;

/// The ASCII form of a lower-case code point that has no decomposition, or a space.
std::string get_ascii_form(utf8proc_int32_t code_point) {
  constexpr std::pair<char32_t, const char*> kAsciiForms[] = {{U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"},  {U'ł', "l"},
                                                              {U'đ', "d"},  {U'ð', "th"}, {U'þ', "th"}, {U'ħ', "h"},
                                                              {U'ı', "i"},  {U'´', "'"}};
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  for (const auto& [character, form] : kAsciiForms) {
    if (character == static_cast<char32_t>(code_point)) return form;
  }
  return " ";
}

/// Converts `text` to lower-case ASCII. A character without an ASCII form becomes a space.
std::string transliterate_to_ascii(std::wstring_view text) {
  std::string ascii_text;
  for (const wchar_t character : text) {
    const auto code_point = std::bit_cast<utf8proc_int32_t>(character);
    // Only letters take their compatibility form: a ligature is read aloud, but a trademark sign is not.
    const bool is_letter = utf8proc_category_string(code_point)[0] == 'L';
    const auto options =
        static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE |
                                       UTF8PROC_LUMP | (is_letter ? UTF8PROC_COMPAT : 0));
    std::array<utf8proc_int32_t, 18> buffer{};  // The longest decomposition in Unicode.
    const auto length = utf8proc_decompose_char(code_point, buffer.data(), buffer.size(), options, nullptr);
    for (const auto component : std::span(buffer).first(std::clamp<std::ptrdiff_t>(length, 0, buffer.size()))) {
      ascii_text += get_ascii_form(component);
    }
  }
  return ascii_text;
}

constexpr std::array<const char*, 20> kSmallNumbers = {
    "zero", "one",    "two",    "three",    "four",     "five",    "six",     "seven",     "eight",    "nine",
    "ten",  "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
constexpr std::array<const char*, 8> kTens = {"twenty", "thirty",  "forty",  "fifty",
                                              "sixty",  "seventy", "eighty", "ninety"};

/// `conjunction`, " " or " and ", precedes a remainder below 100.
std::string verbalize_cardinal(long long number, const char* conjunction) {
  constexpr std::pair<long long, const char*> kScales[] = {
      {1'000'000'000, " billion"}, {1'000'000, " million"}, {1000, " thousand"}, {100, " hundred"}};
  for (const auto& [scale, name] : kScales) {
    if (number < scale) continue;
    const long long remainder = number % scale;
    return verbalize_cardinal(number / scale, conjunction) + name +
           (remainder == 0 ? "" : (remainder < 100 ? conjunction : " ") + verbalize_cardinal(remainder, conjunction));
  }
  if (number < 20) return kSmallNumbers[number];
  return kTens[number / 10 - 2] + (number % 10 == 0 ? "" : " " + verbalize_cardinal(number % 10, conjunction));
}

std::string verbalize_year(long long number) {
  const long long remainder = number % 100;
  return verbalize_cardinal(number / 100, " ") +
         (remainder == 0 ? " hundred" : (remainder < 10 ? " oh " : " ") + verbalize_cardinal(remainder, " "));
}

/// "one four" for "14".
std::string verbalize_digits(std::string_view digits) {
  std::string reading;
  for (const char digit : digits) reading.append(reading.empty() ? "" : " ").append(kSmallNumbers[digit - '0']);
  return reading;
}

/// Returns the English readings of `digits`, the most common first: "1455" is a cardinal, a year or four digits.
Readings verbalize_number(std::string_view digits) {
  assert(!digits.empty() && digits.find_first_not_of(kDigits) == std::string_view::npos);
  if (digits.size() > 12) return {verbalize_digits(digits)};
  if (digits.size() > 1 && digits[0] == '0')
    return {verbalize_digits(digits), "oh " + verbalize_digits(digits.substr(1))};
  const long long number = *parse_number<long long>(digits);
  Readings readings{verbalize_cardinal(number, " ")};
  if (std::string british_reading = verbalize_cardinal(number, " and "); british_reading != readings[0])
    readings.push_back(std::move(british_reading));
  if (number > 100 && number < 10'000 && number % 1000 != 0) readings.push_back(verbalize_year(number));
  if (number > 100) readings.push_back(verbalize_digits(digits));
  return readings;
}

/// "twenty first" for "twenty one".
std::string convert_to_ordinal(const std::string& reading) {
  constexpr std::pair<std::string_view, const char*> kOrdinalSuffixes[] = {
      {"one", "first"},    {"two", "second"}, {"three", "third"},    {"five", "fifth"},
      {"eight", "eighth"}, {"nine", "ninth"}, {"twelve", "twelfth"}, {"ty", "tieth"}};
  for (const auto& [cardinal_suffix, ordinal_suffix] : kOrdinalSuffixes) {
    if (reading.ends_with(cardinal_suffix))
      return reading.substr(0, reading.size() - cardinal_suffix.size()) + ordinal_suffix;
  }
  return reading + "th";
}

std::string_view consume_run(std::string_view& text, std::string_view characters) {
  const std::string_view head = text.substr(0, kMaxWordLength);
  const std::string_view run = head.substr(0, head.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

/// Whether `text` starts with `separator` and then `min_count` to `max_count` digits.
bool starts_with_digit_group(std::string_view text, char separator, std::size_t min_count, std::size_t max_count) {
  if (!text.starts_with(separator)) return false;
  text.remove_prefix(1);
  const std::size_t digit_count = consume_run(text, kDigits).size();
  return digit_count >= min_count && digit_count <= max_count;
}

/// Consumes a number such as "1,204", "3.14", "21st" or "1990s".
void consume_number(std::string_view& text, std::vector<Readings>& words) {
  std::string digits(consume_run(text, kDigits));
  while (digits.size() < kMaxWordLength && starts_with_digit_group(text, ',', 3, 3)) {
    text.remove_prefix(1);
    digits += consume_run(text, kDigits);
  }
  words.push_back(verbalize_number(digits));
  std::string_view after_suffix = text;
  const std::string_view suffix = consume_run(after_suffix, kWordLetters);
  const bool is_ordinal = suffix == "st" || suffix == "nd" || suffix == "rd" || suffix == "th";
  if (is_ordinal || suffix == "s" || suffix == "'s") {
    for (std::string& reading : words.back()) reading = is_ordinal ? convert_to_ordinal(reading) : reading.append("'s");
    text = after_suffix;
  } else if (starts_with_digit_group(text, '.', 1, kMaxWordLength)) {
    text.remove_prefix(1);
    const std::string_view fraction = consume_run(text, kDigits);
    words.push_back({"point " + verbalize_digits(fraction), verbalize_number(fraction).front()});
  }
}

void consume_word(std::string_view& text, std::vector<Readings>& words) {
  std::string_view word = consume_run(text, kWordLetters);
  // Apostrophes at the ends are quotation marks.
  word.remove_prefix(std::min(word.find_first_not_of('\''), word.size()));
  word = word.substr(0, word.find_last_not_of('\'') + 1);
  if (!word.empty()) words.push_back({std::string(word)});
}

}  // namespace

std::vector<Readings> normalize_text(std::wstring_view unicode_text) {
  constexpr std::pair<char, const char*> kSymbolNames[] = {
      {'%', "percent"}, {'&', "and"}, {'+', "plus"}, {'@', "at"}, {'=', "equals"}};
  const std::string ascii_text = transliterate_to_ascii(unicode_text);
  std::vector<Readings> words;
  for (std::string_view text = ascii_text; !text.empty();) {
    if (kDigits.contains(text[0])) {
      consume_number(text, words);
    } else if (kWordLetters.contains(text[0])) {
      consume_word(text, words);
    } else if (starts_with_digit_group(text, '$', 1, kMaxWordLength)) {
      text.remove_prefix(1);
      consume_number(text, words);
      words.push_back({"dollars", "dollar"});
    } else {
      for (const auto& [symbol, name] : kSymbolNames) {
        if (symbol == text[0]) words.push_back({name});
      }
      text.remove_prefix(1);
    }
  }
  return words;
}

}  // namespace kadr::speech
