#include "output/frame_name_pattern.h"

#include <format>

#include "core/text.h"

namespace kadr::output {

std::optional<FrameNamePattern> FrameNamePattern::parse_pattern(std::string_view pattern) {
  const auto split_pattern = [&](std::size_t start, std::size_t end, std::size_t width) {
    return FrameNamePattern{std::string(pattern.substr(0, start)), static_cast<int>(width),
                            std::string(pattern.substr(end))};
  };
  if (const std::size_t percent_index = pattern.rfind('%'); percent_index != std::string_view::npos) {
    const std::size_t conversion_index = pattern.find('d', percent_index);
    const std::string_view width_text = pattern.substr(percent_index + 1, conversion_index - percent_index - 1);
    const auto digit_count = width_text.empty() ? 1 : parse_number<std::uint8_t>(width_text);
    if (conversion_index != std::string_view::npos && digit_count)
      return split_pattern(percent_index, conversion_index + 1, *digit_count);
  }
  const std::size_t end = pattern.rfind('#') + 1;
  if (end == 0) return std::nullopt;
  const std::size_t start = pattern.find_last_not_of('#', end - 1) + 1;
  return split_pattern(start, end, end - start);
}

std::string FrameNamePattern::format_name(int frame) const {
  return std::format("{}{:0{}}{}", prefix, frame, min_digit_count, suffix);
}

std::optional<int> FrameNamePattern::parse_frame_number(std::string_view name) const {
  if (name.size() <= prefix.size() + suffix.size()) return std::nullopt;
  const auto frame = parse_number<int>(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
  if (!frame || *frame < 0 || format_name(*frame) != name) return std::nullopt;
  return frame;
}

std::string format_frame_ranges(const std::vector<std::int64_t>& frames) {
  constexpr std::size_t kMaxRangeCount = 12;
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    while (last + 1 < frames.size() && frames[last + 1] == frames[last] + 1) ++last;
    ranges.push_back(std::to_string(frames[first]));
    if (last > first) ranges.back() += std::format("-{}", frames[last]);
  }
  if (ranges.size() > kMaxRangeCount) {
    ranges.erase(ranges.begin() + kMaxRangeCount, ranges.end() - 1);
    ranges[kMaxRangeCount - 1] = "...";
  }
  return join_strings(ranges, ", ");
}

}  // namespace kadr::output
