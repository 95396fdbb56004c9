#pragma once

#include "speech/cues.h"
#include "speech/phones.h"

namespace kadr::speech {

/// Maps `phones`, which are sorted and disjoint, to the cues of a recording of `tick_count` ticks. Closures and
/// visually distinctive phones always get their viseme; other phones may share that of a neighbour (coarticulation).
CueSheet select_visemes(const PhoneTrack& phones, int tick_count);

}  // namespace kadr::speech
