#include "encode/png/fast_png.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "encode/png/png_frame_encoder.h"

namespace kadr::encode {
namespace {

/// A frame that consists of one band of `rows` for every `step` rows.
PngFrameEncoder::Frame make_strip_frame(const StripRenderer& render_strip, PixelRect rows, int step) {
  return [&render_strip, rows, step](const auto& sink) {
    image::RgbaImage strip({rows.get_width(), image::kBandHeight + 1});  // One band and the row above it.
    ImageBandReader bands(strip);
    for (int top = rows.top, output_top = 0; top < rows.bottom; top += step, output_top += image::kBandHeight) {
      std::memset(strip.get_pixels().data(), 0, strip.get_pixels().size_bytes());
      render_strip(top - 1, strip);
      image::DamagedBand band = bands.read_band(1);
      band.top = output_top;
      band.bottom = output_top + std::min(image::kBandHeight, rows.bottom - top);
      sink(band);
    }
  };
}

}  // namespace

Bytes encode_fast_png(const image::RgbaImage& pixels, bool is_opaque, MatchStrategy max_strategy) {
  const PngFrameEncoder::Frame frame = [&pixels](const auto& sink) {
    ImageBandReader bands(pixels);
    for (int top = 0; top < pixels.get_height(); top += image::kBandHeight) sink(bands.read_band(top));
  };
  PngFrameEncoder::Context context;
  return Bytes(
      std::from_range,
      PngFrameEncoder({pixels.get_size(), is_opaque}, nullptr, {&frame, 1}, max_strategy).encode_frame(frame, context));
}

Bytes encode_fast_png(PixelSize size, const StripRenderer& render_strip,
                      const std::optional<Fingerprint>& fingerprint) {
  constexpr int kSliceHeight = 16 * image::kBandHeight;
  const int sample_step = std::clamp(size.height / kSliceHeight, 1, 8) * image::kBandHeight;
  std::vector<PngFrameEncoder::Frame> samples;
  std::vector<PngFrameEncoder::Frame> slices;
  for (int top = 0; top < size.height; top += kSliceHeight) {
    const PixelRect rows{0, top, size.width, std::min(top + kSliceHeight, size.height)};
    samples.push_back(make_strip_frame(render_strip, rows, sample_step));
    slices.push_back(make_strip_frame(render_strip, rows, image::kBandHeight));
  }
  PngFrameEncoder::Context context;
  return Bytes(
      std::from_range,
      PngFrameEncoder({size, false, fingerprint}, nullptr, samples).encode_slices(slices, kSliceHeight, context));
}

}  // namespace kadr::encode
