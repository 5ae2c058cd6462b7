#include "CallTargets.h"
#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
constexpr size_t DeepestCall = 64;
/// Callees that take more steps are not written out again if they need not be.
constexpr size_t LargeCallee = 200;

bool takesPointers(const Function &F) {
  return llvm::any_of(F.Parameters,
                      [](const Variable *V) { return V->Of->HoldsPointer; });
}

/// Whether \p Condition is false if \p Value is zero, and does not only compare
/// it with other variables, as the test of a bound does.
bool isTestedAsFlag(const Term *Condition, const Term *Value) {
  if (Condition->isOperation(Operator::And))
    return llvm::any_of(Condition->Operands, [&](const Term *Operand) {
      return isTestedAsFlag(Operand, Value);
    });
  if (Condition->Is != Term::Kind::Operation ||
      Condition->Operands[0] != Value || !Condition->Operands[1]->isConstant())
    return false;
  const int64_t Level = Condition->Operands[1]->Value;
  return (Condition->Op == Operator::NotEqual && Level == 0) ||
         (Condition->Op == Operator::Greater && Level == 0) ||
         (Condition->Op == Operator::GreaterEqual && Level == 1) ||
         (Condition->Op == Operator::Equal && Level == 1);
}
} // namespace

void Collector::forgetStatics(VariableSet Variables) {
  Variables.remove_if([](const Variable *V) {
    return V->Stored == Variable::Storage::Automatic;
  });
  forget(Variables, nullptr);
}

const Term *Collector::call(const Expr &E) {
  llvm::ArrayRef<const Expr *> Written = E.Operands;
  const Term *Callee =
      E.Callee ? Make.function(*E.Callee) : value(*Written.front());
  Written = Written.drop_front(E.Callee ? 0 : 1);
  std::vector<const Term *> With;
  // The library's rows account for the conversion of an argument to void *.
  const bool IsLibraryCall = E.Callee && describeLibrary(*E.Callee);
  for (const Expr *Argument : Written)
    With.push_back(operand(IsLibraryCall && Argument->Of->isPointer()
                               ? stripExactConversions(*Argument)
                               : *Argument));
  if (Now.Dead)
    return anyValue(*E.Of);
  if (const Variable *Flag =
          Learned.GuardedCalls.contains(&E) ? findGuardingFlag() : nullptr) {
    ++Touches;
    Found.IndirectCalls.push_back({Flag, {}});
    return anyValue(*E.Of);
  }
  const size_t ObstacleCount = Found.Obstacles.size();
  const Term *Result = callThrough(Callee, E, Written, With);
  if (Where.UsesSymbols && C.Known.isResultUnused(E) &&
      !llvm::all_of(llvm::drop_begin(Found.Obstacles, ObstacleCount),
                    std::mem_fn(&Obstacle::AllowsSharedMemory)) &&
      findGuardingFlag())
    MustRepeat |= Learned.GuardedCalls.insert(&E).second;
  return Result;
}

const Variable *Collector::findGuardingFlag() {
  const Variable *Flag = nullptr;
  for (const Term *Condition : Now.Path)
    forEachTerm(Condition, [&](const Term *Part) {
      if (Flag || Part->Is != Term::Kind::Entry ||
          !Part->Var->Of->isInteger() ||
          !isNameable(C, *Part->Var, Where.In, Where.At) ||
          !isTestedAsFlag(Condition, Part))
        return;
      if (!C.Known.assignedBy(Where.At).contains(Part->Var))
        Flag = Part->Var;
    });
  return Flag;
}

