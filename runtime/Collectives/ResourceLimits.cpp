#include "ResourceLimits.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <sys/resource.h>
#include <unistd.h>

namespace adppg::collectives {
namespace {

constexpr rlim_t MaxStackBytes = rlim_t(1) << 36;

bool hasListItem(const std::string &CommaList, const std::string &Item) {
  return ("," + CommaList + ",").find("," + Item + ",") != std::string::npos;
}

/// The positive number at \p Index in the file \p Path. It is infinite if the
/// file is missing, or has `max` or -1 there.
double readLimit(const std::string &Path, int Index = 0) {
  std::ifstream File(Path);
  long long Value = 0;
  for (int Count = 0; Count <= Index; ++Count)
    File >> Value;
  return File && Value > 0 ? double(Value) : HUGE_VAL;
}

/// The process's cgroup in the v1 hierarchy that is mounted with \p Options, or
/// in the v2 hierarchy if \p Options is empty.
std::string findCgroupPath(const std::string &ProcessDirectory,
                           const std::string &Options) {
  std::ifstream File(ProcessDirectory + "/cgroup");
  for (std::string Id, Controllers, Path;
       std::getline(File, Id, ':') && std::getline(File, Controllers, ':') &&
       std::getline(File, Path);)
    if (hasListItem(Options, Controllers.substr(0, Controllers.find(','))))
      return Path;
  return "";
}

void applyLimits(const std::string &Directory, bool IsVersion2,
                 CgroupLimits &Limits) {
  double Quota =
      readLimit(Directory + (IsVersion2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  double Period = IsVersion2 ? readLimit(Directory + "/cpu.max", 1)
                             : readLimit(Directory + "/cpu.cfs_period_us");
  if (Quota < HUGE_VAL && Period < HUGE_VAL &&
      Quota / Period <= Limits.CpuCount) {
    Limits.CpuCount = Quota / Period;
    Limits.CpuGroupHash = std::hash<std::string>()(Directory);
  }
  Limits.MemoryBytes =
      std::min(Limits.MemoryBytes,
               readLimit(Directory + (IsVersion2 ? "/memory.max"
                                                 : "/memory.limit_in_bytes")));
}

rlimit getResourceLimit(decltype(RLIMIT_AS) Resource) {
  rlimit Limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(Resource, &Limit);
  return Limit;
}

} // namespace

CgroupLimits readCgroupLimits(const std::string &ProcessDirectory) {
  CgroupLimits Limits;
  std::ifstream Mounts(ProcessDirectory + "/mountinfo");
  for (std::string Line; std::getline(Mounts, Line);) {
    std::size_t Separator = Line.find(" - cgroup");
    if (Separator == std::string::npos)
      continue;
    std::string Unused, Root, MountPoint, Type, Options;
    std::istringstream(Line) >> Unused >> Unused >> Unused >> Root >>
        MountPoint;
    std::istringstream(Line.substr(Separator)) >> Unused >> Type >> Unused >>
        Options;
    bool IsVersion2 = Type == "cgroup2";
    if (!IsVersion2 && !hasListItem(Options, "cpu") &&
        !hasListItem(Options, "memory"))
      continue;
    // A container mounts only the subtree at Root.
    std::string Path =
        findCgroupPath(ProcessDirectory, IsVersion2 ? "" : Options);
    if (Root == "/")
      Root.clear();
    if (!(Path + "/").starts_with(Root + "/"))
      continue;
    for (Path.erase(0, Root.size()); !Path.empty(); Path.erase(Path.rfind('/')))
      applyLimits(MountPoint + Path, IsVersion2, Limits);
    applyLimits(MountPoint, IsVersion2, Limits);
  }
  return Limits;
}

const CgroupLimits &getCgroupLimits() {
  static const CgroupLimits Limits = readCgroupLimits("/proc/self");
  return Limits;
}

std::size_t getMemoryLimit() {
  double Physical = double(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return std::size_t(std::min(Physical, getCgroupLimits().MemoryBytes));
}

std::size_t getStackReservation(int StackCount) {
  constexpr rlim_t MinBytes = 8 << 20;
  rlimit Stack = getResourceLimit(RLIMIT_STACK);
  rlim_t AddressSpaceShare =
      getResourceLimit(RLIMIT_AS).rlim_cur / 16 / StackCount;
  // The kernel refuses a thread's stack that exceeds the physical memory.
  const rlim_t Preferred = std::min(
      {rlim_t{1} << 30, rlim_t{getMemoryLimit() / 2}, AddressSpaceShare});
  rlim_t Required = Stack.rlim_cur == RLIM_INFINITY ? MinBytes : Stack.rlim_cur;
  return std::min({std::max(Preferred / MinBytes * MinBytes, Required),
                   Stack.rlim_max, MaxStackBytes});
}

std::size_t getMaxMainStackSize() {
  if (getResourceLimit(RLIMIT_STACK).rlim_cur != RLIM_INFINITY)
    return getStackReservation(1);
  // A worker maps this much for its replica of the stack.
  return std::min(MaxStackBytes, getResourceLimit(RLIMIT_AS).rlim_cur / 4);
}

DefaultStackExtension::DefaultStackExtension(std::size_t ExtraBytes) {
  pthread_attr_t Extended;
  std::size_t Size = 0;
  pthread_getattr_default_np(&Original);
  pthread_getattr_default_np(&Extended);
  pthread_attr_getstacksize(&Extended, &Size);
  pthread_attr_setstacksize(&Extended, Size + ExtraBytes);
  pthread_setattr_default_np(&Extended);
  pthread_attr_destroy(&Extended);
}

DefaultStackExtension::~DefaultStackExtension() {
  pthread_setattr_default_np(&Original);
  pthread_attr_destroy(&Original);
}

} // namespace adppg::collectives
