#include "load/sheet/cel_tracks.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <ranges>
#include <utility>

#include "load/load_caches.h"
#include "load/read_track.h"

namespace kadr::load {
namespace {

using CelKeyframes = motion::Track<int>::Keyframes;

/// Durations are summed in floating point, so each cel starts this many frames early to absorb the rounding error.
constexpr Time kCelTimeEpsilon = 1e-6;

/// Unlike `FrameRate::convert_to_frames`, does not round to nanoseconds, an error that would accumulate over cycles.
Time convert_tag_seconds(double seconds, FrameRate fps) {
  const Time frames = seconds * static_cast<double>(fps.numerator) / static_cast<double>(fps.denominator);
  return std::abs(frames - std::round(frames)) < kCelTimeEpsilon ? std::round(frames) : frames;
}

/// Appends the keyframes of one cycle of `tag` that precede `end_time`.
void append_cycle(const CelTag& tag, Time start_time, Time end_time, FrameRate fps, CelKeyframes& keyframes) {
  double elapsed_seconds = 0;
  for (const CelTag::Step& step : tag.steps) {
    const Time time = start_time + convert_tag_seconds(elapsed_seconds, fps) - kCelTimeEpsilon;
    if (time + kCelTimeEpsilon >= end_time) return;
    keyframes.push_back({keyframes.empty() ? time : std::max(time, keyframes.back().time), step.cel_index});
    elapsed_seconds += step.duration_seconds;
  }
}

/// Appends the keyframes of `tag` in [start_time, end_time). Throws at `error_field` if there are too many.
void append_cycles(const CelTag& tag, Time start_time, Time end_time, const JsonField& error_field,
                   LoadContext& context, CelKeyframes& keyframes) {
  const Time period = get_tag_track(tag, context).end_time;
  const double cycle_count =
      tag.is_looping && period > kCelTimeEpsilon ? std::ceil((end_time - start_time) / period) : 1;
  // Complete cycles are counted before they are allocated. The last cycle may be much shorter than the tag.
  const auto complete_count = static_cast<std::size_t>(std::clamp(cycle_count - 1, 0.0, limits::kMaxNumberMagnitude));
  context.count_generated_items(error_field, complete_count * tag.steps.size());
  keyframes.push_back({start_time, tag.steps.front().cel_index});
  std::size_t last_cycle_offset = keyframes.size();
  for (int cycle = 0; cycle < cycle_count; ++cycle) {
    last_cycle_offset = keyframes.size();
    append_cycle(tag, start_time + cycle * period, end_time, context.timebase.get_fps(), keyframes);
  }
  context.count_generated_items(error_field, keyframes.size() - last_cycle_offset);
}

/// Returns `keyframes` followed by `tag` without an end time, which adds at most one cycle of keyframes.
CelTrack append_final_tag(const CelTag& tag, Time start_time, CelKeyframes keyframes, LoadContext& context,
                          bool use_playback) {
  const CelTrack& tag_track = get_tag_track(tag, context);
  if (start_time == 0 && keyframes.empty()) return tag_track;
  const Time end_time = start_time + tag_track.end_time;
  if (use_playback && !tag_track.track.is_constant()) {
    const Time time = keyframes.empty() ? start_time : std::max(start_time - kCelTimeEpsilon, keyframes.back().time);
    keyframes.push_back({time, tag.steps.front().cel_index});
    return {motion::Track<int>(std::move(keyframes)), end_time,
            std::make_shared<const scene::CelPlayback>(start_time, tag_track.track)};
  }
  append_cycle(tag, start_time, motion::kInfiniteTime, context.timebase.get_fps(), keyframes);
  const motion::RepeatRange repeat{tag_track.track.get_repeat().period, start_time};
  return {motion::Track<int>(std::move(keyframes), repeat), end_time};
}

/// Returns null if `value` names no tag, and throws if the tag is invalid.
const CelTag* find_tag(const JsonField& value, const CelNames& names) {
  const auto entry = value.is_string() ? names.tags.find(value.get_string()) : names.tags.end();
  if (entry == names.tags.end()) return nullptr;
  if (const auto& error = entry->second.error) throw value.make_error(error->message, error->fix);
  return &entry->second;
}

int read_cel_index(const JsonField& value, const CelNames& names) {
  if (!value.is_string()) return value.get_int(0, static_cast<int>(names.cels->get_count()) - 1);
  if (names.tags.empty() || names.cels->find_index(value.get_string())) {
    return static_cast<int>(names.cels->resolve_value(value));
  }
  std::vector<std::string> known_names(std::from_range, std::views::keys(names.tags));
  known_names.append_range(names.cels->get_names());
  throw value.make_error("no tag or cel is named " + format_value(value),
                         suggest_name(value.get_string(), known_names));
}

CelTrack expand_tags(const JsonTrack& track, const CelNames& names, LoadContext& context, bool use_playback) {
  const Time track_end = track.repeat.period > 0 ? track.repeat.start + track.repeat.period : motion::kInfiniteTime;
  CelKeyframes keyframes;
  for (std::size_t i = 0; i < track.keyframes.size(); ++i) {
    const auto& [start_time, value, easing] = track.keyframes[i];
    const Time end_time = i + 1 < track.keyframes.size() ? track.keyframes[i + 1].time : track_end;
    const CelTag* tag = find_tag(value, names);
    if (tag == nullptr) {
      keyframes.push_back({start_time, read_cel_index(value, names)});
    } else if (end_time == motion::kInfiniteTime) {
      return append_final_tag(*tag, start_time, std::move(keyframes), context, use_playback);
    } else {
      append_cycles(*tag, start_time, end_time, value, context, keyframes);
    }
  }
  return {motion::Track<int>(std::move(keyframes), track.repeat)};
}

}  // namespace

const CelTrack& get_tag_track(const CelTag& tag, LoadContext& context) {
  assert(!tag.steps.empty());
  return context.caches.tag_tracks.get_or_create(&tag, [&] {
    double period_seconds = 0;
    for (const CelTag::Step& step : tag.steps) period_seconds += step.duration_seconds;
    const Time period = convert_tag_seconds(period_seconds, context.timebase.get_fps());
    CelKeyframes keyframes;
    append_cycle(tag, 0, motion::kInfiniteTime, context.timebase.get_fps(), keyframes);
    const motion::RepeatRange repeat{tag.is_looping && period > kCelTimeEpsilon ? period : 0};
    return CelTrack{motion::Track<int>(std::move(keyframes), repeat), period};
  });
}

motion::Track<int> read_cel_track(const JsonField& field, const CelNames& names, LoadContext& context,
                                  Timebase& timebase, std::shared_ptr<const scene::CelPlayback>* playback) {
  const JsonTrack track = read_json_track(field, timebase);
  if (track.is_key_pair) {
    return track.build_track(timebase, [&](const JsonField& value) {
      if (find_tag(value, names) == nullptr) return read_cel_index(value, names);
      throw value.make_error("tag " + format_value(value) + R"( is not allowed in "from" or "to")",
                             "use a list of keyframes");
    });
  }
  if (names.tags.empty()) return expand_tags(track, names, context, false).track;
  const bool use_playback = playback != nullptr;
  const CelTrack& cel_track =
      context.caches.cel_tracks.get_or_create({&names, use_playback, context.assets.serialize_field(field)},
                                              [&] { return expand_tags(track, names, context, use_playback); });
  timebase.extend_end_time(cel_track.end_time);
  if (use_playback) *playback = cel_track.playback;
  return cel_track.track;
}

double get_default_cel_seconds(const Timebase& timebase) {
  return timebase.get_fps().convert_to_seconds(timebase.convert_authored_frames(1));
}

}  // namespace kadr::load
