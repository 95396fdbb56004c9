#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <ostream>

#include "core/geometry.h"

namespace kadr {

inline void PrintTo(Vec2 point, std::ostream* stream) { *stream << '(' << point.x << ", " << point.y << ')'; }

inline testing::Matcher<Vec2> IsNearPoint(Vec2 expected, double tolerance = 1e-9) {
  return testing::AllOf(testing::Field("x", &Vec2::x, testing::DoubleNear(expected.x, tolerance)),
                        testing::Field("y", &Vec2::y, testing::DoubleNear(expected.y, tolerance)));
}

/// The vector along a bone in canvas coordinates (y down). Uses libm, so it is independent of the portable math.
inline Vec2 compute_link_vector(double length, double degrees) {
  const double radians = degrees * std::numbers::pi / 180;
  return {length * std::cos(radians), -length * std::sin(radians)};
}

}  // namespace kadr
