#include "Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using StatementList = RegisterTiledNest::StatementList;

/// The rows of accumulators that saturate the arithmetic units and still fit in
/// registers.
constexpr unsigned MaxTileRowCount = 4;

VariableSet collectVariables(llvm::ArrayRef<const Stmt *> Statements) {
  VariableSet Variables;
  for (const Stmt *S : Statements)
    forEachExpr(*S, [&](const Expr &E) {
      if (E.Var)
        Variables.insert(E.Var);
    });
  return Variables;
}

class NestMatcher {
public:
  NestMatcher(Context &C, const Function &Func, RegisterTiledNest &Nest,
              const Stmt &Outer)
      : C(C), Func(Func), Nest(Nest), Outer(Outer) {}

  bool matchNest() {
    llvm::ArrayRef<const Stmt *> Body = getBodyStatements(Outer);
    const auto *InnerPosition =
        llvm::find_if(Body, [](const Stmt *S) { return containsLoop(*S); });
    Inner = *InnerPosition;
    StatementList Leading(Body.begin(), InnerPosition),
        Trailing(InnerPosition + 1, Body.end());
    if (!matchSimpleLoop(C, *Inner) || containsLoop(*Inner->Body) ||
        llvm::any_of(Trailing,
                     [](const Stmt *S) { return containsLoop(*S); }) ||
        isJumpTarget(Outer, Stmt::Kind::Continue) || !findIndices())
      return false;
    return (matchColumnsOutside(Leading, Trailing) ||
            (Trailing.empty() && matchColumnsInside(Leading))) &&
           chooseTileShape() && findRowPrivates();
  }

private:
  bool findIndices() {
    std::vector<const Access *> Innermost =
        collectAccesses(Nest.Iteration, Inner->Body);
    if (Innermost.empty() || Innermost.front()->Loops.size() != 2)
      return false;
    OuterIndex = Innermost.front()->Loops[0].Index;
    InnerIndex = Innermost.front()->Loops[1].Index;
    return !isLiveAfter(*OuterIndex->Var, Outer, Func, C.Known) &&
           !isLiveAfter(*InnerIndex->Var, *Inner, Func, C.Known) &&
           OuterIndex->Var->Name != InnerIndex->Var->Name;
  }

  /// Whether the independence proof of \p ColumnLoop alone holds in the whole
  /// nest, where more is known about its pointers.
  bool isProofValidInNest(const ReorderableLoop &ColumnLoop) const {
    llvm::DenseMap<const Expr *, Family> NestAliasClasses;
    for (const Access &A : Nest.Iteration.Accesses)
      NestAliasClasses[A.Text] = familyOf(A.Base);
    for (const Access &Write : ColumnLoop.Iteration.Accesses)
      for (const Access &Other : ColumnLoop.Iteration.Accesses)
        if (Write.Writes && Write.Base != Other.Base &&
            NestAliasClasses.lookup(Write.Text) ==
                NestAliasClasses.lookup(Other.Text) &&
            (familyOf(Write.Base) != familyOf(Other.Base) || Write.Call ||
             Other.Call))
          return false;
    return ColumnLoop.Accumulators.empty();
  }

  /// for j { Prologue; for k DepthBody; Epilogue }
  bool matchColumnsOutside(const StatementList &Leading,
                           const StatementList &Trailing) {
    std::optional<VectorizedLoop> ColumnLoop =
        buildVectorSteps(C, Func, proveReorderable(C, Func, Outer));
    if (!ColumnLoop || ColumnLoop->HasCarriedScalar ||
        !isProofValidInNest(*ColumnLoop))
      return false;
    Nest.ColumnIndex = OuterIndex;
    Nest.DepthIndex = InnerIndex;
    Nest.Prologue = Leading;
    Nest.DepthBody = getBodyStatements(*Inner);
    Nest.Epilogue = Trailing;
    Nest.ElementPrivates = ColumnLoop->Privates;
    return classifyReferences();
  }

