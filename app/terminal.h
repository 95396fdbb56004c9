#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "scene/scene.h"

namespace kadr::app {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFramesDiffer = 1;
inline constexpr int kExitFailure = 2;

/// Writes `text` to the buffer of `stream`. Throws if that fails.
void write_text(std::string_view text, std::FILE* stream = stdout);

/// Throws if this or any earlier write to `stream` failed.
void flush_stream(std::FILE* stream = stdout);

/// The suffix of a summary line: for each note, a line break and an indented "note: ...".
std::string format_notes(std::span<const std::string> notes);

/// Prints the notes of the `scenes` of `file` to standard error. A note that all of them have is printed once.
void print_notes(const std::filesystem::path& file, std::span<const scene::Scene> scenes);

}  // namespace kadr::app
