#include "OrderedReductions.h"
#include "PartialIterations.h"
#include "Plan/Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Analysis/Stencil.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using ResultKind = LoopResult::ResultKind;

bool isFloating(const Type *T) {
  return T && (T->Is == Type::Kind::Floating || T->Is == Type::Kind::Complex);
}

/// Merges the equal writes of both branches of an `if` into one unconditional
/// write, so that a table's old values need not be sent to the ranks.
void mergeBranchWrites(Terms &Builder, std::vector<Access> &Accesses) {
  auto AreOppositeBranches = [&](const Access &A, const Access &B) {
    return A.Writes && B.Writes && !A.Reads && !B.Reads && A.Base == B.Base &&
           A.Offset == B.Offset && A.Size == B.Size && A.Loops == B.Loops &&
           !A.Conditions.empty() && !B.Conditions.empty() &&
           llvm::equal(llvm::drop_end(A.Conditions),
                       llvm::drop_end(B.Conditions)) &&
           Builder.negation(A.Conditions.back()) == B.Conditions.back();
  };
  for (auto Later = Accesses.begin(); Later != Accesses.end();) {
    auto Earlier = std::find_if(Accesses.begin(), Later, [&](const Access &A) {
      return AreOppositeBranches(A, *Later);
    });
    if (Earlier == Later) {
      ++Later;
      continue;
    }
    Later->Conditions.pop_back();
    std::ptrdiff_t LaterIndex = Later - Accesses.begin();
    Accesses.erase(Earlier);
    Later = Accesses.begin() + LaterIndex - 1;
  }
}

bool isAccessTo(const Access &A, const Variable &Array) {
  return A.Base->Is == Term::Kind::Address && A.Base->Var == &Array;
}

/// Whether the bytes that \p A accesses may depend on a value in \p Array.
bool dependsOnContents(const Access &A, const Variable &Array) {
  std::vector<const Term *> Parts = {A.Base, A.Offset, A.Size};
  llvm::append_range(Parts, A.Conditions);
  for (const EnclosingLoop &Loop : A.Loops)
    Parts.push_back(Loop.Index);
  bool IsDependent = false;
  for (const Term *Part : Parts)
    forEachTerm(Part, [&](const Term *T) { IsDependent |= T->Var == &Array; });
  return IsDependent;
}

class PipelinePlanner {
public:
  PipelinePlanner(PlanContext &C, ParallelLoop &Parallel, PipelinedNest &Nest)
      : C(C), Parallel(Parallel), Nest(Nest), Owner(*Parallel.Directive->In),
        Row(Parallel.Iteration) {}

  bool run(llvm::ArrayRef<const Stmt *> Statements) {
    if (hasOrderedEffects(C, Row) || !findColumnIndex() || containsJump() ||
        !llvm::all_of(Parallel.Results, [&](const LoopResult &R) {
          return !isOrderedReduction(C, R) && addResult(R);
        }))
      return false;
    const Effects Cell =
        iterationEffects(C, Owner, *Nest.InnerLoop, Nest.InnerForm);
    for (LoopVariable &V : Parallel.Variables)
      if (isCellScratch(V, Cell))
        privatizeArray(V);
    mergeBranchWrites(C.Make, Row.Accesses);
    bool IsBeforeInnerLoop = true;
    for (const Stmt *S : Statements)
      if (S == Nest.InnerLoop)
        IsBeforeInnerLoop = false;
      else if (!scheduleStmt(*S, IsBeforeInnerLoop))
        return false;
    if (!areScalarsPrivateToColumns(Cell))
      return false;
    std::optional<std::vector<Role>> Roles = matchStencil(
        C.Make, Row, Nest.ColumnIndex, Parallel.Directive->Distances);
    if (!Roles)
      return false;
    Parallel.DependenceInfo.Roles = std::move(*Roles);
    // A pipeline cannot be rolled back.
    return !planSpeculatedOperands(C, Parallel) && !Parallel.IsSpeculative;
  }

private:
  bool findColumnIndex() {
    llvm::DenseSet<const Expr *> Exprs = collectExprs(*Nest.InnerLoop->Body);
    for (const Access &A : Row.Accesses)
      if (A.Writes && Exprs.contains(getOriginExpr(A)) && !A.Loops.empty())
        ColumnLoop = A.Loops.front();
    Nest.ColumnIndex = ColumnLoop.Index;
    return Nest.ColumnIndex && Nest.ColumnIndex->Var == Nest.InnerForm.Index &&
           !Nest.ColumnIndex->Guessed;
  }

