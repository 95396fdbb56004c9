#include "raster/prepared_mesh.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <numbers>

#include "raster/sampling.h"

namespace kadr::raster {
namespace {

std::array<Vec2, 3> get_corners(const Triangle& triangle, const std::vector<Vec2>& points) {
  return {points[triangle[0]], points[triangle[1]], points[triangle[2]]};
}

/// Maps the unit triangle onto `corners`.
Affine make_triangle_transform(const std::array<Vec2, 3>& corners) {
  return {corners[1] - corners[0], corners[2] - corners[0], corners[0]};
}

}  // namespace

std::optional<PreparedMesh> PreparedMesh::prepare_mesh(const MeshDraw& draw, const Texture& texture, Filter filter,
                                                       const PixelRect& canvas) {
  assert(draw.vertices.size() == draw.mesh->get_texture_coordinates().size());
  if (!std::ranges::all_of(draw.vertices, is_drawable)) return {};
  if (compute_pixel_bounds(compute_bounds(draw.vertices), 2, canvas).is_empty()) return {};
  return PreparedMesh(draw, texture, filter, canvas);
}

PreparedMesh::PreparedMesh(const MeshDraw& draw, const Texture& texture, Filter filter, const PixelRect& canvas)
    : mesh_(draw.mesh), texture_(&texture), filter_(filter), vertices_(draw.vertices) {
  for (Vec2& vertex : vertices_) vertex = snap_to_subpixel_grid(vertex);
  if (filter == Filter::bilinear && !mesh_->get_outline().empty()) compute_fringe();

  sources_.reserve(mesh_->get_triangles().size());
  triangle_bounds_.reserve(mesh_->get_triangles().size());
  for (const Triangle& triangle : mesh_->get_triangles()) {
    const double margin = get_antialiased_edges(triangle_bounds_.size()).empty() ? 0 : 0.5;
    const PixelRect bounds = compute_pixel_bounds(compute_bounds(get_corners(triangle, vertices_)), margin, canvas);
    const std::optional<Source> source = bounds.is_empty() ? std::nullopt : select_source(triangle);
    sources_.push_back(source.value_or(Source()));
    triangle_bounds_.push_back(source ? bounds : PixelRect{});
    bounds_ = bounds_ | triangle_bounds_.back();
  }
}

std::span<const OutlineEdge> PreparedMesh::get_antialiased_edges(std::size_t triangle) const {
  return fringe_.empty() ? std::span<const OutlineEdge>() : mesh_->get_adjacent_edges(triangle);
}

void PreparedMesh::compute_fringe() {
  fringe_.resize(vertices_.size());
  for (const OutlineEdge& edge : mesh_->get_outline()) {
    const Vec2 direction = edge_distances_.emplace_back(vertices_[edge.from], vertices_[edge.to]).get_direction();
    const double side = cross(direction, vertices_[edge.opposite] - vertices_[edge.from]);
    if (side == 0) continue;
    const Vec2 outward_normal = make_perpendicular(side > 0 ? -direction : direction);
    fringe_[edge.from] += outward_normal;
    fringe_[edge.to] += outward_normal;
  }
  for (std::size_t i = 0; i < fringe_.size(); ++i) {
    // The mitre of two unit normals, half a pixel from both edges, limited at a sharp corner.
    fringe_[i] = snap_to_subpixel_grid(vertices_[i] + fringe_[i] / std::max(dot(fringe_[i], fringe_[i]), 0.5));
  }
}

std::optional<Source> PreparedMesh::select_source(const Triangle& corners) const {
  const std::optional<Affine> to_unit = make_triangle_transform(get_corners(corners, vertices_)).compute_inverse();
  if (!to_unit) return {};
  const Affine to_texels = make_triangle_transform(get_corners(corners, mesh_->get_texture_coordinates())) * *to_unit;
  // Skinning compresses some triangles, which would look blurred beside their neighbours. So a mesh uses the base level
  // up to a minification of 2, where bilinear filtering still reads every texel.
  const auto sampling = select_sampling(*texture_, to_texels, filter_, mesh_->get_border(), std::numbers::sqrt2);
  return sampling ? std::optional(sampling->source) : std::nullopt;
}

void PreparedMesh::blit_spans(SpanBlitter& blitter) const {
  const PixelRect clip_rect = blitter.get_clip_rect();
  for (std::size_t triangle = 0; triangle < triangle_bounds_.size(); ++triangle) {
    const PixelRect& bounds = triangle_bounds_[triangle];
    if (bounds.top >= clip_rect.bottom || bounds.bottom <= clip_rect.top || (bounds & clip_rect).is_empty()) continue;
    // Keep the triangle's full width, or the antialiased ends would depend on `clip_rect`.
    const PixelRect rect{bounds.left, std::max(bounds.top, clip_rect.top), bounds.right,
                         std::min(bounds.bottom, clip_rect.bottom)};
    add_interior_spans(triangle, rect, blitter);
    for (const OutlineEdge& edge : get_antialiased_edges(triangle)) {
      if (edge.triangle == triangle) add_fringe_spans(edge, rect, blitter);
    }
    blitter.blend_batch(sources_[triangle]);
  }
}

void PreparedMesh::add_interior_spans(std::size_t triangle, const PixelRect& rect, SpanBlitter& blitter) const {
  ConvexRows rows = ConvexRows::from_polygon(get_corners(mesh_->get_triangles()[triangle], vertices_), rect);
  const std::span<const OutlineEdge> edges = get_antialiased_edges(triangle);
  unsigned antialiased_rows = 0;
  for (const OutlineEdge& edge : edges) antialiased_rows |= compute_edge_row_mask(edge, triangle, rect);
  for (; antialiased_rows != 0; antialiased_rows &= antialiased_rows - 1) {
    const int y = rect.top + std::countr_zero(antialiased_rows);
    rows.set_columns(y, blitter.add_antialiased_ends(y, rows[y], [&](int x) {
      double min_squared_distance = 0.25;
      for (const OutlineEdge& edge : edges)
        min_squared_distance = std::min(min_squared_distance,
                                        edge_distances_[edge.index].compute_squared_distance(get_pixel_centre(x, y)));
      return min_squared_distance < 0.25 ? 0.5 + std::sqrt(min_squared_distance) : 1;
    }));
  }
  blitter.add_rows(rect.top, rect.bottom, SpanKind::covered, [&](int y) { return rows[y]; });
}

unsigned PreparedMesh::compute_edge_row_mask(const OutlineEdge& edge, std::size_t triangle,
                                             const PixelRect& rect) const {
  const auto compute_row_mask = [&rect](double top, double bottom) {
    const auto get_row_bit = [&rect](double y) {
      return 1U << (find_first_pixel(y, rect.top, rect.bottom) - rect.top);
    };
    return get_row_bit(bottom + 0.5) - get_row_bit(top - 0.5);
  };
  const auto [top, bottom] = std::minmax(vertices_[edge.from].y, vertices_[edge.to].y);
  // Another triangle's edge is near this triangle only at an endpoint.
  return edge.triangle == triangle ? compute_row_mask(top, bottom)
                                   : compute_row_mask(top - 1, top + 1) | compute_row_mask(bottom - 1, bottom + 1);
}

void PreparedMesh::add_fringe_spans(const OutlineEdge& edge, const PixelRect& rect, SpanBlitter& blitter) const {
  const std::array quad{vertices_[edge.from], vertices_[edge.to], fringe_[edge.to], fringe_[edge.from]};
  const ConvexRows rows = ConvexRows::from_polygon(quad, rect);
  for (int y = rect.top; y < rect.bottom; ++y) {
    const Columns columns = rows[y];
    for (int x = columns.left; x < columns.right; ++x) {
      blitter.get_coverage_band().get_row(y)[x] = quantize_coverage(
          0.5 - std::sqrt(edge_distances_[edge.index].compute_squared_distance(get_pixel_centre(x, y))));
    }
  }
  blitter.add_rows(rect.top, rect.bottom, SpanKind::partial_coverage, [&](int y) { return rows[y]; });
}

}  // namespace kadr::raster
