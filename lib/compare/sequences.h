#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Groups frames into sequences by file name alone, so that the frames may come from any renderer.

namespace kadr::compare {

/// Splits "walk/hero_0012.png" into "walk/hero_", 12 and ".png". Without a number, `prefix` is the whole name.
struct NumberedName {
  explicit NumberedName(std::string_view name);

  /// Returns "walk/hero_#.png", or only the directory for kadr's default frame names.
  std::string format_sequence_name() const;
  bool is_in_same_sequence(const NumberedName& other) const;

  std::string_view prefix;
  std::optional<std::int64_t> number;
  std::string_view suffix;
};

/// A strict ordering by sequence and then by frame number, so that frame 9 precedes frame 10.
bool is_before_in_sequence_order(std::string_view first_name, std::string_view second_name);

/// Whether two adjacent names in that order belong to one run: their numbers are consecutive or have equal width.
bool are_in_same_run(std::string_view previous_name, std::string_view next_name);

/// Returns "walk: frames 12-31" or "walk: frames 0, 8, 16" for a run, or a single name. Escapes control characters.
std::string describe_run(std::span<const std::string_view> names);

}  // namespace kadr::compare
