// Rollback of a loop whose reassociated sum or product had a range error.

#ifndef ADPPG_FLOATINGPOINT_ROLLBACK_H
#define ADPPG_FLOATINGPOINT_ROLLBACK_H

#include "Coherence/Packing.h"
#include "Policy/Reassociation.h"

#include <memory>

namespace adppg::runtime {

/// A copy of some bytes of this rank's memory.
class Snapshot {
public:
  explicit Snapshot(ScatterList Bytes);

  /// Stores only the bytes that have changed, as others may be read-only.
  void restore() const;

private:
  ScatterList Bytes;
  std::unique_ptr<std::byte[]> Values;
};

/// Records a range error in \p Policy, and returns \p HasSnapshot: whether the
/// loop at \p Site can be re-executed. If it cannot, prints a warning.
bool handleRangeError(ReassociationPolicy &Policy, const detail::LoopSite &Site,
                      bool HasSnapshot);

} // namespace adppg::runtime

#endif
