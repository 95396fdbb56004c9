#pragma once

#include <functional>
#include <optional>

#include "core/bytes.h"
#include "encode/png/match_strategy.h"
#include "image/bitmap.h"
#include "image/png_chunks.h"

namespace kadr::encode {

/// A complete file, by default optimized for speed. `is_opaque` omits the alpha channel.
Bytes encode_fast_png(const image::RgbaImage& pixels, bool is_opaque,
                      MatchStrategy max_strategy = MatchStrategy::zero_runs);

/// Renders the rows of an image from `top` into `strip`, which is transparent and has the image's width. `top` may be
/// negative. It is called concurrently.
using StripRenderer = std::function<void(int top, image::RgbaImage& strip)>;

/// Encodes a large RGBA image like a frame, without holding all of its pixels in memory.
Bytes encode_fast_png(PixelSize size, const StripRenderer& render_strip, const std::optional<Fingerprint>& fingerprint);

}  // namespace kadr::encode
