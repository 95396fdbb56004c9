#pragma once

#include <optional>

#include "raster/spans.h"

namespace kadr::raster {

/// The number of texels that one pixel spans, along each axis of the texture.
inline Vec2 compute_minification(const Affine& to_texels) {
  return {compute_length({to_texels.x_axis.x, to_texels.y_axis.x}),
          compute_length({to_texels.x_axis.y, to_texels.y_axis.y})};
}

struct Sampling {
  Source source;
  const TextureLevel* coarsest_level;  ///< Of the levels that `source` reads, the one with the widest footprint.
  Vec2 coarsest_texel_size;            ///< In base-level texels.
};

/// Selects the filter, and the mip levels that prevent aliasing. `sharpness` multiplies the minification at which each
/// coarser level starts. Returns nullopt if `to_texels` exceeds the range of `is_drawable`.
std::optional<Sampling> select_sampling(const Texture& texture, const Affine& to_texels, Filter filter, Border border,
                                        double sharpness = 1);

}  // namespace kadr::raster
