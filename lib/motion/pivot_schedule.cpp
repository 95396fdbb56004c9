#include "motion/pivot_schedule.h"

#include <algorithm>
#include <cassert>
#include <string>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace kadr::motion {
namespace {

/// Returns the pivot at `start_time` and its changes in (`start_time`, `end_time`), with `repeat` unrolled.
std::vector<PivotChange> collect_pivot_changes(const Track<int>& track, const RepeatRange& repeat, Time start_time,
                                               Time end_time) {
  std::vector<PivotChange> changes{{0, track.evaluate_at(start_time)}};
  const auto add_change = [&](Time time) {
    if (time > start_time && time < end_time && time <= repeat.end)
      changes.push_back({time - start_time, track.evaluate_at(time + kTimeEpsilon)});
  };
  if (repeat.period == 0) {
    for (const Keyframe<int>& keyframe : track.get_keyframes()) add_change(keyframe.time);
    return changes;
  }
  std::size_t candidate_count = 0;
  for (double cycle_index = 0; repeat.start + cycle_index * repeat.period < std::min(end_time, repeat.end);
       ++cycle_index) {
    check_pivot_change_count(candidate_count += track.get_keyframes().size());
    add_change(repeat.start + cycle_index * repeat.period);
    for (const Keyframe<int>& keyframe : track.get_keyframes()) {
      if (keyframe.time < repeat.start + repeat.period) add_change(keyframe.time + cycle_index * repeat.period);
    }
  }
  return changes;
}

/// Returns the cycles of `playback` up to `end_time`, in scene time.
RepeatRange compute_repeat_range(const ClipPlayback& playback, Time end_time = kInfiniteTime) {
  const Time period = playback.get_period();
  if (period > 0) end_time = std::min(end_time, playback.start + playback.cycle_count * period);
  return {period, playback.start, end_time};
}

}  // namespace

PivotSchedule PivotSchedule::from_track(const std::optional<Track<int>>& pivot_track) {
  if (!pivot_track) return {};
  const RepeatRange& repeat = pivot_track->get_repeat();
  if (repeat.period == 0) return {collect_pivot_changes(*pivot_track, {}, 0, kInfiniteTime), {}};
  return {collect_pivot_changes(*pivot_track, {}, repeat.start, repeat.start + repeat.period), repeat};
}

PivotSchedule PivotSchedule::from_playback(const ClipPlayback& playback) {
  assert(playback.clip->pivot);
  const Track<int>& track = *playback.clip->pivot;
  PivotSchedule schedule{collect_pivot_changes(track, track.get_repeat(), 0, playback.clip->duration),
                         compute_repeat_range(playback)};
  for (PivotChange& change : schedule.changes) change.offset /= playback.speed;
  return schedule;
}

int PivotSchedule::find_pivot(Time time) const {
  const Time offset = std::max(cycle.wrap_time(time) - cycle.start, 0.0) + kTimeEpsilon;
  return std::ranges::upper_bound(changes, offset, {}, &PivotChange::offset)[-1].pivot;
}

void check_pivot_change_count(std::size_t change_count, std::size_t item_count) {
  const std::size_t max_count =
      std::min(limits::kMaxPivotChangeCount, limits::kMaxPosedItemCount / std::max(item_count, 1UZ));
  if (change_count <= max_count) return;
  std::string message =
      "the number of pivot changes exceeds the limit of " + format_thousands(static_cast<long long>(max_count));
  if (max_count < limits::kMaxPivotChangeCount)
    message += " for " + format_thousands(static_cast<long long>(item_count)) + " bones and slots";
  throw Error({.message = message, .fix = "shorten the scene, or animate the pivot bones with a single looping clip"});
}

Time compute_steady_state_time(const PivotSchedule& schedule, const Skeleton& skeleton, const Playlist& playlist,
                               const ClipPlayback* playback) {
  // Constraints can couple any bones.
  std::vector<bool> affects_pivot(skeleton.bones.size(), !skeleton.constraints.empty());
  for (const PivotChange& change : schedule.changes) select_bone_and_ancestors(skeleton, change.pivot, affects_pivot);

  // By this time, every track that moves a pivot has either ended or become periodic with the schedule.
  Time steady_time = 0;
  const auto include_time = [&](Time time) { steady_time = std::max(steady_time, time); };
  const auto include_repeat = [&](const RepeatRange& repeat) {
    if (repeat.period == 0) return;
    const Phase phase = compute_phase(schedule.cycle.period, repeat.period);
    const bool is_synchronized = repeat.end == kInfiniteTime && phase.cycle_count > 0 && phase.remainder < kTimeEpsilon;
    include_time(is_synchronized ? repeat.start : repeat.end);
  };
  const auto include_track = [&](const Track<double>& track) {
    include_repeat(track.get_repeat());
    if (track.get_repeat().period == 0 && !track.is_constant()) include_time(track.get_keyframes().back().time);
  };

  for (const Animation* animation : {&skeleton.base_tracks, &playlist.override_tracks}) {
    for (const auto& timeline : animation->bone_timelines) {
      if (affects_pivot[timeline.owner_index]) include_track(timeline.track);
    }
    for (const ConstraintTimeline& timeline : animation->constraint_timelines) include_track(timeline.track);
  }
  for (const ClipOverlay& overlay : playlist.overlays) {
    const auto moves_pivot = [&](const auto& timeline) {
      return affects_pivot[timeline.owner_index] &&
             (overlay.bone_mask.empty() || overlay.bone_mask[timeline.owner_index]);
    };
    const Animation& clip = *overlay.playback.clip;
    if (clip.constraint_timelines.empty() && std::ranges::none_of(clip.bone_timelines, moves_pivot)) continue;
    const Time fade_out_end = overlay.end + overlay.playback.fade_duration;
    if (fade_out_end != kInfiniteTime) include_time(fade_out_end);
    include_time(overlay.playback.start + overlay.playback.fade_duration);
    include_repeat(compute_repeat_range(overlay.playback, fade_out_end));
  }
  if (playback != nullptr) include_time(playback->start + playback->fade_duration);
  if (playback != nullptr && !playback->clip->pivot) include_repeat(compute_repeat_range(*playback));
  return steady_time;
}

}  // namespace kadr::motion
