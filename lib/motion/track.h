#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/time.h"
#include "motion/easing.h"

namespace kadr::motion {

inline constexpr Time kInfiniteTime = std::numeric_limits<Time>::infinity();

/// Tolerance of time comparisons, which absorbs rounding errors.
inline constexpr Time kTimeEpsilon = 1e-7;

/// The quotient and remainder of a time divided by a period.
struct Phase {
  double cycle_count = 0;
  Time remainder = 0;
};

/// `period` is positive. An `elapsed_time` up to `kTimeEpsilon` before a multiple of `period` completes that cycle.
inline Phase compute_phase(Time elapsed_time, Time period) {
  assert(period > 0);
  const double cycle_count = std::floor((elapsed_time + kTimeEpsilon) / period);
  return {cycle_count, std::max(elapsed_time - cycle_count * period, 0.0)};
}

/// Between `start` and `end`, time wraps into [`start`, `start + period`). After `end`, it is held.
struct RepeatRange {
  Time period = 0;  ///< 0 disables wrapping.
  Time start = 0;
  Time end = kInfiniteTime;

  Time wrap_time(Time time) const {
    return period > 0 && time > start ? start + compute_phase(std::min(time, end) - start, period).remainder : time;
  }
};

template <typename Value>
Value interpolate_values(const Value& from, const Value& to, double weight) {
  return from + (to - from) * weight;
}

/// Interpolates element-wise.
template <typename Value>
std::vector<Value> interpolate_values(std::vector<Value> from, const std::vector<Value>& to, double weight) {
  assert(from.size() == to.size());
  for (std::size_t i = 0; i < from.size(); ++i) from[i] = interpolate_values(from[i], to[i], weight);
  return from;
}

template <typename Value>
struct Keyframe {
  Time time = 0;
  Value value{};
  Easing easing;  ///< Applies between this keyframe and the next.
};

/// A keyframed value. Integer and enum values are discrete and are not interpolated. Copies share the keyframes.
template <typename Value>
class Track {
 public:
  /// Non-empty and sorted by time. Two keyframes with equal times form a discontinuity.
  using Keyframes = std::vector<Keyframe<Value>>;

  explicit Track(std::shared_ptr<const Keyframes> keyframes, RepeatRange repeat = {})
      : keyframes_(*keyframes), repeat_(repeat), storage_(std::move(keyframes)) {
    assert(!keyframes_.empty());
  }
  explicit Track(Keyframes keyframes, RepeatRange repeat = {})
      : Track(std::make_shared<const Keyframes>(std::move(keyframes)), repeat) {}
  static Track make_constant(Value value) { return Track(Keyframes{{0, std::move(value)}}); }

  /// Clamps `time` to the keyframe range, and snaps it to a keyframe within `kTimeEpsilon`.
  Value evaluate_at(Time time) const {
    time = repeat_.wrap_time(time);
    const auto next = std::ranges::upper_bound(keyframes_, time + kTimeEpsilon, {}, &Keyframe<Value>::time);
    if (next == keyframes_.begin()) return next->value;
    const Keyframe<Value>& keyframe = next[-1];
    if constexpr (!std::is_integral_v<Value> && !std::is_enum_v<Value>) {
      if (next != keyframes_.end() && time > keyframe.time + kTimeEpsilon) {
        return interpolate_values(
            keyframe.value, next->value,
            keyframe.easing.evaluate_progress((time - keyframe.time) / (next->time - keyframe.time)));
      }
    }
    return keyframe.value;
  }

  std::span<const Keyframe<Value>> get_keyframes() const { return keyframes_; }
  const RepeatRange& get_repeat() const { return repeat_; }
  bool is_constant() const { return keyframes_.size() == 1; }

 private:
  std::span<const Keyframe<Value>> keyframes_;  ///< A view of `storage_` that saves one indirection per lookup.
  RepeatRange repeat_;
  std::shared_ptr<const Keyframes> storage_;
};

}  // namespace kadr::motion
