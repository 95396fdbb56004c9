#pragma once

#include <stb/stb_image_write.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "image/bitmap.h"

namespace kadr::image {

using namespace std::string_literals;

inline void append_stb_output(void* file, void* data, int length) {
  static_cast<std::string*>(file)->append(static_cast<const char*>(data), length);
}

inline RgbaImage make_gradient_image() {
  RgbaImage gradient({13, 11});
  std::uint8_t level = 0;
  for (Rgba& pixel : gradient.get_pixels()) pixel = {++level, 40, 200, 255};
  return gradient;
}

inline std::string encode_bmp(const RgbaImage& image) {
  std::string file;
  stbi_write_bmp_to_func(append_stb_output, &file, image.get_width(), image.get_height(), 4, image.get_pixels().data());
  return file;
}

inline std::string encode_tga(const RgbaImage& image, bool use_rle) {
  std::string file;
  stbi_write_tga_with_rle = use_rle ? 1 : 0;
  stbi_write_tga_to_func(append_stb_output, &file, image.get_width(), image.get_height(), 4, image.get_pixels().data());
  return file;
}

inline std::string encode_jpeg(const RgbaImage& image) {
  std::string file;
  stbi_write_jpg_to_func(append_stb_output, &file, image.get_width(), image.get_height(), 4, image.get_pixels().data(),
                         100);
  return file;
}

struct PsdOptions {
  int channel_count = 3;
  int bit_depth = 8;
  bool use_rle = false;
  std::string resources;
  std::string layers;
};

/// Returns an RGB PSD whose merged image has the unmodified samples of `image`. Each dimension is less than 64.
inline std::string encode_psd(const RgbaImage& image, const PsdOptions& options = {}) {
  std::string file = "8BPS\0\1\0\0\0\0\0\0\0C\0\0\0H\0\0\0W\0D\0\3"s + std::string(14, '\0');
  file[13] = static_cast<char>(options.channel_count);
  file[17] = static_cast<char>(image.get_height());
  file[21] = static_cast<char>(image.get_width());
  file[23] = static_cast<char>(options.bit_depth);
  file[33] = static_cast<char>(options.resources.size());
  file[39] = options.use_rle ? 1 : 0;
  file[37] = static_cast<char>(options.layers.size());
  file.insert(38, options.layers);
  file.insert(34, options.resources);

  const int sample_bytes = options.bit_depth / 8;
  const int row_bytes = image.get_width() * sample_bytes;
  for (int row = 0; options.use_rle && row < options.channel_count * image.get_height(); ++row)
    file += {'\0', static_cast<char>(row_bytes + 1)};
  const std::array members{&Rgba::r, &Rgba::g, &Rgba::b, &Rgba::a};
  for (const auto channel : std::span(members).first(options.channel_count)) {
    for (int y = 0; y < image.get_height(); ++y) {
      if (options.use_rle) file += static_cast<char>(row_bytes - 1);
      for (const Rgba pixel : image.get_row(y)) file.append(sample_bytes, static_cast<char>(pixel.*channel));
    }
  }
  return file;
}

inline RgbaImage make_row_image(const std::vector<Rgba>& pixels) {
  return RgbaImage::from_pixels({static_cast<int>(pixels.size()), 1}, pixels);
}

inline constexpr Rgba kFirstColor{10, 20, 30, 255};
inline constexpr Rgba kSecondColor{40, 50, 60, 255};

/// Returns a bottom-up 2x2 BMP whose palette is kFirstColor and kSecondColor.
inline std::string make_indexed_bmp(int bit_depth, bool is_os2, const std::array<int, 4>& indices) {
  std::string file = is_os2 ? "BM\0\0\0\0\0\0\0\0\x20\0\0\0\x0c\0\0\0\2\0\2\0\1\0"s
                            : "BM\0\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\2\0\0\0\2\0\0\0\1\0"s;
  file += static_cast<char>(bit_depth) + std::string(is_os2 ? 1 : 25, '\0');
  file += is_os2 ? "\x1e\x14\x0a\x3c\x32\x28"s : "\x1e\x14\x0a\0\x3c\x32\x28\0"s;
  for (const int row_start : {2, 0}) {
    const int bits = (indices[row_start] << bit_depth | indices[row_start + 1]) << (16 - 2 * bit_depth);
    file += {static_cast<char>(bits >> 8), static_cast<char>(bits), '\0', '\0'};
  }
  return file;
}

/// Returns a 1x1 TGA with the same palette.
inline std::string make_indexed_tga(char index) {
  return "\0\1\1\0\0\2\0\x18\0\0\0\0\1\0\1\0\x08\0\x1e\x14\x0a\x3c\x32\x28"s + index;
}

/// Returns a 1x1 red GIF.
inline std::string make_red_gif(int frame_count) {
  std::string file = "GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0"s;
  for (int i = 0; i < frame_count; ++i) file += "!\xf9\4\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0"s;
  return file + ";";
}

/// Returns a one-block progressive JPEG with `scan_count` DC scans, each of which encodes level 128.
inline std::string make_progressive_jpeg(char component_count, int scan_count) {
  std::string frame = "\x08\0\x08\0\x08"s + component_count;
  std::string scan(1, component_count);
  for (char id = 1; id <= component_count; ++id) {
    frame += {id, '\x11', '\0'};
    scan += {id, '\0'};
  }
  const auto make_segment = [](char marker, const std::string& data) {
    return std::string{'\xff', marker, '\0', static_cast<char>(data.size() + 2)} + data;
  };
  std::string file = "\xff\xd8" + make_segment('\xdb', '\0' + std::string(64, '\1')) + make_segment('\xc2', frame) +
                     make_segment('\xc4', "\0\1"s + std::string(16, '\0'));
  while (scan_count-- > 0) file += make_segment('\xda', scan + "\0\0\0"s) + '\0';
  return file + "\xff\xd9";
}

}  // namespace kadr::image
