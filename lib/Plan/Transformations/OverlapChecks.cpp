// Selects the run-time checks under which a loop's independence proof holds for
// the actual addresses.
#include "Passes.h"

namespace adppg {
namespace {

/// A pointer or bound that an inner loop loads may be hoisted only if that loop
/// runs.
void findNonEmptyLoops(const Effects &Iteration, OverlapChecks &Checks) {
  for (const Access &A : Iteration.Accesses)
    if (A.Reads && !A.Writes && A.Of &&
        (A.Of->isPointer() || A.Of->isInteger()) && A.Conditions.empty())
      for (const EnclosingLoop &Loop : A.Loops)
        if (!Loop.Index->Operands[0]->isConstant() ||
            !Loop.Index->Operands[1]->isConstant())
          Checks.NonEmptyLoops.insert(Loop.Index);
}

/// Adds the narrow conversions in \p T, inner ones first.
void findConversions(const Term *T, const Term *LoopIndex,
                     OverlapChecks &Checks) {
  if (T == LoopIndex)
    return;
  for (const Term *Operand :
       llvm::ArrayRef(T->Operands)
           .take_front(T->Is == Term::Kind::Within ? 1 : T->Operands.size()))
    findConversions(Operand, LoopIndex, Checks);
  if (T->Is == Term::Kind::Wrap && T->Of->Size < 8)
    Checks.Conversions.insert(T);
}

void findAccessedRegions(Context &C, const ReorderableLoop &Reorderable,
                         OverlapChecks &Checks) {
  const Effects &Iteration = Reorderable.Iteration;
  auto GetPointerTable = [&](const Term *Base) {
    return Base->Is == Term::Kind::Loaded ? C.Make.split(Base->Operands[0])
                                          : Pointee{nullptr, nullptr};
  };
  // The rows of a pointer table are grouped under that table.
  llvm::MapVector<const Term *, OverlapChecks::Region> Bases, Tables;
  for (const Access &A : Iteration.Accesses)
    if (A.Base->Varies)
      Tables[GetPointerTable(A.Base).Base];
  for (const Access &A : Iteration.Accesses) {
    auto [Table, EntryOffset] = GetPointerTable(A.Base);
    // The results of a triangular loop count as a separate array, which may
    // alias any other.
    bool IsSolution = llvm::is_contained(Reorderable.SolutionAccesses, &A);
    bool IsRow = !IsSolution && Tables.contains(Table);
    OverlapChecks::Region &Region =
        IsRow ? Tables[Table] : Bases[IsSolution ? Iteration.Index : A.Base];
    Region.Ranges.push_back({IsRow ? Table : A.Base,
                             IsRow ? EntryOffset : nullptr, A.Offset,
                             A.Size->Value});
    Region.IsWritten |= A.Writes;
  }
  for (const auto &[V, Use] : Iteration.Scalars)
    if (C.Known.escapes(*V))
      Bases[C.Make.address(*V)] = {{}, V, Use.isAssigned()};

  llvm::append_range(Checks.Regions, llvm::make_second_range(Bases));
  llvm::append_range(Checks.Regions, llvm::make_second_range(Tables));
  Checks.HasPointerTables = !Tables.empty();
  if (Checks.HasPointerTables)
    return;
  for (auto [FirstIndex, First] : llvm::enumerate(Bases))
    for (auto [SecondIndex, Second] : llvm::enumerate(Bases))
      if (FirstIndex < SecondIndex &&
          (First.second.IsWritten || Second.second.IsWritten) &&
          (First.first->Is != Term::Kind::Address ||
           Second.first->Is != Term::Kind::Address))
        Checks.DisjointPairs.emplace_back(FirstIndex, SecondIndex);
}

void planLoopChecks(Context &C, ReorderableLoop &Reorderable) {
  const Effects &Iteration = Reorderable.Iteration;
  OverlapChecks &Checks = Reorderable.Checks;
  findNonEmptyLoops(Iteration, Checks);
  for (const Access &A : Iteration.Accesses) {
    for (const Term *T : {A.Base, A.Offset})
      findConversions(T, Iteration.Index, Checks);
    for (const EnclosingLoop &Loop : A.Loops)
      findConversions(Loop.Index, Iteration.Index, Checks);
  }
  findAccessedRegions(C, Reorderable, Checks);
}

void findPackedLoops(VectorizedLoop &Vectorized) {
  for (const VectorStep &Step : Vectorized.Steps)
    for (const PackedLoad &Load : Step.PackedLoads)
      for (const Access &A : Vectorized.Iteration.Accesses)
        if (A.Text == Load.Reference.Lvalues.front())
          for (const EnclosingLoop &Loop : A.Loops)
            Vectorized.PackedLoops.insert(Loop.Index);
}
} // namespace

void planOverlapChecks(Context &C, Transformations &Transforms) {
  for (RegisterTiledNest &Nest : Transforms.RegisterTiledNests)
    planLoopChecks(C, Nest);
  for (VectorizedLoop &Vectorized : Transforms.VectorizedLoops) {
    planLoopChecks(C, Vectorized);
    findPackedLoops(Vectorized);
  }
}

} // namespace adppg
