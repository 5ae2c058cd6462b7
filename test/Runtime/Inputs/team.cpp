// Calls runOnTeam() directly. The argument selects what the program does first.
// Each step prints whether its result is right, and how many processes ran it.
#include "Threads/Team.h"
#include "Memory/Protection.h"

#include <cfenv>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace adppg::runtime;

namespace {

constexpr int MaxMemberCount = 16;
constexpr int ReadWrite = PROT_READ | PROT_WRITE;

int StaticValues[MaxMemberCount];
thread_local int MainThreadValues[MaxMemberCount];
thread_local int *InitialPointer = StaticValues;
double (*volatile MathFunction)(double) = sin;
std::size_t (*volatile StringFunction)(const char *) = std::strlen;

void checkOnTeam(const char *Name, FunctionRef<bool(int Member)> Check) {
  pid_t Processes[MaxMemberCount] = {};
  bool IsRight[MaxMemberCount] = {};
  runOnTeam([&](int Member) {
    Processes[Member] = getpid();
    IsRight[Member] = Check(Member);
  });
  const int Count = getTeamSize();
  std::printf("%s: %s in %zu\n", Name,
              std::set(IsRight, IsRight + Count) == std::set{true} ? "right"
                                                                   : "wrong",
              std::set(Processes, Processes + Count).size());
}

/// Each member stores to \p Values, and then reads its neighbour's store.
void checkStores(const char *Name, int *Values) {
  const int Count = getTeamSize();
  runOnTeam([&](int Member) { Values[Member] = Member + 1; });
  checkOnTeam(Name, [&](int Member) {
    return Values[(Member + 1) % Count] == (Member + 1) % Count + 1;
  });
}

int *mapMemory(int Protection, int Flags, int File = -1) {
  return static_cast<int *>(mmap(nullptr, 8192, Protection, Flags, File, 0));
}

int createZeroFile() {
  const int File = fileno(std::tmpfile());
  return ftruncate(File, 8192) == 0 ? File : -1;
}

void checkMemory(const char *Argument) {
  int Locals[MaxMemberCount];
  checkStores("stack", Locals);
  checkStores("static", StaticValues);
  checkStores("thread-local", MainThreadValues);
  checkStores("heap", new int[MaxMemberCount]);
  int *Anonymous = mapMemory(ReadWrite, MAP_PRIVATE | MAP_ANONYMOUS);
  checkStores("anonymous", Anonymous);
  madvise(Anonymous, 4096, MADV_DONTNEED);
  checkOnTeam("discarded", [&](int Member) { return !Anonymous[Member]; });
  munmap(Anonymous, 8192);
  const int File = createZeroFile();
  checkStores("shared file", mapMemory(ReadWrite, MAP_SHARED, File));
  const bool WasAliased = mayHaveAliasedMappings();
  const int *ReadOnly = mapMemory(PROT_READ, MAP_PRIVATE, File);
  std::printf("aliased: %d, then %d\n", WasAliased, mayHaveAliasedMappings());
  close(File);
  checkOnTeam("read-only file",
              [&](int Member) { return ReadOnly[Member] == Member + 1; });
  const char *Path = std::getenv("PATH");
  checkOnTeam("arguments", [&](int) { return *Argument == 'm' && *Path; });
  checkOnTeam("initial pointer",
              [&](int) { return InitialPointer == StaticValues; });
}

void checkLibraries() {
  const double Expected = MathFunction(1);
  checkOnTeam("function pointers", [&](int) {
    return MathFunction(1) == Expected && StringFunction("abc") == 3 &&
           StringFunction == std::strlen;
  });
  std::string *Texts[MaxMemberCount];
  runOnTeam([&](int Member) {
    Texts[Member] = new std::string(100000, char('a' + Member));
  });
  checkOnTeam("allocation", [&](int Member) {
    const int Owner = (Member + 1) % getTeamSize();
    char *Copy = strdup(Texts[Owner]->c_str());
    delete Texts[Owner];
    Copy = static_cast<char *>(std::realloc(Copy, 1 << 20));
    const bool IsRight = Copy[99999] == 'a' + Owner;
    std::free(Copy);
    return IsRight;
  });
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  checkOnTeam("rounding", [](int Member) {
    if (Member == getTeamSize() - 1)
      std::feraiseexcept(FE_DIVBYZERO);
    return std::fegetround() == FE_UPWARD;
  });
  std::printf("division by zero: %d\n", std::fetestexcept(FE_DIVBYZERO) != 0);
}

void checkFork() {
  int Local = 1, *Block = new int(1);
  StaticValues[0] = 1;
  volatile int *const Targets[] = {&Local, Block, StaticValues};
  if (fork() == 0) {
    for (volatile int *Target : Targets)
      *Target = 2;
    delete Block;
    _exit(*new int(0));
  }
  int Status = -1;
  wait(&Status);
  checkOnTeam("fork", [&](int) {
    return !Status && *Targets[0] + *Targets[1] + *Targets[2] == 3;
  });
}

void checkDeepStack(int Depth) {
  int Values[1 << 18];
  if (Depth > 0)
    checkDeepStack(Depth - 1);
  else
    checkStores("deep stack", Values);
  asm volatile("" : : "r"(Values) : "memory");
}

void checkThreadStack() {
  std::atomic<int *> Values = nullptr;
  std::thread Owner([&] {
    int Locals[MaxMemberCount];
    for (Values = Locals; Values;)
      std::this_thread::yield();
  });
  while (!Values)
    std::this_thread::yield();
  checkStores("thread stack", Values);
  Values = nullptr;
  Owner.join();
}

void setSoftLimit(decltype(RLIMIT_AS) Resource, rlim_t Bytes) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = Bytes;
  setrlimit(Resource, &Limit);
}

/// Ends with a step after which memory is never shared again.
void checkSubstitutes() {
  checkThreadStack();
  setSoftLimit(RLIMIT_STACK, 64 << 20);
  checkDeepStack(40);
  std::setlocale(LC_ALL, "C.UTF-8");
  checkOnTeam("locale", [](int) { return MB_CUR_MAX > 1; });
  std::setlocale(LC_ALL, "C");
  checkStores("static", StaticValues);
  checkStores("private file",
              mapMemory(ReadWrite, MAP_PRIVATE, createZeroFile()));
}

} // namespace

int main(int, char **Arguments) {
  const std::string Mode = Arguments[1];
  if (Mode == "memory") {
    checkMemory(Arguments[1]);
    checkLibraries();
    checkFork();
  } else if (Mode == "substitutes") {
    checkSubstitutes();
  } else if (Mode == "limit") {
    setSoftLimit(RLIMIT_AS, rlim_t(3) << 30);
    void *volatile Excessive = std::malloc(std::size_t(4) << 30);
    checkStores(Excessive ? "unlimited" : "limited", new int[MaxMemberCount]);
  } else if (Mode == "crash") {
    runOnTeam([](int Member) {
      if (Member == 1)
        StringFunction(nullptr);
    });
  }
  std::string Command;
  std::getline(std::ifstream("/proc/self/cmdline"), Command, '\0');
  std::printf("%s has %d members\n", Command.c_str(), getTeamSize());
}
