#include "speech/loudness.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <numbers>
#include <span>

#include "speech/audio_reader.h"

namespace kadr::speech {
namespace {

// Power ratios: 10 is 10 dB.
constexpr double kNoiseGateRatio = 2.5;         // To the noise floor. Stationary noise fluctuates by less.
constexpr double kMinPeakToNoiseRatio = 5;      // Each active range must exceed this at least once.
constexpr double kOpeningGateRatio = 2e-3;      // To the speech power. Breath and reverberation are weaker.
constexpr double kActivityGateRatio = 5e-4;     // To the speech power.
constexpr double kMinCleanSignalToNoise = 200;  // Below this, noise masks whole syllables.

constexpr double kDigitalSilencePower = 1e-12;
constexpr int kMinPauseTicks = 30;
constexpr int kMinNoisyPauseTicks = 100;
constexpr int kMaxSegmentTicks = 20 * kTicksPerSecond;

/// Passes 200 Hz to 4 kHz, the band of open vowels, and attenuates hum, rumble and hiss.
class SpeechBandFilter {
 public:
  explicit SpeechBandFilter(int sample_rate)
      : high_pass_coefficient_(compute_coefficient(200, sample_rate)),
        low_pass_coefficient_(compute_coefficient(4000, sample_rate)) {}

  double filter_sample(double sample) {
    sample += 1e-20;  // Prevents the state from decaying to slow subnormal numbers in silence.
    for (double& state : high_pass_states_) {
      state += high_pass_coefficient_ * (sample - state);
      sample = sample - state + 1e-20;
    }
    return output_ += low_pass_coefficient_ * (sample - output_);
  }

 private:
  static double compute_coefficient(double cutoff_hertz, int sample_rate) {
    const double angular_step = 2 * std::numbers::pi * cutoff_hertz / sample_rate;
    return angular_step / (1 + angular_step);
  }