const Term *Collector::callThrough(const Term *Pointer, const Expr &E,
                                   llvm::ArrayRef<const Expr *> Written,
                                   Arguments With) {
  if (Pointer->Is == Term::Kind::Function)
    return callFunction(*Pointer->Callee, E, Written, With);
  if (Where.Skipped && Where.Skipped->contains(nullptr) && Frames.empty())
    return skipCall(E);

  const std::vector<const Function *> Targets =
      Found.Index ? findCallTargets(C, *E.Operands[0]->Of)
                  : std::vector<const Function *>();
  auto IsNameable = [&](const Function *F) {
    return (F->Body || describeLibrary(*F)) && F->Declared.isValid() &&
           C.File.isBefore(F->Declared, Where.At.Range.First);
  };
  // A variable is tested before the loop, so its targets need not be all. Those
  // without side effects are preferred, as the others may prevent parallelism.
  IndirectCall Tested{Pointer->Var, {}};
  auto IsPure = [&](const Function *F) { return C.Known.isPure(*F); };
  if (Pointer->Is == Term::Kind::Entry) {
    Tested.Targets = Targets;
    if (llvm::any_of(Targets, IsPure))
      std::erase_if(Tested.Targets, std::not_fn(IsPure));
    if (std::erase_if(Tested.Targets, std::not_fn(IsNameable)) &&
        areAllCallTargetsKnown(C))
      Tested.Targets.clear();
  }
  if (!Tested.Targets.empty()) {
    Found.IndirectCalls.push_back(Tested);
    return callAnyOf(Tested.Targets, E, Written, With);
  }

  const auto Foreign =
      llvm::find_if(Targets, [](const Function *F) { return !F->Body; });
  if (Targets.empty() || !areAllCallTargetsKnown(C)) {
    refuse(DiagnosticKind::Call, E.Range.First,
           "it calls a function through a pointer", true);
  } else if (Foreign != Targets.end()) {
    refuse(DiagnosticKind::Call, E.Range.First,
           "it calls through a pointer that may be '" + (*Foreign)->Name +
               "', whose address differs between ranks; take the address of a "
               "function that calls it instead",
           true);
  } else {
    requireSharedMemory(E.Range.First, "it calls a function through a pointer");
    return callAnyOf(Targets, E, Written, With);
  }
  return anyValue(*E.Of);
}

const Term *Collector::skipCall(const Expr &E) {
  Found.SkippedCalls.push_back(&E);
  forgetStatics(C.Known.assignedBy(E));
  return anyValue(*E.Of);
}

const Term *Collector::callAnyOf(llvm::ArrayRef<const Function *> Targets,
                                 const Expr &E,
                                 llvm::ArrayRef<const Expr *> Written,
                                 Arguments With) {
  auto CallFirst = [&] {
    return callFunction(*Targets.front(), E, Written, With);
  };
  if (Targets.size() == 1)
    return CallFirst();
  const Term *Result = branch(Make.truth(Make.unknown()), CallFirst, [&] {
    return callAnyOf(Targets.drop_front(), E, Written, With);
  });
  return isFollowed(*E.Of) ? Result : Anything;
}

const Term *Collector::callFunction(const Function &F, const Expr &E,
                                    llvm::ArrayRef<const Expr *> Written,
                                    Arguments With) {
  if (std::optional<LibraryFunction> Known = describeLibrary(F))
    return callLibrary(F, *Known, E, Written, With);
  if (Where.Skipped && Where.Skipped->contains(&F) && !F.Weak)
    return skipCall(E);
  // An inline definition counts only if the generated code can force its use.
  const bool MayBeReplaced =
      F.Weak || (F.IsInlineOnly && !C.Known.isWholeProgram() &&
                 (F.Variadic || C.Known.isRecursive(F)));
  bool Visible = F.Body && !MayBeReplaced;
  if (Visible && &F != &Where.In && Frames.size() < DeepestCall &&
      With.size() >= F.Parameters.size())
    return expand(F, E, Written, With);

  LoopCost = Make.unknown();
  if ((F.readsNoMemory() && !E.Of->HoldsPointer) ||
      callPure(F, E, Written, With))
    return anyValue(*E.Of);
  std::string Calls = "it calls '" + F.Name + "', ";
  if (F.Body)
    Calls += "whose effects cannot be analyzed at this call";
  else if (F.FromLibrary)
    Calls += "which may have side effects";
  else if (F.Pure || F.Const)
    Calls += std::string("which is declared ") + (F.Const ? "const" : "pure") +
             ", but may read memory that cannot be transferred; compile its "
             "file with adppg-cc";
  else
    Calls += "whose definition is unavailable; compile its file with adppg-cc, "
             "or if it has no side effects declare it "
             "__attribute__((pure))";
  refuse(DiagnosticKind::Call, E.Range.First, Calls, true);
  return anyValue(*E.Of);
}

