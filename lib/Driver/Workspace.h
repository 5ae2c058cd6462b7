#ifndef ADPPG_LIB_DRIVER_WORKSPACE_H
#define ADPPG_LIB_DRIVER_WORKSPACE_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace adppg::driver {

/// Prints an error that has no source location. Returns false.
bool fail(const llvm::Twine &Message);

/// The bytes of a file, or of stdin for "-"; none if it cannot be read.
std::string readFile(llvm::StringRef Path);
/// Writes all of a file or nothing, or to stdout for "-". Reports a failure.
bool writeFile(llvm::StringRef Path, llvm::StringRef Contents);
/// Replaces a regular file in one step. Prints nothing.
llvm::Error writeAtomically(llvm::StringRef Path, llvm::StringRef Contents);
/// Removes an output that must not be used, unless it is a device or a link.
void discardFile(llvm::StringRef Path);

/// \p Path itself if the working directory is unknown.
std::string getAbsolutePath(llvm::StringRef Path);

/// The runtime's files, which lie at fixed places around adppg-cc.
std::string runtimeHeaders();
std::string runtimeLibrary();
std::string transportSource();
/// Those that the runtime was built with, which its programs need too.
std::vector<std::string> sanitizerOptions();

/// A private directory for intermediate files. It is removed with this object,
/// or when a signal ends the process. Only one may exist at a time.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  ~Workspace();

  /// Makes the directory, and reports a failure.
  bool create();
  /// The path of a file \p Name in a new subdirectory. Child processes may call
  /// this too.
  std::string newPath(const llvm::Twine &Name);
  bool contains(llvm::StringRef Path) const;

private:
  unsigned PathCount = 0;
};

} // namespace adppg::driver

#endif
