// Floating-point updates that are recorded, to be applied in iteration order.
#ifndef ADPPG_REDUCTIONS_UPDATELOG_H
#define ADPPG_REDUCTIONS_UPDATELOG_H

#include "Memory/Heap.h"
#include "Planner/LoopPlan.h"
#include "adppg/ordered_update.h"

namespace adppg::runtime {

/// Whether the updates of \p Reduction are applied in iteration order. If so,
/// no rank or task holds a partial value.
inline bool isOrderedReduction(const LoopHeader &Loop,
                               const ArrayReducer &Reduction) {
  return Loop.OrderedUpdateCount > 0 && Reduction.IsFloating &&
         Reduction.StoreIdentity;
}

/// The bytes of a loop's ordered accumulators.
class OrderedTargets {
public:
  OrderedTargets() = default;
  /// \p Translate maps rank 0's addresses to the recording thread's.
  OrderedTargets(const LoopHeader &Loop,
                 std::span<const ArrayReduction> Reductions,
                 FunctionRef<Address(Address)> Translate);

  /// A contiguous range of accumulator bytes.
  struct Segment {
    Extent LocalRange;
    Integer OffsetToRoot;
  };
  /// Returns whether \p Target is in an accumulator. If so, \p Latest, which is
  /// tried first, becomes its segment.
  bool findSegment(Address Target, Segment &Latest) const;

private:
  /// Sorted by address.
  std::vector<Segment> Segments;
};

/// Appends an update to \p Log, and returns storage for its \p Size bytes of
/// operands. \p Target and \p Replay are rank 0's addresses.
char *appendUpdate(ByteWriter &Log, Address Target, Address Replay,
                   Integer Size);
void replayUpdates(std::span<const std::byte> Log);

/// Receives the updates that a loop's body defers.
class UpdateRecorder {
public:
  /// Returns storage for the \p Size bytes of an update's operands, or null if
  /// the body must apply it.
  virtual char *recordUpdate(Address Target, detail::ReplayFunction Replay,
                             Integer Size) = 0;

protected:
  ~UpdateRecorder() = default;
};

/// Sends this thread's updates to \p Recorder, or if it is null applies them.
void setUpdateRecorder(UpdateRecorder *Recorder);

} // namespace adppg::runtime

#endif
