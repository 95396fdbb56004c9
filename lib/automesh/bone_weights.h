#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "automesh/segment.h"
#include "automesh/silhouette_mesh.h"

namespace kadr::automesh {

inline constexpr std::size_t kMaxInfluenceCount = 4;

struct VertexWeights {
  struct Influence {
    std::uint32_t bone_index = 0;  ///< Index into the `bones` argument.
    double weight = 0;
  };
  /// In descending order of weight. The weights are positive and sum to 1.
  std::vector<Influence> influences;
  /// The centre of rotation, if there are several influences.
  Vec2 joint;
};

/// Binds each vertex to the nearest bone that is reachable through the mesh, and blends adjacent bones over a band of
/// about the limb's width. `bones` is not empty.
std::vector<VertexWeights> compute_vertex_weights(const TriangleMesh& mesh, std::span<const Segment> bones);

struct WeightedMesh {
  TriangleMesh mesh;
  std::vector<VertexWeights> weights;
};

/// Builds a silhouette mesh that is refined at the joints. Triangles are sorted so that later bones are drawn on top.
WeightedMesh build_weighted_mesh(const OccupancyGrid& grid, std::span<const Segment> bones);

}  // namespace kadr::automesh
