#include "raster/vector_shapes.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>
#include <utility>

namespace kadr::raster {
namespace {

void rasterize_line(const StrokeDraw::Line& line, SpanBlitter& blitter) {
  const PixelRect bounds = compute_pixel_bounds(compute_bounds(line), 0.5, blitter.get_clip_rect());
  if (bounds.is_empty()) return;
  const double radius = line.width / 2 + 0.5;
  const SegmentDistance segment(line.from, line.to);
  const Vec2 tangent = segment.get_direction() * radius;
  const Vec2 normal = make_perpendicular(tangent);
  const std::array quad{line.from - tangent - normal, line.to + tangent - normal, line.to + tangent + normal,
                        line.from - tangent + normal};
  const ConvexRows rows = ConvexRows::from_polygon(quad, bounds);
  for (int y = bounds.top; y < bounds.bottom; ++y) {
    std::uint8_t* coverage_row = blitter.get_coverage_band().get_row(y);
    const Columns interior = trim_partial_coverage(rows[y], [&](int x) {
      const double distance = std::sqrt(segment.compute_squared_distance(get_pixel_centre(x, y)));
      const std::uint8_t coverage = quantize_coverage(std::min(radius - distance, line.width));
      coverage_row[x] = std::max(coverage_row[x], coverage);
      return coverage == 255;
    });
    std::fill(coverage_row + interior.left, coverage_row + interior.right, 255);
  }
}

constexpr int kWindingUnit = 1 << 16;

/// Adds the steps of an edge within one row, where it spans x from `left` to `right` and has the signed `height`. Each
/// step is a difference of rounded areas, so the sums are independent of `clip_columns`.
void add_winding_steps(double left, double right, int height, Columns clip_columns, std::vector<WindingStep>& steps) {
  const auto compute_area_fraction = [&](double x) {
    const double entry_x = std::clamp(x, left, right);
    const double exit_x = std::clamp(x + 1, left, right);
    if (right - left < 1e-9) return std::clamp(x + 1 - left, 0.0, 1.0);
    return (entry_x - left + (exit_x - entry_x) * (x + 1 - (entry_x + exit_x) / 2)) / (right - left);
  };
  int previous_area = 0;
  for (int x = find_first_pixel(left - 1, clip_columns.left, clip_columns.right);
       x < clip_columns.right && previous_area != height; ++x) {
    const int area = x >= right ? height : static_cast<int>(compute_area_fraction(x) * height);
    steps.push_back({x, area - previous_area});
    previous_area = area;
  }
}

void add_edge(Vec2 from, Vec2 to, const PixelRect& clip_rect, std::span<std::vector<WindingStep>> rows) {
  const int sign = from.y < to.y ? 1 : -1;
  if (sign < 0) std::swap(from, to);
  const auto interpolate_x = [&](double y) { return from.x + (y - from.y) * (to.x - from.x) / (to.y - from.y); };
  for (int y = find_first_pixel(from.y - 0.5, clip_rect.top, clip_rect.bottom); y < clip_rect.bottom && y < to.y; ++y) {
    const double top = std::max<double>(y, from.y);
    const double bottom = std::min<double>(y + 1, to.y);
    if (bottom <= top) continue;
    const int height = static_cast<int>((bottom - y) * kWindingUnit) - static_cast<int>((top - y) * kWindingUnit);
    const double entry_x = interpolate_x(top);
    const double exit_x = interpolate_x(bottom);
    add_winding_steps(std::min(entry_x, exit_x), std::max(entry_x, exit_x), sign * height,
                      {clip_rect.left, clip_rect.right}, rows[y - clip_rect.top]);
  }
}

}  // namespace

Bounds compute_bounds(const StrokeDraw::Line& line) {
  const Vec2 radius{line.width / 2, line.width / 2};
  if (!(line.width > 0) || !is_drawable(line.from) || !is_drawable(line.to) || !is_drawable(radius)) return {};
  const Bounds endpoint_bounds = compute_bounds(std::array{line.from, line.to});
  return {endpoint_bounds.min - radius, endpoint_bounds.max + radius};
}

void rasterize_stroke(const StrokeDraw& stroke, SpanBlitter& blitter) {
  blitter.get_coverage_band().clear_rect(blitter.get_clip_rect());
  for (const StrokeDraw::Line& line : stroke.lines) rasterize_line(line, blitter);
}

void rasterize_polygon(const PolygonDraw& polygon, WindingRows& rows, SpanBlitter& blitter) {
  assert(!polygon.points.empty());
  const PixelRect& clip_rect = blitter.get_clip_rect();
  Vec2 from = polygon.points.back();
  for (const Vec2 to : polygon.points) add_edge(std::exchange(from, to), to, clip_rect, rows);

  for (int y = clip_rect.top; y < clip_rect.bottom; ++y) {
    std::vector<WindingStep>& steps = rows[y - clip_rect.top];
    std::ranges::sort(steps, {}, &WindingStep::x);
    steps.push_back({clip_rect.right, 0});
    std::uint8_t* coverage_row = blitter.get_coverage_band().get_row(y);
    std::int64_t winding = 0;
    int x = clip_rect.left;
    for (const WindingStep step : steps) {
      std::fill(coverage_row + x, coverage_row + step.x,
                quantize_coverage(static_cast<double>(std::abs(winding)) / kWindingUnit));
      x = step.x;
      winding += step.delta;
    }
    steps.clear();
  }
}

}  // namespace kadr::raster
