// The legality tests that the loop transformations share.
#include "Passes.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/Speculation.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool isVectorizable(const Context &C, const Stmt &Root);

bool isVectorizableCallee(const Context &C, const Function *F) {
  if (!F)
    return false;
  if (F->Body)
    return !F->InOtherFile && !C.Known.isRecursive(*F) && C.Known.isPure(*F) &&
           !containsLoop(*F->Body) && isVectorizable(C, *F->Body);
  return isMathFunction(*F, "sqrt") || isMathFunction(*F, "fabs") ||
         isMathFunction(*F, "abs");
}

/// Whether \p Root has only vectorizable operations, and nothing whose meaning
/// changes when its text is duplicated.
bool isVectorizable(const Context &C, const Stmt &Root) {
  bool IsVectorizable = true;
  forEachStmt(Root, [&](const Stmt &S) {
    IsVectorizable &=
        S.Is != Stmt::Kind::Label && S.Bounds.empty() &&
        (S.Is != Stmt::Kind::Declaration || !S.Declared.empty()) &&
        llvm::all_of(S.Declared, [](const Variable *V) {
          return V->Stored == Variable::Storage::Automatic;
        });
  });
  forEachExpr(Root, [&](const Expr &E) {
    IsVectorizable =
        IsVectorizable && !E.Body &&
        (E.Is != Expr::Kind::Call || isVectorizableCallee(C, E.Callee));
  });
  return IsVectorizable;
}

/// Determines which terms generated code can evaluate or bound before a loop
/// runs.
class BoundsAnalysis {
public:
  BoundsAnalysis(Context &C, const Function &Func,
                 const ReorderableLoop &Reorderable)
      : C(C), Func(Func), Reorderable(Reorderable) {
    forEachStmt(*Reorderable.Loop, [&](const Stmt &S) {
      for (const Variable *V : S.Declared)
        LocalNames.insert(V->Name);
    });
    for (const Access &A : Reorderable.Iteration.Accesses)
      if (A.Conditions.empty())
        UnconditionalAddresses.insert(C.Make.offset(A.Base, A.Offset));
  }

  bool canBoundAccess(const Access &A) const {
    return A.Size->isConstant() && isComputable(A.Offset) &&
           llvm::all_of(
               A.Loops,
               [&](EnclosingLoop L) { return isComputable(L.Index); }) &&
           (A.Base->Varies ? isRowPointer(A.Base) : isComputable(A.Base));
  }

private:
  bool isComputable(const Term *T) const {
    auto AreOperandsComputable = [&] {
      return llvm::all_of(T->Operands, [&](const Term *Operand) {
        return isComputable(Operand);
      });
    };
    switch (T->Is) {
    case Term::Kind::Constant:
      return true;
    case Term::Kind::Entry:
    case Term::Kind::Extent:
    case Term::Kind::Address:
      return isNameable(C, *T->Var, Func, *Reorderable.Loop) &&
             !LocalNames.contains(T->Var->Name) &&
             (T->Is != Term::Kind::Entry ||
              !Reorderable.Iteration.Scalars.lookup(T->Var).isAssigned());
    case Term::Kind::Index:
      // The loop's own bounds are always known at run time, whatever their
      // form.
      return T == Reorderable.Iteration.Index || AreOperandsComputable();
    case Term::Kind::Within:
      return isComputable(T->Operands[0]);
    case Term::Kind::Wrap:
      return T->Of->Size >= 4 && AreOperandsComputable();
    case Term::Kind::Loaded:
      return !T->Varies && UnconditionalAddresses.contains(T->Operands[0]) &&
             AreOperandsComputable();
    case Term::Kind::Offset:
      return AreOperandsComputable();
    default:
      return (T->isOperation(Operator::Add) ||
              T->isOperation(Operator::Subtract) ||
              T->isOperation(Operator::Multiply)) &&
             AreOperandsComputable();
    }
  }

  /// Whether \p Base is loaded from a table of pointers, at one index plus a
  /// constant.
  bool isRowPointer(const Term *Base) const {
    if (Base->Is != Term::Kind::Loaded ||
        !UnconditionalAddresses.contains(Base->Operands[0]))
      return false;
    auto [Table, EntryOffset] = C.Make.split(Base->Operands[0]);
    Polynomial Sum = expandOffset(C.Make, EntryOffset);
    unsigned IndexCount = 0;
    for (const auto &[Factors, Coefficient] : Sum.terms())
      if (llvm::any_of(Factors, std::mem_fn(&Term::Varies)))
        IndexCount +=
            Factors.size() == 1 && Coefficient == sizeof(void *) ? 1 : 2;
    return IndexCount == 1 && !Table->Varies && isComputable(Table) &&
           isComputable(EntryOffset);
  }

