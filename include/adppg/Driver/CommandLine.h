#ifndef ADPPG_DRIVER_COMMANDLINE_H
#define ADPPG_DRIVER_COMMANDLINE_H

#include "adppg/Plan/Options.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace adppg::driver {

/// The words of a command, or of a part of one.
using Command = std::vector<std::string>;

/// What a command line asks for. If it asks for several, the last here wins.
enum class Action : uint8_t {
  Link,
  Compile,     ///< -c
  Assembly,    ///< -S
  CheckSyntax, ///< -fsyntax-only
  Forward,     ///< -E, -M or a query: the C compiler does it all.
  Emit,
  Diff,
  Explain,
  ExplainJson,
  Report,
  Version,
  Help,
};

/// Which steps of a build an argument is for.
enum class Role : uint8_t {
  CSource,
  OtherSource,  ///< Assembly, C++ and the like.
  LinkerFile,   ///< An object, an archive or a shared library.
  Library,      ///< -l
  Link,         ///< -L, -Wl, -shared ...
  Stage,        ///< -c, -o, -x ...: each step sets its own.
  Dependencies, ///< -MD, -MF ...
  Standard,     ///< -std, -ansi
  Warning,      ///< -W, -w, -pedantic
  Trace,        ///< -v, -H, -save-temps
  Translator,   ///< -Wadppg-NAME, -Xclang: unknown to the C compiler.
  General,      ///< -I, -D, -O, -f, -m, -g and whatever is unknown.
};

/// An input, or an option with its values, as the user spelled it.
struct Argument {
  Role Use;
  Command Words;
  std::string Language; ///< The -x that applies to an input, if any.

  bool isSource() const {
    return Use == Role::CSource || Use == Role::OtherSource;
  }
  /// Whether it is a linker option that may bring in code other than the C
  /// library's, or export the program's.
  bool mayAddCode() const;
  const std::string &path() const { return Words.front(); }
};

/// --reproducible defines this macro for the program, and defining it is
/// another way to give that option.
inline constexpr std::string_view ReproducibleMacro = "ADPPG_REPRODUCIBLE";

struct CommandLine {
  Action Goal = Action::Link;
  std::vector<Argument> Arguments; ///< In order, without adppg-cc's own.
  std::optional<std::string> Output;
  std::string CCompiler = "cc";
  std::string MpiCompiler = "mpicxx";
  std::optional<std::string> Database;   ///< -p
  std::optional<std::string> Statistics; ///< --stats
  bool PlainMpi = false;
  bool Check = false;
  bool FromOpenMp = false;
  bool Reproducible = false;
  bool TranslatesAtLinkTime = true; ///< Unless --no-link-time-translation.
  std::set<DumpStage> DumpStages;

  /// Makes -fopenmp only define its macro, so that no compiler starts threads.
  void takeOverOpenMp();

  /// The words of the arguments that have one of \p Roles, in order.
  Command words(llvm::ArrayRef<Role> Roles) const;
  std::vector<const Argument *> sources() const;
  /// Whether an argument's first word is one of \p Words.
  bool has(llvm::ArrayRef<llvm::StringRef> Words) const;
  bool hasPrefix(llvm::StringRef Prefix) const;

  /// Whether the only source becomes an executable that holds no other code
  /// of the user's.
  bool isWholeProgram() const;
  bool isSharedLibrary() const { return has({"-shared", "--shared"}); }
  /// Whether only the objects and libraries that it links can refer to the
  /// symbols of its output.
  bool exportsNoSymbols() const;
  /// Whether it asks for speed, by -O2 or above.
  bool optimizes() const;
  /// False after -fno-strict-aliasing.
  bool allowsStrictAliasing() const;
  /// Whether the C mode is a strict one, in which gcc fuses no operations.
  bool isIsoC() const;
  /// The options that the planner gets.
  PlanOptions getPlanOptions() const;
  /// The -M options, with the file and target that the C compiler would choose
  /// for \p Source spelled out, so that they hold for any -o.
  Command dependencyOptions(llvm::StringRef Source) const;
};

/// Reads a command line without its program name, expanding response files.
llvm::Expected<CommandLine>
parseCommandLine(llvm::ArrayRef<const char *> Words);

} // namespace adppg::driver

#endif
