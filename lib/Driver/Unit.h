// What an object carries for the link step.
#ifndef ADPPG_LIB_DRIVER_UNIT_H
#define ADPPG_LIB_DRIVER_UNIT_H

#include "Job.h"
#include "ObjectFile.h"
#include "adppg/Program/CallGraph.h"
#include "adppg/Source/Flatten.h"

namespace adppg::driver {

/// A translation unit that can be translated without its source tree.
struct Unit {
  /// An external function, or a C99 inline definition of one.
  struct FunctionBody {
    std::string Name;
    uint64_t TokenDigest = 0;
    bool IsInlineOnly = false;
  };

  std::string SourcePath; ///< As on the command line.
  Command Options;        ///< For adppg-cc, in any working directory.
  std::string Directory;  ///< Of the compilation; only for debug information.
  FlattenedSource Source;
  FileSummary Summary;
  std::vector<FunctionBody> Bodies;
  /// The object is plain C, and the link step is to translate its blocks.
  bool IsDeferred = false;
  /// Compiling it wrote further files, such as coverage notes, or read some.
  bool HasAuxiliaryFiles = false;
};

/// Makes the Unit of a C file in a child process. Prints nothing.
class UnitBuilder {
public:
  UnitBuilder(Session In, const std::string &Path);

  /// Waits. There is no result if Clang cannot read the file as the C compiler
  /// does.
  std::optional<Unit> takeResult();

private:
  std::string ResultPath;
  Job Child;
};

/// A unit's source as a temporary file, and the command that compiles it.
struct ExtractedUnit {
  CommandLine Line;
  std::string Path;
};
/// The temporary file gets the stem of \p SymbolPath.
std::optional<ExtractedUnit> extractUnit(Session In, const Unit &Embedded,
                                         llvm::StringRef SymbolPath);

/// Adds \p Embedded to the object file at \p ObjectPath, and reports a failure.
bool embedUnit(const Unit &Embedded, const std::string &ObjectPath);
/// No result if \p Object has no unit, has one in another format, or has been
/// modified since it was compiled.
std::optional<Unit> readUnit(const RelocatableObject &Object);

/// The section in which a deferred object has a warning for the linker to
/// print, in case adppg-cc does not link it.
inline constexpr llvm::StringRef LinkerWarningSection = ".gnu.warning";

} // namespace adppg::driver

#endif
