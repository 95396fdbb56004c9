#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "image/bitmap.h"
#include "raster/draw_list.h"
#include "scene/scene.h"

namespace kadr::preview {

constexpr Color make_hex_color(std::uint32_t rgb, double alpha = 1) {
  return {(rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0, alpha};
}

inline constexpr Color kForegroundColor = make_hex_color(0x1f2430);
inline constexpr Color kSecondaryColor = make_hex_color(0x6b7280);
inline constexpr Color kGridColor = make_hex_color(0xdfe2e8);
inline constexpr Color kBackgroundColor = kWhite;

/// A gradient from blue at `sample_index` 0 to orange at `sample_count` - 1.
Color compute_frame_color(std::size_t sample_index, std::size_t sample_count);

enum class TextAlignment : std::uint8_t { left, center, right };

struct TextStyle {
  double size = 13;
  Color color = kForegroundColor;
  TextAlignment alignment = TextAlignment::left;
};

/// Records shapes, text and textures back to front, over `kBackgroundColor`.
class Canvas {
 public:
  explicit Canvas(PixelSize size);

  PixelSize get_size() const { return size_; }

  void fill_rect(const PixelRect& rect, const Color& color);
  void fill_polygon(std::vector<Vec2> points, const Color& color);
  void draw_lines(raster::StrokeDraw stroke, const Color& color);
  void draw_polyline(std::span<const Vec2> points, double width, const Color& color);
  void draw_dots(std::span<const Vec2> centers, double diameter, const Color& color);
  /// `position` is on the baseline.
  void draw_text(std::string_view label, Vec2 position, const TextStyle& style);
  void draw_texture(std::shared_ptr<const raster::Texture> texture, const Affine& to_canvas,
                    raster::Filter filter = raster::Filter::bilinear);

  image::RgbaImage render_image() const;

 private:
  PixelSize size_;
  raster::DrawList draws_;
  std::vector<std::shared_ptr<const raster::Texture>> textures_;
};

inline Vec2 make_point(double x, double y) { return {x, y}; }

inline constexpr int kPageMargin = 24;
inline constexpr int kHeadingHeight = 64;

/// Returns a page with a heading for `frames` of `scene`, above an empty area of at least `body_size`.
Canvas make_page(const scene::Scene& scene, std::span<const int> frames, PixelSize body_size);

}  // namespace kadr::preview
