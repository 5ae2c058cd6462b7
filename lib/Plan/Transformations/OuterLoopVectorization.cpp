// The profitability of outer-loop vectorization, and the choice of lane count.
#include "Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// The doubles in four of the widest vectors. It is doubled for floats.
constexpr unsigned SimdLaneCount = 32;
/// Out-of-order execution already overlaps dependence chains up to this length.
constexpr int64_t MaxOverlappedChainLength = 16;
/// Enough independent scalar sums to hide the latency of one, if their
/// addresses fit in registers.
constexpr unsigned ScalarLaneCount = 8;
constexpr int64_t MaxPackedElementCount = 64;
/// Unroll-and-jam copies the body for each lane. A larger body has enough
/// independent operations, and its copies would dominate the compile time.
constexpr unsigned MaxJammedExprCount = 800;

class VectorizationPlanner {
public:
  VectorizationPlanner(Context &C, const Function &Func,
                       VectorizedLoop &Vectorized)
      : C(C), Func(Func), Vectorized(Vectorized),
        OuterIndex(Vectorized.Iteration.Index) {}

  /// Chooses the lane count, packed loads and scalar replacements. Returns
  /// whether vectorization is likely to be profitable.
  bool planVectorization() {
    bool HasMaskedLoop =
        llvm::any_of(Vectorized.Steps, [](const VectorStep &S) {
          return S.StepKind == VectorStep::Kind::Masked;
        });
    bool HasColumnTraversal = false;
    int64_t MaxTripCount = 0, MaxElementSize = 0;
    llvm::DenseSet<const Term *> NonContiguousBases;
    std::vector<std::pair<VectorStep *, PackedLoad>> PackedLoads;
    for (const Access &A : Vectorized.Iteration.Accesses) {
      int64_t TripCount = 1;
      for (const EnclosingLoop &Loop : A.Loops)
        if (TripCount <= MaxUnrolledTripCount)
          TripCount *=
              getTripCount(Loop.Index).value_or(MaxUnrolledTripCount + 1);
      MaxTripCount = std::max(MaxTripCount, TripCount);
      MaxElementSize =
          std::max(MaxElementSize, A.loadsPointer() ? 0 : A.Size->Value);
      if (A.Loops.empty() || A.loadsPointer())
        continue;
      if (isContiguous(A, OuterIndex))
        HasColumnTraversal |= TripCount > MaxUnrolledTripCount &&
                              dependsOn(A.Offset, OuterIndex) &&
                              !isContiguous(A, A.Loops.back().Index);
      else if (auto Packed = tryPackLoad(A))
        PackedLoads.push_back(std::move(*Packed));
      else
        NonContiguousBases.insert(A.Base);
    }
    Vectorized.UsesSimd =
        NonContiguousBases.empty() && Vectorized.Accumulators.empty();
    Vectorized.LaneCount =
        Vectorized.UsesSimd
            ? SimdLaneCount *
                  (MaxElementSize <= 4 && !HasMaskedLoop && PackedLoads.empty()
                       ? 2
                       : 1)
        : NonContiguousBases.size() < 2 ? ScalarLaneCount
                                        : ScalarLaneCount / 2;
    bool HasLongInnerLoop =
        HasMaskedLoop ||
        MaxTripCount > (Vectorized.UsesSimd ? MaxOverlappedChainLength
                                            : MaxUnrolledTripCount);
    unsigned ExprCount = 0;
    forEachExpr(*Vectorized.Loop, [&](const Expr &) { ++ExprCount; });
    if (!HasLongInnerLoop ||
        (!Vectorized.UsesSimd && ExprCount > MaxJammedExprCount) ||
        getTripCount(OuterIndex).value_or(Vectorized.LaneCount) <
            Vectorized.LaneCount / 2 ||
        !(HasColumnTraversal || isLatencyBound(Vectorized.Steps)))
      return false;
    if (Vectorized.UsesSimd)
      for (auto &[Step, Packed] : PackedLoads)
        Step->PackedLoads.push_back(std::move(Packed));
    chooseScalarReplacements(Vectorized.Steps);
    return true;
  }

private:
  /// Whether some innermost loop carries a floating-point value between
  /// iterations.
  bool isLatencyBound(const std::vector<VectorStep> &Steps) const {
    return llvm::any_of(Steps, [&](const VectorStep &Step) {
      return Step.StepKind == VectorStep::Kind::Masked ||
             (Step.isInnermost() ? hasRecurrence(*Step.Loop)
                                 : isLatencyBound(Step.Body));
    });
  }

  bool hasRecurrence(const Stmt &Loop) const {
    const Term *Index = findRecurrence(C, Func, Loop);
    return Index && (Vectorized.UsesSimd ||
                     getTripCount(Index).value_or(MaxUnrolledTripCount + 1) >
                         MaxUnrolledTripCount);
  }

