#include "import/sprite_sheet/frame_name.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/text.h"

namespace kadr::sprite_sheet {

constexpr std::string_view kFrameNumberDigits = "0123456789";

FrameName parse_frame_name(std::string_view name) {
  const std::size_t dot_offset = name.rfind('.');
  const bool has_extension =
      dot_offset != std::string_view::npos && name.find_first_of(kFrameNumberDigits, dot_offset) == name.npos;
  const std::string_view stem = has_extension ? name.substr(0, dot_offset) : name;
  const std::string_view extension = name.substr(stem.size());
  const std::string_view head = stem.substr(0, stem.find_last_not_of(kFrameNumberDigits) + 1);
  const std::string_view digits = stem.substr(head.size());
  const std::optional<int> number = parse_number<int>(digits);
  return {.stem = stem,
          .prefix = number ? head.substr(0, head.find_last_not_of(" _-:/.") + 1) : stem,
          .digits = digits,
          .number = number,
          .has_aseprite_format = (extension == ".aseprite" || extension == ".ase") && (!number || head.ends_with(' '))};
}

std::vector<std::size_t> compute_numeric_order(std::span<const FrameName> names, bool is_unordered) {
  // Names are grouped by the text before and after their last number.
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> indices_by_pattern;
  std::vector<int> numbers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view stem = names[i].stem;
    const std::size_t end = stem.find_last_of(kFrameNumberDigits) + 1;
    const std::size_t begin = stem.substr(0, end).find_last_not_of(kFrameNumberDigits) + 1;
    if (const auto number = parse_number<int>(stem.substr(begin, end - begin))) {
      numbers[i] = *number;
      indices_by_pattern[{stem.substr(0, begin), stem.substr(end)}].push_back(i);
    }
  }
  std::vector<std::size_t> order(names.size());
  std::ranges::iota(order, 0UZ);
  for (const std::vector<std::size_t>& indices : std::views::values(indices_by_pattern)) {
    const auto get_stem = [&](std::size_t index) { return names[index].stem; };
    if (!is_unordered && std::ranges::adjacent_find(indices, std::greater_equal{}, get_stem) != indices.end()) continue;
    std::vector<std::size_t> sorted_indices = indices;
    std::ranges::stable_sort(sorted_indices, {}, [&](std::size_t index) { return numbers[index]; });
    for (const auto [index, sorted_index] : std::views::zip(indices, sorted_indices)) order[index] = sorted_index;
  }
  return order;
}

}  // namespace kadr::sprite_sheet
