#include "speech/recognition/cepstral_features.h"

#include <pocketsphinx.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <random>

#include "core/c_handle.h"
#include "core/error.h"
#include "speech/audio_reader.h"
#include "speech/resampler.h"

namespace kadr::speech {
namespace {

/// Speech is normalized to this RMS amplitude, in 16-bit sample units.
constexpr double kTargetSpeechRms = 2000;

/// The minimum amount of speech from which a cepstral mean is estimated.
constexpr int kMinCepstralMeanTicks = 600;

/// Converts samples at the model's sample rate to cepstra.
class FrontEnd {
 public:
  FrontEnd(const SpeechModel& model, const Loudness& loudness)
      : config_(model.make_config({})),
        gain_(kTargetSpeechRms / std::sqrt(loudness.speech_power)),
        // The acoustic model was not trained on the digital silence of a synthesizer or noise gate.
        dither_amplitude_(loudness.speech_power > loudness.noise_power * 3e6 ? 30 : 4) {
    cmd_ln_parse_file_r(config_.get(), ps_args(), (model.find_acoustic_model() / "feat.params").c_str(), FALSE);
    front_end_.reset(fe_init_auto_r(config_.get()));
    if (!front_end_ || fe_get_output_size(front_end_.get()) != std::tuple_size_v<Cepstrum> ||
        cmd_ln_int_r(config_.get(), "-frate") != kTicksPerSecond) {
      throw Error({.file = model.find_acoustic_model(),
                   .message = "the acoustic model must use 13 cepstral coefficients at 100 frames per second"});
    }
    fe_start_utt(front_end_.get());
  }

  double get_sample_rate() const { return cmd_ln_float_r(config_.get(), "-samprate"); }

  void append_cepstra(std::span<const float> samples, std::vector<Cepstrum>& cepstra) {
    std::vector<int16> pcm_samples;
    pcm_samples.reserve(samples.size());
    for (const float sample : samples) {
      const double dither = (static_cast<double>(generator_()) / std::minstd_rand::max() * 2 - 1) * dither_amplitude_;
      pcm_samples.push_back(static_cast<int16>(std::lrint(std::clamp(sample * gain_ + dither, -32767.0, 32767.0))));
    }
    const int16* next_sample = pcm_samples.data();
    for (std::size_t remaining_count = pcm_samples.size(); remaining_count > 0;) {
      std::array<Cepstrum, 64> batch;
      std::array<mfcc_t*, batch.size()> rows;
      std::ranges::transform(batch, rows.begin(), [](Cepstrum& row) { return row.data(); });
      int32 cepstrum_count = batch.size();
      fe_process_frames(front_end_.get(), &next_sample, &remaining_count, rows.data(), &cepstrum_count, nullptr);
      cepstra.append_range(std::span(batch).first(cepstrum_count));
    }
  }

 private:
  SphinxConfig config_;
  CHandle<fe_t, fe_free> front_end_;
  double gain_;
  double dither_amplitude_;
  std::minstd_rand generator_;
};

}  // namespace

CepstralFeatures::CepstralFeatures(const std::filesystem::path& audio_path, const Loudness& loudness,
                                   std::span<const TickRange> segments, const SpeechModel& model)
    : opening_(compute_mouth_opening(loudness)) {
  assert(loudness.speech_power > 0);
  FrontEnd front_end(model, loudness);
  AudioReader reader(audio_path);
  Resampler resampler(reader.get_sample_rate(), front_end.get_sample_rate());
  cepstra_.reserve(loudness.power.size());
  for (auto block = reader.read_block(); !block.empty(); block = reader.read_block()) {
    front_end.append_cepstra(resampler.resample_block(block), cepstra_);
  }
  front_end.append_cepstra(resampler.resample_block({}), cepstra_);
  // The last ticks are shorter than an analysis window, so they repeat the last cepstrum.
  cepstra_.resize(loudness.power.size(), cepstra_.empty() ? Cepstrum{} : cepstra_.back());
  subtract_cepstral_mean(segments);
}

/// Cepstral mean normalization over groups of segments, since the mean of a single word would cancel its vowel.
void CepstralFeatures::subtract_cepstral_mean(std::span<const TickRange> segments) {
  int remaining_ticks = 0;
  for (const TickRange segment : segments) remaining_ticks += segment.get_tick_count();
  while (!segments.empty()) {
    std::vector<mfcc_t*> rows;
    while (!segments.empty() && (std::ssize(rows) < kMinCepstralMeanTicks || remaining_ticks < kMinCepstralMeanTicks)) {
      const TickRange segment = segments.front();
      for (int tick = segment.begin; tick < segment.end; ++tick) rows.push_back(cepstra_[tick].data());
      remaining_ticks -= segment.get_tick_count();
      segments = segments.subspan(1);
    }
    const CHandle<cmn_t, cmn_free> mean(cmn_init(std::tuple_size_v<Cepstrum>));
    cmn(mean.get(), rows.data(), FALSE, static_cast<int32>(rows.size()));
  }
}

Utterance CepstralFeatures::get_utterance(TickRange segment) const {
  return Utterance{{0, static_cast<int>(cepstra_.size())}, cepstra_, opening_}.slice_ticks(segment);
}

}  // namespace kadr::speech
