#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kadr::output {

/// The file names of a sequence. The default is frame_####.png.
struct FrameNamePattern {
  std::string prefix = "frame_";
  int min_digit_count = 4;  ///< Shorter numbers are zero-padded.
  std::string suffix = ".png";

  /// Parses "hero_###.png" or "hero_%03d.png". Nullopt if `pattern` has no placeholder for the frame number.
  static std::optional<FrameNamePattern> parse_pattern(std::string_view pattern);

  /// "frame_####.png".
  std::string format_pattern() const { return prefix + std::string(min_digit_count, '#') + suffix; }
  std::string format_name(int frame) const;
  /// The inverse of `format_name`. Nullopt unless `name` matches exactly, including the padding.
  std::optional<int> parse_frame_number(std::string_view name) const;

  friend bool operator==(const FrameNamePattern&, const FrameNamePattern&) = default;
};

/// Formats ascending `frames` as "3, 10-19". Of more than 12 ranges, those between the 11th and the last are elided.
std::string format_frame_ranges(const std::vector<std::int64_t>& frames);

}  // namespace kadr::output
