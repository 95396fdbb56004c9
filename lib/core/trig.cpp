#include "core/trig.h"

#include <array>
#include <cassert>
#include <cmath>
#include <numbers>

namespace kadr {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// Sums 1 / k! - x / (k + 2)! + x^2 / (k + 4)! ..., the Taylor series of cosine (k = 0) and sine (k = 1).
template <int k>
double sum_taylor_series(double x) {
  static constexpr auto kCoefficients = [] {
    std::array<double, 9> coefficients{1};
    for (int i = 1, n = k + 2; i < 9; ++i, n += 2) coefficients[i] = -coefficients[i - 1] / (n * (n - 1));
    return coefficients;
  }();
  double sum = 0;
  for (auto coefficient = kCoefficients.rbegin(); coefficient != kCoefficients.rend(); ++coefficient)
    sum = sum * x + *coefficient;
  return sum;
}

double compute_arctangent(double slope) {
  assert(!(slope < 0 || slope > 1));  // NaN propagates.
  if (slope == 1) return 45;
  // Halving the angle twice makes the series converge in 12 terms.
  for (int i = 0; i < 2; ++i) slope /= 1 + std::sqrt(1 + slope * slope);
  double sum = 0;
  for (int n = 23; n > 0; n -= 2) sum = 1.0 / n - sum * slope * slope;
  return 4 * slope * sum / kRadiansPerDegree;
}

}  // namespace

Vec2 make_unit_vector(double degrees) {
  degrees = wrap_degrees(degrees);
  const double quadrant = std::floor(degrees / 90 + 0.5);
  const double x = (degrees - 90 * quadrant) * kRadiansPerDegree;
  const Vec2 v{sum_taylor_series<0>(x * x), x * sum_taylor_series<1>(x * x)};
  if (quadrant == 0) return v;
  if (quadrant == 1) return make_perpendicular(v);
  if (quadrant == -1) return -make_perpendicular(v);
  return -v;
}

double compute_angle(Vec2 v) {
  const double abs_x = std::abs(v.x);
  const double abs_y = std::abs(v.y);
  if (abs_y == 0) return v.x < 0 ? 180 : 0;
  double degrees = abs_y <= abs_x ? compute_arctangent(abs_y / abs_x) : 90 - compute_arctangent(abs_x / abs_y);
  if (v.x < 0) degrees = 180 - degrees;
  return v.y < 0 ? -degrees : degrees;
}

double wrap_degrees(double degrees) {
  if (std::abs(degrees) > 540) degrees = std::fmod(degrees, 360);
  if (degrees > 180) return degrees - 360;
  return degrees <= -180 ? degrees + 360 : degrees;
}

}  // namespace kadr
