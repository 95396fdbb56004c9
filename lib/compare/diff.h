#pragma once

#include <filesystem>

#include "compare/comparison.h"

namespace kadr::compare {

/// Compares two image files, or the images of two directory trees. Throws if there are no images.
ComparisonResult diff_frames(const std::filesystem::path& expected_path, const std::filesystem::path& actual_path,
                             const CompareOptions& options);

}  // namespace kadr::compare
