#include "adppg/Analysis/Facts.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace adppg {
namespace {

/// The `&x` or array decay from which the pointer \p E is computed, or null.
const Expr *addressBehind(const Expr &E) {
  if (E.Is == Expr::Kind::Address)
    return &E;
  bool Moves = E.Is == Expr::Kind::Convert ||
               (E.Is == Expr::Kind::Binary && E.Op != Operator::Comma);
  return Moves && E.Of->isPointer() ? addressBehind(*E.Operands[0]) : nullptr;
}

bool isPureLeaf(const Function &F) {
  std::optional<LibraryFunction> Known = describeLibrary(F);
  return Known ? Known->isReadOnly() : F.Const || F.Pure;
}

/// Whether a library call is done with its pointer arguments when it returns.
bool forgetsArguments(const Expr &Call, bool Discarded) {
  std::optional<LibraryFunction> Known = describeLibrary(*Call.Callee);
  return Known && (Discarded || !Call.Of->isPointer()) &&
         Known->Is != LibraryFunction::Kind::Sort &&
         Known->Arguments.find('e') == std::string_view::npos;
}
} // namespace

Facts::Facts(const Program &Code, bool WholeProgram)
    : WholeProgram(WholeProgram), Closed(WholeProgram),
      ReadsErrno(!WholeProgram) {
  for (const Function &F : Code.Functions)
    Functions.try_emplace(&F);
  for (const Expr &E : Code.Exprs)
    if (E.Body && !E.Body->Children.empty() && E.Of->Is != Type::Kind::Void)
      Valued.insert(E.Body->Children.back());
  for (const Variable &V : Code.Variables) {
    if (V.Owner)
      Functions[V.Owner].Locals.push_back(&V);
    if (V.InSystemHeader)
      LibraryNames.insert(V.Name);
    if (V.Initial && V.Stored != Variable::Storage::Automatic)
      scan(*V.Initial);
  }
  for (const Function &F : Code.Functions) {
    Closed &= !F.RunsByItself;
    HasOtherFiles |= F.InOtherFile;
    if (F.Body)
      scan(F);
  }
  for (const char *Name :
       {"__errno_location", "perror", "err", "verr", "warn", "vwarn"})
    ReadsErrno |= namesLibrary(Name);
}

void Facts::scan(const Function &F) {
  FunctionFacts &Own = Functions[&F];
  llvm::DenseMap<const Expr *, const Stmt *> Holders;
  forEachStmt(*F.Body, [&](const Stmt &S) {
    for (const Variable *V : S.Declared)
      Declarations[V] = &S;
    if (S.Is == Stmt::Kind::Goto)
      Gotos[S.Target].push_back(&S);
    Own.Unstructured |= S.Is == Stmt::Kind::Label;
    Own.HasEffects |= S.Is == Stmt::Kind::Opaque;
    if (S.Is == Stmt::Kind::Expression && !givesValue(S))
      Discarded.insert(S.Value);
    if (S.Step)
      Discarded.insert(S.Step);
    forEachOwnExpr(S, [&](const Expr &Root) {
      scan(Root);
      forEachExpr(Root, [&](const Expr &E) {
        if (E.Is == Expr::Kind::Call)
          Holders[&E] = &S;
      });
    });
  });
  forEachExpr(*F.Body, [&](const Expr &E) {
    if (E.Is == Expr::Kind::Call && E.Callee) {
      Own.Callees.insert(E.Callee);
      Functions.find(E.Callee)->second.Calls.push_back({&E, Holders[&E], &F});
      Own.Unstructured |= E.Callee->ReturnsTwice;
    }
    Own.HasEffects |=
        E.Is == Expr::Kind::Opaque || (E.Is == Expr::Kind::Call && !E.Callee);
    if (E.Is != Expr::Kind::Assign)
      return;
    const Variable *Target = enclosingVariable(*E.Operands[0]);
    bool Local = Target && Target->Stored == Variable::Storage::Automatic;
    Own.HasEffects |= !Local;
    if (Target && !Local)
      Own.AssignedStatics.insert(Target);
  });
}

void Facts::noteDiscardedOperands(const Expr &E) {
  const bool IsComma = E.Is == Expr::Kind::Binary && E.Op == Operator::Comma;
  if (IsComma || (E.Is == Expr::Kind::Convert && E.Of->Is == Type::Kind::Void))
    Discarded.insert(E.Operands[0]);
  if (Discarded.contains(&E) && (IsComma || E.Is == Expr::Kind::Conditional ||
                                 E.Op == Operator::And || E.Op == Operator::Or))
    Discarded.insert(E.Operands.begin() + 1, E.Operands.end());
}

