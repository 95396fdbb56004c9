#include "raster/prepared_sprite.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "raster/sampling.h"

namespace kadr::raster {
namespace {

bool is_near(Vec2 a, Vec2 b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y) < 1e-9; }

/// The coverage of a pixel by a strip whose edges are these signed distances from the pixel's centre.
double compute_strip_coverage(double near_distance, double far_distance) {
  return std::max(0.0, std::min(near_distance, 0.5) + std::min(far_distance, 0.5));
}

}  // namespace

PreparedSprite::PreparedSprite(const Source& source, const TextureLevel& level, const Affine& to_texels, PixelSize size)
    : source_(source), level_(&level), to_texels_(to_texels), size_{1.0 * size.width, 1.0 * size.height} {}

std::optional<PreparedSprite> PreparedSprite::prepare_sprite(const SpriteDraw& draw, Filter filter,
                                                             const PixelRect& canvas) {
  const Texture& texture = *draw.texture;
  const auto& [x_axis, y_axis, origin] = draw.to_canvas;
  if (texture.get_content_bounds().is_empty() || !is_drawable(x_axis) || !is_drawable(y_axis) || !is_drawable(origin))
    return {};
  if (is_near(y_axis, {0, 1}) && is_near(x_axis, {1, 0})) {
    return prepare_unscaled(texture.get_level({}, Border::repeat_edge), origin, filter, canvas);
  }
  if (is_near(y_axis, {0, 1}) && is_near(x_axis, {-1, 0})) {
    return prepare_unscaled(texture.get_mirrored_level(), {origin.x - texture.get_size().width, origin.y}, filter,
                            canvas);
  }

  const std::optional<Affine> to_texels = draw.to_canvas.compute_inverse();
  const auto sampling = to_texels ? select_sampling(texture, *to_texels, filter, Border::repeat_edge) : std::nullopt;
  if (!sampling) return {};
  PreparedSprite sprite(sampling->source, *sampling->coarsest_level, *to_texels, texture.get_size());
  sprite.compute_outline(draw.to_canvas, sampling->coarsest_texel_size, filter, canvas);
  return sprite;
}

std::optional<PreparedSprite> PreparedSprite::prepare_unscaled(const TextureLevel& level, Vec2 corner, Filter filter,
                                                               const PixelRect& canvas) {
  const PixelSize size = level.get_size();
  corner = snap_to_subpixel_grid(corner);
  if (filter == Filter::nearest) corner = {std::ceil(corner.x - 0.5), std::ceil(corner.y - 0.5)};
  if (corner.x <= -size.width || corner.y <= -size.height || corner.x >= canvas.right || corner.y >= canvas.bottom)
    return {};

  const int x = static_cast<int>(corner.x * -256);
  const int y = static_cast<int>(corner.y * -256);
  const ShiftedSource source{{&level, x >> 8, y >> 8}, x & 255, y & 255};
  const auto [source_level, dx, dy] = source.aligned;
  if (source.fraction_x == 0 && source.fraction_y == 0) {
    PreparedSprite sprite(source.aligned, level, Affine::make_translation(-corner), size);
    const PixelRect content = level.get_content_bounds();
    sprite.bounds_ =
        PixelRect::from_position_and_size(content.left - dx, content.top - dy, content.get_size()) & canvas;
    return sprite;
  }
  PreparedSprite sprite(source, level, Affine::make_translation(-corner), size);
  sprite.compute_outline(Affine::make_translation(corner), {1, 1}, filter, canvas);
  // `ShiftedSampler` does not clamp, so the bounds must stay within the border.
  sprite.bounds_ =
      sprite.bounds_ & PixelRect::from_position_and_size(-dx - 1, -dy - 1, {size.width + 1, size.height + 1});
  return sprite;
}

