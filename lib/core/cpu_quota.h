#pragma once

#include <filesystem>
#include <optional>

namespace kadr {

/// Returns the minimum CPU quota of this process's cgroup (v1 or v2) and its ancestors, rounded up to an integer CPU
/// count, or nullopt if there is no quota. `root` contains the `proc` and `sys` directories.
std::optional<int> read_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace kadr
