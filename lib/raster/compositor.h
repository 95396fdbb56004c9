#pragma once

#include "image/base_frame_rows.h"
#include "image/bitmap.h"
#include "raster/draw_list.h"

namespace kadr::raster {

/// Composites `draws` onto a transparent canvas, without a base frame.
image::RgbaImage rasterize_image(const DrawList& draws, PixelSize size);

/// Likewise, with premultiplied alpha.
image::Bitmap<PremultipliedRgba> rasterize_premultiplied(const DrawList& draws, PixelSize size);

/// Like `rasterize_image`, but each thread holds only one band in memory.
void rasterize_rows(const DrawList& draws, PixelSize size, const image::BaseFrameRows::RowSink& sink);

}  // namespace kadr::raster
