// The coherence directory: the ranks that hold a valid copy of each byte. It
// exists only on rank 0.
#ifndef ADPPG_COHERENCE_DIRECTORY_H
#define ADPPG_COHERENCE_DIRECTORY_H

#include "Planner/LoopPlan.h"
#include "Sets/Route.h"

#include <memory>

namespace adppg::runtime {

/// IsValid becomes false when any of Bytes is written.
struct Watchpoint {
  ByteMap Bytes;
  bool IsValid = true;
};

class Directory {
public:
  /// { byte -> RankSet }. A byte without a label is held only by rank 0.
  using State = std::shared_ptr<const ByteMap>;

  /// The effect of a loop on one directory state.
  struct Transition {
    /// Both are null unless the transition is cached. After is set by
    /// commitTransition().
    State Before, After;
    /// { byte -> Route }, to perform before the loop.
    ByteMap Transfers;
  };

  /// Only rank 0 holds any byte, and there are no watchpoints.
  bool isIdle() const { return Holders->empty() && Watchpoints.empty(); }
  const ByteMap &getHolders() const { return *Holders; }
  State getState() const { return Holders; }
  /// Rolls back to \p SavedState. The loops committed since must not have run.
  void restoreState(State SavedState) { Holders = std::move(SavedState); }

  /// Returns the transfers that give \p Readers, { byte -> RankSet }, the bytes
  /// that they do not hold.
  ByteMap planReadTransfers(const ByteMap &Readers) const;
  /// Returns the transfers that give rank 0 the bytes of \p Set that it does
  /// not hold.
  ByteMap planGatherToRoot(const ByteMap &Set) const;
  /// Counts the bytes whose copy on rank 0 \p Writers would invalidate.
  Integer countInvalidatedRootBytes(const ByteMap &Writers) const;
  void recordTransfers(const ByteMap &Transfers);
  /// Makes the writer in \p Writers, { byte -> RankSet }, the sole holder of
  /// each byte.
  void recordWrites(const ByteMap &Writers);
  /// Makes rank 0 the sole holder of \p Set, which counts as a write.
  void resetToRoot(const ByteMap &Set);
  void resetAllToRoot();

  /// The transient bytes of \p Plan return to rank 0 after the loop. \p
  /// ShouldCache costs a copy of the directory, and makes repeating the
  /// transition free.
  Transition prepareTransition(const LoopPlan &Plan, bool ShouldCache) const;
  /// Returns whether \p Cached starts from the current state.
  bool isApplicable(Transition &Cached) const;
  void commitTransition(const LoopPlan &Plan, Transition &Prepared);

  /// The watchpoint is active until the result is destroyed or \p Set is
  /// written.
  std::shared_ptr<const Watchpoint> addWatchpoint(ByteMap Set);

private:
  /// Copies Holders first if it is shared.
  ByteMap &getMutableHolders();
  void invalidateWatchpoints(const ByteMap &WrittenBytes);

  State Holders = std::make_shared<ByteMap>();
  std::vector<std::shared_ptr<Watchpoint>> Watchpoints;
};

/// Returns the transfers that gather a loop's \p Transient bytes from their \p
/// Writers to rank 0.
ByteMap planTransientGather(const ByteMap &Writers, const ByteMap &Transient);

} // namespace adppg::runtime

#endif
