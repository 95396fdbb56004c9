#include "encode/raw_encoder.h"

#include <algorithm>
#include <cassert>
#include <cstdint>

namespace kadr::encode {
namespace {

/// Calls `visit(y, left, right)` with each row of each rectangle of `region`.
void for_each_span(const image::Region& region, const auto& visit) {
  region.for_each_rect([&](const PixelRect& rect) {
    for (int y = rect.top; y < rect.bottom; ++y) visit(y, rect.left, rect.right);
  });
}

/// Discarding alpha without this would alias antialiased edges.
void composite_over_black(std::span<Rgba> pixels) {
  for (Rgba& pixel : pixels) {
    const PremultipliedRgba color = premultiply_alpha(pixel);
    pixel = {color.r, color.g, color.b, 255};
  }
}

/// Fills the last column and row of `canvas` from their neighbours, if they are outside `content_size`.
void replicate_edges(image::RgbaImage& canvas, PixelSize content_size) {
  const auto [width, height] = content_size;
  if (canvas.get_width() > width) {
    for (int y = 0; y < height; ++y) canvas.get_pixel(width, y) = canvas.get_pixel(width - 1, y);
  }
  if (canvas.get_height() > height) std::ranges::copy(canvas.get_row(height - 1), canvas.get_row(height).begin());
}

}  // namespace

Packet RawEncoder::encode_frame(int index, FrameReader& reader) const {
  FramePatch patch{reader.compute_damage(index)};
  if (patch.region.is_empty()) return patch;
  // A whole frame replaces the canvas without a copy, which keeps large damage out of the serial `write_packet`.
  std::size_t damage_area = 0;
  patch.region.for_each_rect([&](const PixelRect& rect) { damage_area += rect.get_size().get_area(); });
  if (2 * damage_area > settings_.size.get_area()) patch.region.add_rect(PixelRect::from_size(settings_.size));

  const PixelRect bounds = patch.region.compute_bounds();
  patch.pixels = image::RgbaImage(bounds.get_size());
  const image::ImageView view(patch.pixels, bounds.left, bounds.top);
  reader.read_region(index, patch.region, view);
  if (!settings_.limits.supports_alpha && !settings_.is_opaque)
    for_each_span(patch.region,
                  [&](int y, int left, int right) { composite_over_black(view.get_span(y, left, right)); });
  return patch;
}

void RawEncoder::write_packet(Packet packet) {
  apply_patch(std::get<FramePatch>(packet));
  const std::span<const Rgba> pixels = canvas_.get_pixels();
  write_frame_({reinterpret_cast<const std::uint8_t*>(pixels.data()), pixels.size_bytes()});
}

void RawEncoder::apply_patch(FramePatch& patch) {
  const bool is_whole_frame = patch.region == image::Region(settings_.size, PixelRect::from_size(settings_.size));
  assert(is_whole_frame || !canvas_.get_pixels().empty());
  const PixelSize encoded_size = settings_.limits.compute_encoded_size(settings_.size);
  if (is_whole_frame && encoded_size == settings_.size) {
    canvas_ = std::move(patch.pixels);
    return;
  }
  if (canvas_.get_size() != encoded_size) canvas_ = image::RgbaImage(encoded_size);
  const PixelRect bounds = patch.region.compute_bounds();
  const image::ConstImageView view(patch.pixels, bounds.left, bounds.top);
  for_each_span(patch.region, [&](int y, int left, int right) {
    std::ranges::copy(view.get_span(y, left, right), &canvas_.get_pixel(left, y));
  });
  replicate_edges(canvas_, settings_.size);
}

}  // namespace kadr::encode
