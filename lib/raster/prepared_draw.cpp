#include "raster/prepared_draw.h"

#include <algorithm>
#include <utility>

#include "core/overloaded.h"
#include "raster/vector_shapes.h"

namespace kadr::raster {
namespace {

BlendParameters make_blend_parameters(const CompositeOptions& options) {
  const double opacity = std::min(options.color.a, 1.0);
  const auto apply_opacity = [opacity](const Color& color, double alpha) {
    const Rgba bytes = convert_to_rgba(
        Color{std::min(color.r, 1.0), std::min(color.g, 1.0), std::min(color.b, 1.0), alpha} * std::max(opacity, 0.0));
    return PremultipliedRgba{bytes.r, bytes.g, bytes.b, bytes.a};
  };
  if (options.color == kWhite && options.dark_tint == kBlack) return {.blend = options.blend};
  return {apply_opacity(options.color, 1), apply_opacity(options.dark_tint, 0), options.blend};
}

}  // namespace

bool PreparedDraw::occludes_rect(const PixelRect& rect) const {
  const auto* sprite = std::get_if<PreparedSprite>(&content);
  return bounds == rect && sprite != nullptr && !mask && parameters.blend == BlendMode::normal &&
         parameters.light.a == 255 && sprite->occludes_rect(rect);
}

PreparedDraw DrawPreparer::prepare_draw(const Draw& draw) {
  PreparedDraw output;
  output.parameters = make_blend_parameters(draw.composite);
  if (output.parameters.light.a == 0) return output;
  prepare_content(draw, output);
  if (draw.mask && !output.bounds.is_empty()) {
    std::shared_ptr<const PreparedGroup>& mask = masks_[draw.mask.get()];
    if (!mask) mask = std::make_shared<PreparedGroup>(prepare_group(draw.mask->source));
    output.mask = mask;
    output.bounds = output.bounds & mask->bounds;
  }
  return output;
}

PreparedGroup DrawPreparer::prepare_group(const DrawList& draws) {
  PreparedGroup group;
  for (const Draw& draw : draws) {
    PreparedDraw child = prepare_draw(draw);
    if (child.bounds.is_empty()) continue;
    group.bounds = group.bounds | child.bounds;
    group.draws.push_back(std::move(child));
  }
  return group;
}

void DrawPreparer::prepare_content(const Draw& draw, PreparedDraw& output) {
  const Filter filter = draw.composite.filter;
  const auto set_textured_content = [&output](auto content) {
    if (!content) return output.pinned_texture.reset();
    output.bounds = content->get_bounds();
    output.content = std::move(*content);
  };
  std::visit(Overloaded{
                 [&](const SpriteDraw& sprite) {
                   output.pinned_texture = sprite.texture->pin_texels();
                   set_textured_content(PreparedSprite::prepare_sprite({output.pinned_texture.get(), sprite.to_canvas},
                                                                       filter, canvas_));
                 },
                 [&](const MeshDraw& mesh) {
                   output.pinned_texture = mesh.mesh->get_texture().pin_texels();
                   set_textured_content(PreparedMesh::prepare_mesh(mesh, *output.pinned_texture, filter, canvas_));
                 },
                 [&](const StrokeDraw& stroke) {
                   for (const StrokeDraw::Line& line : stroke.lines)
                     output.bounds = output.bounds | compute_pixel_bounds(compute_bounds(line), 0.5, canvas_);
                   output.content = &stroke;
                 },
                 [&](const PolygonDraw& polygon) {
                   if (!std::ranges::all_of(polygon.points, is_drawable)) return;
                   output.bounds = compute_pixel_bounds(compute_bounds(polygon.points), 0.5, canvas_);
                   output.content = &polygon;
                 },
                 [&](const GroupDraw& group) {
                   output.bounds = output.content.emplace<PreparedGroup>(prepare_group(group.children)).bounds;
                 },
             },
             draw.content);
}

}  // namespace kadr::raster
