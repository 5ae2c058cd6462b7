// The executable and the shared libraries that were loaded at process startup.
#ifndef ADPPG_MEMORY_MODULES_H
#define ADPPG_MEMORY_MODULES_H

#include "Heap.h"
#include "Support/FunctionRef.h"

#include <string>
#include <string_view>

namespace adppg::runtime {

inline bool containsAddress(const Extent &Range, Address Pointer) {
  return Pointer >= Range.Begin && Pointer < Range.End;
}

/// A variable of the program or, if IsFile, the name of the source file that
/// defines the local symbols that follow.
struct Symbol : Extent {
  std::string_view Name;
  bool IsFile, IsLocal;
};

/// The code and variables of an ELF object, or its thread-local variables for
/// the main thread.
class Module {
public:
  /// The same on every rank.
  std::string Name;
  Extent Bounds;
  std::vector<Extent> ReadOnlySegments;

  /// Returns the program variable that contains \p Pointer, or else the one
  /// that ends at it. A stripped file has none.
  std::optional<Extent> findVariable(Address Pointer);

  /// Visits in symbol table order. Symbol::Name is valid only during \p Visit.
  void forEachSymbol(FunctionRef<void(const Symbol &)> Visit) const;
  /// Returns the sorted names of the functions that this module exports, and
  /// thus interposes on shared libraries, or wraps with the linker's --wrap.
  std::vector<std::string> findInterposedFunctions() const;
  bool isExecutable() const;

  static std::vector<Module> findAll();

private:
  std::string Path;
  /// The offset from a symbol's value to its address.
  Address LoadBias = 0;
  bool IsThreadLocal = false;
  /// Sorted by address; loaded on first use.
  std::optional<std::vector<Extent>> Variables;
};

/// A line of /proc/self/maps.
struct Mapping : Extent {
  bool IsReadable = false, IsWritable = false, IsExecutable = false,
       IsShared = false;
  /// IsHeap is also set for all of the shared file, whose ranges are not
  /// objects.
  bool IsHeap = false, IsInSharedFile = false;
  /// 0 if no file backs it.
  unsigned long long Inode = 0, FileOffset = 0;
  /// The file, or a label such as "[stack]".
  std::string Path;

  /// In the form that mmap() takes.
  int getProtection() const;
  bool isMainStack() const { return Path == "[stack]"; }
};
constexpr const char *SharedFileName = "adppg-memory";

/// Returns this process's mappings, sorted by address.
std::vector<Mapping> readMappings();
/// Calls mmap() for exactly \p Range. Returns false if that fails, or if some
/// of the range is in use.
bool mapUnusedRange(Extent Range, int Protection, int Flags,
                    int Descriptor = -1, Integer Offset = 0);

} // namespace adppg::runtime

#endif
