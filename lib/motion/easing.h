#pragma once

#include <cstdint>

#include "core/geometry.h"

namespace kadr::motion {

/// The interpolation curve from one keyframe to the next.
struct Easing {
  enum class Type : std::uint8_t {
    linear,
    inertial,  ///< Quadratic ease-in-out: constant acceleration, then constant deceleration.
    hold,
    step_start,  ///< Jumps to the next value immediately after the keyframe.
    bezier,      ///< CSS cubic-bezier().
  };

  Type type = Type::linear;
  Vec2 first_handle;  ///< Control points of `bezier`; each x is in [0, 1].
  Vec2 second_handle;

  /// Returns the interpolation weight at `time_fraction`, which is in [0, 1).
  double evaluate_progress(double time_fraction) const {
    return type == Type::linear ? time_fraction : evaluate_nonlinear_progress(time_fraction);
  }

 private:
  double evaluate_nonlinear_progress(double time_fraction) const;
};

inline constexpr Easing kHoldEasing{Easing::Type::hold};

}  // namespace kadr::motion
