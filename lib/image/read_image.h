#pragma once

#include <cstdint>
#include <filesystem>

#include "core/bytes.h"
#include "image/bitmap.h"

// Decodes PNG, JPEG, BMP, GIF, PSD and TGA, and detects the format from the content. Throws `Error` for a corrupt,
// truncated, animated or oversized image. A `file` that accompanies `content` is used only in error messages.

namespace kadr::image {

/// A pixel with straight alpha and 16 bits per channel.
struct Rgba16 {
  std::uint16_t r, g, b, a;
  friend bool operator==(Rgba16, Rgba16) = default;
};

using Rgba16Image = Bitmap<Rgba16>;

/// Which colour values a decoder returns. Alpha is the same for both.
enum class ColorValues : std::uint8_t {
  srgb,   ///< Converted from the file's colour profile, if it has one.
  stored  ///< Unconverted, for data such as masks. CMYK has no stored RGB values and is always converted.
};

/// Returns the pixels with the file's orientation applied. Reuses the memory of `reusable_image` if possible.
RgbaImage decode_image(ByteSpan content, const std::filesystem::path& file, ColorValues values = ColorValues::srgb,
                       RgbaImage reusable_image = {});

/// Converts `image` in place. It has straight alpha and the colour space of `content`: for example, a region of the
/// `ColorValues::stored` pixels after colour keying or unpremultiplication.
void convert_to_srgb(RgbaImage& image, ByteSpan content, const std::filesystem::path& file);

/// Whether `convert_to_srgb` changes any value: false for untagged and sRGB files.
bool needs_color_conversion(ByteSpan content, const std::filesystem::path& file);

/// Whether two files declare the same colour space, so that their stored values are comparable.
bool have_same_color_space(ByteSpan first_content, const std::filesystem::path& first_file, ByteSpan second_content,
                           const std::filesystem::path& second_file);

/// Whether the file has 16 bits per channel. `decode_image` then truncates a stored value to its upper 8 bits, and
/// rounds a converted one.
bool is_16_bit_image(ByteSpan content);

/// Multiplies each channel by 257.
Rgba16Image expand_to_16_bits(const RgbaImage& image);

/// Like `decode_image`, at 16 bits per channel. Applies `expand_to_16_bits` to an 8-bit file.
Rgba16Image decode_image_16(ByteSpan content, const std::filesystem::path& file,
                            ColorValues values = ColorValues::srgb);

/// Returns the image size, or throws if the file is corrupt. For a PNG, verifies the chunk CRCs and decodes no pixels.
PixelSize verify_image(ByteSpan content, const std::filesystem::path& file);

/// Reads the `content` for the functions above. Rejects a large file with oversized dimensions from its header alone.
Bytes read_image_file(const std::filesystem::path& file);

RgbaImage read_image(const std::filesystem::path& file, ColorValues values = ColorValues::srgb);

}  // namespace kadr::image
