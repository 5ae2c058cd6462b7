// A program that replaces itself first ends the job, or the other ranks would
// wait for ever. The C library's forms do not call each other by these names.
#include "System/Interpose.h"
#include "Termination.h"

#include <alloca.h>
#include <cstdarg>
#include <unistd.h>

namespace adppg::process {
namespace {

using Strings = char *const *;
using ByName = int(const char *, Strings, Strings);

constinit runtime::NextSymbol<ByName> Execve("execve"), Execvpe("execvpe");
constinit runtime::NextSymbol<int(int, Strings, Strings)> Fexecve("fexecve");

/// Allocates nothing, as a child of vfork() may call it.
int execList(ByName *Run, const char *Name, const char *First,
             std::va_list Rest, bool HasEnvironment) {
  std::va_list CountingList;
  va_copy(CountingList, Rest);
  std::size_t Count = 0;
  for (const char *Argument = First; Argument;
       Argument = va_arg(CountingList, const char *))
    ++Count;
  va_end(CountingList);
  auto **Arguments = static_cast<char **>(alloca((Count + 1) * sizeof(char *)));
  Arguments[0] = const_cast<char *>(First);
  for (std::size_t Index = 1; Index <= Count; ++Index)
    Arguments[Index] = va_arg(Rest, char *);
  return Run(Name, Arguments, HasEnvironment ? va_arg(Rest, Strings) : environ);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak]] int execve(const char *Path, Strings Arguments,
                         Strings Environment) noexcept {
  stopWorkers();
  return (*Execve)(Path, Arguments, Environment);
}

[[gnu::weak]] int execvpe(const char *Name, Strings Arguments,
                          Strings Environment) noexcept {
  stopWorkers();
  return (*Execvpe)(Name, Arguments, Environment);
}

[[gnu::weak]] int fexecve(int File, Strings Arguments,
                          Strings Environment) noexcept {
  stopWorkers();
  return (*Fexecve)(File, Arguments, Environment);
}

[[gnu::weak]] int execv(const char *Path, Strings Arguments) noexcept {
  return execve(Path, Arguments, environ);
}

[[gnu::weak]] int execvp(const char *Name, Strings Arguments) noexcept {
  return execvpe(Name, Arguments, environ);
}

#define ADPPG_EXEC_LIST(Function, Run, HasEnvironment)                         \
  [[gnu::weak]] int Function(const char *Name, const char *First,              \
                             ...) noexcept {                                   \
    std::va_list Rest;                                                         \
    va_start(Rest, First);                                                     \
    int Failed = execList(Run, Name, First, Rest, HasEnvironment);             \
    va_end(Rest);                                                              \
    return Failed;                                                             \
  }
ADPPG_EXEC_LIST(execl, execve, false)
ADPPG_EXEC_LIST(execle, execve, true)
ADPPG_EXEC_LIST(execlp, execvpe, false)
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::process