  /// Whether \p Passed is a local array that carries no value out of a \p Cell,
  /// which is one iteration of the inner loop.
  bool isCellScratch(const LoopVariable &Passed, const Effects &Cell) const {
    // The body's copy is on the stack, in addition to the original.
    constexpr int64_t MaxArrayBytes = 1 << 16;
    const Variable &V = *Passed.Var;
    if (Passed.Passing != LoopVariable::PassingKind::Shared ||
        !V.Of->isArray() || V.Of->Size > MaxArrayBytes ||
        isLiveAfter(V, *Parallel.Loop, Owner, C.Known))
      return false;
    const llvm::DenseSet<const Expr *> CellExprs =
        collectExprs(*Nest.InnerLoop->Body);
    if (llvm::any_of(Row.Accesses, [&](const Access &A) {
          return isAccessTo(A, V) ? !CellExprs.contains(getOriginExpr(A))
                                  : dependsOnContents(A, V);
        }))
      return false;
    Effects ArrayEffects = Cell;
    std::erase_if(ArrayEffects.Accesses,
                  [&](const Access &A) { return !isAccessTo(A, V); });
    const Dependences Found = findDependences(
        C.Make, ArrayEffects, [](const Variable &) { return true; });
    return !Found.Carried && !Found.Roles.empty() &&
           llvm::all_of(Found.Roles,
                        [](Role Usage) { return Usage == Role::Scratch; });
  }

  /// Declares the array in the body, where it needs no footprint.
  void privatizeArray(LoopVariable &Passed) {
    Passed = {Passed.Var, LoopVariable::PassingKind::Private};
    std::erase_if(Row.Accesses,
                  [&](const Access &A) { return isAccessTo(A, *Passed.Var); });
  }

  bool containsJump() const {
    return containsStmt(*Parallel.Loop->Body, [&](const Stmt &S) {
      return S.Is == Stmt::Kind::Label || S.Target == Parallel.Loop ||
             (S.Is == Stmt::Kind::Break && S.Target == Nest.InnerLoop);
    });
  }

  /// Records \p R, and returns whether its values from the tiles can be
  /// combined.
  bool addResult(const LoopResult &R) {
    if (R.Kind == ResultKind::Induction || R.mayNeedRollback())
      return false;
    Results.insert(R.Var);
    if (R.Kind == ResultKind::LastValue)
      return R.Var == Parallel.Form.Index || isRectangular(Nest.ColumnIndex);
    if (R.Kind == ResultKind::LastAssigned)
      return true;
    Reductions.insert(R.Var);
    if (R.Kind == ResultKind::Reduction)
      return true;
    const Update &U = *R.Updates.front();
    Results.insert(U.Companions.begin(), U.Companions.end());
    Reductions.insert(U.Companions.begin(), U.Companions.end());
    bool RestartsOnNaN = U.TakesNaN && isFloating(R.Var->Of);
    Nest.ReducesByRow |= RestartsOnNaN;
    // A variable that is not copied would enter a tile with a later row's
    // value.
    bool IsCopied =
        llvm::any_of(Parallel.Variables, [&](const LoopVariable &V) {
          return V.Var == R.Var &&
                 V.Passing == LoopVariable::PassingKind::Copied;
        });
    return !U.ByPosition && (IsCopied || RestartsOnNaN ||
                             (U.Companions.empty() && R.Var->Of->isInteger()));
  }

  /// Assigns a sibling \p S of the inner loop to the repeated statements, the
  /// prologue or the epilogue. Returns false if it fits none.
  bool scheduleStmt(const Stmt &S, bool IsBeforeInnerLoop) {
    llvm::DenseSet<const Expr *> Exprs = collectExprs(S);
    auto StmtAccesses =
        llvm::make_filter_range(Row.Accesses, [&](const Access &A) {
          return Exprs.contains(getOriginExpr(A));
        });
    VariableSet Assigned = C.Known.assignedBy(S);
    if (mayModifyLocalMemory(C, S))
      return false;
    if (IsBeforeInnerLoop &&
        llvm::none_of(StmtAccesses, std::mem_fn(&Access::Writes))) {
      Nest.RepeatedStmts.push_back(&S);
      return llvm::none_of(
          Assigned, [&](const Variable *V) { return Results.contains(V); });
    }
    if (!isRectangular(Nest.ColumnIndex) ||
        (IsBeforeInnerLoop && (S.Is == Stmt::Kind::Declaration ||
                               llvm::any_of(Assigned, [&](const Variable *V) {
                                 return isLiveAfter(*V, S, Owner, C.Known);
                               }))))
      return false;
    (IsBeforeInnerLoop ? Nest.Prologue : Nest.Epilogue).push_back(&S);
    // Its accesses now belong to the first or the last column.
    for (Access &A : StmtAccesses) {
      A.Loops.insert(A.Loops.begin(), ColumnLoop);
      A.Conditions.push_back(
          C.Make.apply(Operator::Equal, Nest.ColumnIndex,
                       Nest.ColumnIndex->Operands[!IsBeforeInnerLoop]));
    }
    return true;
  }

