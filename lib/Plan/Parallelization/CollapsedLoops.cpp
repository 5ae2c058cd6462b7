// Selects the loop to distribute in a nest under OpenMP's collapse clause.
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {

/// The value that the init clause of \p Loop gives its only variable, or null.
static const Expr *getInitialValue(const Stmt &Loop) {
  if (!Loop.Init)
    return nullptr;
  if (const Expr *E = Loop.Init->Value; E && E->Is == Expr::Kind::Assign)
    return E->Operands[1];
  return Loop.Init->Declared.size() == 1 ? Loop.Init->Declared.front()->Initial
                                         : nullptr;
}

/// Whether the bounds of \p Loop are constants so close that it would leave
/// ranks idle.
static bool hasCloseConstantBounds(const Stmt *Loop) {
  constexpr int64_t MinBoundDistance = 8;
  const Expr *InitialValue = getInitialValue(*Loop);
  if (!InitialValue || !Loop->Value || !isComparison(Loop->Value->Op))
    return false;
  const Expr &First = unconverted(*InitialValue);
  const Expr &Bound = unconverted(*Loop->Value->Operands[1]);
  return First.Is == Expr::Kind::Integer && Bound.Is == Expr::Kind::Integer &&
         llvm::isInt<32>(First.Value) && llvm::isInt<32>(Bound.Value) &&
         std::abs(Bound.Value - First.Value) < MinBoundDistance;
}

std::vector<const Stmt *> selectBlockRoots(const Program &Code,
                                           const Block &B) {
  for (const OpenMpConstruct &Construct : Code.OpenMp)
    if (Construct.Where == B.Begin)
      if (const auto Loop =
              llvm::find_if_not(Construct.Loops, hasCloseConstantBounds);
          Loop != Construct.Loops.end())
        return {*Loop};
  return B.Statements;
}

} // namespace adppg
