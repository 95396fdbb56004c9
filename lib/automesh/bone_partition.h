#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "automesh/segment.h"
#include "automesh/silhouette_mesh.h"

namespace kadr::automesh {

/// The assignment of each vertex of `mesh` to one of `bones`. Both must outlive it.
struct BonePartition {
  const TriangleMesh& mesh;
  std::span<const Segment> bones;
  /// By vertex: the adjacent vertices, each listed once per triangle that contains the edge.
  std::vector<std::vector<std::uint32_t>> neighbours;
  std::vector<double> half_widths;           ///< By bone: distance from its midpoint to the nearest outline vertex.
  std::vector<std::uint32_t> nearest_bones;  ///< By vertex: an index into `bones`.
};

/// Assigns each vertex to the nearest bone that is not across a gap in the mesh, so that an arm bone does not capture
/// the adjacent torso. `bones` is not empty.
BonePartition partition_mesh(const TriangleMesh& mesh, std::span<const Segment> bones);

}  // namespace kadr::automesh
