#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compare/difference.h"

namespace kadr::compare {

/// In order of increasing severity.
enum class ComparisonStatus : std::uint8_t {
  same,
  tolerated,  ///< Different, but within the `MatchRules`.
  changed,
  resized,
  missing,  ///< There is no actual frame.
  extra,    ///< There is no expected frame.
  missing_golden,
  orphan,  ///< A golden, or a directory of goldens, that no scene renders.
  error,
};

/// Indexed by `ComparisonStatus`.
inline constexpr std::array<std::string_view, 9> kStatusNames{
    "same", "tolerated", "changed", "resized", "missing", "extra", "missing golden", "orphan", "error"};

inline std::string_view get_status_name(ComparisonStatus status) { return kStatusNames[std::to_underlying(status)]; }

inline bool is_failure(ComparisonStatus status) { return status > ComparisonStatus::tolerated; }

/// Paths relative to the report page. Each is empty if that image was not written.
struct ReportImagePaths {
  std::string expected;
  std::string actual;
  std::string diff;
};

struct FrameResult {
  std::string name;  ///< The path relative to the compared directories.
  ComparisonStatus status = ComparisonStatus::same;
  std::optional<PixelSize> expected_size;
  std::optional<PixelSize> actual_size;
  Difference difference;
  std::vector<std::string> errors;
  ReportImagePaths image_paths;
};

enum class UncomparedStatus : std::uint8_t { different, missing, extra, unreadable };

inline std::string_view get_status_name(UncomparedStatus status) {
  return std::array{"different", "missing", "extra", "unreadable"}[std::to_underlying(status)];
}

/// A file that is not an image, and that does not have the same bytes in both directories.
struct UncomparedFile {
  std::string name;  ///< The path relative to the compared directories.
  UncomparedStatus status = UncomparedStatus::different;
};

/// The results of one run of `diff` or `golden check`.
struct ComparisonResult {
  std::string expected_path;  ///< As the user typed it, like `actual_path`.
  std::string actual_path;
  std::vector<FrameResult> frames;               ///< Sorted by `is_before_in_sequence_order`.
  std::string accept_command;                    ///< The shell command that updates the goldens, or empty.
  std::string report_page;                       ///< Empty if no report was written.
  std::vector<UncomparedFile> uncompared_files;  ///< Sorted by name. They do not affect `has_passed`.
  std::vector<std::string> skipped_files;        ///< The JSON files in the scene directory that are not scenes.

  std::ptrdiff_t count_frames(ComparisonStatus status) const {
    return std::ranges::count(frames, status, &FrameResult::status);
  }
  std::ptrdiff_t count_failures() const { return std::ranges::count_if(frames, is_failure, &FrameResult::status); }
  bool has_passed() const { return count_failures() == 0; }
};

}  // namespace kadr::compare
