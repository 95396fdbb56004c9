#include "speech/audio_reader.h"

#include <cassert>
#include <cmath>
#include <format>
#include <optional>
#include <vector>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "speech/decoding/decoders.h"
#include "speech/resampler.h"

namespace kadr::speech {
namespace {

/// Averages channels. A channel in opposite phase would cancel the speech, so it is inverted first.
class Downmixer {
 public:
  std::span<const float> mix_block(const SampleBlock& block) {
    assert(block.channel_count > 0 && block.samples.size() % block.channel_count == 0);
    phase_scores_.resize(block.channel_count);
    mono_samples_.assign(block.samples.size() / block.channel_count, 0);
    for (int channel = 0; channel < block.channel_count; ++channel) accumulate_channel(block, channel);
    for (float& sample : mono_samples_) sample /= static_cast<float>(block.channel_count);
    return mono_samples_;
  }

 private:
  void accumulate_channel(const SampleBlock& block, int channel) {
    const auto get_sample = [&](std::size_t i) { return block.samples[i * block.channel_count + channel]; };
    double phase_score = phase_scores_[channel];
    for (std::size_t i = 0; i < mono_samples_.size(); ++i) {
      const double a = mono_samples_[i];
      const double b = get_sample(i);
      phase_score += (a + b) * (a + b) - (a * a + b * b) / 2;
    }
    phase_scores_[channel] = phase_score;
    const float sign = phase_score < 0 ? -1 : 1;
    for (std::size_t i = 0; i < mono_samples_.size(); ++i) mono_samples_[i] += sign * get_sample(i);
  }

  std::vector<float> mono_samples_;
  /// Per channel: negative if adding it to the preceding channels has so far cancelled over half of their power.
  std::vector<double> phase_scores_;
};

void validate_sample_rate(const std::filesystem::path& file, int sample_rate) {
  if (sample_rate >= limits::kMinSampleRate && sample_rate <= limits::kMaxSampleRate) return;
  throw Error(
      {.file = file,
       .message = std::format("sample rate {} Hz is outside the range {} to {}", format_thousands(sample_rate),
                              format_thousands(limits::kMinSampleRate), format_thousands(limits::kMaxSampleRate)),
       .fix = "resample the recording"});
}

/// The first block is empty and gives the sample rate of all blocks.
std::generator<MonoBlock> decode_mono_blocks(std::filesystem::path file) {
  Downmixer downmixer;
  std::optional<Resampler> resampler;
  int input_rate = 0;
  int output_rate = 0;
  for (const SampleBlock block : decode_audio_file(file)) {
    validate_sample_rate(file, block.sample_rate);
    if (output_rate == 0) co_yield {{}, output_rate = block.sample_rate};
    if (block.sample_rate != input_rate) {
      if (resampler) co_yield {resampler->resample_block({}), output_rate};
      resampler.reset();
      input_rate = block.sample_rate;
      if (input_rate != output_rate) resampler.emplace(input_rate, output_rate);
    }
    if (block.samples.empty()) continue;
    const std::span<const float> mono_samples = downmixer.mix_block(block);
    for (const float sample : mono_samples) {
      if (!(std::abs(sample) < 1e12F)) throw make_corrupt_audio_error(file, "a sample is out of range or NaN");
    }
    co_yield {resampler ? resampler->resample_block(mono_samples) : mono_samples, output_rate};
  }
  if (resampler) co_yield {resampler->resample_block({}), output_rate};
}

}  // namespace

AudioReader::AudioReader(const std::filesystem::path& file)
    : file_(file),
      blocks_(decode_mono_blocks(file)),
      current_block_(blocks_.begin()),
      sample_rate_((*current_block_).sample_rate) {}

std::span<const float> AudioReader::read_block() {
  std::span<const float> samples;
  try {
    while (samples.empty() && current_block_ != blocks_.end()) {
      if (++current_block_ != blocks_.end()) samples = (*current_block_).samples;
    }
  } catch (const Error& error) {
    Diagnostic diagnostic = error.get_diagnostic();
    diagnostic.location = std::format("at {:.2f} s", static_cast<double>(sample_count_) / sample_rate_);
    throw Error(std::move(diagnostic));
  }
  sample_count_ += std::ssize(samples);
  if (sample_count_ > static_cast<long long>(limits::kMaxSpeechSeconds) * sample_rate_) {
    throw Error({.file = file_,
                 .message = std::format("the duration exceeds the limit of {} hours", limits::kMaxSpeechSeconds / 3600),
                 .fix = "split the recording"});
  }
  return samples;
}

}  // namespace kadr::speech
