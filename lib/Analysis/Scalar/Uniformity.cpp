#include "adppg/Analysis/Uniformity.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool dependsOnlyOnArguments(const Function &Callee, const Facts &Info) {
  return Info.isPure(Callee) &&
         llvm::all_of(Info.reachable(Callee), [&](const Function *F) {
           if (std::optional<LibraryFunction> Library = describeLibrary(*F))
             return Library->Is <= LibraryFunction::Kind::Math;
           bool IsSelfContained = F->Body;
           if (IsSelfContained)
             forEachExpr(*F->Body, [&](const Expr &E) {
               IsSelfContained &=
                   E.Is != Expr::Kind::Dereference &&
                   (!E.Var || isUniformConstant(*E.Var, Info) ||
                    E.Var->Stored == Variable::Storage::Automatic);
             });
           return IsSelfContained;
         });
}

/// Returns whether the lvalue \p E is a variable or one of its members.
bool isNamedLvalue(const Expr &E) {
  return E.Var || (E.Is == Expr::Kind::Member && isNamedLvalue(*E.Operands[0]));
}

/// Returns whether \p F may terminate the program, other than in a function
/// that it calls by name.
bool mayTerminateDirectly(const Function *F) {
  if (!F->Body) {
    std::optional<LibraryFunction> Library = describeLibrary(*F);
    return !Library || Library->Is == LibraryFunction::Kind::Exit ||
           Library->Is == LibraryFunction::Kind::Sort;
  }
  bool HasIndirectCall = false;
  forEachExpr(*F->Body, [&](const Expr &E) {
    HasIndirectCall |= E.Is == Expr::Kind::Call && !E.Callee;
  });
  return HasIndirectCall;
}
} // namespace

bool isReplicable(const Expr &Root, const Facts &Info) {
  bool IsReplicable = true;
  forEachExpr(Root, [&](const Expr &E) {
    IsReplicable &= isReplicableType(*E.Of) || E.Of->Is == Type::Kind::Void;
    if (E.Is == Expr::Kind::Variable)
      IsReplicable &= !E.Var->InSystemHeader;
    else if (E.Is == Expr::Kind::Call)
      IsReplicable &= E.Callee && dependsOnlyOnArguments(*E.Callee, Info);
    else
      IsReplicable &= llvm::is_contained(
          {Expr::Kind::Integer, Expr::Kind::Floating, Expr::Kind::Load,
           Expr::Kind::Convert, Expr::Kind::Unary, Expr::Kind::Binary,
           Expr::Kind::Conditional, Expr::Kind::Assign},
          E.Is);
  });
  return IsReplicable;
}

bool isReplicable(const Term *Root) {
  if (Root->isSplitIndex())
    return true;
  if (Root->Is == Term::Kind::Entry)
    return Root->Var->Of->isInteger();
  return llvm::is_contained({Term::Kind::Constant, Term::Kind::Extent,
                             Term::Kind::Index, Term::Kind::Operation,
                             Term::Kind::Choice, Term::Kind::Wrap},
                            Root->Is) &&
         llvm::all_of(Root->Operands,
                      [](const Term *T) { return isReplicable(T); });
}

bool isUniformConstant(const Variable &V, const Facts &Info) {
  if (V.Stored != Variable::Storage::Automatic)
    return !V.InSystemHeader && Info.isNeverWritten(V);
  // Every rank initializes these, because they cannot be assigned later.
  return V.Of->Const &&
         (isReplicableType(*V.Of) ||
          (V.Initial && (V.Initial->Is == Expr::Kind::Initializers ||
                         V.Initial->Is == Expr::Kind::String)));
}

VariableSet getReadVariables(const Expr &Root) {
  VariableSet Read;
  forEachExpr(Root, [&](const Expr &E) {
    bool IsRead = E.Is == Expr::Kind::Load ||
                  (E.Is == Expr::Kind::Assign && E.Op != Operator::None);
    if (IsRead && E.Operands[0]->Var)
      Read.insert(E.Operands[0]->Var);
  });
  return Read;
}

