#include "motion/easing.h"

#include <cassert>
#include <cmath>

namespace kadr::motion {
namespace {

/// One coordinate of a cubic Bézier curve with end points 0 and 1, as polynomial coefficients.
class UnitCubic {
 public:
  UnitCubic(double first_control, double second_control)
      : linear_(3 * first_control),
        quadratic_(3 * (second_control - first_control) - linear_),
        cubic_(1 - linear_ - quadratic_) {}

  double evaluate_value(double t) const { return ((cubic_ * t + quadratic_) * t + linear_) * t; }
  double evaluate_derivative(double t) const { return (3 * cubic_ * t + 2 * quadratic_) * t + linear_; }

  /// Returns the t at which the curve, which must be non-decreasing, equals `value`. Uses Newton's method, and
  /// bisection whenever an iterate leaves the bracket.
  double solve_parameter(double value) const {
    double min_t = 0;
    double max_t = 1;
    double t = value;
    for (int iteration = 0; iteration < 64; ++iteration) {
      const double residual = evaluate_value(t) - value;
      if (std::abs(residual) < 1e-14) break;
      (residual < 0 ? min_t : max_t) = t;
      t -= residual / evaluate_derivative(t);
      if (!(t > min_t && t < max_t)) t = (min_t + max_t) / 2;
    }
    return t;
  }

 private:
  double linear_;
  double quadratic_;
  double cubic_;
};

}  // namespace

double Easing::evaluate_nonlinear_progress(double time_fraction) const {
  assert(time_fraction >= 0 && time_fraction <= 1);
  if (type == Type::hold) return 0;
  if (type == Type::step_start) return time_fraction > 0 ? 1 : 0;
  const double remainder = 1 - time_fraction;
  if (type == Type::inertial)
    return time_fraction <= 0.5 ? 2 * time_fraction * time_fraction : 1 - 2 * remainder * remainder;
  const double t = UnitCubic(first_handle.x, second_handle.x).solve_parameter(time_fraction);
  return UnitCubic(first_handle.y, second_handle.y).evaluate_value(t);
}

}  // namespace kadr::motion
