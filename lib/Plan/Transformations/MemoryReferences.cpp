// Strides, aliasing and grouping of the memory references of a loop nest.
#include "Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {

const Term *findInnerIndex(const ReorderableLoop &Reorderable,
                           const Stmt &Loop) {
  size_t Depth = 0;
  for (const Stmt *S = Loop.Parent; S != Reorderable.Loop; S = S->Parent)
    Depth += S->isLoop() && !runsOnce(*S);
  for (const Access *A : collectAccesses(Reorderable.Iteration, Loop.Body))
    if (A->Loops.size() > Depth)
      return A->Loops[Depth].Index;
  return nullptr;
}

std::optional<int64_t> getTripCount(const Term *Index) {
  const Term *LowerBound = Index->Operands[0], *UpperBound = Index->Operands[1];
  if (!LowerBound->isConstant() || !UpperBound->isConstant() ||
      !Index->Operands[2]->equals(1))
    return std::nullopt;
  return UpperBound->Value - LowerBound->Value + 1;
}

bool dependsOn(const Term *T, const Term *Index) {
  return T == Index || (T->Is != Term::Kind::Index &&
                        llvm::any_of(T->Operands, [&](const Term *Operand) {
                          return dependsOn(Operand, Index);
                        }));
}

static const Term *stripRangeAnnotations(Terms &Builder, const Term *Offset) {
  return Builder.rewrite(Offset, [&](const Term *T) {
    if (T->Is == Term::Kind::Within)
      return stripRangeAnnotations(Builder, T->Operands[0]);
    return T->Is == Term::Kind::Index ? T : nullptr;
  });
}

Polynomial expandOffset(Terms &Builder, const Term *Offset) {
  return Polynomial(stripRangeAnnotations(Builder, Offset));
}

Polynomial computeStride(Terms &Builder, const Term *Offset,
                         const Term *Index) {
  Polynomial Sum = expandOffset(Builder, Offset), Stride;
  for (const auto &[Factors, Coefficient] : Sum.terms())
    if (std::optional<Polynomial::Product> OtherFactors =
            divide(Factors, {Index}))
      Stride.add(*OtherFactors, Coefficient);
  return Stride;
}

std::vector<const Access *>
collectAccesses(const Effects &Iteration,
                llvm::ArrayRef<const Stmt *> Statements) {
  llvm::DenseSet<const Expr *> Exprs;
  for (const Stmt *S : Statements)
    forEachExpr(*S, [&](const Expr &E) { Exprs.insert(&E); });
  std::vector<const Access *> Accesses;
  for (const Access &A : Iteration.Accesses)
    if (Exprs.contains(A.Call ? A.Call : A.Text))
      Accesses.push_back(&A);
  return Accesses;
}

const Term *findRecurrence(Context &C, const Function &Func, const Stmt &Loop) {
  Effects Iteration =
      iterationEffects(C, Func, Loop, *matchLoop(Loop, C.Known));
  auto IsFloating = [](const Type *ValueType) {
    return ValueType && ValueType->Is == Type::Kind::Floating;
  };
  for (const auto &[V, Use] : Iteration.Scalars)
    if (IsFloating(V->Of) && Use.ExposedRead && Use.isAssigned())
      return Iteration.Index;
  const Term *PreviousIndex =
      C.Make.subtract(Iteration.Index, Iteration.Index->Operands[2]);
  auto AtPreviousIteration = [&](const Term *T) {
    return C.Make.rewrite(T, [&](const Term *Operand) {
      return Operand == Iteration.Index ? PreviousIndex : nullptr;
    });
  };
  // With a table of row pointers, the previous iteration wrote a different row.
  for (const Access &Write : Iteration.Accesses)
    for (const Access &Read : Iteration.Accesses)
      if (Write.Writes && Read.Reads && IsFloating(Write.Of) &&
          familyOf(Write.Base) == familyOf(Read.Base) &&
          (Write.Base == Read.Base) != Write.Base->Varies &&
          expandOffset(
              C.Make,
              C.Make.subtract(AtPreviousIteration(Write.Offset), Read.Offset))
              .terms()
              .empty())
        return Iteration.Index;
  return nullptr;
}

bool mayAlias(Terms &Builder, const Term *Base, const Term *OtherBase) {
  if (Base == OtherBase || familyOf(Base) != familyOf(OtherBase))
    return Base == OtherBase;
  // The bases are two members of a struct, whose arrays the generated code
  // checks for overlap.
  return !Builder.split(Base->Operands[0]).Offset->isConstant() ||
         !Builder.split(OtherBase->Operands[0]).Offset->isConstant();
}

/// The distance in bytes from \p A to \p B, if it is constant.
static std::optional<int64_t>
getConstantDistance(Terms &Builder, const Access &A, const Access &B) {
  Polynomial Distance =
      expandOffset(Builder, Builder.subtract(B.Offset, A.Offset));
  if (A.Base != B.Base ||
      Distance.terms().size() > (Distance.constant() ? 1 : 0))
    return std::nullopt;
  return Distance.constant();
}

std::vector<ReferenceInfo>
collectReferences(Terms &Builder, llvm::ArrayRef<const Access *> Accesses) {
  std::vector<ReferenceInfo> References;
  llvm::DenseSet<const Access *> Grouped;
  for (const Access *FirstAccess : Accesses) {
    if (Grouped.contains(FirstAccess))
      continue;
    ReferenceInfo Ref{{FirstAccess->Base, FirstAccess->Offset, FirstAccess->Of},
                      FirstAccess};
    bool HasReplaceableLvalues = true, IsUnconditional = false,
         HasAliasingWrite = false, HasAliasingAccess = false;
    for (const Access *A : Accesses) {
      if (!mayAlias(Builder, A->Base, FirstAccess->Base))
        continue;
      std::optional<int64_t> Distance =
          getConstantDistance(Builder, *FirstAccess, *A);
      if (Distance == 0 && A->Of && FirstAccess->Of &&
          A->Of->Spelling == FirstAccess->Of->Spelling) {
        Grouped.insert(A);
        if (!llvm::is_contained(Ref.Lvalues, A->Text))
          Ref.Lvalues.push_back(A->Text);
        Ref.MayWrite |= A->Writes;
        Ref.MustWrite |= A->Writes && A->Conditions.empty();
        IsUnconditional |= A->Conditions.empty();
        HasReplaceableLvalues &= !A->Call && !A->Text->BitField &&
                                 A->Text->Of == A->Of &&
                                 !A->Of->Spelling.empty() && !A->Text->Var;
      } else if (!Distance || (*Distance < FirstAccess->Size->Value &&
                               -*Distance < A->Size->Value)) {
        HasAliasingAccess = true;
        HasAliasingWrite |= A->Writes;
      }
    }
    Ref.IsReplaceable =
        HasReplaceableLvalues && IsUnconditional && !Ref.Lvalues.empty();
    Ref.IsUnaliased = !HasAliasingWrite && !(Ref.MayWrite && HasAliasingAccess);
    References.push_back(std::move(Ref));
  }
  return References;
}

} // namespace adppg
