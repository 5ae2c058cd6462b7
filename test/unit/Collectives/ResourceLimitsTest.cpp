// Cgroup limits, read from a mock of /proc/self and /sys/fs/cgroup.
#include "ResourceLimits.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>

using namespace adppg::collectives;

namespace {

class Cgroups : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(Directory.data())); }
  void TearDown() override { std::filesystem::remove_all(Directory); }

  void appendLine(const std::string &Name, const std::string &Line) {
    std::filesystem::path Path = Directory + "/" + Name;
    create_directories(Path.parent_path());
    std::ofstream(Path, std::ios::app) << Line << '\n';
  }

  void addMount(const std::string &Root, const std::string &Name,
                const std::string &Description) {
    appendLine("mountinfo", "37 36 0:33 " + Root + " " + Directory + "/" +
                                Name + " rw shared:4 - " + Description);
  }

  std::string Directory = testing::TempDir() + "cgroups-XXXXXX";
};

TEST_F(Cgroups, Version2TakesTheTightestAncestor) {
  addMount("/", "unified", "cgroup2 cgroup2 rw");
  appendLine("cgroup", "0::/job/task");
  appendLine("unified/job/cpu.max", "250000 100000");
  appendLine("unified/job/memory.max", "4096000");
  appendLine("unified/job/task/cpu.max", "max 100000");
  appendLine("unified/job/task/memory.max", "1024000");
  CgroupLimits Limits = readCgroupLimits(Directory);
  EXPECT_EQ(Limits.CpuCount, 2.5);
  EXPECT_EQ(Limits.MemoryBytes, 1024000);
}

TEST_F(Cgroups, Version1InAContainer) {
  addMount("/docker/a", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  addMount("/docker/a", "memory", "cgroup cgroup rw,memory");
  appendLine("cgroup", "5:cpuset:/\n4:memory:/docker/a/b");
  appendLine("cgroup", "3:cpu,cpuacct:/docker/a\n0::/");
  appendLine("cpu/cpu.cfs_quota_us", "150000");
  appendLine("cpu/cpu.cfs_period_us", "50000");
  appendLine("memory/b/memory.limit_in_bytes", "8192");
  CgroupLimits Limits = readCgroupLimits(Directory);
  EXPECT_EQ(Limits.CpuCount, 3);
  EXPECT_EQ(Limits.MemoryBytes, 8192);
}

TEST_F(Cgroups, MissingOrUnsetLimitsAreInfinite) {
  EXPECT_EQ(readCgroupLimits(Directory).MemoryBytes, HUGE_VAL);
  addMount("/", "cpu", "cgroup cgroup rw,cpu");
  appendLine("cgroup", "1:cpu:/");
  appendLine("cpu/cpu.cfs_quota_us", "-1");
  appendLine("cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(readCgroupLimits(Directory).CpuCount, HUGE_VAL);
}

} // namespace
