#pragma once

#include <filesystem>
#include <generator>
#include <span>

namespace kadr::speech {

/// Mono samples with full scale at 1, possibly none. Valid until the next block is read.
struct MonoBlock {
  std::span<const float> samples;
  int sample_rate = 0;
};

/// Streams an audio file in blocks, in constant memory. Concatenated streams are resampled to the rate of the first.
class AudioReader {
 public:
  /// Throws if the headers of the first stream are invalid, or show it to be truncated.
  explicit AudioReader(const std::filesystem::path& file);

  int get_sample_rate() const { return sample_rate_; }

  /// Returns the next mono samples, with full scale at 1, or none at the end. Valid until the next call.
  std::span<const float> read_block();

 private:
  std::filesystem::path file_;
  std::generator<MonoBlock> blocks_;
  std::ranges::iterator_t<std::generator<MonoBlock>> current_block_;
  int sample_rate_;
  long long sample_count_ = 0;
};

}  // namespace kadr::speech
