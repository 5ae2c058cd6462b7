#include "adppg/Analysis/Effects.h"

#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {

bool Access::isCertain() const {
  return llvm::all_of(Conditions, [](const Term *T) { return T->isExact(); }) &&
         llvm::all_of(Loops,
                      [](EnclosingLoop L) { return L.Index->isExact(); });
}

bool happensBefore(const Access &First, const Access &Later) {
  return std::ranges::mismatch(First.Loops, Later.Loops).in1 ==
             First.Loops.end() &&
         llvm::all_of(First.Conditions, [&](const Term *T) {
           return llvm::is_contained(Later.Conditions, T);
         });
}

Family familyOf(const Term *Base) {
  unsigned Loads = 0;
  for (; Base->Is == Term::Kind::Loaded || Base->Is == Term::Kind::Offset;
       Base = Base->Operands[0])
    Loads += Base->Is == Term::Kind::Loaded;
  return {Base, Loads};
}

const Variable *rootVariable(const Term *Base) {
  return familyOf(Base).first->Var;
}

bool isNameable(const Context &C, const Variable &V, const Function &In,
                const Stmt &At) {
  const Stmt *Declaration = C.Known.declaration(V);
  if (Declaration && !encloses(*Declaration->Parent, At))
    return false;
  if (!V.Owner)
    return V.External || V.Declared.isValid();
  return V.Owner == &In && C.File.isBefore(V.Declared, At.Range.First);
}

bool isStaticOutOfScope(const Context &C, const Variable &V,
                        const Function &Func) {
  return V.Owner ? V.Owner != &Func && V.Stored == Variable::Storage::Static
                 : !C.File.isBefore(V.Declared, Func.Body->Range.Last);
}

Collector::Collector(Context &C, const Region &Where, Hindsight &Learned)
    : C(C), Make(C.Make), Where(Where), Learned(Learned),
      Anything(Make.unknown()), LoopCost(Make.constant(0)) {
  static const Type Untyped;
  Stored = Make.cursor(Untyped);
  Sources[Stored] = {};
}

void Collector::refuse(DiagnosticKind Kind, Position At, std::string Reason,
                       bool HidesEffects) {
  ++Touches;
  if (!Frames.empty()) {
    Reason = "in '" + Frames.back().Callee->Name + "', " + Reason;
    Kind = DiagnosticKind::Call;
    At = Frames.front().Call->Range.First;
  }
  Found.Obstacles.push_back({Kind, At, std::move(Reason), HidesEffects});
}

void Collector::requireSharedMemory(Position At, std::string Reason) {
  refuse(DiagnosticKind::Unsupported, At, std::move(Reason));
  Found.Obstacles.back().AllowsSharedMemory = true;
}

std::optional<Effects> Collector::finish() {
  refuseBackwardJumps(Where.At);
  checkPointerBytes();
  for (ErrorReport &Report : ErrorReports)
    Found.Obstacles.push_back(std::move(Report.Cause));
  findEscapingBases();
  checkLoads(resolvePointers(Make, Sources, Stored, Found));
  if (MustRepeat)
    return std::nullopt;

  for (auto &[V, Use] : Found.Scalars)
    Use.AlwaysAssigned = Now.Assigned.contains(V);
  Found.Cost = Make.add(LoopCost, Make.constant(Operations));
  return std::move(Found);
}

namespace {
Effects collect(Context &C, const Region &Where,
                llvm::function_ref<void(Collector &)> Run) {
  Hindsight Learned;
  for (;;) {
    Collector Pass(C, Where, Learned);
    Run(Pass);
    if (std::optional<Effects> Found = Pass.finish())
      return std::move(*Found);
  }
}
} // namespace

Effects iterationEffects(Context &C, const Function &In, const Stmt &Loop,
                         const LoopForm &Form, const Stmt *Hoisted) {
  return collect(C, {In, Loop, Loop.Body, Hoisted, nullptr, Form.UsesSymbols},
                 [&](Collector &Pass) { Pass.iteration(Loop, Form); });
}

Effects sequentialEffects(Context &C, const Function &In, const Stmt &At,
                          llvm::ArrayRef<const Expr *> Expressions,
                          const FunctionSet &Skipped) {
  const Stmt *Scope = Expressions.empty() ? &At : nullptr;
  return collect(C, {In, At, Scope, nullptr, &Skipped}, [&](Collector &Pass) {
    if (Scope)
      Pass.statement(At);
    for (const Expr *E : Expressions)
      Pass.value(*E);
  });
}

} // namespace adppg
