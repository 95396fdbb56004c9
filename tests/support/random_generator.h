#pragma once

#include <cstdint>
#include <random>

#include "image/bitmap.h"

namespace kadr {

/// A seeded generator whose sequence is the same with every standard library.
class RandomGenerator {
 public:
  explicit RandomGenerator(std::uint32_t seed) : engine_(seed) {}

  /// In [`min`, `max`].
  int generate_int(int min, int max) { return min + static_cast<int>(engine_() % (max - min + 1)); }
  /// True with probability 1 / `inverse_probability`.
  bool generate_bool(int inverse_probability) { return generate_int(1, inverse_probability) == 1; }
  double generate_real(double min, double max) { return min + (max - min) * generate_int(0, 100'000) / 100'000; }

 private:
  std::mt19937 engine_;
};

/// Rectangles of flat colour, noise, gradients and tiles. The background is transparent black unless `is_opaque`.
image::RgbaImage generate_random_image(RandomGenerator& random, PixelSize size, bool is_opaque);

}  // namespace kadr
