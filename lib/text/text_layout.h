#pragma once

#include <string>
#include <string_view>

#include "raster/draw_list.h"

// Layout of one line of UTF-8 text in the embedded DejaVu Sans. `font_size` is the em size. Lengths are in pixels.

namespace kadr::text {

/// Returns the advance width of `text`.
double measure_text_width(std::string_view text, double font_size);

/// Returns `text` if it fits in `max_width`, or else the longest prefix of whole clusters that fits with an appended
/// ellipsis. If no prefix fits, returns the ellipsis alone. Text of more than 1024 code points is always truncated.
std::string truncate_text(std::string_view text, double font_size, double max_width);

/// Returns the glyph outlines of `text`. `origin` is the left end of the baseline, for right-to-left text too.
raster::PolygonDraw build_text_outline(std::string_view text, double font_size, Vec2 origin);

}  // namespace kadr::text
