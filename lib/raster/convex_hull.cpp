#include "raster/convex_hull.h"

#include <algorithm>
#include <cmath>

namespace kadr::raster {

ConvexHull::ConvexHull(const TextureLevel& level, const Affine& to_canvas) {
  for (std::size_t side = 0; side < strips_.size(); ++side) {
    const Vec2 vertex = to_canvas.map_point(level.get_hull()[side]);
    const Vec2 opposite_vertex = to_canvas.map_point(level.get_hull()[side + strips_.size()]);
    bounds_.expand_to_include(vertex);
    bounds_.expand_to_include(opposite_vertex);
    const Vec2 direction = to_canvas.map_vector(make_perpendicular(kHullNormals[side]));
    // `bounds_` replaces a nearly horizontal strip.
    if (std::abs(direction.y) * 1000 <= std::abs(direction.x)) continue;
    const double slope = direction.x / direction.y;
    const double intercept = vertex.x - slope * vertex.y;
    const double opposite_intercept = opposite_vertex.x - slope * opposite_vertex.y;
    strips_[strip_count_++] = {std::min(intercept, opposite_intercept), std::max(intercept, opposite_intercept), slope};
  }
}

}  // namespace kadr::raster
