#include "compare/sequences.h"

#include <cassert>
#include <format>
#include <tuple>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "output/frame_name_pattern.h"

namespace kadr::compare {

NumberedName::NumberedName(std::string_view name) : prefix(name) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kMaxDigitCount = 15;  // The report's JavaScript represents such integers exactly.
  const std::size_t end = name.substr(0, name.rfind('.')).find_last_of(kDigits) + 1;
  if (end <= name.rfind('/') + 1) return;
  const std::size_t start = name.find_last_not_of(kDigits, end - 1) + 1;
  if (end - start > kMaxDigitCount) return;
  prefix = name.substr(0, start);
  number = parse_number<std::int64_t>(name.substr(start, end - start));
  suffix = name.substr(end);
}

std::string NumberedName::format_sequence_name() const {
  if (!number) return std::string(prefix);
  const output::FrameNamePattern default_pattern;
  const std::size_t file_name_offset = prefix.rfind('/') + 1;
  if (prefix.substr(file_name_offset) != default_pattern.prefix || suffix != default_pattern.suffix)
    return std::format("{}#{}", prefix, suffix);
  return std::string(prefix.substr(0, file_name_offset == 0 ? 0 : file_name_offset - 1));
}

bool NumberedName::is_in_same_sequence(const NumberedName& other) const {
  return number && other.number && prefix == other.prefix && suffix == other.suffix;
}

bool is_before_in_sequence_order(std::string_view first_name, std::string_view second_name) {
  const NumberedName first(first_name);
  const NumberedName second(second_name);
  return std::tie(first.prefix, first.suffix, first.number, first_name) <
         std::tie(second.prefix, second.suffix, second.number, second_name);
}

bool are_in_same_run(std::string_view previous_name, std::string_view next_name) {
  const NumberedName previous(previous_name);
  const NumberedName next(next_name);
  return previous.is_in_same_sequence(next) &&
         (*next.number == *previous.number + 1 || previous_name.size() == next_name.size());
}

std::string describe_run(std::span<const std::string_view> names) {
  assert(!names.empty());
  if (names.size() == 1) return escape_control_characters(names.front());

  std::vector<std::int64_t> numbers;
  numbers.reserve(names.size());
  for (const std::string_view name : names) numbers.push_back(*NumberedName(name).number);
  const std::string sequence_name = NumberedName(names.front()).format_sequence_name();
  return (sequence_name.empty() ? "frames " : escape_control_characters(sequence_name) + ": frames ") +
         output::format_frame_ranges(numbers);
}

}  // namespace kadr::compare
