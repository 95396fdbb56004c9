#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "image/region.h"
#include "raster/prepared_draw.h"

namespace kadr::raster {

/// The suffix of `draws` that starts at the last draw that occludes the whole canvas.
std::span<const Draw> skip_occluded_draws(std::span<const Draw> draws, PixelSize canvas_size);

/// Finds a common subsequence of a reference draw list and other draw lists, greedily.
class DrawMatcher {
 public:
  static constexpr std::size_t kNoMatch = -1;

  /// `reference` must outlive the matcher.
  explicit DrawMatcher(std::span<const Draw> reference);

  /// For each of `draws`, the index of an equal reference draw, or `kNoMatch`. The indices ascend.
  std::vector<std::size_t> match_draws(std::span<const Draw> draws) const;

 private:
  std::size_t find_match(const Draw& draw, std::size_t min_index) const;

  std::span<const Draw> reference_;
  std::unordered_map<std::size_t, std::vector<std::size_t>> indices_by_hash_;
};

/// Adds the pixels that `draw` can change to `damage`, extended right and down by `margin` pixels.
void add_draw_damage(const PreparedDraw& draw, int margin, image::Region& damage);

/// The draws of both lists that are not in their common subsequence.
std::vector<const Draw*> diff_draws(std::span<const Draw> before, std::span<const Draw> after);

/// A region that contains every pixel that `draws` can change.
image::Region compute_footprint(std::span<const Draw* const> draws, PixelSize canvas_size);

/// A region that contains every pixel in which the two draw lists differ.
image::Region compute_damage(const DrawList& previous_draws, const DrawList& draws, PixelSize canvas_size);

}  // namespace kadr::raster
