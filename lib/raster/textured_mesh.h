#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "raster/texture.h"

namespace kadr::raster {

using Triangle = std::array<std::uint32_t, 3>;

/// An edge that belongs to only one triangle and crosses visible texels, and so needs antialiasing.
struct OutlineEdge {
  std::uint32_t triangle;
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t opposite;   ///< The triangle's third vertex.
  std::uint32_t index = 0;  ///< In the outline.
};

/// The constant data of a mesh: its texture, texture coordinates and topology.
class TexturedMesh {
 public:
  /// `texture_coordinates` has one entry per vertex, in texels. Samples outside the texture are transparent.
  TexturedMesh(std::shared_ptr<const Texture> texture, std::vector<Vec2> texture_coordinates,
               std::vector<Triangle> triangles);

  const Texture& get_texture() const { return *texture_; }
  const std::vector<Vec2>& get_texture_coordinates() const { return texture_coordinates_; }
  const std::vector<Triangle>& get_triangles() const { return triangles_; }
  Border get_border() const { return border_; }

  const std::vector<OutlineEdge>& get_outline() const { return outline_; }
  /// The outline edges that share at least one vertex with `triangle`.
  std::span<const OutlineEdge> get_adjacent_edges(std::size_t triangle) const {
    return std::span(adjacent_edges_)
        .subspan(adjacent_edge_offsets_[triangle],
                 adjacent_edge_offsets_[triangle + 1] - adjacent_edge_offsets_[triangle]);
  }

 private:
  void find_outline();
  void find_adjacent_edges();

  std::shared_ptr<const Texture> texture_;
  std::vector<Vec2> texture_coordinates_;
  std::vector<Triangle> triangles_;
  Border border_ = Border::repeat_edge;
  std::vector<OutlineEdge> outline_;
  std::vector<OutlineEdge> adjacent_edges_;
  std::vector<std::uint32_t> adjacent_edge_offsets_{0};
};

}  // namespace kadr::raster
