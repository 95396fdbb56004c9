#include "text/text_layout.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/unicode.h"
#include "text/font.h"

namespace kadr::text {

double measure_text_width(std::string_view text, double font_size) {
  return shape_line(decode_utf8(text)).advance_width * font_size;
}

std::string truncate_text(std::string_view text, double font_size, double max_width) {
  // HarfBuzz takes quadratic time in the number of consecutive combining marks.
  constexpr std::size_t kMaxCodePointCount = 1024;
  const std::u32string code_points = decode_utf8(text);
  ShapedLine line = shape_line(code_points.substr(0, kMaxCodePointCount));
  const bool text_fits = code_points.size() <= kMaxCodePointCount && line.advance_width * font_size <= max_width;
  if (text.empty() || text_fits) return std::string(text);

  // Truncation changes joining and kerning, so each candidate prefix is shaped again.
  const auto truncate_before = [&](const ShapedGlyph& glyph) {
    std::string prefix;
    for (const char32_t code_point : code_points.substr(0, glyph.cluster_index)) prefix += encode_utf8(code_point);
    return prefix + "…";
  };
  std::ranges::sort(line.glyphs, {}, &ShapedGlyph::cluster_index);
  const auto first_overflow = std::ranges::partition_point(line.glyphs, [&](const ShapedGlyph& glyph) {
    return measure_text_width(truncate_before(glyph), font_size) <= max_width;
  });
  return first_overflow == line.glyphs.begin() ? "…" : truncate_before(first_overflow[-1]);
}

raster::PolygonDraw build_text_outline(std::string_view text, double font_size, Vec2 origin) {
  const Affine line_transform{{font_size, 0}, {0, -font_size}, origin};
  raster::PolygonDraw outline;
  for (const ShapedGlyph& glyph : shape_line(decode_utf8(text)).glyphs) {
    Affine glyph_transform = line_transform;
    glyph_transform.origin = line_transform.map_point(glyph.position);
    append_glyph_outline(glyph.glyph_id, glyph_transform, outline.points);
    // Glyph origins are not collinear if a mark is offset vertically, so the connecting edges must cancel too.
    outline.points.push_back(origin);
  }
  return outline;
}

}  // namespace kadr::text
