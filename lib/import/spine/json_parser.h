#pragma once

#include <filesystem>

#include "import/spine/document.h"

namespace kadr::spine {

/// Whether `root` is a Spine export of any version.
bool is_skeleton_export(const JsonField& root);

/// Throws if `file` has the extension of a binary export, for which a JSON syntax error would be misleading.
void reject_binary_export(const std::filesystem::path& file);

/// Parses an export of Spine 3.8 to 4.3. The result refers to the JSON document of `root`, which must outlive it.
SpineDocument parse_spine_json(const JsonField& root);

}  // namespace kadr::spine
