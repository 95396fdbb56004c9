#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "speech/cues.h"

// Cue files embed a checksum of their content, so that an edited one is not overwritten.

namespace kadr::speech {

/// Rhubarb's TSV: a start time and a viseme letter per line, then an end marker. The format has no comments or spare
/// columns, so the checksum is appended to the end time, as decimals below one microsecond.
std::string format_cues_tsv(const CueSheet& sheet);

/// Rhubarb's JSON. The metadata contains the checksum, and the name of `audio_path` without its directory.
std::string format_cues_json(const CueSheet& sheet, const std::filesystem::path& audio_path);

/// Whether `file` contains an unedited result of `format_cues_tsv` or `format_cues_json`.
bool is_unedited_cue_file(const std::filesystem::path& file);

/// Whether `file` equals the formatted `sheet`, ignoring the checksum and the audio path.
bool is_equivalent_cue_file(const std::filesystem::path& file, const CueSheet& sheet);

}  // namespace kadr::speech
