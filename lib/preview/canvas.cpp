#include "preview/canvas.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "motion/track.h"
#include "raster/compositor.h"
#include "text/text_layout.h"

namespace kadr::preview {
namespace {

/// "640×360 · 24 fps · frames 0–48 in steps of 2".
std::string format_subtitle(const scene::Scene& scene, std::span<const int> frames) {
  std::string subtitle = std::format("{}×{} · {} fps · ", scene.size.width, scene.size.height, scene.fps.format_rate());
  if (frames.size() == 1) return subtitle + std::format("frame {}", frames.front());
  subtitle += std::format("frames {}–{}", frames.front(), frames.back());
  const int step = frames[1] - frames[0];
  return step == 1 ? subtitle : subtitle + std::format(" in steps of {}", step);
}

}  // namespace

Color compute_frame_color(std::size_t sample_index, std::size_t sample_count) {
  const double fraction =
      sample_count > 1 ? static_cast<double>(sample_index) / static_cast<double>(sample_count - 1) : 1;
  constexpr Color kMiddleColor = make_hex_color(0xb0409c);
  return fraction < 0.5 ? motion::interpolate_values(make_hex_color(0x2563eb), kMiddleColor, 2 * fraction)
                        : motion::interpolate_values(kMiddleColor, make_hex_color(0xf07514), 2 * fraction - 1);
}

Canvas::Canvas(PixelSize size) : size_(size) { fill_rect(PixelRect::from_size(size), kBackgroundColor); }

void Canvas::fill_rect(const PixelRect& rect, const Color& color) {
  fill_polygon({make_point(rect.left, rect.top), make_point(rect.right, rect.top), make_point(rect.right, rect.bottom),
                make_point(rect.left, rect.bottom)},
               color);
}

void Canvas::fill_polygon(std::vector<Vec2> points, const Color& color) {
  if (points.size() >= 3) draws_.push_back({raster::PolygonDraw{std::move(points)}, {color}});
}

void Canvas::draw_lines(raster::StrokeDraw stroke, const Color& color) {
  draws_.push_back({std::move(stroke), {color}});
}

void Canvas::draw_polyline(std::span<const Vec2> points, double width, const Color& color) {
  raster::StrokeDraw stroke;
  for (std::size_t i = 1; i < points.size(); ++i) stroke.lines.push_back({points[i - 1], points[i], width});
  draw_lines(std::move(stroke), color);
}

void Canvas::draw_dots(std::span<const Vec2> centers, double diameter, const Color& color) {
  raster::StrokeDraw stroke;
  for (const Vec2 center : centers) stroke.lines.push_back({center, center, diameter});
  draw_lines(std::move(stroke), color);
}

void Canvas::draw_text(std::string_view label, Vec2 position, const TextStyle& style) {
  if (style.alignment != TextAlignment::left)
    position.x -= text::measure_text_width(label, style.size) / (style.alignment == TextAlignment::center ? 2 : 1);
  fill_polygon(text::build_text_outline(label, style.size, {std::round(position.x), std::round(position.y)}).points,
               style.color);
}

void Canvas::draw_texture(std::shared_ptr<const raster::Texture> texture, const Affine& to_canvas,
                          raster::Filter filter) {
  draws_.push_back({raster::SpriteDraw{texture.get(), to_canvas}, {.filter = filter}});
  textures_.push_back(std::move(texture));
}

image::RgbaImage Canvas::render_image() const { return raster::rasterize_image(draws_, size_); }

Canvas make_page(const scene::Scene& scene, std::span<const int> frames, PixelSize body_size) {
  constexpr int kMinPageWidth = 640;
  constexpr double kTitleSize = 20;
  constexpr double kBaseline = 40;
  Canvas page({std::max(body_size.width, kMinPageWidth), kHeadingHeight + body_size.height});
  const std::string subtitle = format_subtitle(scene, frames);
  const double right = page.get_size().width - kPageMargin;
  const TextStyle subtitle_style{.color = kSecondaryColor, .alignment = TextAlignment::right};
  page.draw_text(subtitle, {right, kBaseline}, subtitle_style);
  const double max_title_width = right - text::measure_text_width(subtitle, subtitle_style.size) - 2 * kPageMargin;
  page.draw_text(text::truncate_text(scene.name, kTitleSize, max_title_width), {kPageMargin, kBaseline}, {kTitleSize});
  return page;
}

}  // namespace kadr::preview
