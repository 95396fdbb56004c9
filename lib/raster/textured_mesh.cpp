#include "raster/textured_mesh.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <tuple>
#include <utility>

#include "raster/scan_conversion.h"

namespace kadr::raster {
namespace {

/// For each vertex, the first vertex with equal texture coordinates. A seam of duplicates is not an outline.
std::vector<std::uint32_t> weld_vertices(const std::vector<Vec2>& texture_coordinates) {
  std::vector<std::uint32_t> order(texture_coordinates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(texture_coordinates[a].x, texture_coordinates[a].y, a) <
           std::tie(texture_coordinates[b].x, texture_coordinates[b].y, b);
  });
  std::vector<std::uint32_t> welded_indices(texture_coordinates.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool is_duplicate = i > 0 && texture_coordinates[order[i]] == texture_coordinates[order[i - 1]];
    welded_indices[order[i]] = is_duplicate ? welded_indices[order[i - 1]] : order[i];
  }
  return welded_indices;
}

bool crosses_visible_texels(const TextureLevel& level, Vec2 from, Vec2 to) {
  // Mesh outlines often cross the outer quarter of the image's antialiased edge, where aliasing is invisible.
  const double alpha_threshold = level.get_alpha_bound() / 4.0;
  const auto [width, height] = level.get_size();
  const double distance = compute_length(to - from);
  if (!(distance < 2.0 * (width + height))) return true;

  const int step_count = static_cast<int>(distance) + 1;
  for (int step = 0; step <= step_count; ++step) {
    const Vec2 point = from + (to - from) * step / step_count;
    if (point.x < -0.5 || point.y < -0.5 || point.x >= width + 0.5 || point.y >= height + 0.5) continue;
    const int x = static_cast<int>(point.x + 0.5);
    const int y = static_cast<int>(point.y + 0.5);
    const auto interpolate = [](double a, double b, double fraction) { return a + (b - a) * fraction; };
    const auto sample_row = [&](int row) {
      return interpolate(level.get_row(row)[x - 1].a, level.get_row(row)[x].a, point.x + 0.5 - x);
    };
    if (interpolate(sample_row(y - 1), sample_row(y), point.y + 0.5 - y) > alpha_threshold) return true;
  }
  return false;
}

}  // namespace

TexturedMesh::TexturedMesh(std::shared_ptr<const Texture> texture, std::vector<Vec2> texture_coordinates,
                           std::vector<Triangle> triangles)
    : texture_(std::move(texture)),
      texture_coordinates_(std::move(texture_coordinates)),
      triangles_(std::move(triangles)) {
  constexpr double kTolerance = 0.01;
  const Bounds bounds = compute_bounds(texture_coordinates_);
  const PixelSize size = texture_->get_size();
  if (std::max({-bounds.min.x, -bounds.min.y, bounds.max.x - size.width, bounds.max.y - size.height}) > kTolerance) {
    border_ = Border::transparent;
  }
  find_outline();
  find_adjacent_edges();
}

void TexturedMesh::find_outline() {
  const std::shared_ptr<const Texture> pinned_texture = texture_->pin_texels();
  const TextureLevel& level = pinned_texture->get_level({}, border_);
  const std::vector<std::uint32_t> welded_indices = weld_vertices(texture_coordinates_);
  std::vector<std::pair<std::uint64_t, OutlineEdge>> edges;
  edges.reserve(3 * triangles_.size());
  for (std::uint32_t index = 0; index < triangles_.size(); ++index) {
    const Triangle& corners = triangles_[index];
    assert(std::ranges::max(corners) < texture_coordinates_.size());
    for (int i = 0; i < 3; ++i) {
      const OutlineEdge edge{index, corners[i], corners[(i + 1) % 3], corners[(i + 2) % 3]};
      const auto [min_index, max_index] = std::minmax(welded_indices[edge.from], welded_indices[edge.to]);
      edges.emplace_back(std::uint64_t{min_index} << 32 | max_index, edge);
    }
  }
  std::sort(edges.begin(), edges.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto& [key, edge] = edges[i];
    const bool is_shared = (i > 0 && edges[i - 1].first == key) || (i + 1 < edges.size() && edges[i + 1].first == key);
    if (is_shared || !crosses_visible_texels(level, texture_coordinates_[edge.from], texture_coordinates_[edge.to]))
      continue;
    outline_.push_back(edge);
    outline_.back().index = outline_.size() - 1;
  }
}

void TexturedMesh::find_adjacent_edges() {
  // A manifold outline has two edges per vertex. Additional edges are listed only for their own triangles.
  constexpr std::size_t kMaxEdgesPerVertex = 2;
  std::vector<std::vector<const OutlineEdge*>> edges_by_vertex(texture_coordinates_.size());
  std::vector<std::vector<const OutlineEdge*>> edges_by_triangle(triangles_.size());
  for (const OutlineEdge& edge : outline_) {
    edges_by_triangle[edge.triangle].push_back(&edge);
    for (const std::uint32_t vertex : {edge.from, edge.to}) {
      if (edges_by_vertex[vertex].size() < kMaxEdgesPerVertex) edges_by_vertex[vertex].push_back(&edge);
    }
  }
  for (std::size_t index = 0; index < triangles_.size(); ++index) {
    std::vector<const OutlineEdge*>& edges = edges_by_triangle[index];
    for (const std::uint32_t corner : triangles_[index]) edges.append_range(edges_by_vertex[corner]);
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (const OutlineEdge* edge : edges) adjacent_edges_.push_back(*edge);
    adjacent_edge_offsets_.push_back(adjacent_edges_.size());
  }
}

}  // namespace kadr::raster
