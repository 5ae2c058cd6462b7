// A box is a rectangular subset of an access's iteration space. Expressions
// over it evaluate to linear forms. A nonlinear result is over-approximated,
// and the box records an undecided predicate that says how to subdivide it for
// a tighter result.
#ifndef ADPPG_INSPECTOR_BOX_H
#define ADPPG_INSPECTOR_BOX_H

#include "AccessDescriptor.h"
#include "Sets/LinearForm.h"
#include "Support/PoolAllocator.h"

#include <vector>

namespace adppg::runtime {

/// The values of one loop's counter in a box.
struct LoopAxis {
  /// Special values of LoopId. An iteration of the parallel loop is ChunkStart
  /// + ChunkOffset; an inner loop is identified by its node index.
  static constexpr Integer ChunkStart = -1, ChunkOffset = -2, NoLoop = -3;

  Integer LoopId = NoLoop;
  Integer First = 0, Step = 1, Count = 1;
  /// The counter ranges over index values rather than iteration numbers.
  bool CountsValues = false;
};

/// The restricted axes. All other loops have their full range.
using BoxBounds = ShortVector<LoopAxis>;

class Box {
public:
  /// Starts a new evaluation. \p NewBounds must remain valid throughout it.
  void reset(const BoxBounds &NewBounds);

  /// No iteration of the box performs the access.
  bool isEmpty() const { return IsEmpty; }
  /// No value has been over-approximated.
  bool isExact() const { return IsExact; }

  /// The parallel loop's ChunkStart or ChunkOffset counter.
  LinearForm getParallelCounter(Integer LoopId);
  /// The index of the inner loop \p LoopId; only its middle value if \p
  /// UseMidpoint.
  LinearForm getInnerIndex(Integer LoopId, const LinearForm &First,
                           const LinearForm &Last, const LinearForm &Step,
                           bool UseMidpoint);
  LinearForm applyOperation(ExprKind Operation, const LinearForm &Left,
                            const LinearForm &Right);
  /// Returns 0, 1, or a form that may be either.
  LinearForm testNonZero(const LinearForm &Value);
  /// A form that covers both \p Left and \p Right.
  LinearForm joinValues(const LinearForm &Left, const LinearForm &Right);
  /// \p Value if it lies in [Low, High], otherwise any value in that range.
  LinearForm restrictToRange(const LinearForm &Value, const LinearForm &Low,
                             const LinearForm &High);
  /// An arbitrary value in [Low, High] that depends on the counters of \p
  /// Cause.
  LinearForm makeInterval(Wide Low, Wide High, const LinearForm &Cause);
  /// An arbitrary integer that depends on the counters of \p Cause.
  LinearForm makeUnknown(const LinearForm &Cause);
  /// Restricts the box to the iterations where \p Condition holds.
  void assumeCondition(const LinearForm &Condition);
  /// Records that the access's base is loaded at \p PointerOffset, and so is
  /// correlated with \p Offset through their common counters.
  void correlateOffsets(const LinearForm &PointerOffset,
                        const LinearForm &Offset);
  /// Records that each value of the counters of \p PointerOffset selects a
  /// different object.
  void markObjectSelectors(const LinearForm &PointerOffset);

  /// Returns smaller bounds that cover the box and decide a predicate, or none.
  /// Unless \p IsExactMode, subdivides only if that is likely to take fewer
  /// than \p BoxBudget boxes and to change the bytes at \p Offset.
  std::vector<BoxBounds> subdivide(const LinearForm &Offset, bool IsExactMode,
                                   Integer BoxBudget) const;

private:
  struct UndecidedPredicate {
    enum { Threshold, Residue, Value } Kind;
    LinearForm Form;
    /// The threshold that Form straddles, or the modulus of the required
    /// residue.
    Integer Operand = 0;
    /// A few subdivisions decide it.
    bool IsCheap = false;
  };
  struct BoxCounter : LoopAxis {
    bool SelectsObject = false;
  };
  struct DivisionResult {
    LinearForm Quotient, Remainder;
  };

  const LoopAxis *findAxis(Integer LoopId) const;
  LinearForm addCounter(const LoopAxis &Axis);
  void recordUndecided(const UndecidedPredicate &Predicate);
  LinearForm testAtLeast(const LinearForm &Value, Integer Bound);
  LinearForm testZero(const LinearForm &Value);
  LinearForm multiplyForms(const LinearForm &Left, const LinearForm &Right);
  DivisionResult floorDivide(const LinearForm &Value, Integer Divisor);
  DivisionResult truncatingDivide(const LinearForm &Value,
                                  const LinearForm &Divisor);
  LinearForm applyShift(ExprKind Operation, const LinearForm &Value,
                        const LinearForm &Amount);
  LinearForm applyBitwise(ExprKind Operation, const LinearForm &Left,
                          const LinearForm &Right);
  LinearForm wrapToWidth(const LinearForm &Value, Integer BitCount,
                         bool IsSigned);
  std::vector<BoxBounds> refinePredicate(const UndecidedPredicate &Predicate,
                                         const LinearForm &Offset,
                                         bool IsExactMode,
                                         Integer BoxBudget) const;
  BoxBounds getNarrowedBounds(const LoopAxis &Axis) const;

  const BoxBounds *Bounds = nullptr;
  ShortVector<BoxCounter> Counters;
  std::vector<UndecidedPredicate> UndecidedPredicates;
  bool IsEmpty = false, IsExact = true;
};

} // namespace adppg::runtime

#endif
