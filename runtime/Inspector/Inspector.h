// Evaluates an access's expressions to a superset of its bytes. Reads the index
// arrays and pointers that the expressions refer to, and never faults.
#ifndef ADPPG_INSPECTOR_INSPECTOR_H
#define ADPPG_INSPECTOR_INSPECTOR_H

#include "Box.h"
#include "Sets/Lattice.h"
#include "Sets/Partition.h"
#include "Slabs.h"
#include "SlidingAccessRange.h"
#include "StepBudget.h"

#include <unordered_map>

namespace adppg::runtime {

/// The precision to use for nonlinear expressions.
struct InspectorOptions {
  /// Decide every predicate, if necessary one iteration at a time.
  bool IsExactMode = false;
  /// The limit per access and iteration set.
  Integer MaxBoxCount = 64;
};

/// The arguments and result of an AddressSpace::findObject() call.
struct ObjectLookup {
  Address Pointer;
  Integer Size;
  MemoryObject Object;
};

/// The inputs that the results depend on, besides the descriptor.
struct CacheValidityKey {
  std::vector<ObjectLookup> Lookups;
  /// The bytes whose values were used.
  ByteMap LoadedBytes;
};

class Inspector {
public:
  /// Receives bytes of one object. \p IsExact if all of them are accessed.
  using FootprintSink =
      FunctionRef<void(ByteMap &, const MemoryObject &, bool IsExact)>;

  /// Integers stored in \p UnstableBytes are treated as unknown.
  Inspector(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
            AddressSpace &Memory, InspectorOptions Options = {},
            ByteMap UnstableBytes = {});

  /// Charges all later work to \p NewBudget. Once that is exhausted, the
  /// footprints are incomplete and hasUnknownFootprint() holds.
  void setBudget(StepBudget &NewBudget) { Budget = &NewBudget; }
  /// Restricts the inner loops to \p Bounds in later computeFootprint() calls.
  void restrictInnerLoops(BoxBounds Bounds) {
    InnerLoopBounds = std::move(Bounds);
  }
  /// Passes to \p Sink the bytes that access \p AccessIndex touches in \p
  /// Iterations.
  void computeFootprint(std::size_t AccessIndex, const IterationSet &Iterations,
                        FootprintSink Sink);
  /// Calls \p Predicate on each object that the access may touch in the whole
  /// loop, and returns whether it held for any. Much cheaper than
  /// computeFootprint(), which need not follow if the result is false.
  bool mayAccessObjects(std::size_t AccessIndex,
                        FunctionRef<bool(const MemoryObject &)> Predicate);
  /// The access's bounds, if they are exact and affine in the iteration number.
  std::optional<Slab> getSlab(std::size_t AccessIndex);
  /// The value of \p Expression with each index at the midpoint of its range.
  std::optional<double> estimateValue(Expr Expression);
  /// The value of \p Expression, if it depends on no index.
  std::optional<Integer> evaluateConstant(Expr Expression);
  MemoryObject findObject(Address Pointer, Integer Size);
  /// The sliding ranges of all accesses except reads of non-resident data, or
  /// nullopt if some range is too wide to be useful.
  std::optional<std::vector<SlidingAccessRange>> computeSlidingRanges();

  /// Whether an access evaluated so far has an unknown object, or appears to
  /// lie outside its object.
  bool hasUnknownFootprint() const;
  /// Whether more precise options could have given a smaller footprint.
  bool hasWidened() const { return HasWidened; }
  CacheValidityKey takeValidityKey();

private:
  /// Pointer + Modulus * any integer.
  struct PointerTarget {
    Address Pointer;
    MemoryObject Object;
    Integer Modulus = 0;
    /// Object only ends at Pointer, and may be unrelated to the access.
    bool IsPrecedingObject = false;
  };
  using TargetList = ShortVector<PointerTarget>;
  /// The index array elements that a counter's values were loaded from.
  struct IndexLoad {
    int Counter;
    Integer MinValue, ElementCount;
    bool IsSigned;
    std::vector<Lattice> Sources;
  };
  /// The state of evaluating expressions over one box.
  struct BoxEvaluation : Box {
    void reset(const BoxBounds &NewBounds, std::size_t NodeCount);

