#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "io/json.h"

namespace kadr::load {

enum class JsonKind : std::uint8_t {
  scene,
  bake_file,
  ambiguous,     ///< Invalid JSON, or unnamed layers without a size: an invalid scene or an included file.
  other_format,  ///< See `identify_other_format`.
  unrelated,
};

/// Classifies `file` by its top-level keys. A scene with a misspelled key is still a scene.
JsonKind classify_json_file(const std::filesystem::path& file);

/// If `root` has a known format that kadr cannot read, returns the diagnostic that names it. `expected_format`
/// describes what the file should be, as in "a scene".
std::optional<Diagnostic> identify_unsupported_format(const io::JsonField& root, std::string_view expected_format);

/// If `root` has a known format other than a scene or a bake file, returns the diagnostic that names it.
std::optional<Diagnostic> identify_other_format(const io::JsonField& root);

}  // namespace kadr::load
