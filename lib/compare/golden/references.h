#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace kadr::compare {

/// Returns the existing files that the JSON files `roots` refer to, directly or through includes, rigs, sheets, atlases
/// and sequence patterns. It decodes no image or audio, and also scans files that are not valid scenes or valid JSON.
/// Any string that names a file counts, so the result can exceed what loading reads.
std::vector<std::filesystem::path> find_referenced_files(std::span<const std::filesystem::path> roots);

}  // namespace kadr::compare
