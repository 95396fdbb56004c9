#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kadr {

/// Time in scene frames. Integer frames are exact, so keyframes, repetitions and clips accumulate no rounding error.
using Time = double;

/// Frames per second, as a fraction in lowest terms.
struct FrameRate {
  std::int64_t numerator = 24;
  std::int64_t denominator = 1;

  /// Parses "24", "12.5" or "30000/1001". Rounded NTSC rates, such as 23.976 and 29.97, yield the exact fraction.
  static std::optional<FrameRate> parse_rate(std::string_view text);
  static std::optional<FrameRate> from_number(double fps);

  /// Rounds `seconds` to nanoseconds first, so that a time on a frame boundary yields an integer.
  Time convert_to_frames(double seconds) const;
  double convert_to_seconds(Time frame) const;

  /// Returns "24" or "30000/1001".
  std::string format_rate() const;

  friend bool operator==(FrameRate, FrameRate) = default;
};

/// Converts a time in frames at `source_rate` to frames at `target_rate`.
inline Time convert_frame_rate(Time frames, FrameRate source_rate, FrameRate target_rate) {
  if (source_rate == target_rate) return frames;
  return frames * (static_cast<double>(target_rate.numerator) * static_cast<double>(source_rate.denominator)) /
         (static_cast<double>(target_rate.denominator) * static_cast<double>(source_rate.numerator));
}

/// The inclusive range [first, last].
struct FrameRange {
  int first = 0;
  int last = 0;

  /// Parses "A-B", or "A" for a single frame.
  static std::optional<FrameRange> parse_range(std::string_view text);

  int get_frame_count() const { return last - first + 1; }
  friend bool operator==(FrameRange, FrameRange) = default;
};

}  // namespace kadr