  /// Whether incrementing \p Index leaves \p A at the same element or moves it
  /// to an adjacent one.
  bool isContiguous(const Access &A, const Term *Index) const {
    Polynomial Stride = computeStride(C.Make, A.Offset, Index);
    return !dependsOn(A.Base, Index) &&
           (Stride.terms().empty() ||
            (Stride.terms().size() == 1 &&
             A.Size->equals(std::abs(Stride.constant()))));
  }

  void chooseScalarReplacements(std::vector<VectorStep> &Steps) const {
    for (VectorStep &Step : Steps) {
      chooseScalarReplacements(Step.Body);
      if (!Step.isInnermost() || !Step.Index ||
          !Step.Index->Operands[2]->isConstant())
        continue;
      bool HasOtherStores = false;
      for (const ReferenceInfo &Ref : collectReferences(
               C.Make, collectAccesses(Vectorized.Iteration, Step.Loop)))
        if (Ref.MayWrite && Ref.IsReplaceable &&
            (Ref.IsUnaliased || Vectorized.TriangularLoop) &&
            !Ref.dependsOn(Step.Index))
          Step.RegisterRefs.push_back(Ref);
        else if (Ref.MayWrite)
          HasOtherStores = true;
        else if (Ref.IsReplaceable && !Ref.dependsOn(OuterIndex) &&
                 !Vectorized.TriangularLoop)
          Step.BroadcastRefs.push_back(Ref);
      if (!HasOtherStores)
        Step.BroadcastRefs.clear();
    }
  }

  /// The packed form of \p A, and the step before which to fill it.
  std::optional<std::pair<VectorStep *, PackedLoad>>
  tryPackLoad(const Access &A) const {
    // The load is hoisted, so it must be certain to execute: `j != i` skips
    // only one j.
    auto SkipsOneIteration = [&](const Term *Condition) {
      return Condition->isOperation(Operator::NotEqual) &&
             llvm::is_contained(Condition->Operands, OuterIndex) &&
             llvm::is_contained(Condition->Operands, A.Loops.front().Index);
    };
    const Term *Address = C.Make.offset(A.Base, A.Offset);
    if (A.Conditions.size() > 1 ||
        !llvm::all_of(A.Conditions, SkipsOneIteration) || A.Call ||
        A.Of->Spelling.empty() || A.Text->BitField ||
        llvm::any_of(Vectorized.Iteration.Accesses, [&](const Access &Write) {
          return Write.Writes && mayOverwrite(C.Make, Write, Address, *A.Of);
        }))
      return std::nullopt;
    auto Step = llvm::find_if(Vectorized.Steps, [&](const VectorStep &S) {
      return S.StepKind == VectorStep::Kind::Uniform &&
             llvm::is_contained(collectAccesses(Vectorized.Iteration, S.Loop),
                                &A);
    });
    if (Step == Vectorized.Steps.end())
      return std::nullopt;

    PackedLoad Packed{{A.Base, A.Offset, A.Of, {A.Text}}};
    int64_t ElementCount = 1;
    for (const EnclosingLoop &Loop : A.Loops) {
      // The run-time check that this loop runs at least twice is made only
      // once, so its bounds must be invariant.
      if (llvm::any_of(Loop.Index->Operands, std::mem_fn(&Term::Varies)) ||
          !Loop.Index->Operands[2]->equals(1) ||
          getTripCount(Loop.Index).value_or(2) < 2)
        return std::nullopt;
      if (!dependsOn(Address, Loop.Index))
        continue;
      int64_t TripCount = getTripCount(Loop.Index).value_or(0);
      if (TripCount < 1 || TripCount > MaxPackedElementCount ||
          (ElementCount *= TripCount) > MaxPackedElementCount)
        return std::nullopt;
      Packed.Dimensions.push_back(
          {Loop.Index->Var, Loop.Index->Operands[0]->Value, TripCount});
    }
    if (Packed.Dimensions.size() == A.Loops.size())
      return std::nullopt;
    return std::pair(&*Step, std::move(Packed));
  }

  Context &C;
  const Function &Func;
  VectorizedLoop &Vectorized;
  const Term *OuterIndex;
};

} // namespace

std::optional<VectorizedLoop>
chooseVectorization(Context &C, const Function &Func,
                    std::optional<ReorderableLoop> Reorderable) {
  std::optional<VectorizedLoop> Vectorized =
      buildVectorSteps(C, Func, std::move(Reorderable));
  if (!Vectorized ||
      !VectorizationPlanner(C, Func, *Vectorized).planVectorization())
    return std::nullopt;
  return Vectorized;
}

} // namespace adppg
