#pragma once

#include <array>
#include <vector>

#include "raster/span_blitter.h"

// Rasterizes strokes and polygons to a blitter's coverage band, within its clip rectangle.

namespace kadr::raster {

/// Includes the round caps. Empty if `line` is not drawable.
Bounds compute_bounds(const StrokeDraw::Line& line);

void rasterize_stroke(const StrokeDraw& stroke, SpanBlitter& blitter);

/// From column `x` rightward, a row's winding number increases by `delta`, in 16.16 fixed point.
struct WindingStep {
  int x;
  int delta;
};

using WindingRows = std::array<std::vector<WindingStep>, image::kBandHeight>;

/// Computes exact area coverage. `rows` is scratch space, empty before and after the call.
void rasterize_polygon(const PolygonDraw& polygon, WindingRows& rows, SpanBlitter& blitter);

}  // namespace kadr::raster
