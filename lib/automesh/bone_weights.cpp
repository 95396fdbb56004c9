#include "automesh/bone_weights.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "automesh/bone_partition.h"

namespace kadr::automesh {
namespace {

using Influence = VertexWeights::Influence;

/// Upper bound of the ratio of a path along grid edges to the Euclidean distance.
constexpr double kMaxEdgePathRatio = 1.5;
/// The blend radius in limb half-widths. Larger values make joints bulge.
constexpr double kBlendRadiusFactor = 0.7;

/// The boundary between the vertices of two bones.
struct BoneBoundary {
  /// The section of the boundary within one triangle.
  struct Crossing {
    Segment segment;
    raster::Triangle triangle;
  };
  std::vector<Crossing> crossings;
  double blend_radius = 0;  ///< Distance from the boundary, in pixels, within which both bones have weight.
};

/// Keyed by the two bone indices, in ascending order.
using BoneBoundaryMap = std::map<std::pair<std::uint32_t, std::uint32_t>, BoneBoundary>;

/// Bisects `edge`, which starts at a vertex of `first_bone` and ends at a vertex of `second_bone`.
Vec2 find_equidistant_point(Segment edge, const Segment& first_bone, const Segment& second_bone) {
  for (int iteration = 0; iteration < 10; ++iteration) {
    const Vec2 midpoint = interpolate_segment(edge, 0.5);
    const bool is_first_closer =
        compute_bone_distance(first_bone, midpoint) < compute_bone_distance(second_bone, midpoint);
    (is_first_closer ? edge.start : edge.end) = midpoint;
  }
  return interpolate_segment(edge, 0.5);
}

/// `min_half_width` limits the radius where a thin limb joins a wide one. The bone length limits it so that each short
/// bone of a chain keeps a rigid middle section.
double compute_blend_radius(const BoneBoundary& boundary, const Segment& first_bone, const Segment& second_bone,
                            double min_half_width) {
  double half_width = 0;
  for (const BoneBoundary::Crossing& crossing : boundary.crossings) {
    half_width = std::max({half_width, compute_distance(first_bone, crossing.segment.start),
                           compute_distance(first_bone, crossing.segment.end)});
  }
  const double min_bone_length = std::min(first_bone.get_length(), second_bone.get_length());
  return std::max(
      {std::min({kBlendRadiusFactor * half_width, min_half_width, 0.75 * min_bone_length}), 0.2 * half_width, 1.0});
}

BoneBoundaryMap find_bone_boundaries(const BonePartition& partition) {
  const auto& [mesh, bones, neighbours, half_widths, nearest_bones] = partition;
  BoneBoundaryMap boundaries;
  for (const raster::Triangle& triangle : mesh.triangles) {
    std::vector<std::pair<BoneBoundaryMap::key_type, Vec2>> edge_points;
    Vec2 point_sum;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::uint32_t start_bone = nearest_bones[triangle[i]];
      const std::uint32_t end_bone = nearest_bones[triangle[(i + 1) % 3]];
      if (start_bone == end_bone) continue;
      const Segment edge{mesh.vertices[triangle[i]], mesh.vertices[triangle[(i + 1) % 3]]};
      edge_points.emplace_back(std::minmax(start_bone, end_bone),
                               find_equidistant_point(edge, bones[start_bone], bones[end_bone]));
      point_sum += edge_points.back().second;
    }
    for (const auto& [bone_pair, point] : edge_points) {
      boundaries[bone_pair].crossings.push_back(
          {{point, point_sum / static_cast<double>(edge_points.size())}, triangle});
    }
  }
  for (auto& [bone_pair, boundary] : boundaries) {
    boundary.blend_radius = compute_blend_radius(boundary, bones[bone_pair.first], bones[bone_pair.second],
                                                 std::min(half_widths[bone_pair.first], half_widths[bone_pair.second]));
  }
  return boundaries;
}

/// Maps each vertex within `boundary.blend_radius`, measured through the mesh, to its distance divided by that radius.
std::map<std::uint32_t, double> find_blend_vertices(const BoneBoundary& boundary, const BonePartition& partition) {
  assert(boundary.blend_radius > 0);
  const std::vector<Vec2>& vertices = partition.mesh.vertices;
  using QueueEntry = std::tuple<double, double, std::uint32_t, std::size_t>;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue;
  const auto enqueue_vertex = [&](std::uint32_t vertex_index, std::size_t crossing_index, double path_length) {
    const double direct_distance = compute_distance(boundary.crossings[crossing_index].segment, vertices[vertex_index]);
    const double fraction = std::max(direct_distance, path_length / kMaxEdgePathRatio) / boundary.blend_radius;
    if (fraction < 1) queue.emplace(fraction, std::max(path_length, direct_distance), vertex_index, crossing_index);
  };
  for (std::size_t i = 0; i < boundary.crossings.size(); ++i) {
    for (const std::uint32_t vertex_index : boundary.crossings[i].triangle) enqueue_vertex(vertex_index, i, 0);
  }
  std::map<std::uint32_t, double> distance_fractions;
  while (!queue.empty()) {
    const auto [fraction, path_length, vertex_index, crossing_index] = queue.top();
    queue.pop();
    if (!distance_fractions.emplace(vertex_index, fraction).second) continue;
    for (const std::uint32_t neighbour : partition.neighbours[vertex_index]) {
      enqueue_vertex(neighbour, crossing_index,
                     path_length + compute_length(vertices[neighbour] - vertices[vertex_index]));
    }
  }
  return distance_fractions;
}

/// Returns the end point of either bone that is closest to the other bone.
Vec2 find_joint(const Segment& first, const Segment& second) {
  Segment shortest_link{first.start, second.start};
  for (const auto& [end_point, other_bone] : {std::pair(first.start, second), std::pair(first.end, second),
                                              std::pair(second.start, first), std::pair(second.end, first)}) {
    if (compute_distance(other_bone, end_point) < shortest_link.get_length())
      shortest_link = {end_point, find_closest_point(other_bone, end_point)};
  }
  return shortest_link.start;
}

/// Returns an adjacent bone's weight relative to the nearest bone's weight of 1, such that the normalized weights
/// follow a smoothstep across the boundary.
double compute_relative_weight(double distance_fraction) {
  const double t = (1 - distance_fraction) / 2;
  const double weight = t * t * (3 - 2 * t);
  return weight / (1 - weight);
}

/// Keeps the `kMaxInfluenceCount` largest weights and normalizes them. The largest discarded weight is subtracted
/// first, so that weights stay continuous across the mesh.
std::vector<Influence> select_influences(const std::map<std::uint32_t, double>& relative_weights) {
  std::vector<Influence> influences;
  influences.reserve(relative_weights.size());
  for (const auto& [bone_index, weight] : relative_weights) influences.push_back({bone_index, weight});
  std::ranges::stable_sort(influences, std::greater{}, &Influence::weight);
  if (influences.size() > kMaxInfluenceCount) {
    const double cutoff_weight = influences[kMaxInfluenceCount].weight * 0.99;
    influences.resize(kMaxInfluenceCount);
    for (Influence& influence : influences) influence.weight -= cutoff_weight;
  }
  double total_weight = 0;
  for (const Influence& influence : influences) total_weight += influence.weight;
  for (Influence& influence : influences) influence.weight /= total_weight;
  return influences;
}

Vec2 compute_mean_joint(std::span<const Influence> influences, std::span<const Segment> bones) {
  Vec2 weighted_sum;
  double total_weight = 0;
  for (std::size_t i = 0; i < influences.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double weight = influences[i].weight * influences[j].weight;
      weighted_sum += find_joint(bones[influences[i].bone_index], bones[influences[j].bone_index]) * weight;
      total_weight += weight;
    }
  }
  return total_weight > 0 ? weighted_sum / total_weight : Vec2{};
}

