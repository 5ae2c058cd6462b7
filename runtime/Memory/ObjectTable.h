// Maps a pointer on rank 0 to the object that it points into.
#ifndef ADPPG_MEMORY_OBJECTTABLE_H
#define ADPPG_MEMORY_OBJECTTABLE_H

#include "Protection.h"
#include "Sets/AddressSpace.h"

namespace adppg::runtime {

class ObjectTable {
public:
  /// Main thread only.
  explicit ObjectTable(std::vector<Module> LoadedModules);

  /// Returns the object that contains \p Pointer, or else the one that ends at
  /// it. See AddressSpace for \p Size.
  MemoryObject findObject(Address Pointer, Integer Size);
  /// Returns a range that covers every byte that may stay distributed of the
  /// object that contains \p Pointer.
  Extent findResidentExtent(Address Pointer);

  /// Starts a series of lookups for code whose stack frames are above \p
  /// FrameAddress.
  void beginLookups(Address FrameAddress);
  void enterScope(Extent Variable);
  /// Unregisters and returns the variable at \p Begin, and any later ones that
  /// a longjmp left registered.
  std::vector<Extent> leaveScope(Address Begin);
  /// Call after heap blocks have been released.
  void invalidateLookups() { ++Epoch; }
  /// While the epoch is unchanged, so are all lookup results except those for
  /// mappings.
  Integer getEpoch() const { return Epoch; }

  const std::vector<Module> &getModules() const { return Modules; }
  /// Returns the maximum extent of the main thread's stack.
  Extent getStackExtent() const { return Stack; }

private:
  MemoryObject findEnclosingObject(Address Pointer, bool IsVariable);
  MemoryObject findStatic(Module &Owner, Address Pointer, bool IsVariable);
  MemoryObject findMapping(Address Pointer);
  const Extent *findLocal(Address Pointer) const;
  const std::vector<Mapping> &getMappings();
  /// Accounts for the pages of \p Object that the program has protected.
  MemoryObject applyProtection(MemoryObject Object);

  std::vector<Module> Modules;
  Extent Stack;
  std::vector<Extent> LocalVariables;
  /// Read at most once per beginLookups().
  std::vector<Mapping> Mappings;
  /// The mappings that were not both readable and writable after the program's
  /// latest mprotect(); none before its first.
  std::vector<Mapping> RestrictedMappings;
  Integer ProtectionChangeCount = getProtectionChangeCount();
  Address LowestFrame = 0;
  Integer Epoch = 0;
};

} // namespace adppg::runtime

#endif
