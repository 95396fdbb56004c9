#pragma once

#include <array>
#include <cassert>
#include <numeric>
#include <span>

#include "speech/loudness.h"
#include "speech/recognition/speech_model.h"

namespace kadr::speech {

/// The mel-frequency cepstral coefficients of one tick.
using Cepstrum = std::array<float, 13>;

/// A view of the features of one speech segment.
struct Utterance {
  TickRange ticks;
  std::span<const Cepstrum> cepstra;
  std::span<const double> opening;  ///< `compute_mouth_opening` at each tick.

  double sum_opening() const { return std::accumulate(opening.begin(), opening.end(), 0.0); }

  Utterance slice_ticks(TickRange range) const {
    assert(ticks.begin <= range.begin && range.begin <= range.end && range.end <= ticks.end);
    const int offset = range.begin - ticks.begin;
    return {range, cepstra.subspan(offset, range.get_tick_count()), opening.subspan(offset, range.get_tick_count())};
  }
};

/// The cepstra of a recording, computed once for all decoding passes. They take a sixth of the memory of its samples.
class CepstralFeatures {
 public:
  CepstralFeatures(const std::filesystem::path& audio_path, const Loudness& loudness,
                   std::span<const TickRange> segments, const SpeechModel& model);

  Utterance get_utterance(TickRange segment) const;

 private:
  void subtract_cepstral_mean(std::span<const TickRange> segments);

  std::vector<Cepstrum> cepstra_;
  std::vector<double> opening_;
};

}  // namespace kadr::speech
