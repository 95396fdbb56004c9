#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

// An origin file is the JSON file beside a baked rig's output that records the pixel position of the rig's origin.

#include "output/output_job.h"

namespace kadr::output {

/// Throws if the scene is a baked rig and the policy protects an existing file at the path of its origin file.
void require_writable_origin_file(const OutputJob& job);

/// Returns the path of the origin file if a baked rig's is missing or out of date, or if another scene's is stale:
/// the unedited file of an earlier render.
std::optional<std::filesystem::path> find_invalid_origin_file(const OutputJob& job);

/// Writes or removes the origin file, if it is invalid. A partial render instead returns a note if the file describes
/// frames that remain.
std::optional<std::string> update_origin_file(const OutputJob& job);

/// Matches any animation name in a destination. A command-line argument cannot contain it.
inline constexpr std::string_view kAnimationWildcard{"\0", 1};

/// The animations of `rig_name` that have an output at `destination`, which contains `kAnimationWildcard`. A rig's
/// output counts too if its origin file is missing or, as in kadr 0.2.0, has no name.
std::set<std::string> find_rendered_animations(const Destination& destination, const std::string& rig_name,
                                               DirectoryCache& directory_cache);

}  // namespace kadr::output
