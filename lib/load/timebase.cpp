#include "load/timebase.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/limits.h"
#include "core/text.h"
#include "load/values.h"

namespace kadr::load {
namespace {

Time check_time_limit(Time time, const JsonField& error_field) {
  if (std::abs(time) <= limits::kMaxFrameCount) return time;
  throw error_field.make_error(std::format("the time (frame {:.15g}) exceeds the limit of {}", time,
                                           format_count(limits::kMaxFrameCount, "frame")),
                               "use an earlier time");
}

}  // namespace

Time Timebase::read_time(const JsonField& field) const {
  if (!field.is_string()) return check_time_limit(convert_authored_frames(field.get_number()), field);
  const std::string_view text = field.get_string();
  const auto seconds =
      text.ends_with('s') ? parse_number<double>(trim_whitespace(text.substr(0, text.size() - 1))) : std::nullopt;
  if (seconds) return convert_seconds(*seconds, field);
  throw field.make_error(format_value(field) + " is not a time", R"(use a number of frames, or seconds as in "1.5s")");
}

Time Timebase::read_duration(const JsonField& field) const {
  if (const Time time = read_time(field); time >= 0) return time;
  throw field.make_error(std::format("{} ({}) is negative", quote_text(field.get_key()), format_value(field)),
                         "use 0 or more");
}

Time Timebase::convert_seconds(double seconds, const JsonField& error_field) const {
  return check_time_limit(fps_.convert_to_frames(seconds), error_field);
}

void Timebase::resolve_duration(Time duration) {
  for (const auto& end_time : key_pair_end_times_) *end_time = duration > 0 ? duration : 1;
}

Time resample_last_frame(Time authored_last_frame, Time end_time, const Timebase& timebase) {
  if (end_time == 0) return 0;
  const Time frame_count =
      std::floor(timebase.convert_authored_frames(authored_last_frame + 1) + 0.5 + motion::kTimeEpsilon);
  return std::max(frame_count - 1, std::floor(end_time + motion::kTimeEpsilon));
}

Time round_loop_period(Time period) { return std::max(std::floor(period + 0.5 + motion::kTimeEpsilon), 1.0); }

bool is_whole_period(Time period) { return std::abs(period - std::round(period)) <= motion::kTimeEpsilon; }

std::string format_retiming_note(Time period, FrameRate fps) {
  const Time frame_count = round_loop_period(period);
  return std::format("the loop is retimed from {:.5g} s to {:.5g} s, to close evenly on {} at {} fps",
                     fps.convert_to_seconds(period), fps.convert_to_seconds(frame_count),
                     format_count(std::llround(frame_count), "frame"), fps.format_rate());
}

}  // namespace kadr::load