  double high_pass_coefficient_;
  double low_pass_coefficient_;
  std::array<double, 2> high_pass_states_{};
  double output_ = 0;
};

double compute_quantile(std::vector<double> values, double fraction) {
  assert(fraction >= 0 && fraction <= 1);
  if (values.empty()) return 0;
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

/// Returns the median power of the quietest ticks.
double estimate_noise_power(std::span<const double> power) {
  std::vector<double> low_powers(power.begin(), power.end());
  const double min_power = compute_quantile(low_powers, 0.03);
  std::erase_if(low_powers, [&](double value) { return value > min_power * kNoiseGateRatio; });
  return std::max(compute_quantile(std::move(low_powers), 0.5), kDigitalSilencePower);
}

/// Returns the runs of ticks whose power exceeds `gate` and whose peak is well above the noise floor.
std::vector<TickRange> find_active_ranges(const Loudness& loudness, double gate) {
  std::vector<TickRange> ranges;
  const int tick_count = static_cast<int>(loudness.power.size());
  gate = std::max(gate, loudness.noise_power * kNoiseGateRatio);
  for (int begin = 0, end = 0; begin < tick_count; begin = ++end) {
    double peak_power = 0;
    for (; end < tick_count && loudness.power[end] > gate; ++end)
      peak_power = std::max(peak_power, loudness.power[end]);
    if (peak_power > loudness.noise_power * kMinPeakToNoiseRatio) ranges.push_back({begin, end});
  }
  return ranges;
}

double estimate_speech_power(const Loudness& loudness) {
  std::vector<double> active_powers;
  for (const TickRange range : find_active_ranges(loudness, 0)) {
    active_powers.append_range(std::span(loudness.power).subspan(range.begin, range.get_tick_count()));
  }
  return compute_quantile(std::move(active_powers), 0.93);
}

void estimate_levels(Loudness& loudness) {
  // Digital silence at either end would lower the noise estimate, so it counts only if there is no speech without it.
  std::span<const double> interior = loudness.power;
  while (!interior.empty() && interior.front() < kDigitalSilencePower) interior = interior.subspan(1);
  while (!interior.empty() && interior.back() < kDigitalSilencePower) interior = interior.first(interior.size() - 1);
  for (const auto power : {interior, std::span<const double>(loudness.power)}) {
    loudness.noise_power = estimate_noise_power(power);
    loudness.speech_power = estimate_speech_power(loudness);
    if (loudness.speech_power > 0) return;
  }
}

/// Appends `segment`, split at power minima into pieces of at most `kMaxSegmentTicks`.
void append_segment(std::span<const double> power, TickRange segment, std::vector<TickRange>& segments) {
  while (segment.get_tick_count() > kMaxSegmentTicks) {
    const auto candidates = power.subspan(segment.begin + kMaxSegmentTicks / 4, kMaxSegmentTicks / 2);
    const int split_tick = static_cast<int>(&*std::ranges::min_element(candidates) - power.data());
    segments.push_back({segment.begin, split_tick});
    segment.begin = split_tick;
  }
  segments.push_back(segment);
}

}  // namespace

std::vector<double> smooth_ticks(std::span<const double> values) {
  std::vector<double> result(values.size());
  const int last_tick = static_cast<int>(values.size()) - 1;
  for (int tick = 0; tick <= last_tick; ++tick) {
    for (int offset = -2; offset <= 2; ++offset) {
      result[tick] += values[std::clamp(tick + offset, 0, last_tick)] * (3 - std::abs(offset)) / 9;
    }
  }
  return result;
}

Loudness measure_loudness(const std::filesystem::path& audio_path) {
  AudioReader reader(audio_path);
  const long long sample_rate = reader.get_sample_rate();
  SpeechBandFilter filter(reader.get_sample_rate());
  Loudness loudness;
  std::vector<double> power;
  long long sample_count = 0;
  for (auto block = reader.read_block(); !block.empty(); block = reader.read_block()) {
    for (const float sample : block) {
      if (sample_count++ * kTicksPerSecond >= std::ssize(power) * sample_rate) {
        power.push_back(0);
        loudness.peaks.push_back(0);
      }
      const double filtered_sample = filter.filter_sample(sample);
      power.back() += filtered_sample * filtered_sample;
      loudness.peaks.back() = std::max(loudness.peaks.back(), std::abs(sample));
    }
  }
  for (double& sum : power) sum *= kTicksPerSecond / static_cast<double>(sample_rate);
  loudness.duration = static_cast<double>(sample_count) / static_cast<double>(sample_rate);
  loudness.power = smooth_ticks(power);
  estimate_levels(loudness);
  return loudness;
}

std::vector<double> compute_mouth_opening(const Loudness& loudness) {
  std::vector<double> opening(loudness.power.size());
  const double gate = std::max(loudness.speech_power * kOpeningGateRatio, loudness.noise_power * kNoiseGateRatio);
  const double min_amplitude = std::sqrt(gate);
  const double amplitude_range = std::sqrt(loudness.speech_power) - min_amplitude;
  for (const TickRange range : find_active_ranges(loudness, gate)) {
    for (int tick = range.begin; tick < range.end; ++tick) {
      opening[tick] = std::min((std::sqrt(loudness.power[tick]) - min_amplitude) / amplitude_range, 1.0);
    }
  }
  return opening;
}

std::vector<TickRange> find_speech_segments(const Loudness& loudness) {
  const bool is_clean = loudness.speech_power > loudness.noise_power * kMinCleanSignalToNoise;
  const int min_pause_ticks = is_clean ? kMinPauseTicks : kMinNoisyPauseTicks;
  const int padding_ticks = min_pause_ticks * 2 / 3;
  std::vector<TickRange> phrases;
  for (const TickRange range : find_active_ranges(loudness, loudness.speech_power * kActivityGateRatio)) {
    if (phrases.empty() || range.begin - phrases.back().end >= min_pause_ticks) phrases.push_back(range);
    phrases.back().end = range.end;
  }
  std::vector<TickRange> segments;
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    const int min_begin = segments.empty() ? 0 : segments.back().end;
    const int max_end =
        i + 1 < phrases.size() ? (phrases[i].end + phrases[i + 1].begin) / 2 : static_cast<int>(loudness.power.size());
    const TickRange padded_range{std::max(phrases[i].begin - padding_ticks, min_begin),
                                 std::min(phrases[i].end + padding_ticks, max_end)};
    append_segment(loudness.power, padded_range, segments);
  }
  return segments;
}

}  // namespace kadr::speech
