#pragma once

#include <span>
#include <vector>

#include "automesh/occupancy_grid.h"
#include "raster/textured_mesh.h"

namespace kadr::automesh {

/// A triangulation of a sprite, in sprite space (pixels).
struct TriangleMesh {
  std::vector<Vec2> vertices;
  std::vector<raster::Triangle> triangles;
};

/// A region in which the distance between adjacent vertices should be at most `spacing`.
struct RefinementRegion {
  Bounds bounds;
  double spacing = 0;
};

/// Covers each occupied square of `grid` exactly once. Adjacent cells share vertices only where occupied squares
/// connect them, so limbs separated by two transparent pixels can move independently.
TriangleMesh build_silhouette_mesh(const OccupancyGrid& grid, std::span<const RefinementRegion> regions = {});

}  // namespace kadr::automesh
