#pragma once

#include <memory>
#include <span>
#include <vector>

struct soxr;

namespace kadr::speech {

/// Converts one channel between sample rates, block by block.
class Resampler {
 public:
  Resampler(double input_rate, double output_rate);

  /// Returns the output for `input`, valid until the next call. An empty `input` flushes and ends the stream.
  std::span<const float> resample_block(std::span<const float> input);

 private:
  std::unique_ptr<soxr, void (*)(soxr*)> state_;
  std::vector<float> output_;
};

}  // namespace kadr::speech
