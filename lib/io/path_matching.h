#pragma once

#include <filesystem>
#include <optional>

// macOS stores names in NFD and ignores case, whereas keyboards produce NFC and Linux compares bytes.

namespace kadr::io {

/// Returns `path` if it exists, or else the existing path that differs from it only in Unicode normalization. Throws if
/// there are several. If there is none, only the parent directory is matched.
std::filesystem::path match_normalization(const std::filesystem::path& path);

/// Returns the existing path that equals `path` when case and Unicode normalization are ignored.
std::optional<std::filesystem::path> find_case_insensitive_path(const std::filesystem::path& path);

}  // namespace kadr::io
