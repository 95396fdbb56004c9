#pragma once

#include "image/decode/color_profile.h"
#include "image/read_image.h"

namespace kadr::image {

/// Whether `profile` is sRGB, up to the rounding that distinguishes the sRGB profiles in common use.
/// Like `apply_color_profile`, throws if it is corrupt or unsupported.
bool is_srgb_profile(const ColorProfile& profile, const std::filesystem::path& file);

/// Converts straight-alpha `Rgba` or `Rgba16` pixels to sRGB. Alpha is unchanged, except with `ColorModel::cmyk`, where
/// the four samples are inverted C, M, Y and K, and the result is opaque.
template <typename Pixel>
void apply_color_profile(Bitmap<Pixel>& image, const ColorProfile& profile, const std::filesystem::path& file);

}  // namespace kadr::image
