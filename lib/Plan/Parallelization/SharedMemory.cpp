#include "SharedMemory.h"

#include "Plan/Passes.h"

namespace adppg {
namespace {

Rejection rejectAccess(const Context &C, const ParallelLoop &Parallel,
                       RejectionReason Reason, const Access &A) {
  return rejectLoop(*Parallel.Loop, Reason,
                    {{A.where(), "at " + describeAccess(C, A)}});
}

bool hasUnknownTarget(const Effects &Iteration, const Access &A) {
  auto IsUnknownBase = [](const Term *Base) {
    Term::Kind Root = familyOf(Base).first->Is;
    return Root != Term::Kind::Address && Root != Term::Kind::Entry &&
           Root != Term::Kind::Cursor;
  };
  if (familyOf(A.Base).first->Is != Term::Kind::Cursor)
    return IsUnknownBase(A.Base);
  return llvm::any_of(llvm::make_second_range(Iteration.Cursors),
                      [&](const auto &Sources) {
                        return llvm::any_of(Sources, IsUnknownBase);
                      });
}

/// Whether no pointer can lead to anything that \p Iteration writes.
bool writesOnlyUnaliasedVariables(const Facts &Known,
                                  const Effects &Iteration) {
  return llvm::all_of(Iteration.Accesses,
                      [&](const Access &A) {
                        return !A.Writes ||
                               (A.Base->Is == Term::Kind::Address &&
                                !Known.escapes(*A.Base->Var));
                      }) &&
         llvm::none_of(Iteration.Scalars, [&](const auto &Entry) {
           return Known.escapes(*Entry.first) &&
                  (Entry.second.isAssigned() ||
                   Entry.first == Iteration.Index->Var);
         });
}

/// The variables in which \p Parallel leaves a pointer that an iteration chose.
VariableSet findPointerResults(const ParallelLoop &Parallel) {
  VariableSet Pointers;
  for (const LoopResult &Result : Parallel.Results) {
    if (Result.Kind != LoopResult::ResultKind::Induction)
      Pointers.insert(Result.Var);
    for (const Update *U : Result.Updates)
      Pointers.set_union(U->Companions);
  }
  Pointers.remove_if([](const Variable *V) { return !V->Of->isPointer(); });
  return Pointers;
}

/// The bases of the pointers that outlive \p Parallel.
std::vector<const Term *> findEscapingBases(const ParallelLoop &Parallel) {
  const VariableSet Results = findPointerResults(Parallel);
  std::vector<const Term *> Bases;
  for (auto [Base, Holder] : Parallel.Iteration.EscapingPointers)
    if (!Holder || Results.contains(Holder))
      Bases.push_back(Base);
  return Bases;
}

bool mayRollBack(const Context &C, const ParallelLoop &Parallel) {
  const Dependences &Info = Parallel.DependenceInfo;
  return Parallel.IsSpeculative || Info.Pivot ||
         (Parallel.Iteration.Exits && !C.Known.isClosed()) ||
         llvm::any_of(Parallel.Results,
                      [](const LoopResult &Result) {
                        return Result.mayNeedRollback() ||
                               isFloatingReduction(Result, Combine::Add) ||
                               isFloatingReduction(Result, Combine::Multiply);
                      }) ||
         llvm::any_of(Info.Roles, [](Role R) {
           return R == Role::Logged || R == Role::Accumulator;
         });
}

} // namespace

std::optional<Rejection> checkPointerUses(const PlanContext &C,
                                          ParallelLoop &Parallel) {
  Effects &Iteration = Parallel.Iteration;
  const bool CanShareMemory = !C.Options.PlainMpi;
  for (const Variable *V : findPointerResults(Parallel)) {
    if (!CanShareMemory)
      return rejectLoop(
          *Parallel.Loop, RejectionReason::LiveOutPointer,
          {{Iteration.Scalars.lookup(V).Assigned, "assigned here"}}, V->Name);
    Parallel.RequiresSharedMemory = true;
  }
  const bool AllowsUnknownReads =
      CanShareMemory && writesOnlyUnaliasedVariables(C.Known, Iteration);
  for (const Access &A : Iteration.Accesses) {
    const bool StoresPointer = A.Writes && A.Of && A.Of->HoldsPointer;
    const bool IsUnknown = hasUnknownTarget(Iteration, A);
    if (!CanShareMemory && (A.Frees || StoresPointer))
      return rejectAccess(C, Parallel,
                          A.Frees ? RejectionReason::FreesMemory
                                  : RejectionReason::StoresPointer,
                          A);
    if (IsUnknown && (A.Writes || !CanShareMemory))
      return rejectAccess(C, Parallel, RejectionReason::UnknownPointerTarget,
                          A);
    Parallel.RequiresSharedMemory |= A.Frees || StoresPointer || IsUnknown;
    Parallel.HasUndescribedAccesses |= IsUnknown && !AllowsUnknownReads;
  }
  // In shared memory, a read that no write can reach needs no footprint.
  if (AllowsUnknownReads && Parallel.RequiresSharedMemory) {
    std::erase_if(Iteration.Accesses, [&](const Access &A) {
      return A.Base->Guessed || hasUnknownTarget(Iteration, A);
    });
    Iteration.Cursors.clear();
  }

  const bool StoresStream =
      llvm::any_of(findEscapingBases(Parallel), [](const Term *Base) {
        return Base->Is == Term::Kind::Stream;
      });
  if (StoresStream ||
      (Parallel.RequiresSharedMemory && Iteration.TakesLibraryAddress))
    return rejectLoop(*Parallel.Loop, RejectionReason::LibraryAddress);
  return std::nullopt;
}

std::optional<Rejection>
checkSharedMemoryExecution(PlanContext &C, const ParallelLoop &Parallel) {
  const Effects &Iteration = Parallel.Iteration;
  // Without a footprint, the runtime can make no private copies.
  auto IsPlain = [](Role R) { return R == Role::Plain; };
  if (Parallel.HasUndescribedAccesses &&
      !(llvm::all_of(Parallel.DependenceInfo.Roles, IsPlain) &&
        planIndependenceGuard(C, Parallel)))
    return rejectAccess(
        C, Parallel, RejectionReason::UnknownPointerTarget,
        *llvm::find_if(Iteration.Accesses, [&](const Access &A) {
          return hasUnknownTarget(Iteration, A);
        }));
  const std::vector<const Term *> Escaping = findEscapingBases(Parallel);
  for (auto [A, AccessRole] :
       llvm::zip(Iteration.Accesses, Parallel.DependenceInfo.Roles)) {
    if (A.Frees && mayRollBack(C, Parallel))
      return rejectAccess(C, Parallel, RejectionReason::FreeWithRollback, A);
    const Family Accessed = familyOf(A.Base);
    auto MayPointToCopy = [&](const Term *Base) {
      return Base->Is == Term::Kind::Unknown || familyOf(Base) == Accessed;
    };
    if (AccessRole != Role::Plain && AccessRole != Role::Checked &&
        llvm::any_of(Escaping, MayPointToCopy))
      return rejectAccess(C, Parallel, RejectionReason::EscapingPrivateCopy, A);
  }
  return std::nullopt;
}

} // namespace adppg
