#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "support/child_process.h"
#include "support/temporary_directory.h"

namespace kadr {

/// Builds a mono test signal, with full scale at 1.
struct TestAudio {
  int sample_rate = 16'000;
  std::vector<float> samples;

  TestAudio& append_tone(double seconds, double amplitude) {
    for (int i = 0; i < seconds * sample_rate; ++i) {
      samples.push_back(static_cast<float>(amplitude * std::sin(2 * std::numbers::pi * 500 * i / sample_rate)));
    }
    return *this;
  }
  TestAudio& append_silence(double seconds) { return append_tone(seconds, 0); }

  /// Adds uniform white noise to the existing samples.
  TestAudio& add_noise(float amplitude) {
    std::mt19937 generator(1);
    for (float& sample : samples) sample += std::uniform_real_distribution(-amplitude, amplitude)(generator);
    return *this;
  }

  /// Returns a 16-bit PCM WAV file.
  std::string encode_wav() const {
    std::string bytes;
    const auto append_little_endian = [&](std::size_t value, int byte_count) {
      for (int i = 0; i < byte_count; ++i) bytes += static_cast<char>(value >> (8 * i));
    };
    bytes += "RIFF";
    append_little_endian(36 + 2 * samples.size(), 4);
    bytes += "WAVEfmt ";
    for (const int field : {16, 0x1'0001, sample_rate, 2 * sample_rate, 0x10'0002}) append_little_endian(field, 4);
    bytes += "data";
    append_little_endian(2 * samples.size(), 4);
    for (const float sample : samples) append_little_endian(std::lround(sample * 32767), 2);
    return bytes;
  }
};

/// Synthesizes `text`, which may contain SSML, with espeak-ng into the WAV file `name`.
inline std::filesystem::path synthesize_speech(const TemporaryDirectory& directory, const std::string& name,
                                               const std::string& text, const std::string& voice = "en-us") {
  const ProcessResult result =
      run_program({"-m", "-v", voice, "-s", "150", "-w", directory / name, text}, {.program = "espeak-ng"});
  EXPECT_EQ(result.exit_status, 0) << result;
  return directory / name;
}

}  // namespace kadr
