#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {

void Collector::assume(const Term *Condition) {
  Now.Dead |= Condition->equals(0);
  if (!Condition->isConstant())
    Now.Path.push_back(Condition);
}

void Collector::merge(FlowState Other) {
  if (Now.Dead)
    std::swap(Now, Other);
  if (Other.Dead)
    return;
  size_t Common =
      std::ranges::mismatch(Now.Path, Other.Path).in1 - Now.Path.begin();
  auto Rest = [&](const FlowState &State) {
    const Term *All = Make.constant(1);
    for (const Term *Condition : llvm::drop_begin(State.Path, Common))
      All = Make.apply(Operator::And, All, Condition);
    return All;
  };
  const Term *CameOtherWay = Rest(Other);
  const Term *Either = Make.apply(Operator::Or, CameOtherWay, Rest(Now));
  if (CameOtherWay->isConstant())
    CameOtherWay = Make.unknown();

  FlowState Before = Now;
  for (const FlowState *State : {&Before, &Other})
    for (const Variable *V : llvm::make_first_range(State->Values))
      if (!V->Of->isAggregate())
        Now.Values[V] =
            Make.choice(CameOtherWay, current(Other, *V), current(Before, *V));
  mergeCells(CameOtherWay, Other);
  if (Now.Result && Other.Result)
    Now.Result = Make.choice(CameOtherWay, Other.Result, Now.Result);
  else if (Other.Result)
    Now.Result = Other.Result;
  std::erase_if(Now.Assigned,
                [&](const Variable *V) { return !Other.Assigned.contains(V); });
  Now.Path.resize(Common);
  assume(Either);
}

void Collector::jump(const Stmt &S, const Stmt *Target) {
  Jumps.push_back({&S, Target, Now});
  Now.Dead = true;
}

void Collector::land(const Stmt *Target, Stmt::Kind By) {
  // The latest first, so that paths join as they forked.
  for (size_t Next = Jumps.size(); Next-- > 0;)
    if (Jumps[Next].Target == Target && Jumps[Next].From->Is == By) {
      merge(std::move(Jumps[Next].State));
      Jumps.erase(Jumps.begin() + static_cast<ptrdiff_t>(Next));
    }
}

void Collector::switchStatement(const Stmt &S) {
  value(*S.Value);
  size_t JumpsBefore = Jumps.size();
  Switches.push_back(Now);
  Now.Dead = true;
  statement(*S.Body);
  land(&S, Stmt::Kind::Break);
  FlowState Head = std::move(Switches.back());
  Switches.pop_back();
  std::vector<const Term *> Path = Head.Path;
  bool HasDefault = containsStmt(*S.Body, [&](const Stmt &Case) {
    const Stmt *Owner = Case.Parent;
    while (Owner && Owner->Is != Stmt::Kind::Switch)
      Owner = Owner->Parent;
    return Case.Is == Stmt::Kind::Case && Case.Name == "default" && Owner == &S;
  });
  if (!HasDefault) {
    Head.Path.push_back(Make.truth(Make.unknown()));
    merge(std::move(Head));
  }
  if (Jumps.size() == JumpsBefore)
    Now.Path = std::move(Path);
}

void Collector::caseLabel(const Stmt &S) {
  const Stmt *Owner = S.Parent;
  while (Owner->Is != Stmt::Kind::Switch && !Owner->isLoop())
    Owner = Owner->Parent;
  if (Owner->isLoop() || Switches.empty())
    return refuse(DiagnosticKind::Jump, S.Range.First,
                  "a 'switch' jumps into a loop", true);
  FlowState Entered = Switches.back();
  Entered.Path.push_back(Make.truth(Make.unknown()));
  merge(std::move(Entered));
}

void Collector::gotoStatement(const Stmt &S) {
  const Stmt &Label = *S.Target;
  bool Leaves = Frames.empty() && !encloses(Where.At, Label);
  bool Irregular = false;
  for (const Stmt *Around = Label.Parent; Around; Around = Around->Parent)
    Irregular |= Around->isLoop() && !encloses(*Around, S);
  if (Irregular && !Leaves)
    refuse(DiagnosticKind::Jump, S.Range.First, "a 'goto' jumps into a loop",
           true);
  else
    jump(S, &Label);
}

void Collector::refuseBackwardJumps(const Stmt &Scope) {
  // A forward one has landed by the end of its scope.
  std::erase_if(Jumps, [&](const Jump &J) {
    bool Backward =
        J.From->Is == Stmt::Kind::Goto && encloses(Scope, *J.Target);
    if (Backward)
      refuse(DiagnosticKind::Jump, J.From->Range.First,
             "a 'goto' jumps backwards", true);
    return Backward;
  });
}

void Collector::statement(const Stmt &S) {
  switch (S.Is) {
  case Stmt::Kind::Empty:
  case Stmt::Kind::Compound:
    return forEachChild(S, [&](const Stmt &Child) { statement(Child); });
  case Stmt::Kind::Expression:
    value(*S.Value);
    return;
  case Stmt::Kind::Declaration:
    if (S.Declared.empty())
      for (const Type *Array : S.Bounds)
        bindLength(*Array->Length);
    for (const Variable *V : S.Declared) {
      if (V->Stored != Variable::Storage::Automatic)
        continue;
      if (V->HasCleanup)
        refuse(DiagnosticKind::Call, V->Declared,
               "'" + V->Name + "' has a cleanup function", true);
      for (const Type *Level = V->Of; Level; Level = Level->Element)
        if (llvm::is_contained(S.Bounds, Level))
          bindLength(*Level->Length);
      Now.Values.erase(V);
      if (!isTracked(*V))
        discardObject(Make.getPrivateObject(V));
      if (V->Initial)
        initialize(*V, *V->Initial, operand(*V->Initial));
    }
    return;
  case Stmt::Kind::If: {
    auto Walk = [&](const Stmt *Branch) -> const Term * {
      if (Branch)
        statement(*Branch);
      return nullptr;
    };
    branch(
        condition(*S.Value), [&] { return Walk(S.Body); },
        [&] { return Walk(S.Else); });
    return;
  }
  case Stmt::Kind::For:
  case Stmt::Kind::While:
  case Stmt::Kind::Do:
    return loop(S);
  case Stmt::Kind::Switch:
    return switchStatement(S);
  case Stmt::Kind::Case:
    caseLabel(S);
    return statement(*S.Body);
  case Stmt::Kind::Label:
    if (Frames.empty() && C.Known.isEnteredFromOutside(S, Where.At))
      refuse(DiagnosticKind::Jump, S.Range.First,
             "it can be entered at the label '" + S.Name + "'");
    land(&S, Stmt::Kind::Goto);
    return statement(*S.Body);
  case Stmt::Kind::Goto:
    return gotoStatement(S);
  case Stmt::Kind::Break:
  case Stmt::Kind::Continue:
    return jump(S, S.Target);
  case Stmt::Kind::Return:
    Now.Result = S.Value ? operand(*S.Value) : nullptr;
    if (S.Value && S.Value->Of->isAggregate() && !Frames.empty() &&
        Frames.back().Result) {
      keepPrivately(*S.Value, Now.Result);
      storeCell(Frames.back().Result, *S.Value->Of, Now.Result);
      Now.Result = Frames.back().Result;
    }
    return jump(S, Frames.empty() ? nullptr : Frames.back().Callee->Body);
  case Stmt::Kind::Opaque:
    if (Now.Dead && S.Children.empty())
      return;
    return refuse(DiagnosticKind::Unsupported, S.Range.First,
                  "it uses " + S.Name, true);
  }
}

} // namespace adppg
