// Removes from a loop's effects the code that initializes statics on first use.
//
// Such code is a branch that tests static scalars and assigns one of them,
// which nothing else in the loop does. It is expected not to run again once it
// has, so tasks treat it as a misspeculation instead of as a dependence.
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

struct LazyInitializer {
  /// Consecutive, and not empty.
  std::vector<const Stmt *> Statements;
  /// The static that decides whether they run, and that they assign.
  const Variable *Flag = nullptr;
};

/// Returns the statics that \p Condition reads, if it reads nothing else.
VariableSet findTestedStatics(const Expr &Condition) {
  VariableSet Statics;
  bool ReadsOtherState = false;
  forEachExpr(Condition, [&](const Expr &E) {
    ReadsOtherState |= E.Is == Expr::Kind::Call || E.Is == Expr::Kind::Assign ||
                       E.Is == Expr::Kind::Dereference ||
                       (E.Var && E.Var->Stored != Variable::Storage::Static);
    if (E.Var)
      Statics.insert(E.Var);
  });
  return ReadsOtherState ? VariableSet() : Statics;
}

/// Returns the statements that \p If may skip: its branches, and what follows
/// an early return.
std::vector<std::vector<const Stmt *>> findGuardedSequences(const Stmt &If) {
  std::vector<std::vector<const Stmt *>> Sequences;
  for (const Stmt *Branch : {If.Body, If.Else})
    if (Branch)
      Sequences.push_back(Branch->Is == Stmt::Kind::Compound
                              ? Branch->Children
                              : std::vector{Branch});
  if (unbraced(*If.Body).Is == Stmt::Kind::Return && If.Parent &&
      If.Parent->Is == Stmt::Kind::Compound) {
    const std::vector<const Stmt *> &Siblings = If.Parent->Children;
    Sequences.emplace_back(llvm::find(Siblings, &If) + 1, Siblings.end());
  }
  return Sequences;
}

/// Returns a variable of \p Candidates that one of \p Statements itself
/// assigns, or null.
const Variable *findAssignedFlag(llvm::ArrayRef<const Stmt *> Statements,
                                 const VariableSet &Candidates) {
  for (const Stmt *S : Statements)
    if (S->Is == Stmt::Kind::Expression && S->Value->Is == Expr::Kind::Assign &&
        Candidates.contains(S->Value->Operands[0]->Var))
      return S->Value->Operands[0]->Var;
  return nullptr;
}

bool containsJumpTarget(const Stmt *Root) {
  return containsStmt(*Root, [&](const Stmt &S) {
    return S.Is == Stmt::Kind::Label || S.Is == Stmt::Kind::Case;
  });
}

void findInitializers(const Stmt &Root, const Effects &Iteration,
                      std::vector<LazyInitializer> &Initializers) {
  forEachStmt(Root, [&](const Stmt &S) {
    if (S.Is != Stmt::Kind::If)
      return;
    VariableSet Flags = findTestedStatics(*S.Value);
    // A reduction, or a private variable, needs no speculation.
    Flags.remove_if([&](const Variable *V) {
      const ScalarUse Use = Iteration.Scalars.lookup(V);
      return !Use.ExposedRead || !Use.Updates.contains(nullptr);
    });
    for (std::vector<const Stmt *> &Sequence : findGuardedSequences(S))
      if (const Variable *Flag = findAssignedFlag(Sequence, Flags);
          Flag && llvm::none_of(Sequence, containsJumpTarget))
        return Initializers.push_back({std::move(Sequence), Flag});
  });
}

/// The expressions of a loop and of its callees, outside some statements.
class ReachableCode {
public:
  ReachableCode(const Facts &Info, const Stmt &Loop,
                llvm::ArrayRef<LazyInitializer> Excluded)
      : Info(Info) {
    for (const LazyInitializer &Initializer : Excluded)
      Visited.insert(Initializer.Statements.begin(),
                     Initializer.Statements.end());
    addStmt(&Loop);
  }

  llvm::DenseSet<const Expr *> Exprs;
  VariableSet Assigned;

private:
  void addStmt(const Stmt *S) {
    if (!S || !Visited.insert(S).second)
      return;
    forEachOwnExpr(*S, [&](const Expr &Root) {
      forEachExpr(Root, [&](const Expr &E) { addExpr(E); });
    });
    forEachChild(*S, [&](const Stmt &Child) { addStmt(&Child); });
  }
  void addExpr(const Expr &E) {
    Exprs.insert(&E);
    if (E.Is == Expr::Kind::Assign && E.Operands[0]->Var)
      Assigned.insert(E.Operands[0]->Var);
    if (E.Callee)
      addStmt(E.Callee->Body);
    else if (E.Is == Expr::Kind::Call)
      for (const Function *Target : Info.pointedTo())
        addStmt(Target->Body);
  }

  const Facts &Info;
  llvm::DenseSet<const Stmt *> Visited;
};

} // namespace

void excludeLazyInitializers(const Facts &Info, ParallelLoop &Parallel) {
  Effects &Iteration = Parallel.Iteration;
  const Stmt &Loop = *Parallel.Loop;
  if (llvm::none_of(Iteration.Scalars, [](const auto &Entry) {
        return Entry.first->Stored == Variable::Storage::Static &&
               Entry.second.isAssigned() && Entry.second.ExposedRead;
      }))
    return;
  std::vector<LazyInitializer> Initializers;
  findInitializers(*Loop.Body, Iteration, Initializers);
  for (const Function *Callee : findCalleeDefinitions(Info, Loop))
    if (!Callee->InOtherFile)
      findInitializers(*Callee->Body, Iteration, Initializers);

  std::optional<ReachableCode> Remaining;
  do
    Remaining.emplace(Info, Loop, Initializers);
  while (std::erase_if(Initializers, [&](const LazyInitializer &Initializer) {
    return Remaining->Assigned.contains(Initializer.Flag);
  }));
  if (Initializers.empty())
    return;

  const ReachableCode All(Info, Loop, {});
  std::erase_if(Iteration.Accesses, [&](const Access &A) {
    return All.Exprs.contains(A.Text) && !Remaining->Exprs.contains(A.Text);
  });
  for (auto &[V, Use] : Iteration.Scalars)
    if (V->Stored == Variable::Storage::Static && All.Assigned.contains(V) &&
        !Remaining->Assigned.contains(V))
      Use = {.ExposedRead = Use.ExposedRead, .IsRead = Use.IsRead};
  for (const LazyInitializer &Initializer : Initializers)
    Parallel.LazyInitializers.push_back(Initializer.Statements.front());
  // Other ranks would need the data that sequential execution initializes.
  Parallel.RequiresSharedMemory = true;
}

} // namespace adppg