    const BoxBounds *CurrentBounds = nullptr;
    bool UseMidpoint = false;
    /// For each node, 1 + its index in Values, or 0 if it is not yet evaluated.
    std::vector<unsigned> ValueSlots;
    std::vector<LinearForm> Values;
    std::vector<IndexLoad> Loads;
    /// The offsets at which the followed pointers were loaded.
    std::vector<LinearForm> PointerOffsets;
  };
  /// An access that is exactly affine in the iteration number over the whole
  /// loop.
  struct AffineAccess {
    PointerTarget Target;
    /// The offset in iteration 0. Slope is its increment per iteration.
    LinearForm Offset;
    Integer Slope, Size;
  };
  /// The value of an access over one box.
  struct EvaluatedAccess {
    /// Empty if the box does not perform the access.
    TargetList Targets;
    LinearForm Offset;
    Integer MaxSize = 0;
    bool IsExact = false;
  };
  /// The bytes of an access's span inside and outside its objects.
  struct AccessCoverage {
    double BytesInside = 0, BytesOutside = 0;
    bool IsExact = true;
    /// Once IsAffineTested, AffineSlot is 1 + the index in AffineAccesses, or 0
    /// if the access is not affine.
    bool IsAffineTested = false;
    unsigned AffineSlot = 0;
  };

  /// Returns false if the budget has no \p StepCount steps left.
  bool chargeSteps(Integer StepCount) const {
    return !Budget || Budget->chargeSteps(StepCount);
  }
  const AffineAccess *getAffineAccess(std::size_t AccessIndex);
  /// Adds an access's span to its coverage. Returns whether its bytes may need
  /// to be transferred.
  bool recordCoverage(std::size_t AccessIndex, const PointerTarget &Target,
                      const LinearForm &Offset, Integer Size, bool IsExact);
  /// Leaves the box's state in MainEvaluation.
  EvaluatedAccess evaluateAccess(const MemoryAccess &Access,
                                 const BoxBounds &Bounds);
  void computeBoxFootprint(std::size_t AccessIndex, const BoxBounds &Bounds,
                           Integer &BoxBudget, FootprintSink Sink);
  ByteMap computeAccessedBytes(const BoxEvaluation &Evaluation,
                               const PointerTarget &Target,
                               const LinearForm &Offset, Integer Size,
                               bool MayFillGaps) const;
  LinearForm evaluateExpr(Expr Expression, BoxEvaluation &Evaluation);
  LinearForm evaluateNode(Integer NodeIndex, BoxEvaluation &Evaluation);
  LinearForm evaluateParallelIndex(BoxEvaluation &Evaluation) const;
  LinearForm evaluateLoad(const ExprNode &Node, BoxEvaluation &Evaluation);
  /// Makes \p Elements readable on the root. Returns false if the budget is
  /// exhausted, or if \p MustBeStable and they intersect UnstableBytes.
  bool fetchElements(const Lattice &Elements, bool MustBeStable);
  TargetList resolveTargets(const BasePointer &Base, const LinearForm &Offset,
                            BoxEvaluation &Evaluation);
  TargetList resolveTargets(const BasePointer &Base, BoxEvaluation &Evaluation);
  /// Appends to \p Targets the pointers stored at \p Source + \p Offset.
  void followPointers(const PointerTarget &Source, const LinearForm &Offset,
                      TargetList &Targets);
  /// All values that \p Cursor can take: the transitive closure of its edges.
  TargetList computeCursorClosure(Integer Cursor,
                                  const BoxEvaluation &Evaluation);
  void addPrecedingObjects(TargetList &Targets);
  LinearForm fitLinearAddresses(const TargetList &Targets) const;
  /// Appends the ranges of \p Access to \p Result, bisecting \p Iterations as
  /// necessary. Returns false if that fails within \p BoxBudget.
  bool addSlidingRanges(const MemoryAccess &Access, Interval Iterations,
                        Integer &BoxBudget,
                        std::vector<SlidingAccessRange> &Result);
  static Lattice makeLattice(const PointerTarget &Target,
                             const LinearForm &Offset, Integer Size);
  static ShortVector<BoxBounds> makeBoxBounds(const IterationSet &Iterations);

  const AccessDescriptor &Descriptor;
  const LoopHeader &Loop;
  AddressSpace &Memory;
  InspectorOptions Options;
  ByteMap UnstableBytes;
  StepBudget *Budget = nullptr;

  BoxBounds InnerLoopBounds;
  BoxEvaluation MainEvaluation;
  ShortVector<AccessCoverage> Coverages;
  /// Loads make evaluation expensive, so getAffineAccess() does not evaluate
  /// over the whole loop.
  bool HasLoads;
  ShortVector<AffineAccess> AffineAccesses;
  std::vector<ObjectLookup> Lookups;
  std::unordered_map<Address, MemoryObject> Pointees;
  /// BulkFetchedBytes is the subset of LoadedBytes from large requests.
  ByteMapMerger LoadedBytes;
  ByteMap BulkFetchedBytes;
  bool HasUnknownObject = false, HasWidened = false, IsInCursorClosure = false;
};

} // namespace adppg::runtime

#endif
