#pragma once

#include "load/load_context.h"
#include "load/values.h"
#include "speech/viseme_tracks.h"

// Converts `{"speech": ...}` to keyframe tracks. Each reader extends `timebase` to the end of the speech.

namespace kadr::load {

inline bool is_speech_track(const JsonField& field) { return field.is_object() && field.find_member("speech"); }

/// Returns the mouth opening, from 0 to 1.
motion::Track<double> read_loudness_track(const JsonField& field, LoadContext& context, Timebase& timebase);

/// Returns indices into `names`, which are cels or attachments.
motion::Track<int> read_viseme_track(const JsonField& field, const NameTable& names, LoadContext& context,
                                     Timebase& timebase);

/// Returns the tracks of a morph channel that blends between `morph_targets`.
speech::VisemeChannel read_viseme_channel(const JsonField& field, const NameTable& morph_targets, LoadContext& context,
                                          Timebase& timebase);

}  // namespace kadr::load
