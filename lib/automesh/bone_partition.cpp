#include "automesh/bone_partition.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <functional>
#include <limits>
#include <queue>
#include <set>
#include <tuple>
#include <utility>

namespace kadr::automesh {
namespace {

using AdjacencyList = decltype(BonePartition::neighbours);

/// The distance from a bone, in half-widths, beyond which `kDetourCost` applies.
constexpr double kMaxLimbRadius = 1.3;
/// The cost per pixel of a detour or of distance beyond `kMaxLimbRadius`. Direct distance costs 1.
constexpr double kDetourCost = 4;
/// The fraction of a bone that is ignored at each end, where it may overlap another limb.
constexpr double kBoneTrimFraction = 0.1;
constexpr double kInfiniteDistance = std::numeric_limits<double>::infinity();

std::uint32_t find_min_index(const auto& items, const auto& compute_key) {
  return static_cast<std::uint32_t>(std::ranges::min_element(items, {}, compute_key) - items.begin());
}

AdjacencyList build_adjacency_list(const TriangleMesh& mesh) {
  AdjacencyList neighbours(mesh.vertices.size());
  for (const raster::Triangle& triangle : mesh.triangles) {
    for (std::size_t i = 0; i < 3; ++i) {
      neighbours[triangle[i]].push_back(triangle[(i + 1) % 3]);
      neighbours[triangle[(i + 1) % 3]].push_back(triangle[i]);
    }
  }
  return neighbours;
}

bool intersects_triangle(const Segment& segment, const TriangleMesh& mesh, const raster::Triangle& triangle) {
  double entry_t = 0;
  double exit_t = 1;
  const std::array corners{mesh.vertices[triangle[0]], mesh.vertices[triangle[1]], mesh.vertices[triangle[2]]};
  const double winding = cross(corners[1] - corners[0], corners[2] - corners[0]);
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec2 inward_normal = make_perpendicular(corners[(i + 1) % 3] - corners[i]) * winding;
    const double start_distance = dot(inward_normal, segment.start - corners[i]);
    const double end_distance = dot(inward_normal, segment.end - corners[i]);
    if (start_distance < 0 && end_distance < 0) return false;
    if (start_distance < 0) entry_t = std::max(entry_t, start_distance / (start_distance - end_distance));
    if (end_distance < 0) exit_t = std::min(exit_t, start_distance / (start_distance - end_distance));
  }
  return winding != 0 && entry_t <= exit_t;
}

/// Returns the vertices of the triangles that the trimmed `bone` intersects, or else the vertex nearest to it.
std::vector<std::uint32_t> find_seed_vertices(const TriangleMesh& mesh, const Segment& bone) {
  const Segment trimmed_bone = trim_segment(bone, kBoneTrimFraction);
  std::vector<std::uint32_t> seed_vertices;
  for (const raster::Triangle& triangle : mesh.triangles) {
    if (intersects_triangle(trimmed_bone, mesh, triangle)) seed_vertices.append_range(triangle);
  }
  if (!seed_vertices.empty() || mesh.vertices.empty()) return seed_vertices;
  return {find_min_index(mesh.vertices, [&](Vec2 point) { return compute_distance(trimmed_bone, point); })};
}

std::vector<double> compute_half_widths(const TriangleMesh& mesh, const AdjacencyList& neighbours,
                                        std::span<const Segment> bones) {
  std::vector<double> half_widths(bones.size(), kInfiniteDistance);
  for (std::size_t vertex_index = 0; vertex_index < neighbours.size(); ++vertex_index) {
    // Skip interior vertices: each of their edges is listed by two triangles.
    const std::vector<std::uint32_t>& adjacent_vertices = neighbours[vertex_index];
    if (2 * std::set(adjacent_vertices.begin(), adjacent_vertices.end()).size() <= adjacent_vertices.size()) continue;
    for (std::size_t i = 0; i < bones.size(); ++i) {
      half_widths[i] =
          std::min(half_widths[i], compute_length(mesh.vertices[vertex_index] - interpolate_segment(bones[i], 0.5)));
    }
  }
  return half_widths;
}

/// A candidate assignment of a vertex to a bone, propagated along mesh edges from `seed_point` on the bone.
struct Candidate {
  double cost = 0;
  double axial_distance = 0;  ///< From `seed_point` to the vertex's projection onto the bone.
  std::uint32_t vertex_index = 0;
  std::uint32_t bone_index = 0;
  double detour = 0;  ///< Maximum along the path of `axial_distance` minus the edge length.
  Vec2 seed_point;

  friend bool operator>(const Candidate& a, const Candidate& b) {
    return std::tie(a.cost, a.axial_distance, a.vertex_index, a.bone_index, a.detour, a.seed_point.x, a.seed_point.y) >
           std::tie(b.cost, b.axial_distance, b.vertex_index, b.bone_index, b.detour, b.seed_point.x, b.seed_point.y);
  }

  Candidate propagate_to(std::uint32_t neighbour, const TriangleMesh& mesh, const Segment& segment,
                         double half_width) const {
    const Vec2 position = mesh.vertices[neighbour];
    const double bone_distance = compute_bone_distance(segment, position);
    Candidate candidate = *this;
    candidate.vertex_index = neighbour;
    candidate.axial_distance =
        compute_length(find_closest_point(trim_segment(segment, kBoneTrimFraction), position) - seed_point);
    candidate.detour =
        std::max(detour, candidate.axial_distance - compute_length(position - mesh.vertices[vertex_index]));
    candidate.cost =
        bone_distance + kDetourCost * (candidate.detour + std::max(0.0, bone_distance - kMaxLimbRadius * half_width));
    return candidate;
  }
};

}  // namespace

BonePartition partition_mesh(const TriangleMesh& mesh, std::span<const Segment> bones) {
  assert(!bones.empty());
  AdjacencyList neighbours = build_adjacency_list(mesh);
  std::vector<double> half_widths = compute_half_widths(mesh, neighbours, bones);
  std::vector<std::uint32_t> nearest_bones(mesh.vertices.size());
  std::vector<double> costs(mesh.vertices.size(), kInfiniteDistance);
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  for (std::uint32_t i = 0; i < bones.size(); ++i) {
    for (const std::uint32_t vertex_index : find_seed_vertices(mesh, bones[i])) {
      const Vec2 position = mesh.vertices[vertex_index];
      queue.push({compute_bone_distance(bones[i], position), 0, vertex_index, i, 0,
                  find_closest_point(trim_segment(bones[i], kBoneTrimFraction), position)});
    }
  }
  while (!queue.empty()) {
    const Candidate candidate = queue.top();
    queue.pop();
    if (candidate.cost >= costs[candidate.vertex_index]) continue;
    costs[candidate.vertex_index] = candidate.cost;
    nearest_bones[candidate.vertex_index] = candidate.bone_index;
    for (const std::uint32_t neighbour : neighbours[candidate.vertex_index]) {
      const Candidate next_candidate =
          candidate.propagate_to(neighbour, mesh, bones[candidate.bone_index], half_widths[candidate.bone_index]);
      if (next_candidate.cost < costs[neighbour]) queue.push(next_candidate);
    }
  }

  // A connected component that contains no seed vertex falls back to the direct distance.
  for (std::size_t i = 0; i < nearest_bones.size(); ++i) {
    if (costs[i] != kInfiniteDistance) continue;
    nearest_bones[i] =
        find_min_index(bones, [&](const Segment& bone) { return compute_bone_distance(bone, mesh.vertices[i]); });
  }
  return {mesh, bones, std::move(neighbours), std::move(half_widths), std::move(nearest_bones)};
}

}  // namespace kadr::automesh
