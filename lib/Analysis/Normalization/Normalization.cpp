#include "LoopRewriter.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/MapVector.h"

namespace adppg {
namespace {

/// The loops of blocks that no other loop of a block encloses, with their
/// functions.
llvm::MapVector<const Stmt *, const Function *>
findTopLevelLoops(const Program &Code) {
  llvm::MapVector<const Stmt *, const Function *> Loops;
  for (const Block &B : Code.Blocks)
    for (const Stmt *Root : B.Statements)
      forEachStmt(*Root, [&](const Stmt &S) {
        if (!S.isLoop() || runsOnce(S))
          return;
        const Stmt *Outer = S.Parent;
        while (Outer && !Loops.contains(Outer))
          Outer = Outer->Parent;
        if (!Outer)
          Loops.insert({&S, B.In});
      });
  return Loops;
}

/// Whether control enters \p Loop only at its start, and leaves it only at its
/// end or by returning, so that it can have a scope with declarations.
bool hasOnlyStructuredJumps(const Stmt &Loop, const Facts &Known) {
  return !containsStmt(Loop, [&](const Stmt &S) {
    const Stmt *Switch = &S;
    while (S.Is == Stmt::Kind::Case && Switch->Is != Stmt::Kind::Switch)
      Switch = Switch->Parent;
    return S.Is == Stmt::Kind::Opaque || !encloses(Loop, *Switch) ||
           (S.Target && !encloses(Loop, *S.Target)) ||
           (S.Is == Stmt::Kind::Label && Known.isEnteredFromOutside(S, Loop));
  });
}

} // namespace

void NormalizationEdits::applyTo(Edits &Changes) const {
  Changes.Changes.insert(Changes.Changes.begin(), Inner.Changes.begin(),
                         Inner.Changes.end());
  llvm::append_range(Changes.Changes, Outer.Changes);
}

NormalizationEdits normalizeLoops(Program &Code, const Source &File,
                                  bool WholeProgram) {
  NormalizationEdits Changes;
  const Facts Known(Code, WholeProgram);
  for (auto [Loop, Owner] : findTopLevelLoops(Code)) {
    if (Owner->InOtherFile || !hasOnlyStructuredJumps(*Loop, Known))
      continue;
    LoopRewriter Rewriter(Code, File, Known, *Owner, *Loop, Changes);
    // In this order, as each may make the next one apply.
    promoteMembers(Rewriter);
    moveStepToHeader(Rewriter);
    addIntegerIndex(Rewriter);
  }
  return Changes;
}

} // namespace adppg
