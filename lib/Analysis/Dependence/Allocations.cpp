// A flow-insensitive escape analysis of heap blocks, by unification.
#include "adppg/Analysis/Allocations.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace adppg {
namespace {

/// Whether \p E is a pointer into the same object as its first operand.
bool preservesTarget(const Expr &E) {
  const bool IsOffset = E.Is == Expr::Kind::Binary &&
                        (E.Op == Operator::Add || E.Op == Operator::Subtract);
  return (IsOffset || E.Is == Expr::Kind::Convert) && E.Of->isPointer() &&
         E.Operands[0]->Of->isPointer();
}

/// The variable from whose value the pointer \p E is computed, or null.
const Variable *findSourcePointer(const Expr &E) {
  if (!E.Of->isPointer())
    return nullptr;
  if (preservesTarget(E))
    return findSourcePointer(*E.Operands[0]);
  if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign)
    return E.Operands[0]->Var;
  if (E.Is != Expr::Kind::Address)
    return nullptr;
  const Expr *Lvalue = E.Operands[0];
  while (Lvalue->Is == Expr::Kind::Member)
    Lvalue = Lvalue->Operands[0];
  return Lvalue->Is == Expr::Kind::Dereference
             ? findSourcePointer(*Lvalue->Operands[0])
             : nullptr;
}

std::optional<LibraryFunction> describeCallee(const Expr &E) {
  return E.Is == Expr::Kind::Call && E.Callee ? describeLibrary(*E.Callee)
                                              : std::nullopt;
}

bool isAllocation(const Expr &E) {
  using enum LibraryFunction::Kind;
  const std::optional<LibraryFunction> Does = describeCallee(E);
  return Does && (Does->Is == Allocate || Does->Is == Release);
}

class AllocationFlow {
public:
  explicit AllocationFlow(const Facts &Known) : Known(Known) {}

  VariableSet Allocated, Exposed;
  llvm::EquivalenceClasses<const Variable *> Classes;

  void addCopy(const Variable &Target, const Expr &Value) {
    const Variable *Source = findSourcePointer(Value);
    const Expr &Origin = stripExactConversions(Value);
    if (!Target.Of->isPointer())
      expose(Value);
    else if (Source)
      Classes.unionSets(&Target, Source);
    else if (Origin.Of->isPointer() && isAllocation(Origin))
      Allocated.insert(&Target);
    else if (Origin.Is != Expr::Kind::Integer || Origin.Value != 0)
      Exposed.insert(&Target);
  }

  void expose(const Expr &Value) {
    if (const Variable *Source = findSourcePointer(Value))
      Exposed.insert(Source);
  }

  /// Records what \p E does with the values of its operands.
  void addUses(const Expr &E) {
    if (E.Is == Expr::Kind::Assign && E.Operands[0]->Var) {
      if (E.Op == Operator::None)
        addCopy(*E.Operands[0]->Var, *E.Operands[1]);
    } else if (E.Is == Expr::Kind::Call && E.Callee && E.Callee->Body &&
               !E.Callee->Weak && !E.Callee->IsInlineOnly &&
               E.Operands.size() == E.Callee->Parameters.size()) {
      for (auto [Parameter, Argument] :
           llvm::zip(E.Callee->Parameters, E.Operands))
        addCopy(*Parameter, *Argument);
    } else if (!retainsNoOperand(E)) {
      for (const Expr *Operand : E.Operands)
        expose(*Operand);
      if (E.Is == Expr::Kind::Call && E.Callee)
        Exposed.set_union(E.Callee->Parameters);
    }
  }

private:
  bool retainsNoOperand(const Expr &E) const {
    if (const std::optional<LibraryFunction> Does = describeCallee(E))
      return isAllocation(E) ||
             ((!E.Of->isPointer() || Known.isResultUnused(E)) &&
              Does->Is != LibraryFunction::Kind::Sort && !Does->ResumesString &&
              Does->Arguments.find('e') == std::string_view::npos);
    if (E.Is == Expr::Kind::Convert && !E.Of->isPointer())
      return E.Of->Is == Type::Kind::Bool || E.Of->Is == Type::Kind::Void;
    // The other operators on pointers yield an integer.
    return E.Is == Expr::Kind::Dereference || preservesTarget(E) ||
           E.Is == Expr::Kind::Unary ||
           (E.Is == Expr::Kind::Binary && !E.Of->isPointer());
  }

  const Facts &Known;
};
} // namespace

AllocationClasses findConfinedAllocations(const Program &Code,
                                          const Facts &Known) {
  AllocationFlow Flow(Known);
  for (const Variable &V : Code.Variables) {
    if (V.Of->isPointer())
      Flow.Classes.insert(&V);
    const bool HasUnseenUses = V.Stored != Variable::Storage::Automatic &&
                               !V.File.empty() && !Known.seesAllCode();
    if (Known.escapes(V) || V.Aggregate || HasUnseenUses)
      Flow.Exposed.insert(&V);
    if (V.Initial)
      Flow.addCopy(V, *V.Initial);
  }
  for (const Function *F : Known.pointedTo())
    Flow.Exposed.set_union(F->Parameters);
  for (const Function &F : Code.Functions)
    if (F.RunsByItself ||
        (F.External && (!Known.seesAllCode() || F.Name == "main")))
      Flow.Exposed.set_union(F.Parameters);
  for (const Expr &E : Code.Exprs)
    Flow.addUses(E);
  for (const Stmt &S : Code.Stmts) {
    if (S.Value && (S.Is == Stmt::Kind::Return || Known.givesValue(S)))
      Flow.expose(*S.Value);
    for (const Expr *Operand : S.Operands) {
      Flow.expose(*Operand);
      if (Operand->Var)
        Flow.Exposed.insert(Operand->Var);
    }
  }

  auto GetLeader = [&](const Variable *V) {
    return Flow.Classes.getOrInsertLeaderValue(V);
  };
  llvm::DenseSet<const Variable *> ConfinedLeaders;
  for (const Variable *V : Flow.Allocated)
    ConfinedLeaders.insert(GetLeader(V));
  for (const Variable *V : Flow.Exposed)
    ConfinedLeaders.erase(GetLeader(V));
  AllocationClasses Confined;
  for (const Variable &V : Code.Variables)
    if (V.Of->isPointer() && ConfinedLeaders.contains(GetLeader(&V)))
      Confined[&V] = GetLeader(&V);
  return Confined;
}

} // namespace adppg
