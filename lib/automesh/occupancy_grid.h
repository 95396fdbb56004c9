#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "image/bitmap.h"
#include "scene/layer.h"

namespace kadr::automesh {

/// Returns the bounds of the non-transparent texels of all `cels`, in sprite space (pixels).
PixelRect compute_content_bounds(std::span<const scene::Cel> cels);

/// The union of the coverage of a sprite's cels. Grid squares lie between texel centres, so a square is occupied
/// exactly if bilinear sampling in it can be non-transparent. A margin is added where it merges no components.
class OccupancyGrid {
 public:
  /// Each cel's `to_sprite` must be a translation.
  explicit OccupancyGrid(std::span<const scene::Cel> cels);

  PixelSize get_size() const { return occupancy_.get_size(); }
  std::size_t get_occupied_area() const { return occupied_area_; }

  /// False outside the grid.
  bool is_occupied(int x, int y) const {
    return x >= 0 && y >= 0 && x < occupancy_.get_width() && y < occupancy_.get_height() &&
           occupancy_.get_pixel(x, y) != 0;
  }

  /// Returns the number of 4-connected components in `area`, clamped to 2.
  int count_components(const PixelRect& area) const;

  /// Returns the top left corner of square (`x`, `y`) in sprite space.
  Vec2 get_corner_position(int x, int y) const {
    return origin_ + Vec2{static_cast<double>(x), static_cast<double>(y)};
  }

 private:
  void add_cel(const scene::Cel& cel, const PixelRect& content_bounds);
  void dilate_components(std::uint8_t generation);
  bool preserves_topology(int x, int y) const;

  image::Bitmap<std::uint8_t> occupancy_;  ///< 0 if empty, otherwise the generation that set the square.
  Vec2 origin_;
  std::size_t occupied_area_ = 0;
};

}  // namespace kadr::automesh
