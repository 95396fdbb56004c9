#include "raster/compositor.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <vector>

#include "core/interrupt.h"
#include "core/parallel.h"
#include "raster/band_compositor.h"

namespace kadr::raster {
namespace {

/// Calls `consume_row` with each premultiplied row, which it may modify. Bands are processed in parallel.
void composite_rows(const DrawList& draws, PixelSize size,
                    const std::function<void(int, PremultipliedRgba*)>& consume_row) {
  const PreparedGroup group = DrawPreparer(size).prepare_group(draws);
  std::vector<const PreparedDraw*> draw_order;
  draw_order.reserve(group.draws.size());
  for (const PreparedDraw& draw : group.draws) draw_order.push_back(&draw);

  const int band_count = (size.height + image::kBandHeight - 1) / image::kBandHeight;
  std::atomic<int> next_band_index = 0;
  parallel_for(std::min(get_thread_count(), band_count), [&](std::size_t) {
    auto [compositor, band] = RasterContext();
    for (int index = next_band_index++; index < band_count; index = next_band_index++) {
      throw_if_interrupted();
      const int top = index * image::kBandHeight;
      const PixelRect clip_rect{0, top, size.width, std::min(top + image::kBandHeight, size.height)};
      band.set_band_position(top, size.width);
      band.clear_rect(clip_rect);
      compositor.composite_draws(draw_order, band, clip_rect);
      for (int y = top; y < clip_rect.bottom; ++y) consume_row(y, band.get_row(y));
    }
  });
}

}  // namespace

void rasterize_rows(const DrawList& draws, PixelSize size, const image::BaseFrameRows::RowSink& sink) {
  composite_rows(draws, size, [&](int y, PremultipliedRgba* row) {
    unpremultiply_row(row, size.width);
    sink(y, std::span(reinterpret_cast<const Rgba*>(row), size.width));
  });
}

image::RgbaImage rasterize_image(const DrawList& draws, PixelSize size) {
  image::RgbaImage output(size);
  rasterize_rows(draws, size,
                 [&](int y, std::span<const Rgba> row) { std::ranges::copy(row, output.get_row(y).begin()); });
  return output;
}

image::Bitmap<PremultipliedRgba> rasterize_premultiplied(const DrawList& draws, PixelSize size) {
  image::Bitmap<PremultipliedRgba> output(size);
  composite_rows(draws, size,
                 [&](int y, const PremultipliedRgba* row) { std::copy_n(row, size.width, output.get_row(y).begin()); });
  return output;
}

}  // namespace kadr::raster