void PreparedSprite::compute_outline(const Affine& to_canvas, Vec2 texel_size, Filter filter, const PixelRect& canvas) {
  const Vec2 minification = compute_minification(to_texels_);
  pixels_per_texel_ = {1 / minification.x, 1 / minification.y};
  is_clipped_by_quad_ = level_->touches_edge();
  has_antialiased_edges_ = is_clipped_by_quad_ && filter == Filter::bilinear;
  const Vec2 fringe = has_antialiased_edges_ ? minification / 2 : Vec2{};

  bounds_ = canvas;
  if (is_clipped_by_quad_) {
    const Vec2 max_corner = size_ + fringe;
    quad_ = {-fringe, {max_corner.x, -fringe.y}, max_corner, {-fringe.x, max_corner.y}};
    for (Vec2& corner : quad_) corner = snap_to_subpixel_grid(to_canvas.map_point(corner));
    bounds_ = compute_pixel_bounds(compute_bounds(quad_), 0, bounds_);
  }
  // The hull includes a fringe of at most one texel.
  if (!level_->is_opaque() && fringe.x <= texel_size.x && fringe.y <= texel_size.y) {
    hull_ = ConvexHull(*level_, to_canvas * Affine::make_scaling(texel_size));
    bounds_ = bounds_ & compute_pixel_bounds(hull_.get_bounds(), 0, canvas);
  }
}

double PreparedSprite::compute_coverage(int x, int y) const {
  const auto [u, v] = to_texels_.map_point(get_pixel_centre(x, y));
  return compute_strip_coverage(u * pixels_per_texel_.x, (size_.x - u) * pixels_per_texel_.x) *
         compute_strip_coverage(v * pixels_per_texel_.y, (size_.y - v) * pixels_per_texel_.y);
}

bool PreparedSprite::occludes_rect(const PixelRect& rect) const {
  if (!level_->is_opaque() || (bounds_ & rect) != rect) return false;
  if (std::holds_alternative<AlignedSource>(source_)) return true;
  const auto is_covered = [this](int x, int y) { return quantize_coverage(compute_coverage(x, y)) == 255; };
  return is_covered(rect.left, rect.top) && is_covered(rect.right - 1, rect.top) &&
         is_covered(rect.left, rect.bottom - 1) && is_covered(rect.right - 1, rect.bottom - 1);
}

void PreparedSprite::blit_spans(SpanBlitter& blitter) const {
  if (const auto* source = std::get_if<AlignedSource>(&source_)) {
    add_run_spans(*source, blitter);
  } else {
    add_outline_spans(blitter);
  }
  blitter.blend_batch(source_);
}

void PreparedSprite::add_run_spans(const AlignedSource& source, SpanBlitter& blitter) const {
  const PixelRect& clip_rect = blitter.get_clip_rect();
  for (int y = clip_rect.top; y < clip_rect.bottom; ++y) {
    for (const TexelRun run : level_->get_runs(y + source.dy)) {
      blitter.add_span(y, {run.left - source.dx, run.right - source.dx},
                       run.is_opaque ? SpanKind::opaque : SpanKind::covered);
    }
  }
}

void PreparedSprite::add_outline_spans(SpanBlitter& blitter) const {
  const SpanKind kind = level_->is_opaque() ? SpanKind::opaque : SpanKind::covered;
  const PixelRect& clip_rect = blitter.get_clip_rect();
  ConvexRows rows = hull_.scan_rows(clip_rect);
  if (is_clipped_by_quad_) {
    const ConvexRows quad_rows = ConvexRows::from_polygon(quad_, clip_rect);
    for (int y = clip_rect.top; y < clip_rect.bottom; ++y) {
      const Columns columns = quad_rows[y] & rows[y];
      rows.set_columns(y, has_antialiased_edges_
                              ? blitter.add_antialiased_ends(y, columns, [&](int x) { return compute_coverage(x, y); })
                              : columns);
    }
  }
  blitter.add_rows(clip_rect.top, clip_rect.bottom, kind, [&](int y) { return rows[y]; });
}

}  // namespace kadr::raster
