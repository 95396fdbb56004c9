#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "load/load_context.h"
#include "scene/layer.h"

namespace kadr::load {

/// A cel animation with per-cel durations, from a sprite sheet or a file sequence.
struct CelTag {
  struct Step {
    int cel_index = 0;
    double duration_seconds = 0;
  };

  std::vector<Step> steps;
  bool is_looping = true;
  std::optional<Diagnostic> error;  ///< The reason why `steps` is empty. Reported only if the tag is played.
};

struct CelTrack {
  motion::Track<int> track;
  Time end_time = 0;  ///< The end of the first cycle of a final tag; 0 if there is none.
  std::shared_ptr<const scene::CelPlayback> playback;
};

struct CelNames;

/// Returns the duration of a cel that has none in the sheet: one authored frame.
double get_default_cel_seconds(const Timebase& timebase);

/// Returns `tag` played from time 0, so `end_time` is its period. All callers share the keyframes.
const CelTrack& get_tag_track(const CelTag& tag, LoadContext& context);

/// Reads a "cel" track, in which each keyframe names a cel, or a tag that plays until the next keyframe. Equal tracks
/// share their keyframes. If `playback` is not null, a tag in the last keyframe may be returned through it instead of
/// being expanded into the track.
motion::Track<int> read_cel_track(const JsonField& field, const CelNames& names, LoadContext& context,
                                  Timebase& timebase, std::shared_ptr<const scene::CelPlayback>* playback);

}  // namespace kadr::load
