#include "image/read_image.h"

#include <algorithm>
#include <fstream>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "image/decode/decoders.h"
#include "image/decode/orientation.h"
#include "image/decode/png_file.h"
#include "image/decode/srgb_converter.h"
#include "image/png_chunks.h"
#include "io/files.h"

namespace kadr::image {
namespace {

template <typename Pixel>
Bitmap<Pixel> decode_any_format(ByteSpan content, const std::filesystem::path& file, Bitmap<Pixel>&& reusable_image) {
  constexpr bool kIs8Bit = std::is_same_v<Pixel, Rgba>;
  try {
    const ImageFormat format = inspect_image_header(content, file);
    if (format == ImageFormat::psd) return decode_psd<Pixel>(content, file);
    if (format == ImageFormat::png) {
      const PngFile png(content, file);
      const Orientation orientation = read_png_orientation(content);
      if constexpr (kIs8Bit) {
        if (png.can_decode_fast()) return apply_orientation(png.decode_fast(std::move(reusable_image)), orientation);
      }
      return apply_orientation(png.decode_pixels<Pixel>(), orientation);
    }
    if constexpr (kIs8Bit) {
      if (format == ImageFormat::jpeg) return decode_jpeg(content, file);
      if (format == ImageFormat::gif) return decode_gif(content, file);
      return format == ImageFormat::bmp ? decode_bmp(content, file) : decode_tga(content, file);
    }
    throw std::logic_error("only PNG and PSD have 16-bit decoders");
  } catch (const std::bad_alloc&) {
    throw Error({.file = file, .message = "not enough memory to decode the image", .fix = "reduce its dimensions"});
  }
}

/// The profile of `ColorValues::stored` pixels. The JPEG decoder has already converted CMYK.
ColorProfile read_stored_profile(ByteSpan content, const std::filesystem::path& file) {
  ColorProfile profile = read_color_profile(content, file);
  if (profile.model == ColorModel::cmyk) return {};
  return profile;
}

RgbaImage round_to_8_bits(const Rgba16Image& image_16) {
  RgbaImage image(image_16.get_size());
  std::ranges::transform(image_16.get_pixels(), image.get_pixels().begin(), [](Rgba16 pixel) {
    const auto round_sample = [](int value) { return static_cast<std::uint8_t>((value + 128) / 257); };
    return Rgba{round_sample(pixel.r), round_sample(pixel.g), round_sample(pixel.b),
                static_cast<std::uint8_t>(pixel.a >> 8)};
  });
  return image;
}

}  // namespace

RgbaImage decode_image(ByteSpan content, const std::filesystem::path& file, ColorValues values,
                       RgbaImage reusable_image) {
  if (values == ColorValues::srgb && is_16_bit_image(content) && needs_color_conversion(content, file)) {
    return round_to_8_bits(decode_image_16(content, file));  // Rounding before conversion would cause banding.
  }
  RgbaImage image = decode_any_format(content, file, std::move(reusable_image));
  if (values == ColorValues::srgb) convert_to_srgb(image, content, file);
  return image;
}

void convert_to_srgb(RgbaImage& image, ByteSpan content, const std::filesystem::path& file) {
  apply_color_profile(image, read_stored_profile(content, file), file);
}

bool needs_color_conversion(ByteSpan content, const std::filesystem::path& file) {
  return !is_srgb_profile(read_stored_profile(content, file), file);
}

bool have_same_color_space(ByteSpan first_content, const std::filesystem::path& first_file, ByteSpan second_content,
                           const std::filesystem::path& second_file) {
  return read_stored_profile(first_content, first_file).space == read_stored_profile(second_content, second_file).space;
}

bool is_16_bit_image(ByteSpan content) {
  constexpr std::size_t kPngDepthOffset = 24;
  constexpr std::size_t kPsdDepthOffset = 23;
  if (content.size() <= kPngDepthOffset) return false;
  if (view_as_text(content).starts_with(kPngSignature)) return content[kPngDepthOffset] == 16;
  return view_as_text(content).starts_with(kPsdSignature) && content[kPsdDepthOffset] == 16;
}

Rgba16Image expand_to_16_bits(const RgbaImage& image) {
  Rgba16Image image_16(image.get_size());
  std::ranges::transform(image.get_pixels(), image_16.get_pixels().begin(), [](Rgba pixel) {
    const auto expand_sample = [](int value) { return static_cast<std::uint16_t>(value * 257); };
    return Rgba16{expand_sample(pixel.r), expand_sample(pixel.g), expand_sample(pixel.b), expand_sample(pixel.a)};
  });
  return image_16;
}

Rgba16Image decode_image_16(ByteSpan content, const std::filesystem::path& file, ColorValues values) {
  if (!is_16_bit_image(content)) return expand_to_16_bits(decode_image(content, file, values));
  Rgba16Image image = decode_any_format(content, file, Rgba16Image());
  if (values == ColorValues::srgb) apply_color_profile(image, read_stored_profile(content, file), file);
  return image;
}

PixelSize verify_image(ByteSpan content, const std::filesystem::path& file) {
  if (inspect_image_header(content, file) != ImageFormat::png)
    return decode_image(content, file, ColorValues::stored).get_size();
  PixelSize size = PngFile(content, file).get_size();
  if (read_png_orientation(content).rotate_clockwise) std::swap(size.width, size.height);
  return size;
}

Bytes read_image_file(const std::filesystem::path& file) {
  constexpr std::size_t kHeaderBytes = std::size_t{16} << 20;  // Enough for a JPEG's profiles and thumbnails.
  std::error_code error;
  if (const auto size = file_size(file, error); !error && size > 4 * kHeaderBytes) {
    std::string header(kHeaderBytes, '\0');
    if (std::ifstream(file, std::ios::binary).read(header.data(), kHeaderBytes)) {
      inspect_image_header(view_as_bytes(header), file);
    }
  }
  return io::read_file(file);
}

RgbaImage read_image(const std::filesystem::path& file, ColorValues values) {
  return decode_image(read_image_file(file), file, values);
}

}  // namespace kadr::image
