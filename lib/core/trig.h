#pragma once

#include "core/geometry.h"

// Trigonometry in degrees, using only +, -, *, / and sqrt, which IEEE 754 specifies bit-exactly. Results of libm vary
// between versions and CPUs, so code that affects pixels must not call its functions.

namespace kadr {

/// Returns (cos, sin). Exact at multiples of 90 degrees.
Vec2 make_unit_vector(double degrees);

/// Returns the angle of `v` from the x axis toward the y axis, in (-180, 180], or 0 for the zero vector.
double compute_angle(Vec2 v);

/// Returns the equivalent angle in (-180, 180].
double wrap_degrees(double degrees);

/// Interpolates along the shorter arc, from `start` at `fraction` 0 to `end` at 1.
inline double interpolate_angles(double start, double end, double fraction) {
  return start + wrap_degrees(end - start) * fraction;
}

}  // namespace kadr
