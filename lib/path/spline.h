#pragma once

#include <span>
#include <vector>

#include "path/bezier.h"

namespace kadr::path {

/// A cubic Bézier spline that is sampled by arc length.
class Spline {
 public:
  /// `vertices` holds in-handle, knot and out-handle for each of at least two knots. `rest_lengths` holds the
  /// cumulative arc length of each curve; if it is empty, the curves are measured and traversed at constant speed.
  Spline(std::span<const Vec2> vertices, bool is_closed, std::span<const double> rest_lengths);

  struct Sample {
    Vec2 point;
    Vec2 tangent;  ///< Not normalized.
  };

  double get_arc_length() const { return cumulative_lengths_.back(); }

  /// Out of range, `arc_length` wraps on a closed spline and extrapolates along the end tangent of an open one.
  Sample sample_at(double arc_length) const;

 private:
  std::vector<Bezier> curves_;
  std::vector<double> cumulative_lengths_;  ///< The arc length at the end of each curve.
  bool is_closed_;
  bool has_constant_speed_;
};

}  // namespace kadr::path
