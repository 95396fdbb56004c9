#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace kadr::sprite_sheet {

/// The components of a frame name such as "hero #walk 12.aseprite". The views point into that name.
struct FrameName {
  std::string_view stem;    ///< "hero #walk 12"
  std::string_view prefix;  ///< "hero #walk", without the separator before the number.
  std::string_view digits;  ///< "12"
  std::optional<int> number;
  bool has_aseprite_format = false;  ///< Matches Aseprite's default `--filename-format`.
};

FrameName parse_frame_name(std::string_view name);

/// Returns the indices of `names`, permuted so that names that differ only in their last number are in numeric order.
/// Unless `is_unordered`, that applies only to names that were sorted as text (1, 10, 2).
std::vector<std::size_t> compute_numeric_order(std::span<const FrameName> names, bool is_unordered);

}  // namespace kadr::sprite_sheet
