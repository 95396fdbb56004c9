#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "core/trig.h"
#include "motion/pivot_schedule.h"
#include "motion/skeleton_instance.h"

namespace kadr::motion {
namespace {

/// Keyframe errors of about one degree need a much smaller tilt. A larger tilt would be visible.
constexpr double kMaxTiltDegrees = 3;

Vec2 compute_pivot_position(int pivot, const Skeleton& skeleton, std::span<const Affine> bone_matrices) {
  return pivot == kOriginPivot ? Vec2{} : bone_matrices[pivot].map_point({skeleton.bones[pivot].length, 0});
}

Affine compute_tilt_rotation(Time time, const Playlist& playlist, std::span<const double> tilt_angles) {
  double tilt_angle = 0;
  for (const ClipPlayback& playback : playlist.find_active_playbacks(time)) {
    tilt_angle = interpolate_values(tilt_angle, tilt_angles[&playback - playlist.playbacks.data()],
                                    playback.compute_weight(time));
  }
  return Affine::make_rotation(make_unit_vector(tilt_angle));
}

/// Returns the root displacement over one cycle of `playback.clip`.
Vec2 compute_stride(const ClipPlayback& playback, const SkeletonInstance& instance) {
  const Skeleton& skeleton = instance.get_skeleton();
  const auto solve_bone_matrices = [&](Time offset) {
    Pose pose = skeleton.rest_pose;
    skeleton.base_tracks.apply_to_pose(playback.start, pose);
    playback.clip->apply_to_pose(offset * playback.speed, pose);
    instance.get_playlist().override_tracks.apply_to_pose(playback.start, pose);
    return solve_constraints(skeleton, instance.get_skin(), pose);
  };
  const std::vector<PivotChange> changes = PivotSchedule::from_playback(playback).changes;
  Vec2 stride;
  std::vector<Affine> start_matrices = solve_bone_matrices(0);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    std::vector<Affine> end_matrices = solve_bone_matrices(changes[(i + 1) % changes.size()].offset);
    stride += compute_pivot_position(changes[i].pivot, skeleton, start_matrices) -
              compute_pivot_position(changes[i].pivot, skeleton, end_matrices);
    start_matrices = std::move(end_matrices);
  }
  return stride;
}

/// The tilt and ground velocity that restrict a playback's stride to the axes of `mode`.
struct StrideCorrection {
  RootMotionMode mode = RootMotionMode::both_axes;
  double tilt_angle = 0;
  Vec2 ground_velocity;
};

StrideCorrection compute_stride_correction(const ClipPlayback& playback, const SkeletonInstance& instance) {
  const RootMotionMode mode = playback.root_motion_mode;
  const bool is_unconstrained =
      mode == RootMotionMode::both_axes || (mode == RootMotionMode::along_x && playback.cycle_count <= 1);
  if (is_unconstrained || !playback.clip->pivot || playback.get_period() == 0) return {};
  const Vec2 stride = compute_stride(playback, instance);
  if (mode == RootMotionMode::in_place) return {mode, 0, -stride / playback.get_period()};
  if (std::abs(stride.y) < 1e-9) return {mode};
  // Only a tilt keeps both the pivot fixed and the root position continuous.
  const double slope_angle = compute_angle(stride.x < 0 ? -stride : stride);
  if (std::abs(slope_angle) <= kMaxTiltDegrees) return {mode, -slope_angle};
  return {mode, 0, {0, -stride.y / playback.get_period()}};
}

/// Appends pivot contacts to `sequences` in time order.
class ContactPlanner {
 public:
  ContactPlanner(const Skeleton& skeleton, const ResolvedSkin& skin, const Playlist& playlist,
                 std::span<const double> tilt_angles, std::vector<ContactSequence>& sequences)
      : skeleton_(skeleton), skin_(skin), playlist_(playlist), tilt_angles_(tilt_angles), sequences_(sequences) {
    sequences_.push_back({{PivotContact{}}});
  }

