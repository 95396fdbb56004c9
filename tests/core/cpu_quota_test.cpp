#include "core/cpu_quota.h"

#include <gtest/gtest.h>

#include "support/temporary_directory.h"

namespace kadr {
namespace {

TEST(CpuQuota, IsMinimumOverAncestorsRoundedUp) {
  const TemporaryDirectory root;
  EXPECT_EQ(read_cpu_quota(root.get_path()), std::nullopt);
  root.write_file("proc/self/cgroup", "0::/pod/job\n");
  root.write_file("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), std::nullopt);
  root.write_file("sys/fs/cgroup/pod/job/cpu.max", "400000 100000\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), 4);
  root.write_file("sys/fs/cgroup/pod/cpu.max", "125000 50000\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), 3);
  root.write_file("sys/fs/cgroup/cpu.max", "1000 100000\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), 1);
}

TEST(CpuQuota, ReadsVersion1CpuController) {
  const TemporaryDirectory root;
  root.write_file("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/job\n");
  root.write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), std::nullopt);
  root.write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(read_cpu_quota(root.get_path()), 2);
}

}  // namespace
}  // namespace kadr