  /// Whether only reductions carry a value from a column to the rest of its
  /// row.
  bool areScalarsPrivateToColumns(const Effects &Cell) const {
    VariableSet EpilogueVariables;
    for (const Stmt *S : Nest.Epilogue)
      forEachExpr(*S, [&](const Expr &E) { EpilogueVariables.insert(E.Var); });
    return llvm::none_of(Cell.Scalars, [&](const auto &Entry) {
      const auto &[V, Use] = Entry;
      bool IsReadAfter =
          EpilogueVariables.contains(V) ||
          (!Nest.Epilogue.empty() && V->Stored != Variable::Storage::Automatic);
      return Use.isAssigned() && !Reductions.contains(V) &&
             (Use.ExposedRead || IsReadAfter);
    });
  }

  PlanContext &C;
  ParallelLoop &Parallel;
  PipelinedNest &Nest;
  const Function &Owner;
  Effects &Row;
  EnclosingLoop ColumnLoop;
  VariableSet Results, Reductions;
};

/// A loop without a carried dependence is preferred to a pipeline, at any
/// depth, unless it is too small to run in parallel.
bool containsParallelLoop(PlanContext &C, const Block &B, const Stmt &Loop) {
  return containsStmt(*Loop.Body, [&](const Stmt &S) {
    if (!S.isLoop() || runsOnce(S))
      return false;
    ParallelizationResult Attempt =
        tryParallelize(C, B, S, /*AllowRuntimeCheck=*/false);
    // The row under `if (i == 0)` is parallel, but the other rows may not be.
    if (const auto *Parallel = std::get_if<ParallelLoop>(&Attempt))
      return !Parallel->DependenceInfo.RestsOnParameters &&
             !hasTooLittleWork(*Parallel);
    return tryInterchange(C, B, S).has_value();
  });
}

} // namespace

std::optional<ParallelLoop> tryPipeline(PlanContext &C, const Block &B,
                                        const Stmt &Loop) {
  std::vector<const Stmt *> Statements = getBodyStmts(Loop);
  auto IsFor = [](const Stmt *S) { return S->Is == Stmt::Kind::For; };
  if (llvm::count_if(Statements, IsFor) != 1)
    return std::nullopt;
  const Stmt &Inner = **llvm::find_if(Statements, IsFor);
  std::optional<LoopForm> Form = matchLoop(Inner, C.Known);
  if (!Form || !canSplitIndexSet(*Form, C.Known))
    return std::nullopt;

  ParallelizationResult Outer =
      analyzeLoop(C, B, Loop, /*HoistedLoop=*/nullptr);
  auto *Parallel = std::get_if<ParallelLoop>(&Outer);
  if (!Parallel || Parallel->RequiresSharedMemory ||
      !Parallel->Form.ConstantStep || Parallel->Form.StepsInTest ||
      Parallel->Form.Index->Name == Form->Index->Name ||
      !PipelinePlanner(C, *Parallel, Parallel->Pipeline.emplace(&Inner, *Form))
           .run(Statements) ||
      containsParallelLoop(C, B, Loop))
    return std::nullopt;
  return std::move(*Parallel);
}

void choosePipelineUnrollAndJam(const PlanContext &C, ParallelLoop &Parallel) {
  PipelinedNest &Nest = *Parallel.Pipeline;
  // Integer recurrences have a latency low enough for one row to saturate a
  // core.
  bool IsLatencyBound =
      llvm::any_of(Parallel.Iteration.Accesses, [](const Access &A) {
        return A.Writes && isFloating(A.Of);
      });
  // Each unrolled row has its own copy of the body and of the indices.
  bool CanDuplicateBody =
      !containsStmt(*Parallel.Loop->Body,
                    [&](const Stmt &S) {
                      return (S.isLoop() && &S != Nest.InnerLoop &&
                              !runsOnce(S)) ||
                             llvm::any_of(S.Declared, [](const Variable *V) {
                               return V->Stored != Variable::Storage::Automatic;
                             });
                    }) &&
      llvm::all_of(std::array{Parallel.Form.Index, Nest.InnerForm.Index},
                   [&](const Variable *V) {
                     return V->Stored == Variable::Storage::Automatic &&
                            V->HasPlainType && !C.Known.escapes(*V);
                   });
  Nest.IsUnrolledAndJammed =
      IsLatencyBound && CanDuplicateBody && isRectangular(Nest.ColumnIndex) &&
      Nest.Prologue.empty() && Nest.Epilogue.empty() &&
      llvm::all_of(Parallel.Results, [&](const LoopResult &R) {
        return isOrderIndependent(Parallel, R, Nest.MaxReductions);
      });
}

} // namespace adppg
