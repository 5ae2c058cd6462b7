// Interposes the C library's output functions that a parallel loop may call, or
// that the C++ compiler substitutes for those.
#include "BodyScope.h"
#include "OutputLog.h"
#include "System/Interpose.h"

#include <cerrno>
#include <csignal>
#include <cstring>

namespace adppg::runtime {
namespace {

constinit NextSymbol<int(std::FILE *)> NextFflush("fflush");
constinit NextSymbol<int(std::FILE *, const char *, std::va_list)>
    NextVfprintf("vfprintf");
constinit NextSymbol<int(std::FILE *, int, const char *, std::va_list)>
    NextFortifiedVfprintf("__vfprintf_chk");
constinit NextSymbol<void(const char *)> NextPerror("perror");
constinit NextSymbol<int(const char *)> NextPuts("puts");
constinit NextSymbol<int(const char *, std::FILE *)> NextFputs("fputs");
constinit NextSymbol<int(int, std::FILE *)> NextPutc("putc");
constinit NextSymbol<std::size_t(const void *, std::size_t, std::size_t,
                                 std::FILE *)>
    NextFwrite("fwrite");

[[gnu::noinline]] int recordCharacter(OutputLog &Log, int Character,
                                      std::FILE *Stream) {
  const auto Byte = static_cast<char>(Character);
  Log.recordWrite(Stream, {&Byte, 1});
  return static_cast<unsigned char>(Byte);
}

int writeCharacter(int Character, std::FILE *Stream) {
  OutputLog *Log = OutputLog::getActive();
  return Log ? recordCharacter(*Log, Character, Stream)
             : (*NextPutc)(Character, Stream);
}

/// \p FortifyLevel is 0 for a call that is not fortified.
int writeFormatted(std::FILE *Stream, int FortifyLevel, const char *Format,
                   std::va_list Arguments) {
  if (OutputLog *Log = OutputLog::getActive())
    return Log->recordPrint(Stream, Format, Arguments);
  return FortifyLevel
             ? (*NextFortifiedVfprintf)(Stream, FortifyLevel, Format, Arguments)
             : (*NextVfprintf)(Stream, Format, Arguments);
}

} // namespace

bool canCaptureOutput() {
  static const bool IsInterposed = [] {
    Dl_info Definition{}, Runtime{};
    return dladdr(reinterpret_cast<void *>(&std::fflush), &Definition) &&
           dladdr(&NextFflush, &Runtime) &&
           Definition.dli_fbase == Runtime.dli_fbase;
  }();
  return IsInterposed;
}

void captureFailedAssertion(const char *Assertion, const char *File,
                            unsigned Line, const char *Function) {
  if (!OutputLog::getActive())
    return;
  // The C library's format.
  const char *Program = program_invocation_short_name;
  std::fprintf(stderr, "%s%s%s:%u: %s%sAssertion `%s' failed.\n", Program,
               *Program ? ": " : "", File, Line, Function ? Function : "",
               Function ? ": " : "", Assertion);
  std::fflush(stderr);
  throwTermination({Termination::Signal, SIGABRT});
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak]] int printf(const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  const int Length = writeFormatted(stdout, 0, Format, Arguments);
  va_end(Arguments);
  return Length;
}

[[gnu::weak]] int fprintf(std::FILE *Stream, const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  const int Length = writeFormatted(Stream, 0, Format, Arguments);
  va_end(Arguments);
  return Length;
}

[[gnu::weak]] int __printf_chk(int FortifyLevel, const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  const int Length = writeFormatted(stdout, FortifyLevel, Format, Arguments);
  va_end(Arguments);
  return Length;
}

[[gnu::weak]] int __fprintf_chk(std::FILE *Stream, int FortifyLevel,
                                const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  const int Length = writeFormatted(Stream, FortifyLevel, Format, Arguments);
  va_end(Arguments);
  return Length;
}

[[gnu::weak]] int vfprintf(std::FILE *Stream, const char *Format,
                           std::va_list Arguments) {
  return writeFormatted(Stream, 0, Format, Arguments);
}

[[gnu::weak]] int __vprintf_chk(int FortifyLevel, const char *Format,
                                std::va_list Arguments) {
  return writeFormatted(stdout, FortifyLevel, Format, Arguments);
}

[[gnu::weak]] int __vfprintf_chk(std::FILE *Stream, int FortifyLevel,
                                 const char *Format, std::va_list Arguments) {
  return writeFormatted(Stream, FortifyLevel, Format, Arguments);
}

[[gnu::weak]] void perror(const char *Prefix) {
  if (!OutputLog::getActive())
    return (*NextPerror)(Prefix);
  const bool HasPrefix = Prefix && *Prefix;
  std::fprintf(stderr, "%s%s%s\n", HasPrefix ? Prefix : "",
               HasPrefix ? ": " : "", std::strerror(errno));
}

[[gnu::weak]] int puts(const char *Text) {
  OutputLog *Log = OutputLog::getActive();
  if (!Log)
    return (*NextPuts)(Text);
  Log->recordWrite(stdout, Text);
  return recordCharacter(*Log, '\n', stdout);
}

[[gnu::weak]] int fputs(const char *Text, std::FILE *Stream) {
  OutputLog *Log = OutputLog::getActive();
  if (!Log)
    return (*NextFputs)(Text, Stream);
  Log->recordWrite(Stream, Text);
  return 1;
}

[[gnu::weak]] std::size_t fwrite(const void *Data, std::size_t Size,
                                 std::size_t Count, std::FILE *Stream) {
  OutputLog *Log = OutputLog::getActive();
  if (!Log)
    return (*NextFwrite)(Data, Size, Count, Stream);
  Log->recordWrite(Stream, {static_cast<const char *>(Data), Size * Count});
  return Size ? Count : 0;
}

[[gnu::weak]] int fflush(std::FILE *Stream) {
  OutputLog *Log = OutputLog::getActive();
  if (!Log)
    return (*NextFflush)(Stream);
  Log->recordFlush(Stream);
  return 0;
}

[[gnu::weak]] int putc(int Character, std::FILE *Stream) {
  return writeCharacter(Character, Stream);
}

[[gnu::weak]] int fputc(int Character, std::FILE *Stream) {
  return writeCharacter(Character, Stream);
}

// These have other names in C++, as <stdio.h> defines them inline.

[[gnu::weak]] int interposePutchar(int Character) __asm__("putchar");
int interposePutchar(int Character) {
  return writeCharacter(Character, stdout);
}

[[gnu::weak]] int interposeVprintf(const char *Format,
                                   std::va_list Arguments) __asm__("vprintf");
int interposeVprintf(const char *Format, std::va_list Arguments) {
  return writeFormatted(stdout, 0, Format, Arguments);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::runtime
