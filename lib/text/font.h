#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/geometry.h"

// Shaping and glyph outlines in the embedded DejaVu Sans. Lengths are in ems, with y up. All functions are thread-safe.

namespace kadr::text {

struct ShapedGlyph {
  std::uint32_t glyph_id = 0;
  std::uint32_t cluster_index = 0;  ///< Index of the first code point of the glyph's cluster.
  Vec2 position;                    ///< Relative to the left end of the baseline.
};

struct ShapedLine {
  std::vector<ShapedGlyph> glyphs;  ///< In visual order, from left to right.
  double advance_width = 0;
};

/// Applies bidirectional reordering, joining, ligatures, kerning and mark positioning to one line.
ShapedLine shape_line(std::u32string_view text);

/// Appends the flattened contours of `glyph_id`, mapped by `transform`, to the polygon `points`. Edges in both
/// directions connect each contour to `transform.origin`; they cancel under the non-zero fill rule.
void append_glyph_outline(std::uint32_t glyph_id, const Affine& transform, std::vector<Vec2>& points);

}  // namespace kadr::text
