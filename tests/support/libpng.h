#pragma once

#include <png.h>

#include <vector>

#include "core/bytes.h"
#include "image/read_image.h"

// libpng is the independent reference for kadr's PNG decoder and encoder.

namespace kadr {

struct PngFormat {
  int color_type = PNG_COLOR_TYPE_RGBA;
  int bit_depth = 8;
  bool is_interlaced = false;
  bool has_transparency = false;  ///< Adds a tRNS chunk: palette alphas, or black as the colour key.
  std::vector<int> filters;       ///< PNG_FILTER_* flags, cycled by row. If empty, libpng selects them.
};

/// Encodes `samples`, which have PNG's row layout, in small IDAT chunks. Generates a palette if `format` needs one.
Bytes encode_with_libpng(PixelSize size, ByteSpan samples, const PngFormat& format);

image::Rgba16Image decode_16_with_libpng(ByteSpan file);

}  // namespace kadr
