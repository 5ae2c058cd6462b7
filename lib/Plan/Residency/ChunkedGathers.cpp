#include "ChunkedGathers.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// The runtime gathers a smaller object in one transfer.
constexpr int64_t MinChunkedObjectBytes = 32 << 20;

bool mayBeLarge(const Access &A) {
  if (A.Base->Is != Term::Kind::Address)
    return true;
  int64_t Size = A.Base->Var->Of->Size;
  return Size == 0 || Size > MinChunkedObjectBytes;
}

bool isUnitStrideLoop(const LoopForm &Form, const Facts &Info) {
  return Form.First && Info.isPure(*Form.First) && Info.isPure(*Form.Bound) &&
         Form.ConstantStep == 1 && Form.Shift == 0 && Form.ascends() &&
         Form.Test != Operator::NotEqual && !Form.HasOtherSteps &&
         !Form.HasOtherTests && !Form.mayWrap() && Form.Index->HasPlainType &&
         Form.Bound->Of->isInteger() && Form.Bound->Of->Size <= 8;
}

/// Whether \p T is invariant in the loop.
bool isInvariant(const Context &C, const Effects &Iteration,
                 const VariableSet &Assigned, const Term *T) {
  bool HasStores =
      llvm::any_of(Iteration.Accesses, std::mem_fn(&Access::Writes));
  bool IsInvariant = true;
  forEachTerm(T, [&](const Term *Subterm) {
    if (Subterm->Is == Term::Kind::Entry)
      IsInvariant &= !Assigned.contains(Subterm->Var) &&
                     !(HasStores && C.Known.escapes(*Subterm->Var));
    IsInvariant &= Subterm->Is != Term::Kind::Cursor &&
                   !(HasStores && Subterm->Is == Term::Kind::Loaded);
  });
  return IsInvariant;
}

bool isInLoop(const Stmt &S) {
  return S.isLoop() || (S.Parent && isInLoop(*S.Parent));
}

bool isChunkedReader(Context &C, const Function &F) {
  if (!F.Body || F.InOtherFile || F.Weak || C.Known.isUnstructured(F) ||
      C.Known.isRecursive(F))
    return false;
  Effects Summary = sequentialEffects(C, F, *F.Body, {}, {});
  if (!Summary.isComplete() ||
      llvm::any_of(Summary.Accesses, std::mem_fn(&Access::Writes)))
    return false;
  return llvm::any_of(Summary.Accesses,
                      [&](const Access &A) {
                        return findChunkedWriteCall(C, *F.Body, A);
                      }) ||
         containsStmt(*F.Body, [&](const Stmt &S) {
           return S.isLoop() && !isInLoop(*S.Parent) &&
                  matchChunkedGather(C, F, S);
         });
}

} // namespace

std::optional<ChunkedGatherLoop>
matchChunkedGather(Context &C, const Function &Owner, const Stmt &Loop) {
  std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
  if (!Form || !isUnitStrideLoop(*Form, C.Known) ||
      containsStmt(*Loop.Body, [&](const Stmt &S) {
        return S.Is == Stmt::Kind::Break && S.Target == &Loop;
      }))
    return std::nullopt;
  Effects Iteration = iterationEffects(C, Owner, Loop, *Form);
  VariableSet Assigned = C.Known.assignedBy(*Loop.Body);
  auto IsInvariant = [&](const Term *T) {
    return isInvariant(C, Iteration, Assigned, T);
  };
  const Term *Last = Iteration.Index->Operands[1];
  if (!Iteration.isComplete() || !Iteration.IndirectCalls.empty() ||
      (Iteration.Exits && !C.Known.isClosed()) || Last->Guessed ||
      !IsInvariant(Last))
    return std::nullopt;

  bool IsSweep = false;
  for (Access &A : Iteration.Accesses) {
    const Term *Address = C.Make.add(C.Make.offset(A.Base, A.Offset), A.Size);
    const Variable *Root = rootVariable(A.Base);
    if (A.Frees || !Root || !isNameable(C, *Root, Owner, Loop) ||
        !IsInvariant(A.Base) || !IsInvariant(A.Offset) || !IsInvariant(A.Size))
      return std::nullopt;
    IsSweep |= mayBeLarge(A) && mentions(Address, Iteration.Index);
    A.Conditions.clear();
  }
  if (!IsSweep)
    return std::nullopt;
  return ChunkedGatherLoop{*Form, std::move(Iteration)};
}

const Expr *findChunkedWriteCall(const Context &C, const Stmt &S,
                                 const Access &A) {
  const Expr *Found = nullptr;
  if (!A.Call && mayBeLarge(A) && C.Known.namesLibrary("fwrite"))
    forEachExpr(S, [&](const Expr &E) {
      if (E.Callee && libraryName(*E.Callee) == "fwrite" &&
          !E.Operands.empty() && E.Operands.front() == A.Text &&
          C.File.text({E.Range.First, E.Range.First}) == "fwrite")
        Found = &E;
    });
  return Found;
}

std::vector<const Function *>
findChunkedGatherCallees(Context &C, const FunctionSet &Callers) {
  struct CallSummary {
    bool AreOutsideLoops = true, MayReadLargeObject = false;
  };
  llvm::MapVector<const Function *, CallSummary> Callees;
  auto RecordCall = [&](const Function &Owner, const Stmt &S, const Expr &E) {
    if (!E.Callee || !E.Callee->Body || Callers.contains(E.Callee))
      return;
    CallSummary &Summary = Callees[E.Callee];
    Summary.AreOutsideLoops &=
        E.Is == Expr::Kind::Call && Callers.contains(&Owner) && !isInLoop(S);
    if (Summary.AreOutsideLoops && !Summary.MayReadLargeObject)
      Summary.MayReadLargeObject = llvm::any_of(
          sequentialEffects(C, Owner, S, {&E}, Callers).Accesses, mayBeLarge);
  };
  for (const Function &F : C.Code.Functions)
    if (F.Body)
      forEachStmt(*F.Body, [&](const Stmt &S) {
        forEachOwnExpr(S, [&](const Expr &Root) {
          forEachExpr(Root, [&](const Expr &E) { RecordCall(F, S, E); });
        });
      });
  std::vector<const Function *> Readers;
  for (auto [F, Summary] : Callees)
    if (Summary.AreOutsideLoops && Summary.MayReadLargeObject &&
        isChunkedReader(C, *F))
      Readers.push_back(F);
  return Readers;
}

} // namespace adppg