VariableSet getMustAssignedVariables(const Expr &Root) {
  VariableSet Assigned;
  for (const Expr *E : flatten(Root, Operator::Comma))
    for (; unconverted(*E).Is == Expr::Kind::Assign;
         E = unconverted(*E).Operands[1])
      if (const Variable *V = unconverted(*E).Operands[0]->Var)
        Assigned.insert(V);
  return Assigned;
}

bool UniformityState::isUniform(const Variable &V) const {
  return UniformVariables.contains(&V) || isUniformConstant(V, *Info);
}

bool UniformityState::isUniform(const Expr &E) const {
  return isReplicable(E, *Info) &&
         llvm::all_of(getReadVariables(E),
                      [&](const Variable *V) { return isUniform(*V); });
}

bool UniformityState::isSafeOnWorkers(const Expr &Root) const {
  auto IsSafeOperation = [&](const Expr &E) {
    bool IsIntegerDivision =
        (E.Op == Operator::Divide || E.Op == Operator::Remainder) &&
        (E.Is == Expr::Kind::Assign ? E.Computed : E.Of)->isInteger();
    if (IsIntegerDivision && !isUniform(E))
      return false;
    if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign)
      return isNamedLvalue(*E.Operands[0]);
    if (E.Is != Expr::Kind::Call)
      return E.Is != Expr::Kind::Statements && E.Is != Expr::Kind::Opaque;
    std::optional<LibraryFunction> Library =
        E.Callee ? describeLibrary(*E.Callee) : std::nullopt;
    return isCollectiveCall(E) ||
           (Library && Library->Is <= LibraryFunction::Kind::Math &&
            !Library->MayTrap && Library->Arguments == "-");
  };
  bool IsSafe = true;
  forEachExpr(Root, [&](const Expr &E) { IsSafe &= IsSafeOperation(E); });
  return IsSafe;
}

bool UniformityState::isTerminatingCall(const Expr &E) const {
  return E.Is == Expr::Kind::Call && !isCollectiveCall(E) &&
         (!E.Callee ||
          llvm::any_of(Info->reachable(*E.Callee), mayTerminateDirectly));
}

void UniformityState::markEscapedDivergent() {
  UniformVariables.remove_if(
      [&](const Variable *V) { return Info->escapes(*V); });
}

void UniformityState::applyReplicated(const Expr &Root) {
  UniformVariables.set_union(getMustAssignedVariables(Root));
}

void UniformityState::applyRootOnly(const Expr &Root) {
  llvm::SetVector<const Function *> Callees;
  auto Visit = [&](const Expr &E) {
    if (E.Is == Expr::Kind::Assign || E.Is == Expr::Kind::Address)
      UniformVariables.remove(enclosingVariable(*E.Operands[0]));
    if (E.Is == Expr::Kind::Opaque)
      UniformVariables.clear();
    if (E.Is == Expr::Kind::Call ||
        (E.Is == Expr::Kind::Assign && !E.Operands[0]->Var))
      markEscapedDivergent();
    if (E.Is == Expr::Kind::Call && E.Callee && E.Callee->Body)
      Callees.insert(E.Callee);
    else if (isTerminatingCall(E)) // Unknown code may invoke a callback.
      Callees.set_union(Info->pointedTo());
  };
  forEachExpr(Root, Visit);
  for (size_t Index = 0; Index < Callees.size();)
    if (const Stmt *Body = Callees[Index++]->Body)
      forEachExpr(*Body, Visit);
}

void UniformityState::applyRootOnly(const Stmt &Root) {
  forEachStmt(Root, [&](const Stmt &S) {
    forEachOwnExpr(S, [&](const Expr &E) { applyRootOnly(E); });
    if (S.Is == Stmt::Kind::Opaque)
      UniformVariables.clear();
  });
}

bool UniformityState::intersect(const UniformityState &Other) {
  return UniformVariables.remove_if(
      [&](const Variable *V) { return !Other.UniformVariables.contains(V); });
}

} // namespace adppg
