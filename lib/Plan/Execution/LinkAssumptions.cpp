#include "Plan/Passes.h"
#include "adppg/Analysis/Library.h"

namespace adppg {

/// The statics that \p Iteration may write, and the pointers that it may write
/// through.
static std::vector<LinkAssumptions::WrittenObject>
findWrittenObjects(const Effects &Iteration) {
  llvm::MapVector<const Variable *, bool> IsPointeeByVariable;
  for (const Access &A : Iteration.Accesses)
    if (A.Writes && A.Base->Var)
      IsPointeeByVariable[A.Base->Var] = A.Base->Is != Term::Kind::Address;
  for (const auto &[V, Use] : Iteration.Scalars)
    if (Use.isAssigned())
      IsPointeeByVariable[V] = false;
  std::vector<LinkAssumptions::WrittenObject> Objects;
  for (auto [V, IsPointee] : IsPointeeByVariable)
    if (IsPointee || V->Stored == Variable::Storage::Static)
      Objects.push_back({V, IsPointee});
  return Objects;
}

LinkAssumptions findLinkAssumptions(const Facts &Info,
                                    const ParallelLoop &Parallel) {
  const Effects &Iteration = Parallel.Iteration;
  LinkAssumptions Link;
  if (!Info.isWholeProgram()) {
    Link.IsSigngamUnreferenced = Iteration.SetsSigngam;
    for (const Function *F : Info.findReachable(*Parallel.Loop))
      if (describeLibrary(*F) && !F->Name.starts_with("__"))
        Link.LibraryCallees.push_back(F);
  }
  if (Iteration.PureCallee && Iteration.PureCallee->Const)
    Link.WrittenObjects = findWrittenObjects(Iteration);
  else if (Iteration.PureCallee)
    for (const auto &[V, Use] : Iteration.Scalars)
      if (V->Of->isInteger() && V->Of->Size == sizeof(void *) &&
          Use.ExposedRead && !Use.isAssigned())
        Link.PointerSizedIntegers.push_back(V);
  return Link;
}

} // namespace adppg
