#include "output/png_frame_source.h"

#include <optional>
#include <utility>
#include <vector>

#include "encode/png/small_png.h"
#include "image/png_chunks.h"
#include "output/encoded_frame_cache.h"

namespace kadr::output {

/// Encodes the frames of one shot. Files are cached per shot, because their bytes depend on its Huffman code.
struct PngFrameSource::ShotEncoder {
  ShotEncoder(const PngFrameSource& source, const scene::Scene& scene, std::shared_ptr<const render::Shot> source_shot)
      : shot(std::move(source_shot)), header{scene.size, scene.is_opaque, source.fingerprint_}, file_cache(scene) {
    if (source.compression_ == Compression::small) return;
    std::vector<raster::RasterContext> contexts(shot->samples.size());
    std::vector<encode::PngFrameEncoder::Frame> samples;
    samples.reserve(contexts.size());
    for (std::size_t i = 0; i < contexts.size(); ++i) samples.push_back(bind_frame(shot->samples[i], contexts[i]));
    fast_encoder.emplace(header, &shot->base_frame.get_rows(), samples);
  }

  encode::PngFrameEncoder::Frame bind_frame(const raster::DrawList& draws, raster::RasterContext& context) const {
    return [this, &draws, &context](const auto& consume_band) {
      shot->base_frame.render_bands(draws, context, {encode::PngFrameEncoder::kFilterMargin, consume_band});
    };
  }

  ByteSpan encode_draws(const raster::DrawList& draws, Context& context) const {
    if (fast_encoder)
      return fast_encoder->encode_frame(bind_frame(draws, context.render.raster), context.encoder_context_);
    return context.small_file_ = encode::encode_small_png(
               shot->base_frame.render_image(draws, PixelRect::from_size(header.size), context.render.raster),
               header.is_opaque, header.fingerprint);
  }

  std::shared_ptr<const render::Shot> shot;
  image::PngHeader header;
  std::optional<encode::PngFrameEncoder> fast_encoder;  ///< Only for `Compression::fast`.
  mutable EncodedFrameCache file_cache;
};

PngFrameSource::PngFrameSource(const render::Renderer& renderer, Compression compression)
    : renderer_(renderer),
      compression_(compression),
      fingerprint_(renderer.get_scene().fingerprint.combine_with(compression == Compression::fast ? "fast" : "small")) {
}

ByteSpan PngFrameSource::encode_png(int frame, Context& context) const {
  const scene::Scene& scene = renderer_.get_scene();
  const std::shared_ptr<const render::Shot>& shot = renderer_.acquire_shot(frame, context.render);
  std::shared_ptr<const ShotEncoder> encoder = encoders_.get_or_create_value(shot->frames, *this, scene, shot);
  raster::DrawList draws = scene::build_draw_list(scene, frame);
  if (context.previous_encoder_ == encoder && context.previous_draws_ == draws) return context.previous_file_;

  context.previous_encoder_ = nullptr;
  context.previous_file_ =
      encoder->file_cache.get_or_encode_file(frame, draws, [&] { return encoder->encode_draws(draws, context); });
  context.previous_draws_ = std::move(draws);
  context.previous_encoder_ = std::move(encoder);
  return context.previous_file_;
}

}  // namespace kadr::output
