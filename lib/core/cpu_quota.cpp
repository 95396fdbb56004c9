#include "core/cpu_quota.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

namespace kadr {
namespace {

constexpr int kNoCpuQuota = std::numeric_limits<int>::max();

/// A cgroup without a quota has "max" (v2) or -1 (v1) instead of a number of microseconds.
int read_cgroup_quota(const std::filesystem::path& cgroup, bool is_v2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (is_v2) {
    std::ifstream(cgroup / "cpu.max") >> quota >> period;
  } else if (std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota; quota > 0) {
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kNoCpuQuota;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, kNoCpuQuota));
}

}  // namespace

std::optional<int> read_cpu_quota(const std::filesystem::path& root) {
  int cpu_count = kNoCpuQuota;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && !(',' + controllers + ',').contains(",cpu,")) continue;
    // Starts at the mount point, which is the container's cgroup even if `path` is relative to the host's root.
    std::filesystem::path cgroup = root / (is_v2 ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    cpu_count = std::min(cpu_count, read_cgroup_quota(cgroup, is_v2));
    for (const std::filesystem::path& component : std::filesystem::path(path).relative_path())
      cpu_count = std::min(cpu_count, read_cgroup_quota(cgroup /= component, is_v2));
  }
  return cpu_count < kNoCpuQuota ? std::optional(cpu_count) : std::nullopt;
}

}  // namespace kadr
