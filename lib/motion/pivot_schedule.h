#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "motion/playlist.h"

namespace kadr::motion {

struct PivotChange {
  Time offset = 0;  ///< Relative to the start of the cycle.
  int pivot = kOriginPivot;
};

/// The times at which the pivot changes, in scene time.
struct PivotSchedule {
  std::vector<PivotChange> changes{PivotChange{}};  ///< The first has offset 0.
  RepeatRange cycle;                                ///< If the period is 0, the changes occur once.

  /// `pivot_track` is in scene time. If it is empty, the pivot is always `kOriginPivot`.
  static PivotSchedule from_track(const std::optional<Track<int>>& pivot_track);
  /// `playback.clip` must have a pivot track.
  static PivotSchedule from_playback(const ClipPlayback& playback);

  int find_pivot(Time time) const;
};

/// Throws `Error` if `change_count` exceeds its limit, which is lower if each change poses `item_count` bones and
/// slots.
void check_pivot_change_count(std::size_t change_count, std::size_t item_count = 0);

/// Returns an upper bound of the time from which the pivot bones and their ancestors move identically in every cycle of
/// `schedule`, while `playback` (which may be null) is active.
Time compute_steady_state_time(const PivotSchedule& schedule, const Skeleton& skeleton, const Playlist& playlist,
                               const ClipPlayback* playback);

}  // namespace kadr::motion
