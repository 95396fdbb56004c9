#include "speech/resampler.h"

#include <soxr.h>

#include <array>
#include <format>

#include "core/error.h"

namespace kadr::speech {

Resampler::Resampler(double input_rate, double output_rate)
    : state_(soxr_create(input_rate, output_rate, 1, nullptr, nullptr, nullptr, nullptr), soxr_delete) {
  if (!state_) {
    throw Error({.message = std::format("cannot resample from {:.0f} Hz to {:.0f} Hz", input_rate, output_rate)});
  }
}

std::span<const float> Resampler::resample_block(std::span<const float> input) {
  const bool is_end = input.empty();
  output_.clear();
  std::array<float, 1 << 12> buffer;
  std::size_t output_count = 0;
  do {
    std::size_t input_count = 0;
    soxr_process(state_.get(), is_end ? nullptr : input.data(), input.size(), &input_count, buffer.data(),
                 buffer.size(), &output_count);
    input = input.subspan(input_count);
    output_.append_range(std::span(buffer).first(output_count));
  } while (!input.empty() || output_count == buffer.size());
  return output_;
}

}  // namespace kadr::speech