  Context &C;
  const Function &Func;
  const ReorderableLoop &Reorderable;
  llvm::DenseSet<llvm::StringRef> LocalNames;
  llvm::DenseSet<const Term *> UnconditionalAddresses;
};

} // namespace

bool containsLoop(const Stmt &S) {
  return containsStmt(
      S, [](const Stmt &Child) { return Child.isLoop() && !runsOnce(Child); });
}

bool isJumpTarget(const Stmt &Loop, Stmt::Kind JumpKind) {
  return containsStmt(*Loop.Body, [&](const Stmt &S) {
    return S.Is == JumpKind && S.Target == &Loop;
  });
}

llvm::ArrayRef<const Stmt *> getBodyStatements(const Stmt &Loop) {
  return Loop.Body->Is == Stmt::Kind::Compound
             ? llvm::ArrayRef(Loop.Body->Children)
             : llvm::ArrayRef(Loop.Body);
}

bool mayTrapInInactiveLane(const Context &C, const Stmt &Root) {
  llvm::DenseSet<const Expr *> RootExprs;
  forEachExpr(Root, [&](const Expr &E) { RootExprs.insert(&E); });
  bool MayTrap = false;
  forEachStmt(Root, [&](const Stmt &S) {
    forEachOwnExpr(S, [&](const Expr &TopLevelExpr) {
      MayTrap |=
          getSpeculationHazard(C.Known, TopLevelExpr, [&](const Expr &Lvalue) {
            return RootExprs.contains(&Lvalue);
          }) != SpeculationHazard::None;
    });
  });
  return MayTrap;
}

bool canExpandScalar(const Context &C, const Variable &V) {
  const Type &ScalarType = V.Of->isPointer() ? *V.Of->Element : *V.Of;
  return !ScalarType.Spelling.empty() && V.HasPlainType && !C.Known.escapes(V);
}

std::optional<LoopForm> matchSimpleLoop(const Context &C, const Stmt &Loop) {
  std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
  if (!Form || !Form->First || Form->ConstantStep != 1 || !Form->ascends() ||
      Form->Test == Operator::NotEqual || Form->Shift != 0 || Form->mayWrap() ||
      Form->HasOtherTests || Form->HasOtherSteps || Form->Index->Of->Size < 4 ||
      !Form->Index->HasPlainType || !Form->Bound->Of->isInteger() ||
      !C.Known.isPure(*Form->First) || !isVectorizable(C, Loop) ||
      isJumpTarget(Loop, Stmt::Kind::Break))
    return std::nullopt;
  return Form;
}

std::optional<ReorderableLoop>
computeAccessBounds(Context &C, const Function &Func, const Stmt &Loop) {
  std::optional<LoopForm> Form = matchSimpleLoop(C, Loop);
  if (!Form)
    return std::nullopt;
  ReorderableLoop Reorderable{&Loop, *Form,
                              iterationEffects(C, Func, Loop, *Form)};
  const BoundsAnalysis Bounds(C, Func, Reorderable);
  if (!Reorderable.Iteration.Obstacles.empty() ||
      !llvm::all_of(Reorderable.Iteration.Accesses,
                    [&](const Access &A) { return Bounds.canBoundAccess(A); }))
    return std::nullopt;
  return Reorderable;
}

std::optional<ReorderableLoop>
proveReorderable(Context &C, const Function &Func, const Stmt &Loop) {
  std::optional<ReorderableLoop> Reorderable =
      computeAccessBounds(C, Func, Loop);
  if (!Reorderable)
    return std::nullopt;
  Dependences Proof = findDependences(C.Make, Reorderable->Iteration,
                                      [](const Variable &) { return false; });
  if (Proof.Carried || Proof.Pivot || Proof.RestsOnParameters)
    return std::nullopt;
  for (auto [A, AccessRole] :
       llvm::zip(Reorderable->Iteration.Accesses, Proof.Roles))
    if (AccessRole == Role::Accumulator)
      Reorderable->Accumulators.push_back(&A);
    else if (AccessRole != Role::Plain)
      return std::nullopt;
  Reorderable->RowAssumptions =
      findRowAssumptions(C.Make, Reorderable->Iteration);
  return Reorderable;
}

} // namespace adppg
