#pragma once

#include <optional>
#include <span>
#include <vector>

#include "raster/span_blitter.h"

namespace kadr::raster {

/// A mesh on the canvas. A triangle covers the pixels whose centres it contains, so shared edges leave no seam. Only
/// the outline is antialiased: half a pixel inward, and half a pixel outward by a fringe.
class PreparedMesh {
 public:
  /// Returns nullopt if the mesh is invisible. `texture` is the resident form of the mesh's texture.
  static std::optional<PreparedMesh> prepare_mesh(const MeshDraw& draw, const Texture& texture, Filter filter,
                                                  const PixelRect& canvas);

  const PixelRect& get_bounds() const { return bounds_; }
  const std::vector<PixelRect>& get_triangle_bounds() const { return triangle_bounds_; }
  void blit_spans(SpanBlitter& blitter) const;

 private:
  PreparedMesh(const MeshDraw& draw, const Texture& texture, Filter filter, const PixelRect& canvas);
  std::span<const OutlineEdge> get_antialiased_edges(std::size_t triangle) const;
  void compute_fringe();
  void add_interior_spans(std::size_t triangle, const PixelRect& rect, SpanBlitter& blitter) const;
  /// The rows that `edge` can antialias in `triangle`, as one bit per row of `rect`. Bit 0 is the top row.
  unsigned compute_edge_row_mask(const OutlineEdge& edge, std::size_t triangle, const PixelRect& rect) const;
  void add_fringe_spans(const OutlineEdge& edge, const PixelRect& rect, SpanBlitter& blitter) const;
  std::optional<Source> select_source(const Triangle& corners) const;

  const TexturedMesh* mesh_;
  const Texture* texture_;
  Filter filter_;
  std::vector<Vec2> vertices_;
  std::vector<Vec2> fringe_;                     ///< The outline's vertices, offset outward.
  std::vector<SegmentDistance> edge_distances_;  ///< One per outline edge.
  std::vector<PixelRect> triangle_bounds_;
  std::vector<Source> sources_;
  PixelRect bounds_;
};

}  // namespace kadr::raster
