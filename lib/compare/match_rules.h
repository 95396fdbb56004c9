#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/geometry.h"

namespace kadr::compare {

/// The maximum number of pixels per frame that may exceed the tolerance.
struct PixelCountThreshold {
  double value = 0;
  bool is_percentage = false;

  /// Parses "40" or "0.5%". Throws if `text` is invalid.
  static PixelCountThreshold parse_threshold(std::string_view text);

  bool is_exceeded_by(std::int64_t pixel_count, PixelSize frame_size) const;
};

/// Parses "410,220,96,64", or "410,220 96x64" as summaries print it. Throws if `text` is invalid.
PixelRect parse_rectangle(std::string_view text);

/// The differences that do not fail a frame. The defaults require an exact match.
struct MatchRules {
  int tolerance = 0;  ///< The maximum channel difference, 0 to 255 at every bit depth.
  PixelCountThreshold max_pixels;
  std::vector<PixelRect> ignored_rects;
  std::filesystem::path ignore_mask_file;  ///< Ignores pixels where a premultiplied colour channel is 128 or more.
};

/// The union of the ignored rectangles and the run-length encoded ignore mask.
class IgnoredRegions {
 public:
  explicit IgnoredRegions(const MatchRules& rules);

  /// Throws if the mask does not have `frame_size`, or if every pixel of such a frame is ignored.
  void validate_frame_size(PixelSize frame_size) const;

  /// Sets the ignored pixels of row `y` to `value`. The frame size must have passed `validate_frame_size`.
  void fill_row(int y, std::span<std::uint8_t> row, std::uint8_t value) const;

 private:
  std::vector<PixelRect> rects_;
  std::filesystem::path mask_file_;
  PixelSize mask_size_;
  std::vector<std::vector<std::pair<int, int>>> mask_runs_;  ///< For each row, the [left, right) of each run.
};

}  // namespace kadr::compare
