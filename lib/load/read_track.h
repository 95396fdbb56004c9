#pragma once

#include <utility>
#include <vector>

#include "load/timebase.h"

namespace kadr::load {

/// The minimum period of a repeat or a clip, in frames. A shorter one would be lost to rounding.
inline constexpr Time kMinPeriod = 0.001;

/// A track whose timing is parsed and whose values are still JSON.
struct JsonTrack {
  struct Keyframe {
    Time time = 0;
    JsonField value;
    motion::Easing easing;
  };

  JsonField field;
  std::vector<Keyframe> keyframes;  ///< Not empty; a constant has one.
  motion::RepeatRange repeat;
  bool is_key_pair = false;

  /// Calls `read_value` on each value in order. One `JsonTrack` may build several tracks, such as x and y.
  auto build_track(Timebase& timebase, const auto& read_value) const {
    using Track = motion::Track<decltype(read_value(field))>;
    typename Track::Keyframes output;
    output.reserve(keyframes.size());
    for (const auto& [time, value, easing] : keyframes) output.push_back({time, read_value(value), easing});
    if (is_key_pair) return timebase.add_key_pair(field, output[0].value, output[1].value, output[0].easing);
    return Track(std::move(output), repeat);
  }
};

/// Reads a constant, a key pair, a keyframe list or keyframes with "repeat", and extends the end time of `timebase`.
JsonTrack read_json_track(const JsonField& field, Timebase& timebase);

auto read_track(const JsonField& field, Timebase& timebase, const auto& read_value) {
  return read_json_track(field, timebase).build_track(timebase, read_value);
}

/// Like `read_track`, but each value is held until the next keyframe, regardless of "ease".
auto read_step_track(const JsonField& field, Timebase& timebase, const auto& read_value) {
  JsonTrack track = read_json_track(field, timebase);
  for (JsonTrack::Keyframe& keyframe : track.keyframes) keyframe.easing = motion::kHoldEasing;
  return track.build_track(timebase, read_value);
}

motion::Easing read_easing(const JsonField& field);

}  // namespace kadr::load