const Term *Collector::expand(const Function &F, const Expr &E,
                              llvm::ArrayRef<const Expr *> Written,
                              Arguments With) {
  if (const auto Summary = Learned.Summaries.lookup(&F);
      Summary.IsSelfContained && !ExpandedCallees.insert(&F).second) {
    Found.SetsErrno |= Summary.SetsErrno;
    LoopCost = Make.unknown();
    return anyValue(*E.Of);
  }
  // A recursive function is followed once, for all the arguments it may get.
  bool Recursive = C.Known.isRecursive(F);
  auto Active = llvm::find_if(
      Frames, [&](const Frame &Outer) { return Outer.Callee == &F; });
  if (Recursive) {
    LoopCost = Make.unknown();
    forgetStatics(C.Known.assignedBy(*F.Body));
    Now.Cells.clear();
  }
  if (Active != Frames.end()) {
    if (!Recursive)
      refuse(DiagnosticKind::Call, E.Range.First,
             "it calls '" + F.Name + "' recursively through a pointer", true);
    for (auto [Parameter, Argument] : llvm::zip(Active->Parameters, With))
      if (Parameter->Is == Term::Kind::Cursor)
        Sources[Parameter].push_back(Argument);
    return Active->Result ? Active->Result : anyValue(*E.Of);
  }

  size_t TouchesBefore = Touches, StepsBefore = Steps;
  std::vector<const Term *> Path = Now.Path;
  const Term *Result = std::exchange(Now.Result, nullptr);
  Frame Entered{&F, &E, {}};
  for (auto [Parameter, Text, Argument] :
       llvm::zip(F.Parameters, Written, With)) {
    const Term *Value = Recursive ? Make.unknown() : Argument;
    if (Recursive && Parameter->Of->isPointer()) {
      Value = Make.cursor(*Parameter->Of->Element);
      Sources[Value] = {Argument};
    }
    Entered.Parameters.push_back(Value);
    initialize(*Parameter, *Text, Value);
  }
  if (Recursive && E.Of->isPointer()) {
    Entered.Result = Make.cursor(*E.Of->Element);
    Sources[Entered.Result] = {};
  } else if (E.Of->isAggregate()) {
    Entered.Result =
        Recursive ? Make.special(Term::Kind::Private) : Make.getPrivateObject();
  }
  if (F.Variadic)
    useVariableArguments(Written.drop_front(F.Parameters.size()),
                         With.drop_front(F.Parameters.size()));
  Frames.push_back(std::move(Entered));
  for (const Type *Array : F.Body->Bounds)
    bindLength(*Array->Length);
  if (Recursive)
    assume(Make.truth(Make.unknown()));
  statement(*F.Body);
  Now.Result = nullptr;
  land(F.Body, Stmt::Kind::Return);
  refuseBackwardJumps(*F.Body);
  if (const Term *AnyResult = Frames.back().Result;
      AnyResult && Now.Result && E.Of->isPointer())
    Sources[AnyResult].push_back(Now.Result);
  Frames.pop_back();

  for (const Variable *Local : C.Known.locals(F))
    if (Local->Stored == Variable::Storage::Automatic) {
      Now.Values.erase(Local);
      if (!isTracked(*Local))
        discardObject(Make.getPrivateObject(Local));
    }
  if (Recursive)
    Now.Cells.clear();
  Now.Path = std::move(Path);
  std::swap(Result, Now.Result);
  if (Touches == TouchesBefore && Steps - StepsBefore > LargeCallee &&
      !takesPointers(F) && !E.Of->HoldsPointer && !Recursive) {
    ExpandedCallees.insert(&F);
    summarizeCallee(F, E, Written);
  }
  bool Followed = Result && (isFollowed(*E.Of) || E.Of->isAggregate());
  return Followed ? Result : anyValue(*E.Of);
}

/// A call with constant arguments may skip accesses that another call makes, so
/// the summary comes from a call with unknown arguments.
void Collector::summarizeCallee(const Function &F, const Expr &E,
                                llvm::ArrayRef<const Expr *> Written) {
  if (!Learned.Summaries.try_emplace(&F).second)
    return;
  Collector Generic(C, Where, Learned);
  Generic.Found.Index = Found.Index;
  Generic.Steps = Steps;
  std::vector<const Term *> Unknowns;
  for (const Expr *Argument : Written)
    Unknowns.push_back(Generic.anyValue(*Argument->Of));
  Generic.expand(F, E, Written, Unknowns);
  Generic.checkPointerBytes();
  Steps = Generic.Steps;
  MustRepeat |= Generic.MustRepeat;
  const Effects &Does = Generic.Found;
  if (Generic.MustRepeat)
    Learned.Summaries.erase(&F);
  else if (Generic.Touches == 0 && Does.SkippedCalls.empty() &&
           !Does.HasOutput && !Does.Exits && !Does.Aborts && !Does.SetsSigngam)
    Learned.Summaries[&F] = {true, Does.SetsErrno};
}

} // namespace adppg