  /// for k { Leading; for j DepthBody }, where Leading can be re-executed for
  /// each element.
  bool matchColumnsInside(const StatementList &Leading) {
    std::optional<ReorderableLoop> ColumnLoop =
        proveReorderable(C, Func, *Inner);
    std::optional<LoopForm> Form = matchSimpleLoop(C, Outer);
    if (!ColumnLoop || !isProofValidInNest(*ColumnLoop) ||
        llvm::any_of(collectAccesses(Nest.Iteration, Leading),
                     [](const Access *A) { return A->Writes; }))
      return false;
    Effects OuterIteration = iterationEffects(C, Func, Outer, *Form);
    for (const Effects *Iteration : {&OuterIteration, &ColumnLoop->Iteration})
      for (const auto &[V, Use] : Iteration->Scalars)
        if (V != OuterIndex->Var && V != InnerIndex->Var && Use.isAssigned() &&
            (Use.ExposedRead || C.Known.escapes(*V) ||
             isLiveAfter(*V, Iteration == &OuterIteration ? Outer : *Inner,
                         Func, C.Known)))
          return false;
    Nest.ColumnIndex = InnerIndex;
    Nest.DepthIndex = OuterIndex;
    Nest.Prologue = Nest.Epilogue = {};
    Nest.ElementPrivates = {};
    Nest.DepthBody = Leading;
    Nest.DepthBody.push_back(Inner->Body);
    return !collectVariables(Leading).contains(InnerIndex->Var) &&
           !llvm::is_contained(Leading,
                               C.Known.declaration(*InnerIndex->Var)) &&
           classifyReferences();
  }

  /// Whether the depth loop's body accesses only \p Accesses. Any other load,
  /// such as from a constant table, could be out of bounds in an inactive lane.
  bool accessesOnly(llvm::ArrayRef<const Access *> Accesses) const {
    bool AllListed = true;
    for (const Stmt *S : Nest.DepthBody)
      forEachExpr(*S, [&](const Expr &E) {
        bool IsAccess = E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign;
        AllListed &= !IsAccess || E.Operands[0]->Var ||
                     llvm::any_of(Accesses, [&](const Access *A) {
                       return A->Text == E.Operands[0];
                     });
      });
    return AllListed;
  }

  bool classifyReferences() {
    const Term *RowIndex = Nest.Iteration.Index;
    Nest.RegisterRefs = Nest.PackedRefs = Nest.BroadcastRefs = {};
    auto IsWrittenIn = [&](const ReferenceInfo &Ref, const Stmt *Root) {
      return llvm::any_of(collectAccesses(Nest.Iteration, Root), [&](auto *A) {
        return A->Writes && mayAlias(C.Make, A->Base, Ref.Base);
      });
    };
    std::vector<const Access *> Accesses =
        collectAccesses(Nest.Iteration, Nest.DepthBody);
    if (!accessesOnly(Accesses))
      return false;
    for (const ReferenceInfo &Ref : collectReferences(C.Make, Accesses)) {
      bool DependsOnRow = Ref.dependsOn(RowIndex),
           DependsOnColumn = Ref.dependsOn(Nest.ColumnIndex);
      // Every lane has a valid row and a valid column, but the pair may be
      // outside the iteration space.
      if (Ref.FirstAccess->loadsPointer() && !Ref.MayWrite &&
          !(DependsOnRow && DependsOnColumn))
        continue;
      if (!Ref.IsReplaceable || !Ref.IsUnaliased)
        return false;
      if (!Ref.dependsOn(Nest.DepthIndex) && (Ref.MayWrite || DependsOnColumn))
        Nest.RegisterRefs.push_back(Ref);
      else if (!DependsOnColumn && !IsWrittenIn(Ref, &Outer))
        Nest.BroadcastRefs.push_back(Ref);
      else if (!DependsOnRow && !IsWrittenIn(Ref, Nest.Loop))
        Nest.PackedRefs.push_back(Ref);
      else
        return false;
    }
    return !Nest.PackedRefs.empty();
  }

  bool chooseTileShape() {
    const Term *LowerBound = Nest.ColumnIndex->Operands[0],
               *UpperBound = Nest.ColumnIndex->Operands[1];
    VariableSet Assigned;
    for (const Stmt *S : Nest.DepthBody)
      Assigned.set_union(C.Known.assignedBy(*S));
    std::vector<const Type *> AccumulatorTypes;
    for (const Variable *V : Nest.ElementPrivates)
      if (Assigned.contains(V))
        AccumulatorTypes.push_back(V->Of);
    for (const MemoryReference &Ref : Nest.RegisterRefs)
      if (Ref.MayWrite)
        AccumulatorTypes.push_back(Ref.ElementType);
    if (AccumulatorTypes.empty())
      return false;
    Nest.TileRowCount =
        std::max<unsigned>(2, MaxTileRowCount / AccumulatorTypes.size());
    Nest.WidestType =
        *std::ranges::max_element(AccumulatorTypes, {}, &Type::Size);
    // With one bound invariant, the rows' column ranges have a contiguous
    // union, so packing reads no extra element.
    return (!LowerBound->Varies || !UpperBound->Varies) &&
           !Nest.WidestType->isPointer() &&
           !mentions(Nest.ColumnIndex, Nest.DepthIndex) &&
           llvm::none_of(Nest.DepthIndex->Operands,
                         std::mem_fn(&Term::Varies)) &&
           getTripCount(Nest.DepthIndex).value_or(MaxUnrolledTripCount) >=
               MaxUnrolledTripCount &&
           getTripCount(Nest.ColumnIndex).value_or(MaxUnrolledTripCount) >=
               MaxUnrolledTripCount / 4 &&
           llvm::none_of(Nest.DepthBody, [&](const Stmt *S) {
             return mayTrapInInactiveLane(C, *S);
           });
  }

