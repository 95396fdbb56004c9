#include "speech/cue_validation.h"

#include <algorithm>
#include <ranges>

namespace kadr::speech {

bool has_matching_duration(const CueSheet& sheet, const Loudness& loudness) {
  constexpr double kToleranceSeconds = 0.3;  // Encoder padding, rounding to frames, or a held last viseme.
  constexpr double kMinSpeechOpening = 0.2;  // Breath and reverberation are weaker.
  const bool ends_at_rest = sheet.cues.empty() || sheet.cues.back().viseme == Viseme::rest;
  const double motion_end = !ends_at_rest ? sheet.duration : sheet.cues.size() > 1 ? sheet.cues.back().start : 0;
  if (motion_end > loudness.duration + kToleranceSeconds) return false;

  const std::vector<double> opening = compute_mouth_opening(loudness);
  const auto uncovered_tick_count =
      std::ranges::count_if(opening | std::views::drop(static_cast<int>(sheet.duration * kTicksPerSecond)),
                            [](double value) { return value > kMinSpeechOpening; });
  return static_cast<double>(uncovered_tick_count) <= kToleranceSeconds * kTicksPerSecond;
}

}  // namespace kadr::speech
