#include "path/spline.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>

namespace kadr::path {
namespace {

// These chord counts match recorded Spine poses. Higher counts displace bones by whole units.
constexpr std::size_t kLengthChordCount = 4;
constexpr std::size_t kSpeedChordCount = 10;

struct IntervalPosition {
  std::size_t index;
  double fraction;  ///< In [0, 1].
};

/// Finds the interval that contains `arc_length`, given the end of each consecutive interval.
IntervalPosition find_interval(std::span<const double> end_lengths, double arc_length) {
  const std::size_t index =
      std::lower_bound(end_lengths.begin(), end_lengths.end() - 1, arc_length) - end_lengths.begin();
  const double start = index == 0 ? 0 : end_lengths[index - 1];
  return {index, end_lengths[index] > start ? (arc_length - start) / (end_lengths[index] - start) : 0};
}

/// Returns the cumulative lengths of `kChordCount` chords at uniform steps of t.
template <std::size_t kChordCount>
std::array<double, kChordCount> measure_chords(const Bezier& curve) {
  std::array<double, kChordCount> cumulative_lengths{};
  Vec2 chord_start = curve.start;
  double total_length = 0;
  for (std::size_t i = 0; i < kChordCount; ++i) {
    const Vec2 chord_end = curve.evaluate_point(static_cast<double>(i + 1) / kChordCount);
    cumulative_lengths[i] = total_length += compute_length(chord_end - chord_start);
    chord_start = chord_end;
  }
  return cumulative_lengths;
}

}  // namespace

Spline::Spline(std::span<const Vec2> vertices, bool is_closed, std::span<const double> rest_lengths)
    : is_closed_(is_closed), has_constant_speed_(rest_lengths.empty()) {
  assert(vertices.size() >= 6 && vertices.size() % 3 == 0);
  const std::size_t curve_count = vertices.size() / 3 - (is_closed_ ? 0 : 1);
  assert(rest_lengths.empty() || rest_lengths.size() >= curve_count);
  curves_.reserve(curve_count);
  cumulative_lengths_.reserve(curve_count);
  double total_length = 0;
  for (std::size_t i = 0; i < curve_count; ++i) {
    const std::size_t next_index = 3 * (i + 1) % vertices.size();
    curves_.push_back({vertices[3 * i + 1], vertices[3 * i + 2], vertices[next_index], vertices[next_index + 1]});
    total_length =
        has_constant_speed_ ? total_length + measure_chords<kLengthChordCount>(curves_.back()).back() : rest_lengths[i];
    cumulative_lengths_.push_back(total_length);
  }
}

Spline::Sample Spline::sample_at(double arc_length) const {
  const auto extrapolate_sample = [](const Bezier& curve, double t, double excess_length) {
    return Sample{curve.evaluate_point(t) + normalize_vector(curve.evaluate_tangent(t)) * excess_length,
                  curve.evaluate_tangent(t)};
  };
  if (is_closed_) {
    arc_length = get_arc_length() > 0 ? arc_length - std::floor(arc_length / get_arc_length()) * get_arc_length() : 0;
  } else if (arc_length < 0) {
    return extrapolate_sample(curves_.front(), 0, arc_length);
  } else if (arc_length > get_arc_length()) {
    return extrapolate_sample(curves_.back(), 1, arc_length - get_arc_length());
  }

  auto [curve_index, t] = find_interval(cumulative_lengths_, arc_length);
  const Bezier& curve = curves_[curve_index];
  if (has_constant_speed_) {
    const auto chord_lengths = measure_chords<kSpeedChordCount>(curve);
    const auto [chord_index, fraction] = find_interval(chord_lengths, t * chord_lengths.back());
    t = (static_cast<double>(chord_index) + fraction) / kSpeedChordCount;
  }
  return {curve.evaluate_point(t), curve.evaluate_tangent(t)};
}

}  // namespace kadr::path
