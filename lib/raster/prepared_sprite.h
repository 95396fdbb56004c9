#pragma once

#include <array>
#include <optional>

#include "raster/convex_hull.h"
#include "raster/span_blitter.h"

namespace kadr::raster {

/// A sprite on the canvas, with the cheapest applicable sampler selected.
class PreparedSprite {
 public:
  /// Returns nullopt if the sprite is invisible. `draw.texture` is resident.
  static std::optional<PreparedSprite> prepare_sprite(const SpriteDraw& draw, Filter filter, const PixelRect& canvas);

  const PixelRect& get_bounds() const { return bounds_; }
  /// Whether every pixel of `rect` is opaque.
  bool occludes_rect(const PixelRect& rect) const;
  void blit_spans(SpanBlitter& blitter) const;

 private:
  PreparedSprite(const Source& source, const TextureLevel& level, const Affine& to_texels, PixelSize size);
  static std::optional<PreparedSprite> prepare_unscaled(const TextureLevel& level, Vec2 corner, Filter filter,
                                                        const PixelRect& canvas);
  void compute_outline(const Affine& to_canvas, Vec2 texel_size, Filter filter, const PixelRect& canvas);

  double compute_coverage(int x, int y) const;
  void add_run_spans(const AlignedSource& source, SpanBlitter& blitter) const;
  void add_outline_spans(SpanBlitter& blitter) const;

  Source source_;
  const TextureLevel* level_;
  Affine to_texels_;
  Vec2 size_;
  Vec2 pixels_per_texel_;
  PixelRect bounds_;
  std::array<Vec2, 4> quad_;  ///< The texture's rectangle on the canvas, including the antialiased fringe.
  ConvexHull hull_;
  bool is_clipped_by_quad_ = false;
  bool has_antialiased_edges_ = false;
};

}  // namespace kadr::raster
