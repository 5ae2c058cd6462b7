// Evaluates the regions of a call to sets of bytes.
#ifndef ADPPG_TEAM_REGIONRESOLUTION_H
#define ADPPG_TEAM_REGIONRESOLUTION_H

#include "RegionTable.h"
#include "Sets/AddressSpace.h"

namespace adppg::runtime {

/// The label of a byte has this bit for each of its uses. A reduction has the
/// bit that is its index in ResolvedRegions::Reducers above that of Reduction.
constexpr Label getUseLabel(ByteUse Use, int ReducerIndex = 0) {
  return Label(1) << (int(Use) + ReducerIndex);
}

/// One value of the pointer of a region. A table of rows has many.
struct RegionInstance {
  const RegionEntry *Entry;
  Address Pointer;
  MemoryObject Object;
  /// For a region with a parent: the index of the instance that holds Pointer,
  /// and its address there.
  std::size_t ParentIndex = 0;
  Address LinkAddress = 0;
  /// { byte -> uses }, without Saved.
  ByteMap Uses;
};

struct ResolvedRegions {
  /// Null and invalid pointers have no instance.
  std::vector<RegionInstance> Instances;
  std::vector<detail::ArrayReducer> Reducers;
  ByteMap Saved;
};

/// Returns nullopt if some bytes cannot be determined, or if there are over \p
/// MaxLinkCount pointers to follow. No bytes are saved unless \p NeedsRollback.
std::optional<ResolvedRegions> resolveRegions(const RecordedRegions &Regions,
                                              bool NeedsRollback,
                                              AddressSpace &Memory,
                                              Integer MaxLinkCount);

} // namespace adppg::runtime

#endif
