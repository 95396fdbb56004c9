#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/trig.h"
#include "raster/compositor.h"

namespace kadr::raster {

inline constexpr Rgba kOpaqueWhite{255, 255, 255, 255};
inline constexpr Rgba kOpaqueBlack{0, 0, 0, 255};

inline Draw make_sprite(const Texture& texture, const Affine& to_canvas, const CompositeOptions& options = {}) {
  return {SpriteDraw{&texture, to_canvas}, options};
}

inline Draw make_rectangle(Vec2 min, Vec2 max, const CompositeOptions& options = {}) {
  return {PolygonDraw{{min, {max.x, min.y}, max, {min.x, max.y}}}, options};
}

inline Affine make_transform(Vec2 position, double degrees, Vec2 scale = {1, 1}) {
  return Affine::make_translation(position) * Affine::make_rotation(make_unit_vector(degrees)) *
         Affine::make_scaling(scale);
}

/// The sum of all alpha values, in pixels.
inline double sum_coverage(const image::RgbaImage& pixels) {
  double area = 0;
  for (const Rgba pixel : pixels.get_pixels()) area += pixel.a / 255.0;
  return area;
}

/// A grid of `cell_count` by `cell_count` quads over the whole texture, with two triangles each.
inline TexturedMesh make_grid_mesh(std::shared_ptr<const Texture> texture, std::uint32_t cell_count) {
  std::vector<Vec2> texels;
  std::vector<Triangle> triangles;
  for (std::uint32_t y = 0; y <= cell_count; ++y) {
    for (std::uint32_t x = 0; x <= cell_count; ++x) {
      texels.push_back(Vec2{1.0 * x * texture->get_size().width, 1.0 * y * texture->get_size().height} / cell_count);
      const std::uint32_t corner = y * (cell_count + 1) + x;
      if (x == cell_count || y == cell_count) continue;
      triangles.push_back({corner, corner + 1, corner + cell_count + 2});
      triangles.push_back({corner, corner + cell_count + 1, corner + cell_count + 2});
    }
  }
  return {std::move(texture), texels, triangles};
}

inline MeshDraw make_mesh_draw(const TexturedMesh& mesh, const Affine& to_canvas) {
  return {&mesh, to_canvas.map_points(mesh.get_texture_coordinates())};
}

}  // namespace kadr::raster
