#include "raster/draw_list.h"

#include <algorithm>
#include <optional>

#include "raster/sampling.h"
#include "raster/vector_shapes.h"

namespace kadr::raster {
namespace {

Bounds expand_bounds(const Bounds& bounds, Vec2 margin) { return {bounds.min - margin, bounds.max + margin}; }

Bounds compute_shape_bounds(const SpriteDraw& sprite) {
  const PixelRect content = sprite.texture->get_content_bounds();
  const std::optional<Affine> to_texels = sprite.to_canvas.compute_inverse();
  if (content.is_empty() || !to_texels) return {};
  // Filtering spreads content by half a texel. A mip level's texels are larger, and may extend past the texture.
  const auto compute_spread = [](double minification) { return minification > 1.4 ? 2.25 * minification : 0.5; };
  const Vec2 minification = compute_minification(*to_texels);
  const PixelSize size = sprite.texture->get_size();
  const Vec2 min{std::max(content.left - compute_spread(minification.x), 0.0),
                 std::max(content.top - compute_spread(minification.y), 0.0)};
  const Vec2 max{std::min<double>(content.right + compute_spread(minification.x), size.width),
                 std::min<double>(content.bottom + compute_spread(minification.y), size.height)};
  Bounds bounds;
  for (const Vec2 corner : {min, Vec2{max.x, min.y}, max, Vec2{min.x, max.y}}) {
    bounds.expand_to_include(sprite.to_canvas.map_point(corner));
  }
  return expand_bounds(bounds, {0.5, 0.5});
}

Bounds compute_shape_bounds(const MeshDraw& mesh) { return compute_bounds(mesh.vertices); }
Bounds compute_shape_bounds(const PolygonDraw& polygon) { return compute_bounds(polygon.points); }
Bounds compute_shape_bounds(const GroupDraw& group) { return compute_bounds(group.children); }

Bounds compute_shape_bounds(const StrokeDraw& stroke) {
  Bounds bounds;
  for (const StrokeDraw::Line& line : stroke.lines) bounds.expand_to_include(compute_bounds(line));
  return bounds;
}

}  // namespace

bool operator==(const GroupDraw& a, const GroupDraw& b) { return a.children == b.children; }

bool operator==(const Draw& a, const Draw& b) {
  return a.content == b.content && a.composite == b.composite &&
         (a.mask == b.mask || (a.mask && b.mask && a.mask->source == b.mask->source));
}

Bounds compute_bounds(const DrawList& draws) {
  Bounds total_bounds;
  for (const Draw& draw : draws) {
    if (convert_to_rgba(draw.composite.color).a == 0) continue;
    Bounds bounds = std::visit([](const auto& shape) { return compute_shape_bounds(shape); }, draw.content);
    if (draw.mask) {
      const Bounds mask_bounds = compute_bounds(draw.mask->source);
      bounds = {{std::max(bounds.min.x, mask_bounds.min.x), std::max(bounds.min.y, mask_bounds.min.y)},
                {std::min(bounds.max.x, mask_bounds.max.x), std::min(bounds.max.y, mask_bounds.max.y)}};
    }
    total_bounds.expand_to_include(bounds);
  }
  return total_bounds;
}

}  // namespace kadr::raster
