#ifndef ADPPG_ANALYSIS_LIBRARY_H
#define ADPPG_ANALYSIS_LIBRARY_H

#include "adppg/Program/Program.h"

#include <optional>
#include <string_view>

namespace adppg {

/// What a C library function does besides using the memory that its arguments
/// point to. None of these retains a pointer argument or calls back into the
/// program, unless it says so.
struct LibraryFunction {
  enum class Kind : uint8_t {
    Pure,     ///< Nothing.
    Math,     ///< May set errno.
    Textual,  ///< May set errno, and depends on the locale.
    Table,    ///< Returns the locale's character table.
    Allocate, ///< Returns fresh memory.
    Release,  ///< Frees its first argument, and may return fresh memory.
    Sort,     ///< Calls its last argument on an array's elements, or a key.
    Output,   ///< Writes to a stream.
    Exit,     ///< Ends the program, after the exit handlers.
    Abort,    ///< Ends the program by SIGABRT.
    Ordered,  ///< Uses hidden state, such as a file or a seed.
  };
  Kind Is = Kind::Pure;
  /// A letter for each argument, the last standing for any more:
  ///
  ///   -  a value, or a pointer that is not dereferenced
  ///   n  a factor of the byte count for R, U, W and b
  ///   l  that count as a limit, which may exceed the object's size
  ///   R  reads at most that many bytes
  ///   U  may read and write that many bytes
  ///   W  writes exactly that many bytes
  ///   r  reads a string
  ///   u  may read and write a string
  ///   s  replaces a string
  ///   b  replaces a string within that many bytes, unless they are 0
  ///   o  writes one object
  ///   m  may read and write ObjectCount objects
  ///   a  may store a pointer to fresh memory
  ///   e  may store a pointer into the first argument's string
  ///   f  a printf format, which describes the remaining arguments
  ///   g  a scanf format, likewise
  std::string_view Arguments = "-";
  /// Some values of its arithmetic arguments crash the program.
  bool MayTrap = false;
  bool SetsSigngam = false;
  /// Its first argument may be null, for the string of an earlier call.
  bool ResumesString = false;
  /// It reads the parameters of the generator that lcong48 replaces.
  bool UsesRand48Parameters = false;
  /// It is Ordered only because it uses errno, or describes its value.
  bool ReportsError = false;
  bool TakesArgumentList = false; ///< Its last argument is a va_list.
  uint8_t ObjectCount = 1;

  char argument(size_t Number) const {
    return Arguments[std::min(Number, Arguments.size() - 1)];
  }
  bool maySetErrno() const { return Is != Kind::Pure && Is != Kind::Table; }
  /// Whether it has no effect but on errno and signgam.
  bool isReadOnly() const {
    return Is <= Kind::Table &&
           Arguments.find_first_not_of("-nlRr") == std::string_view::npos;
  }
};

/// What is known of \p F, if it is the C library's.
std::optional<LibraryFunction> describeLibrary(const Function &F);
/// The name of a library function without `__builtin_`; else empty.
std::string_view libraryName(const Function &F);
/// Whether \p F is the C library's \p Name, or its float or long double form.
bool isMathFunction(const Function &F, std::string_view Name);

} // namespace adppg

#endif
