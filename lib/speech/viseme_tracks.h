#pragma once

#include <array>
#include <span>
#include <string>

#include "motion/morph.h"
#include "motion/track.h"
#include "speech/cues.h"

// Converts cues and loudness to animation tracks in scene time.

namespace kadr::speech {

/// Per viseme, an index into a list of cels, attachments or morph targets.
using VisemeTargets = std::array<std::optional<int>, kVisemeCount>;

/// Maps each viseme to the first of `names` that denotes it: "A", "MBP", or either after a prefix such as "mouth_".
VisemeTargets match_viseme_names(std::span<const std::string> names);

/// Returns the target of `viseme`, or of the most similar viseme that has one. `targets` has at least one value.
int find_nearest_viseme_target(const VisemeTargets& targets, Viseme viseme);

/// Sets `morph.closed_mouth`: every point that a viseme target displaces, with its offset when the lips are closed.
void init_closed_mouth_shape(motion::Morph& morph);

struct VisemeKeyframe {
  Time time = 0;
  Viseme viseme = Viseme::rest;
};

/// A line of speech that starts at scene time `start`. The next line truncates it.
template <typename Content>
struct TimedLine {
  Time start = 0;
  Content content;
};

/// Returns the visemes of `lines`, which are sorted by `start`, with `Viseme::rest` around each line. The first
/// keyframe precedes every line. A closure between two frames is extended to the nearer frame.
std::vector<VisemeKeyframe> build_viseme_keyframes(std::span<const TimedLine<CueSheet>> lines, FrameRate fps);

motion::Track<int> build_viseme_track(std::span<const VisemeKeyframe> keyframes, const VisemeTargets& targets);

/// The tracks of a `ChannelPose` that interpolates between visemes.
struct VisemeChannel {
  motion::Track<int> target;
  motion::Track<int> next_target;
  motion::Track<double> next_weight;
  motion::Track<double> closure;
};

/// A closure has full weight for its entire duration: its transitions lie within the adjacent visemes.
VisemeChannel build_viseme_channel(std::span<const VisemeKeyframe> keyframes, VisemeTargets targets, FrameRate fps);

/// Returns the mouth opening per tick, from 0 to 1, for a line that has cues but no recording.
std::vector<double> compute_cue_opening(const CueSheet& sheet);

/// Concatenates the per-tick openings of `lines` and multiplies them by `strength`.
motion::Track<double> build_opening_track(std::span<const TimedLine<std::vector<double>>> lines, double strength,
                                          FrameRate fps);

}  // namespace kadr::speech
