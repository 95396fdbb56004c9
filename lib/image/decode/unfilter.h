#pragma once

#include <cstdint>

#include "core/color.h"
#include "core/geometry.h"
#include "image/png_chunks.h"

namespace kadr::image {

/// Reconstructs `pixels` from the `filtered_rows` of an 8-bit PNG. `channel_count` is 3 or 4, and every filter type is
/// valid. The buffers may overlap if no row of `pixels` ends after the corresponding filtered row.
void unfilter_rows(const std::uint8_t* filtered_rows, PixelSize size, int channel_count, Rgba* pixels);

}  // namespace kadr::image