/// Returns one region for each bone boundary, covering its blend radius.
std::vector<RefinementRegion> find_refinement_regions(const TriangleMesh& mesh, std::span<const Segment> bones) {
  constexpr double kCellsPerBlendRadius = 3;
  std::vector<RefinementRegion> regions;
  for (const auto& [bone_pair, boundary] : find_bone_boundaries(partition_mesh(mesh, bones))) {
    Bounds bounds;
    const Vec2 margin{boundary.blend_radius, boundary.blend_radius};
    for (const BoneBoundary::Crossing& crossing : boundary.crossings) {
      bounds.expand_to_include(crossing.segment.start - margin);
      bounds.expand_to_include(crossing.segment.start + margin);
    }
    regions.push_back({bounds, boundary.blend_radius / kCellsPerBlendRadius});
  }
  return regions;
}

}  // namespace

std::vector<VertexWeights> compute_vertex_weights(const TriangleMesh& mesh, std::span<const Segment> bones) {
  const BonePartition partition = partition_mesh(mesh, bones);
  std::vector<std::map<std::uint32_t, double>> relative_weights(mesh.vertices.size());
  for (std::size_t i = 0; i < relative_weights.size(); ++i) relative_weights[i][partition.nearest_bones[i]] = 1;
  for (const auto& [bone_pair, boundary] : find_bone_boundaries(partition)) {
    for (const auto& [vertex_index, fraction] : find_blend_vertices(boundary, partition)) {
      for (const std::uint32_t bone_index : {bone_pair.first, bone_pair.second}) {
        double& relative_weight = relative_weights[vertex_index][bone_index];
        relative_weight = std::max(relative_weight, compute_relative_weight(fraction));
      }
    }
  }
  std::vector<VertexWeights> weights;
  for (const auto& bone_weights : relative_weights) {
    VertexWeights& vertex_weights = weights.emplace_back(VertexWeights{select_influences(bone_weights)});
    vertex_weights.joint = compute_mean_joint(vertex_weights.influences, bones);
  }
  return weights;
}

WeightedMesh build_weighted_mesh(const OccupancyGrid& grid, std::span<const Segment> bones) {
  TriangleMesh mesh = build_silhouette_mesh(grid, find_refinement_regions(build_silhouette_mesh(grid), bones));
  std::vector<VertexWeights> weights = compute_vertex_weights(mesh, bones);
  const auto compute_depth = [&](const raster::Triangle& triangle) {
    double weighted_sum = 0;
    for (const std::uint32_t vertex_index : triangle) {
      for (const auto& [bone_index, weight] : weights[vertex_index].influences) weighted_sum += bone_index * weight;
    }
    return weighted_sum;
  };
  std::ranges::stable_sort(mesh.triangles, {}, compute_depth);
  return {std::move(mesh), std::move(weights)};
}

}  // namespace kadr::automesh