void Facts::scan(const Expr &Root) {
  // Parents come first, so an address is known to be used up before it is met.
  llvm::DenseSet<const Expr *> UsedUp;
  forEachExpr(Root, [&](const Expr &E) {
    noteDiscardedOperands(E);
    ReadsErrno |=
        E.Is == Expr::Kind::String && llvm::StringRef(E.Name).contains("%m");
    if (E.Callee && E.Callee->FromLibrary)
      LibraryNames.insert(libraryName(*E.Callee));
    if (E.Callee && !E.Callee->Body)
      Closed &= describeLibrary(*E.Callee) || isPureLeaf(*E.Callee);
    if (E.Is == Expr::Kind::Function)
      PointedTo.insert(E.Callee);
    else if (E.Is == Expr::Kind::Dereference)
      UsedUp.insert(addressBehind(*E.Operands[0]));
    else if (E.Is == Expr::Kind::Assign)
      Written.insert(enclosingVariable(*E.Operands[0]));
    else if (E.Is == Expr::Kind::Address && !UsedUp.contains(&E))
      Escaped.insert(enclosingVariable(E));
    else if (E.Is == Expr::Kind::Call && E.Callee &&
             forgetsArguments(E, isResultUnused(E)))
      for (const Expr *Argument : E.Operands) {
        UsedUp.insert(addressBehind(*Argument));
        Written.insert(enclosingVariable(*Argument));
      }
  });
}

const llvm::SetVector<const Function *> &
Facts::reachable(const Function &F) const {
  llvm::SetVector<const Function *> &Found = Reach[&F];
  if (Found.insert(&F))
    for (size_t Next = 0; Next < Found.size(); ++Next)
      Found.set_union(callees(*Found[Next]));
  return Found;
}

llvm::SetVector<const Function *> Facts::findReachable(const Stmt &S) const {
  llvm::SetVector<const Function *> Found;
  forEachExpr(S, [&](const Expr &E) {
    if (E.Callee && !Found.contains(E.Callee))
      Found.set_union(reachable(*E.Callee));
  });
  return Found;
}

bool Facts::isRecursive(const Function &F) const {
  return llvm::any_of(reachable(F), [&](const Function *Reached) {
    return of(*Reached).Callees.contains(&F);
  });
}

void Facts::noteAssigned(const Expr &E, VariableSet &Assigned) const {
  if (E.Is == Expr::Kind::Assign && E.Operands[0]->Is == Expr::Kind::Variable)
    Assigned.insert(E.Operands[0]->Var);
  if (E.Is != Expr::Kind::Call)
    return;
  auto NoteCall = [&](const Function *Callee) {
    for (const Function *Reached : reachable(*Callee))
      Assigned.set_union(of(*Reached).AssignedStatics);
  };
  if (E.Callee)
    NoteCall(E.Callee);
  // A pointer may be called here, by a callee, or by qsort.
  if (!E.Callee || !isPureLeaf(*E.Callee))
    llvm::for_each(PointedTo, NoteCall);
}

VariableSet Facts::assignedBy(const Stmt &S) const {
  VariableSet Assigned;
  forEachExpr(S, [&](const Expr &E) { noteAssigned(E, Assigned); });
  return Assigned;
}

VariableSet Facts::assignedBy(const Expr &Root) const {
  VariableSet Assigned;
  forEachExpr(Root, [&](const Expr &E) { noteAssigned(E, Assigned); });
  return Assigned;
}

VariableSet Facts::assignedInRound(const Stmt &Loop) const {
  VariableSet Assigned = assignedBy(*Loop.Body);
  forEachOwnExpr(Loop,
                 [&](const Expr &E) { Assigned.set_union(assignedBy(E)); });
  return Assigned;
}

bool Facts::isEnteredFromOutside(const Stmt &Label, const Stmt &Region) const {
  auto Found = Gotos.find(&Label);
  // A label that no goto names is there for &&label.
  return Found == Gotos.end() ||
         llvm::any_of(Found->second, [&](const Stmt *Goto) {
           return !encloses(Region, *Goto);
         });
}

bool Facts::isPure(const Function &Root) const {
  return llvm::all_of(reachable(Root), [&](const Function *F) {
    return F->Body ? !of(*F).HasEffects && !F->Weak : isPureLeaf(*F);
  });
}

bool Facts::isPure(const Expr &Root) const {
  bool Pure = true;
  forEachExpr(Root, [&](const Expr &E) {
    if (E.Is == Expr::Kind::Call)
      Pure &= E.Callee && isPure(*E.Callee);
    Pure &= E.Is != Expr::Kind::Assign && E.Is != Expr::Kind::Opaque &&
            !E.Body &&
            !(E.Is == Expr::Kind::Load && E.Operands[0]->Of->Volatile);
  });
  return Pure;
}

bool Facts::mayNameAny(const Expr &Root, const VariableSet &Variables) const {
  bool Names = false;
  auto NoteVariable = [&](const Expr &E) {
    Names |= E.Var && Variables.contains(E.Var);
  };
  forEachExpr(Root, [&](const Expr &E) {
    NoteVariable(E);
    if (E.Is != Expr::Kind::Call || !E.Callee)
      return;
    for (const Function *F : reachable(*E.Callee))
      if (F->Body)
        forEachExpr(*F->Body, NoteVariable);
      else if (!F->FromLibrary)
        Names |= llvm::any_of(Variables, std::mem_fn(&Variable::External));
  });
  return Names;
}

} // namespace adppg
