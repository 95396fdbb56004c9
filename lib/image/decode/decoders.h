#pragma once

#include <filesystem>
#include <optional>

#include "image/decode/color_profile.h"
#include "image/read_image.h"

// The decoders of all formats but PNG. The `content` of each `decode_` function has passed `inspect_image_header`.

namespace kadr::image {

/// These return the size in the header, unvalidated, or nullopt if the header is unrecognized, corrupt or truncated.
std::optional<PixelSize> read_jpeg_size(ByteSpan content);
std::optional<PixelSize> read_size_with_stb(ByteSpan content);

ColorProfile read_jpeg_profile(ByteSpan content, const std::filesystem::path& file);

/// Returns RGB and grey values as stored, converts CMYK and YCCK to sRGB, and applies the EXIF orientation. Uses
/// libjpeg-turbo, since a corrupt table makes stb_image write out of bounds.
RgbaImage decode_jpeg(ByteSpan content, const std::filesystem::path& file);

/// Throws for an animated file.
RgbaImage decode_gif(ByteSpan content, const std::filesystem::path& file);

/// Empty if the file has no profile.
ByteSpan find_psd_icc_profile(ByteSpan content, const std::filesystem::path& file);

/// Decodes the merged image of an RGB PSD to `Rgba` or `Rgba16`. stb_image is unsuitable: it always removes a white
/// matte, and ImageMagick writes none.
template <typename Pixel>
Bitmap<Pixel> decode_psd(ByteSpan content, const std::filesystem::path& file);

RgbaImage decode_bmp(ByteSpan content, const std::filesystem::path& file);
RgbaImage decode_tga(ByteSpan content, const std::filesystem::path& file);

}  // namespace kadr::image
