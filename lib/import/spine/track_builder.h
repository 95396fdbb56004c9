#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <format>
#include <vector>

#include "import/spine/rig_builder.h"
#include "motion/track.h"

namespace kadr::spine {

/// Converts `seconds` to rendered frames. Exports round times to four decimals, so a time within that error of
/// an authored frame, or else of a rendered frame, is snapped to it.
Time convert_to_frames(double seconds, const ImportContext& context);

/// Returns the time of each of `keyframes` in rendered frames. Throws if one is negative or out of order.
template <typename Value>
std::vector<Time> convert_keyframe_times(const std::vector<KeyframeData<Value>>& keyframes,
                                         const ImportContext& context) {
  assert(!keyframes.empty());
  std::vector<Time> times;
  times.reserve(keyframes.size());
  for (double min_seconds = 0; const KeyframeData<Value>& keyframe : keyframes) {
    if (keyframe.seconds < min_seconds) {
      throw keyframe.location.make_error(
          std::format("the keyframe time {} is less than {}", keyframe.seconds, min_seconds),
          "list keyframes in ascending order of time, from 0");
    }
    min_seconds = keyframe.seconds;
    times.push_back(convert_to_frames(keyframe.seconds, context));
  }
  return times;
}

/// A track that has `setup_value` before the first of `keyframes`, and then `get_value(keyframe)` from each on.
template <typename Value>
motion::Track<int> build_discrete_track(const std::vector<KeyframeData<Value>>& keyframes, int setup_value,
                                        const ImportContext& context, const auto& get_value) {
  const std::vector<Time> times = convert_keyframe_times(keyframes, context);
  motion::Track<int>::Keyframes output;
  if (times[0] > 0) output.push_back({0, setup_value, motion::kHoldEasing});
  for (std::size_t i = 0; i < times.size(); ++i) {
    output.push_back({times[i], get_value(keyframes[i]), motion::kHoldEasing});
  }
  return motion::Track<int>(std::move(output));
}

/// How the values of keyframes combine with the setup value.
enum class SetupBlend : std::uint8_t { replace, add, multiply };

/// A track that has `setup_value` before the first of `keyframes`, and then follows their curves.
motion::Track<double> build_continuous_track(const std::vector<KeyframeData<double>>& keyframes, double setup_value,
                                             SetupBlend blend, const ImportContext& context);

/// A track that rises from 0 to 1 along the curve between each pair of consecutive `keyframes`.
motion::Track<double> build_weight_track(const std::vector<KeyframeData<DeformOffsets>>& keyframes,
                                         const ImportContext& context);

}  // namespace kadr::spine