  /// Adds the contacts of `schedule` in [`start_time`, `end_time`), during which `playback` (may be null) is active.
  void plan_interval(const PivotSchedule& schedule, const StrideCorrection& correction, const ClipPlayback* playback,
                     Time start_time, Time end_time) {
    start_time = std::max(start_time, 0.0);
    if (start_time >= end_time) return;
    const RepeatRange& cycle = schedule.cycle;
    ground_velocity_ = start_time < cycle.end ? correction.ground_velocity : Vec2{};
    add_contact(start_time, schedule.find_pivot(start_time));
    if (cycle.period == 0) {
      add_cycle_contacts(schedule, cycle.start, start_time, end_time);
      return;
    }

    const Time stop_time = std::min(end_time, cycle.end);
    const Time steady_time = std::max(start_time, compute_steady_state_time(schedule, skeleton_, playlist_, playback));
    double cycle_index = compute_phase(std::max(start_time - cycle.start, 0.0), cycle.period).cycle_count;
    while (cycle.start + cycle_index * cycle.period < stop_time) {
      const Time start = cycle.start + cycle_index * cycle.period;
      const double remaining_cycles = std::floor((stop_time - start) / cycle.period);
      if (start >= steady_time && remaining_cycles >= 2) {
        add_repeated_cycle(schedule, correction.mode, start, remaining_cycles);
        cycle_index += remaining_cycles;
      } else {
        add_cycle_contacts(schedule, start, start_time, stop_time);
        cycle_index += 1;
      }
    }
    if (stop_time > start_time && stop_time < end_time) {
      ground_velocity_ = {};
      add_contact(stop_time, get_last_contact().pivot);
    }
  }

 private:
  const PivotContact& get_last_contact() const { return sequences_.back().contacts.back(); }

  /// Returns the contact that follows the last one when the pivot changes to `pivot` at `time`.
  PivotContact make_next_contact(Time time, int pivot) const {
    PivotContact contact{time, pivot, get_last_contact().compute_position(time), ground_velocity_};
    if (pivot == get_last_contact().pivot) return contact;
    Pose pose = sample_pose(skeleton_, playlist_, time);
    const std::vector<Affine> bone_matrices = solve_constraints(skeleton_, skin_, pose);
    const Vec2 pivot_offset = compute_pivot_position(pivot, skeleton_, bone_matrices) -
                              compute_pivot_position(get_last_contact().pivot, skeleton_, bone_matrices);
    contact.position += compute_tilt_rotation(time, playlist_, tilt_angles_).map_vector(pivot_offset);
    return contact;
  }

  void add_contact(Time time, int pivot) {
    check_pivot_change_count(++change_count_, skeleton_.bones.size() + skeleton_.slots.size());
    sequences_.back().contacts.push_back(make_next_contact(time, pivot));
  }

  void add_cycle_contacts(const PivotSchedule& schedule, Time cycle_start, Time start_time, Time end_time) {
    for (const auto& [offset, pivot] : schedule.changes) {
      const Time time = cycle_start + offset;
      if (time > start_time && time < end_time - kTimeEpsilon) add_contact(time, pivot);
    }
  }

  void add_repeated_cycle(const PivotSchedule& schedule, RootMotionMode mode, Time start, double cycle_count) {
    const Time period = schedule.cycle.period;
    const PivotContact first_contact = make_next_contact(start, schedule.changes[0].pivot);
    sequences_.push_back({{first_contact}, period});
    add_cycle_contacts(schedule, start, start, start + period);

    Vec2& stride = sequences_.back().stride;
    stride = make_next_contact(start + period, first_contact.pivot).position - first_contact.position;
    // The stride correction leaves only rounding errors in these components, which must not accumulate.
    if (mode != RootMotionMode::both_axes) stride.y = 0;
    if (mode == RootMotionMode::in_place) stride.x = 0;

    const Time end_time = start + cycle_count * period;
    const Vec2 final_position = get_last_contact().compute_position(start + period) + stride * (cycle_count - 1);
    sequences_.push_back({{PivotContact{end_time, get_last_contact().pivot, final_position, ground_velocity_}}});
  }