  bool findRowPrivates() {
    VariableSet AssignedInNest = C.Known.assignedBy(Outer), AssignedBefore,
                AssignedAfter;
    for (const Stmt *S : Nest.RowPrologue) {
      AssignedBefore.set_union(C.Known.assignedBy(*S));
      AssignedBefore.set_union(S->Declared);
    }
    for (const Stmt *S : Nest.RowEpilogue)
      AssignedAfter.set_union(C.Known.assignedBy(*S));
    VariableSet UsedBefore = collectVariables(Nest.RowPrologue),
                UsedInOrAfter = collectVariables(Nest.RowEpilogue);
    UsedInOrAfter.set_union(collectVariables(&Outer));
    auto IsCarried = [&](const Variable *V) {
      const Stmt *Declaration = C.Known.declaration(*V);
      return !(Declaration && encloses(*Nest.Loop->Body, *Declaration)) &&
             (Nest.Iteration.Scalars.lookup(V).ExposedRead ||
              isLiveAfter(*V, *Nest.Loop, Func, C.Known));
    };
    // The row epilogues run in source order, so only they may carry a value
    // between rows.
    for (const Variable *V : AssignedAfter)
      if (IsCarried(V) &&
          (UsedBefore.contains(V) || collectVariables(&Outer).contains(V)))
        return false;
    for (const Variable *V : AssignedBefore) {
      if (IsCarried(V) ||
          (UsedInOrAfter.contains(V) && !canExpandScalar(C, *V)))
        return false;
      // Variables that the nest assigns are dead outside it, but need a
      // declaration.
      if (UsedInOrAfter.contains(V) &&
          (!AssignedInNest.contains(V) ||
           llvm::is_contained(Nest.RowPrologue, C.Known.declaration(*V))))
        Nest.RowPrivates.insert(V);
    }
    return true;
  }

  Context &C;
  const Function &Func;
  RegisterTiledNest &Nest;
  /// The two loops inside the row loop.
  const Stmt &Outer;
  const Stmt *Inner = nullptr;
  const Term *OuterIndex = nullptr, *InnerIndex = nullptr;
};

/// Whether a variable that a tile redeclares would shadow another of the same
/// name.
bool hasNameConflict(const Stmt &Loop, const RegisterTiledNest &Nest) {
  VariableSet Redeclared = Nest.ElementPrivates;
  Redeclared.set_union(Nest.RowPrivates);
  Redeclared.insert(Nest.Form.Index);
  return llvm::any_of(collectVariables(&Loop), [&](const Variable *V) {
    return llvm::any_of(Redeclared, [&](const Variable *Other) {
      return Other != V && Other->Name == V->Name;
    });
  });
}

} // namespace

std::optional<RegisterTiledNest>
chooseRegisterTiling(Context &C, const Function &Func, const Stmt &Loop) {
  llvm::ArrayRef<const Stmt *> Body = getBodyStatements(Loop);
  const auto *InnerNest = llvm::find_if(Body, [](const Stmt *S) {
    return S->isLoop() && containsLoop(*S->Body);
  });
  if (InnerNest == Body.end() || !matchSimpleLoop(C, **InnerNest) ||
      isJumpTarget(Loop, Stmt::Kind::Continue))
    return std::nullopt;
  std::optional<ReorderableLoop> RowLoop = proveReorderable(C, Func, Loop);
  if (!RowLoop || !RowLoop->Accumulators.empty())
    return std::nullopt;
  RegisterTiledNest Nest{std::move(*RowLoop),
                         {Body.begin(), InnerNest},
                         {InnerNest + 1, Body.end()}};
  if (!NestMatcher(C, Func, Nest, **InnerNest).matchNest() ||
      hasNameConflict(Loop, Nest))
    return std::nullopt;
  return Nest;
}

} // namespace adppg
