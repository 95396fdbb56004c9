#include "speech/viseme_tracks.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <ranges>

#include "core/text.h"
#include "speech/loudness.h"

namespace kadr::speech {
namespace {

constexpr double kTransitionSeconds = 0.1;

std::optional<int>& get_target(VisemeTargets& targets, Viseme viseme) { return targets[std::to_underlying(viseme)]; }

/// Returns "A" for "head/mouth_A". Names without "mouth" or "lip" are unchanged, so that "brow_a" is not a viseme.
std::string_view strip_mouth_prefix(std::string_view name) {
  const std::string lowercase_name = convert_to_lowercase(name);
  const bool has_mouth_prefix = lowercase_name.contains("mouth") || lowercase_name.contains("lip");
  return has_mouth_prefix ? name.substr(name.find_last_of("_-/. ") + 1) : name;
}

/// Appends `keyframe`, replacing those at or after its time.
void append_keyframe(std::vector<VisemeKeyframe>& keyframes, VisemeKeyframe keyframe) {
  while (keyframes.back().time >= keyframe.time) keyframes.pop_back();
  if (keyframes.back().viseme != keyframe.viseme) keyframes.push_back(keyframe);
}

std::vector<VisemeKeyframe> snap_closures_to_frames(std::span<const VisemeKeyframe> keyframes) {
  constexpr Time kHoldAfterFrame = 1.0 / 16;
  std::vector<VisemeKeyframe> result{keyframes.front()};
  Time closure_end = keyframes.front().time;
  for (std::size_t i = 1; i < keyframes.size(); ++i) {
    Time start = std::max(keyframes[i].time, closure_end);
    const Time end = i + 1 < keyframes.size() ? keyframes[i + 1].time : motion::kInfiniteTime;
    if (end <= start) continue;
    if (keyframes[i].viseme == Viseme::closed && std::ceil(start) >= end) {
      const Time frame = std::floor((start + end) / 2 + 0.5);
      start = std::min(start, frame);
      closure_end = frame + kHoldAfterFrame;
    }
    append_keyframe(result, {start, keyframes[i].viseme});
  }
  return result;
}

}  // namespace

VisemeTargets match_viseme_names(std::span<const std::string> names) {
  const std::vector viseme_names(std::from_range, std::views::transform(names, strip_mouth_prefix));
  const bool is_blair_set = uses_blair_names(viseme_names);
  VisemeTargets targets;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto viseme = parse_viseme_name(viseme_names[i], is_blair_set);
    if (viseme && !get_target(targets, *viseme)) get_target(targets, *viseme) = static_cast<int>(i);
  }
  return targets;
}

int find_nearest_viseme_target(const VisemeTargets& targets, Viseme viseme) {
  assert(targets != VisemeTargets{});
  for (const char letter : get_fallback_letters(viseme)) {
    if (const auto index = targets[kVisemeLetters.find(letter)]) return *index;
  }
  return 0;
}

void init_closed_mouth_shape(motion::Morph& morph) {
  VisemeTargets targets = match_viseme_names(morph.target_names);
  std::map<std::uint32_t, Vec2> closed_offsets;
  for (const std::optional<int> target : targets) {
    if (!target) continue;
    for (const motion::Displacement::Offset& offset : morph.targets[*target].offsets) {
      if (offset.delta != Vec2{}) closed_offsets.try_emplace(offset.point_index);
    }
  }
  const auto closed_target = get_target(targets, Viseme::closed);
  if (const auto target = closed_target ? closed_target : get_target(targets, Viseme::rest)) {
    for (const motion::Displacement::Offset& offset : morph.targets[*target].offsets) {
      if (offset.delta != Vec2{}) closed_offsets[offset.point_index] += offset.delta;
    }
  }
  for (const auto& [point_index, delta] : closed_offsets) morph.closed_mouth.offsets.push_back({point_index, delta});
}

std::vector<VisemeKeyframe> build_viseme_keyframes(std::span<const TimedLine<CueSheet>> lines, FrameRate fps) {
  assert(std::ranges::is_sorted(lines, {}, &TimedLine<CueSheet>::start));
  std::vector<VisemeKeyframe> keyframes{{-motion::kInfiniteTime, Viseme::rest}};
  for (const auto& [start, sheet] : lines) {
    append_keyframe(keyframes, {start, Viseme::rest});
    for (const Cue& cue : sheet.cues)
      append_keyframe(keyframes, {start + fps.convert_to_frames(cue.start), cue.viseme});
    append_keyframe(keyframes, {start + fps.convert_to_frames(sheet.duration), Viseme::rest});
  }
  keyframes = snap_closures_to_frames(keyframes);
  keyframes.front().time = (keyframes.size() > 1 ? keyframes[1].time : 0) - fps.convert_to_frames(kTransitionSeconds);
  return keyframes;
}

