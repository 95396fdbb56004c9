#include "import/spine/track_builder.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "path/bezier.h"

namespace kadr::spine {
namespace {

using ScalarKeyframe = motion::Keyframe<double>;

/// Spine evaluates a Bézier curve as a polyline of this many segments, at equal parameter steps.
constexpr int kCurveSegmentCount = 10;

/// Appends the polyline of `curve` from `start` to `end`, excluding `end`.
void flatten_curve(const Curve& curve, const ScalarKeyframe& start, const ScalarKeyframe& end,
                   std::vector<ScalarKeyframe>& output) {
  output.push_back(
      {start.time, start.value, curve.type == Curve::Type::stepped ? motion::kHoldEasing : motion::Easing{}});
  if (curve.type != Curve::Type::bezier || end.time == start.time) return;
  const auto& [first_control, second_control] = curve.control_points;
  const double value_change = end.value - start.value;
  if (first_control.y == 0 && second_control.y == 0 && value_change == 0) return;
  const path::Bezier bezier{{}, first_control, second_control, {1, value_change}};
  for (int i = 1; i < kCurveSegmentCount; ++i) {
    const Vec2 point = bezier.evaluate_point(static_cast<double>(i) / kCurveSegmentCount);
    const Time time = motion::interpolate_values(start.time, end.time, point.x);
    output.push_back({std::clamp(time, output.back().time, end.time), start.value + point.y});
  }
}

}  // namespace

Time convert_to_frames(double seconds, const ImportContext& context) {
  constexpr double kMaxRoundingError = 0.000051;
  for (const FrameRate rate : {context.authored_fps, context.fps}) {
    const Time nearest_frame = std::floor(rate.convert_to_frames(seconds) + 0.5);
    const double rounding_error = std::abs(rate.convert_to_seconds(nearest_frame) - seconds);
    if (rounding_error <= kMaxRoundingError) return convert_frame_rate(nearest_frame, rate, context.fps);
  }
  return context.fps.convert_to_frames(seconds);
}

motion::Track<double> build_continuous_track(const std::vector<KeyframeData<double>>& keyframes, double setup_value,
                                             SetupBlend blend, const ImportContext& context) {
  const std::vector<Time> times = convert_keyframe_times(keyframes, context);
  std::vector<ScalarKeyframe> output;
  output.reserve(kCurveSegmentCount * times.size());
  for (std::size_t i = 0; i + 1 < times.size(); ++i) {
    flatten_curve(keyframes[i].curve, {times[i], keyframes[i].value}, {times[i + 1], keyframes[i + 1].value}, output);
  }
  output.push_back({times.back(), keyframes.back().value});
  const double factor = blend == SetupBlend::multiply ? setup_value : 1;
  const double offset = blend == SetupBlend::add ? setup_value : 0;
  for (ScalarKeyframe& keyframe : output) keyframe.value = keyframe.value * factor + offset;
  if (times[0] > 0) output.insert(output.begin(), {0, setup_value, motion::kHoldEasing});

  if (std::ranges::adjacent_find(output, std::not_equal_to{}, &ScalarKeyframe::value) == output.end()) {
    return motion::Track<double>::make_constant(output[0].value);
  }
  return motion::Track<double>(std::move(output));
}

motion::Track<double> build_weight_track(const std::vector<KeyframeData<DeformOffsets>>& keyframes,
                                         const ImportContext& context) {
  const std::vector<Time> times = convert_keyframe_times(keyframes, context);
  std::vector<ScalarKeyframe> output;
  for (std::size_t i = 0; i + 1 < times.size(); ++i) {
    flatten_curve(keyframes[i].curve, {times[i], 0}, {times[i + 1], 1}, output);
    output.push_back({times[i + 1], 1});
  }
  output.push_back({times.back(), 0});
  return motion::Track<double>(std::move(output));
}

}  // namespace kadr::spine
