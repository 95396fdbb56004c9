#pragma once

#include <optional>

#include "image/bitmap.h"
#include "image/png_chunks.h"

namespace kadr::encode {

/// The zlib stream of an image's filtered rows: the data of IDAT. `is_opaque` omits the alpha channel.
Bytes deflate_image(const image::RgbaImage& pixels, bool is_opaque);

/// A complete file, optimized for size.
Bytes encode_small_png(const image::RgbaImage& pixels, bool is_opaque,
                       const std::optional<Fingerprint>& fingerprint = {});

}  // namespace kadr::encode
