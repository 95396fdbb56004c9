#pragma once

#include <span>
#include <vector>

#include "motion/skeleton.h"

namespace kadr::motion {

/// One playback of a clip, in scene time.
struct ClipPlayback {
  const Animation* clip = nullptr;
  Time start = 0;
  double speed = 1;                    ///< Positive.
  double cycle_count = kInfiniteTime;  ///< Clip time is held after this many cycles.
  Time fade_duration = 0;              ///< Duration of the crossfade that begins at `start`.
  RootMotionMode root_motion_mode = RootMotionMode::along_x;

  Time get_period() const { return clip->duration / speed; }
  /// Converts scene time to clip-local time, in [0, `clip->duration`].
  Time compute_clip_time(Time time) const;
  /// Returns the crossfade weight, in [0, 1].
  double compute_weight(Time time) const;
};

/// A playback layered over the main sequence. It changes only the properties that its clip animates.
struct ClipOverlay {
  ClipPlayback playback;
  Time end = kInfiniteTime;     ///< Start of the fade-out, which lasts `playback.fade_duration`.
  std::vector<bool> bone_mask;  ///< By bone index: whether the overlay applies. Empty selects all bones.
};

struct Playlist {
  std::vector<ClipPlayback> playbacks;  ///< Sorted by `start`; each replaces the previous one.
  std::vector<ClipOverlay> overlays;
  Animation override_tracks;  ///< The layer's tracks, in scene time, applied over every clip.

  /// Returns the last playback with weight 1 at `time`, followed by those that are fading in.
  std::span<const ClipPlayback> find_active_playbacks(Time time) const;
};

/// Samples and blends all tracks at `time`. Constraints are not applied.
Pose sample_pose(const Skeleton& skeleton, const Playlist& playlist, Time time);

}  // namespace kadr::motion
