#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace kadr::speech {

/// Speech is measured and timed in ticks of 10 ms.
inline constexpr int kTicksPerSecond = 100;

/// Ticks `begin` to `end` - 1.
struct TickRange {
  int begin = 0;
  int end = 0;

  int get_tick_count() const { return end - begin; }
  friend bool operator==(TickRange, TickRange) = default;
};

/// The signal level of a recording over time. It affects pixels, so it uses only correctly rounded IEEE 754 operations.
struct Loudness {
  double duration = 0;        ///< Seconds.
  std::vector<float> peaks;   ///< The maximum absolute sample of each tick.
  std::vector<double> power;  ///< Per tick: the smoothed mean square of the speech band.
  double noise_power = 0;     ///< The noise floor.
  double speech_power = 0;    ///< The power of a loud syllable, or 0 if no signal exceeds the noise floor.
};

/// Filters per-tick `values` with a 50 ms triangular window, which removes pitch ripple and preserves syllables.
std::vector<double> smooth_ticks(std::span<const double> values);

Loudness measure_loudness(const std::filesystem::path& audio_path);

/// Returns the mouth opening per tick, from 0 in pauses and noise to 1 on loud syllables.
std::vector<double> compute_mouth_opening(const Loudness& loudness);

/// Voice activity detection. Returns sorted, disjoint segments, each padded with silence and short enough to decode as
/// one utterance.
std::vector<TickRange> find_speech_segments(const Loudness& loudness);

}  // namespace kadr::speech
