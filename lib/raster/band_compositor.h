#pragma once

#include <deque>
#include <span>
#include <vector>

#include "raster/prepared_draw.h"
#include "raster/vector_shapes.h"

namespace kadr::raster {

/// Composites prepared draws into a band. Its only state is reusable buffers.
class BandCompositor {
 public:
  /// Blends `draws`, back to front, into the pixels of `band` within `clip_rect`.
  void composite_draws(std::span<const PreparedDraw* const> draws, Band& band, const PixelRect& clip_rect);

 private:
  /// The buffers of one nesting level of groups and masks.
  struct GroupBuffers {
    Band band;
    std::vector<const PreparedDraw*> draws;
  };

  /// `draws` share one mask.
  void composite_masked_draws(std::span<const PreparedDraw* const> draws, Band& band, const PixelRect& clip_rect);
  void composite_draw(const PreparedDraw& draw, Band& band, const Band* mask, const PixelRect& clip_rect);

  /// Composites `group` into a transparent band at the position of `parent_band`, and passes it to `consume_band`.
  template <typename ConsumeBand>
  void composite_group(const PreparedGroup& group, const Band& parent_band, const PixelRect& clip_rect,
                       ConsumeBand consume_band);

  SpanBlitter blitter_;
  WindingRows winding_rows_;
  std::deque<GroupBuffers> group_stack_;
  std::size_t depth_ = 0;
};

/// The reusable buffers of one rasterizing thread.
struct RasterContext {
  BandCompositor compositor;
  Band band;
};

}  // namespace kadr::raster
