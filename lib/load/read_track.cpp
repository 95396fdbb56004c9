#include "load/read_track.h"

#include <format>

#include "load/values.h"

namespace kadr::load {
namespace {

using motion::Easing;

Easing make_bezier_easing(double x1, double y1, double x2, double y2) {
  return {Easing::Type::bezier, {x1, y1}, {x2, y2}};
}

Easing read_optional_easing(const JsonField& object) {
  const auto ease = object.find_member("ease");
  return ease ? read_easing(*ease) : Easing{};
}

std::vector<JsonTrack::Keyframe> read_keyframes(const JsonField& list, const Timebase& timebase) {
  std::vector<JsonTrack::Keyframe> keyframes;
  for (const JsonField& item : list.get_items()) {
    item.require_known_keys({"frame", "time", "value", "ease"});
    const auto frame = item.find_member("frame");
    const auto seconds = item.find_member("time");
    reject_conflicting_keys(frame, seconds);
    if (!frame && !seconds) throw item.make_error("the keyframe has no time", R"(add "frame", or "time" in seconds)");
    const Time time = frame ? timebase.read_time(*frame) : timebase.convert_seconds(seconds->get_number(), *seconds);
    if (!keyframes.empty() && time < keyframes.back().time) {
      throw item.make_error(std::format(R"("{}" ({}) is earlier than the preceding keyframe)", frame ? "frame" : "time",
                                        format_value(frame ? *frame : *seconds)),
                            "sort the keyframes by time");
    }
    keyframes.push_back({time, item["value"], read_optional_easing(item)});
  }
  if (keyframes.empty()) throw list.make_error("the keyframe list is empty", "add a keyframe, or use a constant");
  return keyframes;
}

motion::RepeatRange read_repeat(const JsonField& track, const Timebase& timebase) {
  const auto period = track.find_member("repeat");
  const auto start = track.find_member("start");
  const auto end = track.find_member("end");
  if (!period) {
    const auto bound = start ? start : end;
    if (!bound) return {};
    throw bound->make_error(quote_text(bound->get_key()) + R"( requires "repeat")", R"(add "repeat", or remove it)");
  }
  const motion::RepeatRange repeat{timebase.read_time(*period), start ? timebase.read_time(*start) : 0,
                                   end ? timebase.read_time(*end) : motion::kInfiniteTime};
  if (repeat.period < kMinPeriod) {
    throw period->make_error(std::format(R"("repeat" ({}) is less than {} frames)", format_value(*period), kMinPeriod),
                             "specify the period in frames");
  }
  if (repeat.end < repeat.start) {
    throw end->make_error(std::format(R"("end" ({}) is earlier than "start" ({}))", format_value(*end),
                                      start ? format_value(*start) : "0"),
                          "use a later frame");
  }
  return repeat;
}

JsonTrack read_track_object(const JsonField& field, const Timebase& timebase) {
  if (const auto speech = field.find_member("speech")) {
    throw speech->make_error(R"("speech" is not supported in this track)",
                             R"(use it in "cel", "attachment", "opacity", or a channel's "weight" or "target")");
  }
  field.require_known_keys({"from", "to", "ease", "keys", "repeat", "start", "end"});
  JsonTrack track{.field = field, .repeat = read_repeat(field, timebase)};
  if (const auto keys = field.find_member("keys")) {
    for (const char* key : {"from", "to", "ease"}) reject_conflicting_keys(keys, field.find_member(key));
    track.keyframes = read_keyframes(*keys, timebase);
  } else {
    track.keyframes = {{0, field["from"], read_optional_easing(field)}, {track.repeat.period, field["to"]}};
    track.is_key_pair = track.repeat.period == 0;
  }
  if (track.repeat.period == 0) return track;
  for (JsonTrack::Keyframe& keyframe : track.keyframes) {
    if (keyframe.time < 0 || keyframe.time > track.repeat.period + motion::kTimeEpsilon) {
      throw keyframe.value.make_error(
          std::format(R"(the keyframe at frame {:.9g} is outside the period of "repeat" ({}))",
                      timebase.convert_to_authored_frames(keyframe.time), format_value(field["repeat"])),
          R"(make its time relative to "start", or increase "repeat")");
    }
    keyframe.time += track.repeat.start;
  }
  return track;
}

}  // namespace

JsonTrack read_json_track(const JsonField& field, Timebase& timebase) {
  JsonTrack track{.field = field};
  if (field.is_object()) {
    track = read_track_object(field, timebase);
  } else if (field.is_array() && (field.get_items().empty() || field.get_items()[0].is_object())) {
    track.keyframes = read_keyframes(field, timebase);
  } else {
    track.keyframes = {{0, field}};
  }
  if (const motion::RepeatRange& repeat = track.repeat; repeat.period > 0) {
    timebase.extend_end_time(repeat.end != motion::kInfiniteTime ? repeat.end : repeat.start + repeat.period);
  } else {
    timebase.extend_end_time(track.keyframes.back().time);
  }
  return track;
}

Easing read_easing(const JsonField& field) {
  if (!field.is_array()) {
    // The Bézier control points are those of CSS.
    return field.get_enum<Easing>({{"linear", {}},
                                   {"inertial", {Easing::Type::inertial}},
                                   {"hold", motion::kHoldEasing},
                                   {"ease", make_bezier_easing(0.25, 0.1, 0.25, 1)},
                                   {"ease-in", make_bezier_easing(0.42, 0, 1, 1)},
                                   {"ease-out", make_bezier_easing(0, 0, 0.58, 1)},
                                   {"ease-in-out", make_bezier_easing(0.42, 0, 0.58, 1)},
                                   {"step-start", {Easing::Type::step_start}},
                                   {"step-end", motion::kHoldEasing}});
  }
  const std::vector<JsonField> items = field.get_items();
  if (items.size() != 4) {
    throw field.make_error(std::format("expected 4 numbers, found {}", items.size()), "use [x1, y1, x2, y2]");
  }
  return {Easing::Type::bezier,
          {items[0].get_number(0, 1), items[1].get_number()},
          {items[2].get_number(0, 1), items[3].get_number()}};
}

}  // namespace kadr::load
