#include "support/libpng.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace kadr {
namespace {

void set_palette_and_transparency(png_structp png, png_infop info, const PngFormat& format) {
  std::array<png_color, 256> palette{};
  std::array<png_byte, 256> alphas{};
  for (int i = 0; i < 256; ++i) {
    alphas[i] = i * 85;
    palette[i] = {static_cast<png_byte>(i * 7), static_cast<png_byte>(255 - i), static_cast<png_byte>(i * 31)};
  }
  const bool is_indexed = format.color_type == PNG_COLOR_TYPE_PALETTE;
  png_color_16 black{};
  if (is_indexed) png_set_PLTE(png, info, palette.data(), 1 << format.bit_depth);
  if (format.has_transparency) png_set_tRNS(png, info, alphas.data(), is_indexed ? 1 << format.bit_depth : 0, &black);
}

}  // namespace

Bytes encode_with_libpng(PixelSize size, ByteSpan samples, const PngFormat& format) {
  Bytes file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const png_rw_ptr append_output = [](png_structp context, png_bytep data, std::size_t length) {
    auto& output = *static_cast<Bytes*>(png_get_io_ptr(context));
    output.insert(output.end(), data, data + length);
  };
  png_set_write_fn(png, &file, append_output, [](png_structp) {});
  png_set_compression_buffer_size(png, 500);
  png_set_IHDR(png, info, size.width, size.height, format.bit_depth, format.color_type, format.is_interlaced ? 1 : 0, 0,
               0);
  set_palette_and_transparency(png, info, format);
  png_write_info(png, info);

  const std::size_t row_bytes = png_get_rowbytes(png, info);
  if (samples.size() < row_bytes * size.height)
    throw std::invalid_argument("samples is smaller than the image size requires");
  // Enabling every filter on the first row makes libpng retain the previous row for later filters.
  png_set_filter(png, 0, PNG_ALL_FILTERS);
  for (int pass_count = png_set_interlace_handling(png); pass_count > 0; --pass_count) {
    for (int y = 0; y < size.height; ++y) {
      if (y > 0 && !format.filters.empty()) png_set_filter(png, 0, format.filters[y % format.filters.size()]);
      png_write_row(png, &samples[y * row_bytes]);
    }
  }
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return file;
}

image::Rgba16Image decode_16_with_libpng(ByteSpan file) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &file, [](png_structp context, png_bytep data, std::size_t length) {
    auto& input = *static_cast<ByteSpan*>(png_get_io_ptr(context));
    if (length > input.size()) png_error(context, "truncated");
    std::copy_n(input.begin(), length, data);
    input = input.subspan(length);
  });
  png_read_info(png, info);
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  png_set_swap(png);
  image::Rgba16Image image(
      {static_cast<int>(png_get_image_width(png, info)), static_cast<int>(png_get_image_height(png, info))});
  std::vector<png_bytep> rows(image.get_height());
  for (int y = 0; y < image.get_height(); ++y) rows[y] = reinterpret_cast<png_bytep>(image.get_row(y).data());
  png_read_image(png, rows.data());
  png_destroy_read_struct(&png, &info, nullptr);
  return image;
}

}  // namespace kadr