  const Skeleton& skeleton_;
  const ResolvedSkin& skin_;
  const Playlist& playlist_;
  std::span<const double> tilt_angles_;
  std::vector<ContactSequence>& sequences_;
  Vec2 ground_velocity_;
  std::size_t change_count_ = 0;
};

}  // namespace

SkeletonInstance::SkeletonInstance(std::shared_ptr<const Skeleton> skeleton, std::shared_ptr<const ResolvedSkin> skin,
                                   Playlist playlist, Time last_frame_time)
    : skeleton_(std::move(skeleton)), skin_(std::move(skin)), playlist_(std::move(playlist)) {
  const std::vector<ClipPlayback>& playbacks = playlist_.playbacks;
  const auto has_pivot = [](const ClipPlayback& playback) { return playback.clip->pivot.has_value(); };
  if (!skeleton_->base_tracks.pivot && std::ranges::none_of(playbacks, has_pivot)) return;

  std::vector<StrideCorrection> corrections;
  for (const ClipPlayback& playback : playbacks) {
    corrections.push_back(compute_stride_correction(playback, *this));
    tilt_angles_.push_back(corrections.back().tilt_angle);
  }

  // A playback with a pivot track controls the pivot from its start. Without one, the previous schedule applies until
  // the crossfade ends, and the skeleton's base pivot track applies afterwards.
  const auto compute_handover_time = [&](std::size_t i) {
    if (i == playbacks.size()) return last_frame_time + 1;
    Time start = playbacks[i].start + (has_pivot(playbacks[i]) ? 0 : playbacks[i].fade_duration);
    if (i + 1 < playbacks.size()) start = std::min(start, playbacks[i + 1].start);
    return std::min(start, last_frame_time + 1);
  };
  const PivotSchedule base_schedule = PivotSchedule::from_track(skeleton_->base_tracks.pivot);
  ContactPlanner planner(*skeleton_, *skin_, playlist_, tilt_angles_, sequences_);
  Time planned_time = 0;
  for (std::size_t i = 0; i <= playbacks.size(); ++i) {
    const ClipPlayback* const previous_playback = i > 0 ? &playbacks[i - 1] : nullptr;
    const bool uses_clip_pivot = previous_playback != nullptr && has_pivot(*previous_playback);
    const PivotSchedule schedule = uses_clip_pivot ? PivotSchedule::from_playback(*previous_playback) : base_schedule;
    const StrideCorrection correction = uses_clip_pivot ? corrections[i - 1] : StrideCorrection{};
    const Time handover_time = compute_handover_time(i);
    const Time fade_start = i < playbacks.size() ? std::min(playbacks[i].start, handover_time) : handover_time;
    planner.plan_interval(schedule, correction, previous_playback, planned_time, fade_start);
    planned_time = std::max(planned_time, fade_start);
    if (i == playbacks.size()) break;
    planner.plan_interval(schedule, correction, &playbacks[i], planned_time, handover_time);
    planned_time = std::max(planned_time, handover_time);
  }
}

Affine SkeletonInstance::compute_root_transform(Time time, std::span<const Affine> bone_matrices) const {
  assert(bone_matrices.size() == skeleton_->bones.size());
  if (sequences_.empty()) return {};
  const auto get_start_time = [](const ContactSequence& candidate) { return candidate.contacts[0].time; };
  const ContactSequence& sequence =
      std::ranges::upper_bound(std::span(sequences_).subspan(1), time, {}, get_start_time)[-1];
  Affine transform = compute_tilt_rotation(time, playlist_, tilt_angles_);
  Vec2 cycle_offset;
  if (sequence.period > 0) {
    const Phase phase = compute_phase(time - sequence.contacts[0].time, sequence.period);
    time = sequence.contacts[0].time + phase.remainder;
    cycle_offset = sequence.stride * phase.cycle_count;
  }
  const PivotContact& contact =
      std::ranges::upper_bound(std::span(sequence.contacts).subspan(1), time, {}, &PivotContact::time)[-1];
  transform.origin = cycle_offset + contact.compute_position(time) -
                     transform.map_vector(compute_pivot_position(contact.pivot, *skeleton_, bone_matrices));
  return transform;
}

}  // namespace kadr::motion
