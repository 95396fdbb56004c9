#pragma once

#include <filesystem>

#include "core/time.h"
#include "speech/cues.h"

namespace kadr::speech {

/// Reads Rhubarb's TSV or JSON, or Moho switch data; the format is detected from the content. `fps` converts Moho's
/// frame numbers, whose rate the file does not store.
CueSheet read_cues(const std::filesystem::path& file, FrameRate fps);

}  // namespace kadr::speech
