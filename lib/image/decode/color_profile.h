#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "image/decode/formats.h"

namespace kadr::image {

enum class ColorModel : std::uint8_t { grey, rgb, cmyk };

/// Parameters g, a, b, c and d of the decoding function: (a x + b)^g where x >= d, and c x below.
using TransferCurve = std::array<double, 5>;

/// CIE x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

inline constexpr TransferCurve kSrgbCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
inline constexpr Chromaticities kSrgbChromaticities{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};

/// The colour space that a file declares. The default is sRGB.
struct ColorSpace {
  Bytes icc_profile;  ///< If not empty, overrides `curves` and `chromaticities`.
  std::array<TransferCurve, 3> curves{kSrgbCurve, kSrgbCurve, kSrgbCurve};
  Chromaticities chromaticities = kSrgbChromaticities;
  std::string unsupported_reason;  ///< If not empty, why the values cannot be converted.

  friend bool operator==(const ColorSpace&, const ColorSpace&) = default;
};

/// How to interpret the samples of a file.
struct ColorProfile {
  ColorModel model = ColorModel::rgb;
  ColorSpace space;

  friend bool operator==(const ColorProfile&, const ColorProfile&) = default;
};

/// Reads the colour metadata of a file without decoding its pixels.
ColorProfile read_color_profile(ByteSpan content, const std::filesystem::path& file);

Error make_profile_error(const std::filesystem::path& file, std::string_view detail);

}  // namespace kadr::image
