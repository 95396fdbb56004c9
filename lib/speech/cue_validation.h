#pragma once

#include "speech/cues.h"
#include "speech/loudness.h"

namespace kadr::speech {

/// Whether `sheet` can belong to the recording with this `loudness`: neither continues after the other has
/// ended, except with silence or a resting mouth.
bool has_matching_duration(const CueSheet& sheet, const Loudness& loudness);

}  // namespace kadr::speech