motion::Track<int> build_viseme_track(std::span<const VisemeKeyframe> keyframes, const VisemeTargets& targets) {
  motion::Track<int>::Keyframes target_keyframes;
  for (const auto& [time, viseme] : keyframes)
    target_keyframes.push_back({time, find_nearest_viseme_target(targets, viseme)});
  return motion::Track<int>(std::move(target_keyframes));
}

VisemeChannel build_viseme_channel(std::span<const VisemeKeyframe> keyframes, VisemeTargets targets, FrameRate fps) {
  assert(!keyframes.empty());
  if (!get_target(targets, Viseme::closed) && !get_target(targets, Viseme::rest)) {
    get_target(targets, Viseme::rest) = motion::kRestingMouthTarget;
  }
  const auto get_target_index = [&](std::size_t index) {
    return find_nearest_viseme_target(targets, keyframes[index].viseme);
  };
  const auto get_closure = [&](std::size_t index) { return keyframes[index].viseme == Viseme::closed ? 1.0 : 0.0; };
  // Returns the time within keyframe `index` that its transition to or from `neighbor_index` occupies.
  const auto compute_transition_time = [&](std::size_t index, std::size_t neighbor_index) {
    const Time duration =
        index + 1 < keyframes.size() ? keyframes[index + 1].time - keyframes[index].time : motion::kInfiniteTime;
    const Time max_time =
        fps.convert_to_frames(kTransitionSeconds) * (1 - get_closure(index)) * (1 + get_closure(neighbor_index)) / 2;
    return std::min(max_time, duration / 2);
  };

  constexpr motion::Easing kTransitionEasing{motion::Easing::Type::inertial};
  motion::Track<int>::Keyframes target{{keyframes[0].time, get_target_index(0)}};
  motion::Track<int>::Keyframes next_target = target;
  motion::Track<double>::Keyframes next_weight{{keyframes[0].time, 0}};
  motion::Track<double>::Keyframes closure = next_weight;
  for (std::size_t i = 1; i < keyframes.size(); ++i) {
    const Time begin = std::max(keyframes[i].time - compute_transition_time(i - 1, i), target.back().time);
    const Time end = std::max(keyframes[i].time + compute_transition_time(i, i - 1), begin);
    next_target.push_back({begin, get_target_index(i)});
    target.push_back({end, get_target_index(i)});
    next_weight.insert(next_weight.end(), {{begin, 0, kTransitionEasing}, {end, 1}, {end, 0}});
    if (get_closure(i - 1) == get_closure(i)) continue;
    closure.insert(closure.end(), {{begin, get_closure(i - 1), kTransitionEasing}, {end, get_closure(i)}});
  }
  return {motion::Track<int>(std::move(target)), motion::Track<int>(std::move(next_target)),
          motion::Track<double>(std::move(next_weight)), motion::Track<double>(std::move(closure))};
}

std::vector<double> compute_cue_opening(const CueSheet& sheet) {
  constexpr std::array<double, kVisemeCount> kOpenings = {0, 0.25, 0.6, 1, 0.5, 0.3, 0.1, 0.5, 0};
  std::vector<double> opening;
  for (std::size_t i = 0; i < sheet.cues.size(); ++i) {
    opening.resize(static_cast<std::size_t>(sheet.cues[i].start * kTicksPerSecond + 0.5));
    opening.resize(static_cast<std::size_t>(sheet.get_cue_end(i) * kTicksPerSecond + 0.5),
                   kOpenings[std::to_underlying(sheet.cues[i].viseme)]);
  }
  return smooth_ticks(opening);
}

motion::Track<double> build_opening_track(std::span<const TimedLine<std::vector<double>>> lines, double strength,
                                          FrameRate fps) {
  motion::Track<double>::Keyframes keyframes;
  const auto add_keyframe = [&](Time time, double value) {
    const std::size_t count = keyframes.size();
    if (count >= 2 && keyframes[count - 1].value == value && keyframes[count - 2].value == value) keyframes.pop_back();
    keyframes.push_back({time, value});
  };
  for (const auto& [index, line] : std::views::enumerate(lines)) {
    const auto& [start, opening] = line;
    const auto get_tick_time = [&](double tick) { return start + fps.convert_to_frames(tick / kTicksPerSecond); };
    const Time next_start = index + 1 < std::ssize(lines) ? lines[index + 1].start : motion::kInfiniteTime;
    const Time end = std::min(get_tick_time(static_cast<double>(opening.size())), next_start);
    add_keyframe(start, 0);
    for (std::size_t tick = 0; tick < opening.size(); ++tick) {
      const Time center_time = get_tick_time(static_cast<double>(tick) + 0.5);
      if (center_time < end) add_keyframe(center_time, opening[tick] * strength);
    }
    add_keyframe(end, 0);
  }
  return motion::Track<double>(std::move(keyframes));
}

}  // namespace kadr::speech
