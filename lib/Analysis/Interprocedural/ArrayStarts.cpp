#include "adppg/Analysis/ArrayStarts.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace adppg {
namespace {

/// Where the values of pointer variables come from, wherever control is.
struct PointerFlow {
  llvm::DenseMap<const Variable *, std::vector<const Variable *>> CopiedTo;
  VariableSet Starts, Doubtful;

  void give(const Variable &To, const Expr &Given) {
    if (!To.Of->isPointer())
      return;
    const Expr &Value = unconverted(Given);
    const Variable *From = loadedVariable(Value);
    const Function *Callee =
        Value.Is == Expr::Kind::Call ? Value.Callee : nullptr;
    std::optional<LibraryFunction> Does =
        Callee ? describeLibrary(*Callee) : std::nullopt;
    bool IsFresh = Does && (Does->Is == LibraryFunction::Kind::Allocate ||
                            Does->Is == LibraryFunction::Kind::Release);
    if (From && From->Of->isPointer())
      CopiedTo[From].push_back(&To);
    else if ((Value.Is == Expr::Kind::Address && Value.Operands[0]->Var) ||
             (Callee && libraryName(*Callee) == "mmap"))
      Starts.insert(&To);
    else if (!IsFresh && (Value.Is != Expr::Kind::Integer || Value.Value != 0))
      Doubtful.insert(&To);
  }

  void note(const Expr &E) {
    if (const Variable *Target =
            E.Is == Expr::Kind::Assign ? E.Operands[0]->Var : nullptr) {
      if (E.Op == Operator::None)
        give(*Target, *E.Operands[1]);
      else
        Doubtful.insert(Target);
    } else if (E.Is == Expr::Kind::Call && E.Callee) {
      for (auto [Parameter, Argument] :
           llvm::zip(E.Callee->Parameters, E.Operands))
        give(*Parameter, *Argument);
    }
  }

  void spread(VariableSet &Reached) const {
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      Reached.set_union(CopiedTo.lookup(Reached[Next]));
  }
};
} // namespace

VariableSet findArrayStarts(const Program &Code, const Facts &Known,
                            bool WholeProgram) {
  PointerFlow Flow;
  for (const Variable &V : Code.Variables) {
    if (Known.escapes(V))
      Flow.Doubtful.insert(&V);
    if (V.Initial)
      Flow.give(V, *V.Initial);
  }
  for (const Function *F : Known.pointedTo())
    Flow.Doubtful.set_union(F->Parameters);
  for (const Function &F : Code.Functions)
    if (F.External && !WholeProgram)
      Flow.Doubtful.set_union(F.Parameters);
  for (const Expr &E : Code.Exprs)
    Flow.note(E);
  Flow.spread(Flow.Starts);
  Flow.spread(Flow.Doubtful);
  Flow.Starts.remove_if(
      [&](const Variable *V) { return Flow.Doubtful.contains(V); });
  return std::move(Flow.Starts);
}

} // namespace adppg
