#pragma once

#include <memory>

#include "core/bytes.h"
#include "encode/png/png_frame_encoder.h"
#include "output/compression.h"
#include "render/renderer.h"
#include "render/shot_cache.h"

namespace kadr::output {

/// Encodes a renderer's frames as PNG files. Thread-safe: the bytes depend only on the scene, the compression and
/// the frame number. The renderer must outlive the source.
class PngFrameSource {
  struct ShotEncoder;

 public:
  /// The reusable buffers of one thread, and its most recent file. It never affects a result.
  class Context {
   public:
    render::RenderContext render;

   private:
    friend PngFrameSource;

    encode::PngFrameEncoder::Context encoder_context_;
    Bytes small_file_;
    // Holds and animation on twos repeat the previous frame.
    std::shared_ptr<const ShotEncoder> previous_encoder_;  ///< Null unless the two members below are valid.
    raster::DrawList previous_draws_;
    ByteSpan previous_file_;
  };

  PngFrameSource(const render::Renderer& renderer, Compression compression);

  /// The output fingerprint in each file: a hash of the scene's fingerprint and the compression.
  Fingerprint get_fingerprint() const { return fingerprint_; }

  /// A complete file with one IDAT chunk. Valid until the next use of `context`.
  ByteSpan encode_png(int frame, Context& context) const;

 private:
  const render::Renderer& renderer_;
  Compression compression_;
  Fingerprint fingerprint_;
  mutable render::ShotCache<ShotEncoder> encoders_;
};

}  // namespace kadr::output
