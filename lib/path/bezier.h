#pragma once

#include "core/geometry.h"

namespace kadr::path {

/// A cubic Bézier curve with parameter t in [0, 1].
struct Bezier {
  Vec2 start, start_handle, end_handle, end;

  Vec2 evaluate_point(double t) const {
    const double s = 1 - t;
    return start * (s * s * s) + start_handle * (3 * s * s * t) + end_handle * (3 * s * t * t) + end * (t * t * t);
  }

  /// Returns the direction at `t`, not normalized.
  Vec2 evaluate_tangent(double t) const {
    const double s = 1 - t;
    const Vec2 tangent =
        (start_handle - start) * (s * s) + (end_handle - start_handle) * (2 * s * t) + (end - end_handle) * (t * t);
    if (tangent != Vec2{}) return tangent;
    // The derivative is zero where a handle coincides with its end point. Use the direction to the other handle.
    return end_handle != start_handle ? end_handle - start_handle : end - start;
  }
};

}  // namespace kadr::path
