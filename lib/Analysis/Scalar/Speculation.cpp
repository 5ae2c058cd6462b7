#include "adppg/Analysis/Speculation.h"

#include "adppg/Analysis/FloatingEnvironment.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/LoopForm.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
bool isThroughPointer(const Expr &Lvalue) {
  return Lvalue.Is == Expr::Kind::Member ? isThroughPointer(*Lvalue.Operands[0])
                                         : Lvalue.Is == Expr::Kind::Dereference;
}

bool terminates(const Facts &Known, const Stmt &Loop) {
  const std::optional<LoopForm> Form = matchLoop(Loop, Known);
  return runsOnce(Loop) ||
         (Form && Form->ConstantStep && Form->stepsTowardsBound() &&
          Form->Test != Operator::NotEqual && !Form->mayWrap());
}

class HazardFinder {
public:
  HazardFinder(const Facts &Known, LoadValidator IsValid)
      : Known(Known), IsValid(IsValid),
        ReadsFloatingFlags(observesFloatingExceptions(Known)) {}

  SpeculationHazard find(const Expr &Root) {
    forEachExpr(Root, [&](const Expr &E) {
      visitOperation(E);
      if (E.Is == Expr::Kind::Call && E.Callee)
        for (const Function *F : Known.reachable(*E.Callee))
          visitBody(*F);
    });
    return Worst;
  }

private:
  void note(bool Applies, SpeculationHazard Hazard) {
    Worst = std::max(Worst, Applies ? Hazard : SpeculationHazard::None);
  }

  void visitBody(const Function &F) {
    if (!F.Body)
      return;
    note(Known.isRecursive(F) || Known.isUnstructured(F),
         SpeculationHazard::TrapOrHang);
    forEachStmt(*F.Body, [&](const Stmt &S) {
      note(S.isLoop() && !terminates(Known, S), SpeculationHazard::TrapOrHang);
      note(!S.Bounds.empty(), SpeculationHazard::TrapOrHang);
    });
    forEachExpr(*F.Body, [&](const Expr &E) { visitOperation(E); });
  }

  void visitOperation(const Expr &E) {
    note(isTrappingDivision(E), SpeculationHazard::TrapOrHang);
    note(ReadsFloatingFlags && (E.Of->Is == Type::Kind::Floating ||
                                E.Of->Is == Type::Kind::Complex),
         SpeculationHazard::LibraryState);
    if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign)
      note(isThroughPointer(*E.Operands[0]) &&
               !(IsValid && IsValid(*E.Operands[0])),
           SpeculationHazard::TrapOrHang);
    if (E.Is != Expr::Kind::Call || (E.Callee && E.Callee->Body))
      return;
    const std::optional<LibraryFunction> Does =
        E.Callee ? describeLibrary(*E.Callee) : std::nullopt;
    if (!Does)
      return note(true, SpeculationHazard::TrapOrHang);
    note(Does->MayTrap || Does->Arguments != "-",
         SpeculationHazard::TrapOrHang);
    note(Does->maySetErrno() && Known.readsErrno(),
         SpeculationHazard::LibraryState);
  }

  const Facts &Known;
  LoadValidator IsValid;
  const bool ReadsFloatingFlags;
  SpeculationHazard Worst = SpeculationHazard::None;
};

} // namespace

SpeculationHazard getSpeculationHazard(const Facts &Known, const Expr &Root,
                                       LoadValidator IsValid) {
  return HazardFinder(Known, IsValid).find(Root);
}

} // namespace adppg
