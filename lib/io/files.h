#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "core/bytes.h"

namespace kadr::io {

/// Throws without reading if `file` is larger than `max_size` bytes.
Bytes read_file(const std::filesystem::path& file, std::size_t max_size = std::numeric_limits<int>::max());

/// Returns the last `byte_count` bytes of `file`, or an empty vector if it is shorter or unreadable.
Bytes read_file_suffix(const std::filesystem::path& file, std::size_t byte_count);

/// Throws unless `file` is a regular file. The message names any file that differs only in case or normalization.
void require_file(const std::filesystem::path& file);

/// Resolves `path_text` relative to the directory of `referencing_file`. Accepts / and \ as separators.
std::filesystem::path resolve_path(const std::filesystem::path& referencing_file, std::string_view path_text);

/// Returns ".png" for "a.PNG".
std::string get_lowercase_extension(const std::filesystem::path& file);

/// Reads a UTF-8 file and strips its byte-order mark. Throws for UTF-16, and above `limits::kMaxTextFileBytes`.
std::string read_text_file(const std::filesystem::path& file);

}  // namespace kadr::io
