// Most accesses confine each iteration to its own slab, such as a row. A single
// map of slab owners then replaces evaluating the access for every rank.
#ifndef ADPPG_INSPECTOR_SLABS_H
#define ADPPG_INSPECTOR_SLABS_H

#include "Sets/Partition.h"
#include "Sets/RankSet.h"

#include <cstdlib>
#include <optional>

namespace adppg::runtime {

/// Iteration P accesses only [Begin, End), translated by P * Slope bytes.
struct Slab {
  Address Begin, End;
  Integer Slope;

  /// Whether this slab's owner map is also valid for \p Other.
  bool canShareOwners(const Slab &Other) const {
    return Slope == Other.Slope && Other.Begin >= Begin &&
           Other.End - Begin <= std::abs(Slope);
  }
};

class SlabOwners {
public:
  /// Returns nullopt unless each rank has a block or at least two cyclic
  /// chunks. No rank owns \p PivotIteration.
  static std::optional<SlabOwners>
  create(const LoopHeader &Loop, int RankCount,
         std::optional<Integer> PivotIteration);

  /// { byte -> RankSet }, for at least the bytes of \p AccessSlab that the loop
  /// accesses.
  ByteMap getOwnerMap(const Slab &AccessSlab) const;

private:
  /// The end and the owner of each rank's first chunk, sorted by end.
  std::vector<LabelSegment> FirstChunks;
  Integer StartIteration = 0, CycleCount = 1;
  std::optional<Integer> PivotIteration;
};

} // namespace adppg::runtime

#endif
