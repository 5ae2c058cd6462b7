#include "adppg/Analysis/DefUse.h"

#include "Relations.h"
#include "Scratch.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

class Builder {
public:
  Builder(Context &C, const Function &F) : C(C), F(F) {
    for (const Block &B : C.Code.Blocks) {
      if (B.In != &F || B.Statements.empty())
        continue;
      for (const Stmt *S : B.Statements)
        BlockOf.try_emplace(S, &B);
      for (const Stmt *S = B.Statements.front()->Parent; S; S = S->Parent)
        AroundBlocks.insert(S);
    }
    forEachStmt(*F.Body, [&](const Stmt &S) {
      if (std::optional<LoopForm> Form = matchLoop(S, C.Known))
        Indices.insert(Form->Index);
    });
  }

  DefUseTable build() {
    visit(*F.Body);
    Table.Variables.remove_if([&](const auto &Entry) {
      return !InBlocks.contains(Entry.first) || Indices.contains(Entry.first);
    });
    return std::move(Table);
  }

private:
  void visit(const Stmt &S) {
    const Block *B = BlockOf.lookup(&S);
    if (B || !AroundBlocks.contains(&S))
      return add(S, {}, B);
    forEachOwnExpr(S, [&](const Expr &E) { add(S, {&E}, nullptr); });
    forEachChild(S, [&](const Stmt &Child) { visit(Child); });
  }

  void add(const Stmt &S, llvm::ArrayRef<const Expr *> Part, const Block *B) {
    bool Initializes =
        llvm::any_of(S.Declared, std::mem_fn(&Variable::Initial));
    if (S.Is == Stmt::Kind::Declaration && !Initializes && !B)
      return;
    if (Table.Segments.empty() || Table.Segments.back().Parallel != B) {
      Table.Segments.push_back({B, S.Range.First, S.Range.Last});
      Overwritten.clear();
    }
    Table.Segments.back().Last =
        Part.empty() ? S.Range.Last : Part[0]->Range.Last;

    Effects Found = sequentialEffects(C, F, S, Part, {});
    for (const Access &A : Found.Accesses) {
      const Variable *V = rootVariable(A.Base);
      if (V && A.Reads)
        link(*V, false, !isWrittenFirst(Found, A));
      if (V && A.Writes)
        link(*V, true);
    }
    for (const auto &[V, Use] : Found.Scalars) {
      if (V->Of->isPointer())
        continue;
      if (Use.IsRead)
        link(*V, false, Use.ExposedRead && !Overwritten.contains(V));
      if (Use.isAssigned())
        link(*V, true);
      if (Use.AlwaysAssigned)
        Overwritten.insert(V);
    }
    for (const Variable *V : S.Declared)
      if (V->Initial && !V->Of->isPointer()) {
        link(*V, true);
        Overwritten.insert(V);
      }
    if (!Found.isComplete() && Part.empty())
      guessFromArguments(S);
  }

  /// Whether the same statement surely wrote what \p Read reads.
  bool isWrittenFirst(const Effects &Found, const Access &Read) const {
    std::vector<const Access *> Accesses;
    for (const Access &A : Found.Accesses)
      if (&A == &Read || (A.Base == Read.Base && A.Writes && !A.Reads))
        Accesses.push_back(&A);
    try {
      Solver S;
      return Accesses.size() > 1 &&
             writesBeforeReading(C.Make, S, ElementSpace(C.Make, S, Accesses),
                                 C.Make.constant(0), Accesses);
    } catch (const isl::exception &) {
      return false;
    }
  }

  /// A function that is out of sight may use what it is given, and define it
  /// unless it takes it as const.
  void guessFromArguments(const Stmt &S) {
    forEachExpr(S, [&](const Expr &E) {
      if (E.Is != Expr::Kind::Call ||
          (E.Callee && E.Callee->Body && !E.Callee->InOtherFile))
        return;
      for (const Expr *Argument : E.Operands) {
        const Variable *V = enclosingVariable(*Argument);
        V = V ? V : loadedVariable(*Argument);
        if (!V || !Argument->Of->isPointer())
          continue;
        link(*V, false, true);
        if (!Argument->Of->Element->Const)
          link(*V, true);
      }
    });
  }

  void link(const Variable &V, bool Defines, bool Exposed = false) {
    auto Segment = static_cast<unsigned>(Table.Segments.size());
    if (Table.Segments.back().Parallel)
      InBlocks.insert(&V);
    DefUseTable::Chains &Own = Table.Variables[&V];
    std::vector<DefUseTable::Link> &Chain = Defines ? Own.Defs : Own.Uses;
    if (Chain.empty() || Chain.back().Segment != Segment)
      Chain.push_back({Segment, false});
    Chain.back().Exposed |= Exposed;
  }

  Context &C;
  const Function &F;
  DefUseTable Table;
  llvm::DenseMap<const Stmt *, const Block *> BlockOf;
  llvm::DenseSet<const Stmt *> AroundBlocks;
  llvm::DenseSet<const Variable *> Indices, InBlocks, Overwritten;
};

} // namespace

DefUseTable buildDefUse(Context &C, const Function &F) {
  return Builder(C, F).build();
}

} // namespace adppg
