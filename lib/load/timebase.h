#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "load/values.h"
#include "motion/track.h"

namespace kadr::load {

/// The time axis of a scene or a clip. It converts authored times to output frames and accumulates the end time of its
/// tracks. Key pairs span the duration, which may depend on those tracks, so `resolve_duration` sets their end times.
class Timebase {
 public:
  /// Files count frames at `authored_fps`. Every `Time` is in frames at the output rate, `fps`.
  Timebase(FrameRate authored_fps, FrameRate fps) : authored_fps_(authored_fps), fps_(fps) {}

  FrameRate get_fps() const { return fps_; }
  FrameRate get_authored_fps() const { return authored_fps_; }
  /// Returns a timebase with the same rates and no tracks.
  Timebase make_clip_timebase() const { return {authored_fps_, fps_}; }

  /// Reads a number of authored frames, or seconds in the form "1.5s".
  Time read_time(const JsonField& field) const;
  /// Like `read_time`, but throws for a negative value.
  Time read_duration(const JsonField& field) const;
  Time convert_authored_frames(double frames) const { return convert_frame_rate(frames, authored_fps_, fps_); }
  double convert_to_authored_frames(Time time) const { return convert_frame_rate(time, fps_, authored_fps_); }
  /// Throws at `error_field` if the result exceeds `limits::kMaxFrameCount`.
  Time convert_seconds(double seconds, const JsonField& error_field) const;

  void extend_end_time(Time time) { end_time_ = std::max(end_time_, time); }
  Time get_end_time() const { return end_time_; }

  /// Returns a track that interpolates from `start_value` to `end_value` over the whole duration.
  template <typename Value>
  motion::Track<Value> add_key_pair(const JsonField& field, Value start_value, Value end_value,
                                    const motion::Easing& easing) {
    using Keyframes = motion::Track<Value>::Keyframes;
    const auto keyframes =
        std::make_shared<Keyframes>(Keyframes{{0, std::move(start_value), easing}, {1, std::move(end_value)}});
    if (!first_key_pair_) first_key_pair_ = field;
    key_pair_end_times_.emplace_back(keyframes, &keyframes->back().time);
    return motion::Track<Value>(keyframes);
  }
  /// The location of the error if there are key pairs but no duration.
  const std::optional<JsonField>& get_first_key_pair() const { return first_key_pair_; }

  /// Sets the end time of every key pair.
  void resolve_duration(Time duration);

 private:
  FrameRate authored_fps_;
  FrameRate fps_;
  Time end_time_ = 0;
  std::optional<JsonField> first_key_pair_;
  std::vector<std::shared_ptr<Time>> key_pair_end_times_;
};

/// Returns the last output frame of a non-looping scene that has frames 0 to `authored_last_frame`.
/// The frame count is the nearest to the authored duration that includes every frame up to `end_time`,
/// which is in output frames. A still image stays one frame.
Time resample_last_frame(Time authored_last_frame, Time end_time, const Timebase& timebase);

/// Rounds `period`, in frames, to the nearest positive integer.
Time round_loop_period(Time period);

/// Whether `period` is an integer number of frames, so that the loop needs no retiming.
bool is_whole_period(Time period);

/// The note for a loop that is retimed from `period` to `round_loop_period(period)` frames at `fps`.
std::string format_retiming_note(Time period, FrameRate fps);

}  // namespace kadr::load
