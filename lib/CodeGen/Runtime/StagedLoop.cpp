// The producer and the worker are lambdas that quote parts of the loop. The
// edits of those parts name a stage object, which each lambda declares anew.
#include "StagedLoop.h"

#include "CodeGen/Common/CodeWriter.h"
#include "adppg/Analysis/PointsTo.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

/// The parts of \p Initializer that are evaluated at run time.
std::vector<const Expr *> getInitialValues(const Expr &Initializer) {
  std::vector<const Expr *> Values = Initializer.Is == Expr::Kind::Initializers
                                         ? Initializer.Operands
                                         : std::vector{&Initializer};
  std::erase_if(Values, [](const Expr *Value) {
    bool IsConstant = true;
    forEachExpr(*Value, [&](const Expr &E) {
      IsConstant &= !E.Var && E.Is != Expr::Kind::Call && !E.Body;
    });
    return IsConstant;
  });
  return Values;
}

/// Prints a slice of a loop, with the control flow that it needs.
class SlicePrinter {
public:
  SlicePrinter(const Context &C, const StagedLoop &Staged,
               const LoopSlice &Slice, std::string ExitStatement,
               LineBuffer &Out)
      : C(C), Staged(Staged), Slice(Slice),
        ExitStatement(std::move(ExitStatement)), Out(Out) {}

  /// An expression of type void with the effects that the slice keeps of \p E.
  Code printEffects(const Expr *E) const {
    if (!E || !isKept(*E))
      return {"void()"};
    if (Slice.WholeExprs.contains(E))
      return {"(void)(", E->Range, ")"};
    std::vector<const Expr *> Operands = E->Operands;
    const bool HasGuard = E->Is == Expr::Kind::Conditional ||
                          E->Op == Operator::And || E->Op == Operator::Or;
    if (HasGuard && Slice.WholeExprs.contains(Operands[0])) {
      if (Operands.size() == 2)
        Operands.insert(E->Op == Operator::And ? Operands.end()
                                               : Operands.begin() + 1,
                        nullptr);
      return Code{"((", Operands[0]->Range, ") ? "} +
             printEffects(Operands[1]) + Code{" : "} +
             printEffects(Operands[2]) + Code{")"};
    }
    std::erase_if(Operands,
                  [&](const Expr *Operand) { return !isKept(*Operand); });
    if (Operands.size() == 1)
      return printEffects(Operands.front());
    // gcc evaluates arguments from right to left.
    if (E->Is == Expr::Kind::Call && !C.File.isCompiledByClang())
      std::ranges::reverse(Operands);
    Code Text;
    for (const Expr *Operand : Operands)
      Text = Text + Code{Text.empty() ? "(" : ", "} + printEffects(Operand);
    return Text + Code{")"};
  }

  /// The loop's condition, in which the unpredictable operands are true.
  Code printCondition() const {
    Code Text;
    for (const Expr *Condition : getConditions(*Staged.Loop))
      if (Slice.Conditions.contains(Condition))
        Text = Text + Code{Text.empty() ? "(" : " && (", Condition->Range, ")"};
      else if (isKept(*Condition))
        Text = Text + Code{Text.empty() ? "(" : " && ("} +
               printEffects(Condition) + Code{", true)"};
    return Text.empty() ? Code{"true"} : Text;
  }

  /// Prints \p Header, and \p Body in braces.
  void printBlock(Code Header, const Stmt *Body) {
    Out.addLine(std::move(Header));
    Out.openBlock("{");
    if (Body && Slice.PartialStmts.contains(Body)) {
      if (Body->Is == Stmt::Kind::Compound && !isExit(*Body) &&
          !Slice.WholeStmts.contains(Body))
        printChildren(*Body);
      else
        printStmt(*Body);
    }
    Out.closeBlock("}");
  }

private:
  bool isKept(const Expr &E) const {
    return Slice.WholeExprs.contains(&E) || Slice.PartialExprs.contains(&E);
  }
  bool isExit(const Stmt &S) const {
    return Staged.ExitBranches.contains(&S) || leavesLoop(S, *Staged.Loop);
  }

  void printChildren(const Stmt &Scope) {
    for (const Stmt *Child : Scope.Children)
      if (Child->Is == Stmt::Kind::Declaration ||
          Slice.PartialStmts.contains(Child))
        printStmt(*Child);
  }

  void printDeclaration(const Stmt &S) {
    Out.addLine(Code{S.Range});
    for (const Variable *V : S.Declared)
      if (V->Initial && isKept(*V->Initial))
        for (const Expr *Value : getInitialValues(*V->Initial))
          if (isKept(*Value) && !Slice.WholeExprs.contains(Value))
            Out.addLine(printEffects(Value) + Code{";"});
  }

  void printInnerLoop(const Stmt &S) {
    const Code Condition = S.Value ? Code{S.Value->Range} : Code{};
    if (S.Is == Stmt::Kind::Do) {
      printBlock({"do"}, S.Body);
      return Out.addLine(Code{"while ("} + Condition + Code{");"});
    }
    Out.openBlock("{");
    if (S.Init)
      printStmt(*S.Init);
    printBlock(Code{"for (; "} + Condition + Code{"; "} + printEffects(S.Step) +
                   Code{")"},
               S.Body);
    Out.closeBlock("}");
  }

  void printStmt(const Stmt &S) {
    if (Slice.WholeStmts.contains(&S))
      return Out.addLine(Code{S.Range});
    if (isExit(S))
      return Out.addLine(ExitStatement);
    switch (S.Is) {
    case Stmt::Kind::Declaration:
      return printDeclaration(S);
    case Stmt::Kind::Compound:
      Out.openBlock("{");
      printChildren(S);
      return Out.closeBlock("}");
    case Stmt::Kind::Break:
      return Out.addLine("break;");
    case Stmt::Kind::Continue:
      return Out.addLine("continue;");
    default:
      break;
    }
    if (S.isLoop())
      return printInnerLoop(S);
    if (S.Is != Stmt::Kind::If || !Slice.WholeExprs.contains(S.Value))
      return Out.addLine(printEffects(S.Value) + Code{";"});
    printBlock({"if (", S.Value->Range, ")"}, S.Body);
    if (S.Else && Slice.PartialStmts.contains(S.Else))
      printBlock({"else"}, S.Else);
  }

  const Context &C;
  const StagedLoop &Staged;
  const LoopSlice &Slice;
  const std::string ExitStatement;
  LineBuffer &Out;
};

class StagedLoopEmitter {
public:
  StagedLoopEmitter(const Context &C, const StagedLoop &Staged, Edits &Changes)
      : C(C), Staged(Staged), Loop(*Staged.Loop), Changes(Changes),
        Names(C, *Staged.Directive->In),
        StageName(Names.makeUniqueName("stage")) {
    for (const auto &[Pointer, Number] : Staged.ElementPointers)
      if (Number == ElementSizes.size())
        ElementSizes.push_back(Pointer->Of->Element->Size);
  }

  /// Of two edits of the same tokens, the later is the outer one.
  void emitLoop() {
    redirectElements();
    logStatefulCalls();
    for (auto [Number, Code] : llvm::enumerate(Staged.Kernels))
      if (Code.Call)
        bindCallKernel(Number, Code);
    for (const Variable *V : Staged.ClearedVariables)
      Changes.wrap(C.Known.declaration(*V)->Range, {},
                   {" " + callStage("clear(" + Names.getName(*V) + ");")});
    for (auto [Number, Code] : llvm::enumerate(Staged.Kernels))
      if (!Code.Call)
        wrapStatementKernel(Number, Code);
    skipInitializers();
    emitBatch();
    emitConsumer();
  }

private:
  std::string callStage(const std::string &Call) const {
    return StageName + "." + Call;
  }
  std::string getElementName(size_t Number) const {
    return Names.makeUniqueName("element" + std::to_string(Number));
  }

  /// The addresses of \p Objects, each after a comma unless \p IsFirst.
  Code printAddresses(const CopiedObjects &Objects,
                      bool IsFirst = false) const {
    Code Text;
    for (const auto [V, Pointer] : Objects) {
      Text.emplace_back(IsFirst && Text.empty() ? "" : ", ");
      if (V)
        Text.emplace_back("&" + Names.getDeclaredName(*V));
      else if (isSubscriptAddress(*Pointer))
        Text = Text + Code{"&(", Pointer->Operands[0]->Range, ")[",
                           Pointer->Operands[1]->Range, "]"};
      else
        Text.emplace_back(Pointer->Range);
    }
    return Text;
  }

  void redirectElements() {
    // The base of a subscript may be a redirected pointer itself.
    for (const bool IsSubscript : {false, true})
      for (const auto &[Pointer, Number] : Staged.ElementPointers)
        if (isSubscriptAddress(*Pointer) == IsSubscript)
          Changes.wrap((IsSubscript ? Pointer->Operands[0] : Pointer)->Range,
                       {getElementName(Number) +
                        (IsSubscript ? ".redirectArray((" : ".redirect((")},
                       {"))"});
  }

  void logStatefulCalls() {
    for (auto [Index, Entry] : llvm::enumerate(Staged.StatefulCalls)) {
      const auto &[Call, Outputs] = Entry;
      const std::string Number = std::to_string(Index + 1);
      const bool IsVoid = Call->Of->Is == Type::Kind::Void;
      const std::string Cast = IsVoid ? "(void)" : "";
      Changes.wrap(
          Call->Range,
          Code{"(" + callStage("IsWorker ? ") + Cast +
               callStage("readCall(" + Number)} +
              printAddresses(Outputs) +
              Code{") : " + Cast + callStage("logCall(" + Number + ", (")},
          Code{IsVoid ? ", 0)" : ")"} + printAddresses(Outputs) + Code{"))"});
    }
  }

  void bindCallKernel(size_t Number, const Kernel &Bound) {
    const Expr &Call = *Bound.Call;
    Changes.wrap(Call.Callee ? TokenRange{Call.Range.First, Call.Range.First}
                             : Call.Operands.front()->Range,
                 {callStage("bindKernel(" + std::to_string(Number) + ", ")},
                 printAddresses(Bound.Inputs) + Code{")"});
  }

  void wrapStatementKernel(size_t Number, const Kernel &Wrapped) {
    const std::string SkipsKernel = callStage("skipsKernel()");
    for (const Stmt *S : Wrapped.Statements) {
      if (S->Is != Stmt::Kind::Declaration)
        Changes.wrap(S->Range, {"if (!" + SkipsKernel + ") { "}, {" }"});
      for (const Variable *V : S->Declared)
        if (V->Initial && V->Stored == Variable::Storage::Automatic)
          for (const Expr *Value : getInitialValues(*V->Initial))
            Changes.wrap(Value->Range,
                         {"(" + SkipsKernel + " ? " +
                          callStage("readValue() : ") +
                          callStage("logValue((")},
                         {")))"});
    }
    const Stmt &First = *Wrapped.Statements.front();
    const bool NeedsBraces = First.Parent->Is != Stmt::Kind::Compound;
    const std::string Guard = "if (" + callStage("hasRecord()) ");
    Changes.wrap(Wrapped.Statements.back()->Range, {},
                 Code{" " + Guard + callStage("endKernel(")} +
                     printAddresses(Wrapped.Outputs, /*IsFirst=*/true) +
                     Code{NeedsBraces ? "); }" : ");"});
    Changes.wrap(First.Range,
                 Code{(NeedsBraces ? "{ " : "") + Guard +
                      callStage("beginKernel(" + std::to_string(Number))} +
                     printAddresses(Wrapped.Inputs) + Code{"); "},
                 {});
  }

  /// A stage declares every variable of a scope that it enters.
  void skipInitializers() {
    forEachStmt(*Loop.Body, [&](const Stmt &S) {
      for (const Variable *V : S.Declared)
        if (V->Initial && V->Stored == Variable::Storage::Automatic)
          for (const Expr *Value : getInitialValues(*V->Initial))
            skipInitializer(S, *Value);
    });
  }

  void skipInitializer(const Stmt &Declaration, const Expr &Value) {
    std::vector<std::string> Tests;
    for (auto [Slice, Test] : {std::pair(&Staged.Producer, "IsProducer"),
                               std::pair(&Staged.Worker, "IsWorker")})
      if (Slice->PartialStmts.contains(Declaration.Parent) &&
          !Slice->WholeExprs.contains(&Value))
        Tests.push_back(callStage(Test));
    if (Tests.empty())
      return;
    // The slice quotes the value without this edit.
    Changes.Changes.push_back({.Range = Value.Range,
                               .Before = {"(" + llvm::join(Tests, " || ") +
                                          " ? adppg::ZeroValue() : ("},
                               .After = {"))"},
                               .IsQuoted = false});
  }

  void restoreState(LineBuffer &Out) const {
    const ProducerState &State = Staged.RestoredState;
    auto Preserve = [&](const Variable &V) {
      Out.addLine(callStage("preserve(" + Names.getName(V) + ");"));
    };
    for (const Variable *V : State.Globals)
      Preserve(*V);
    if (State.UsesGenerators)
      Out.addLine(callStage("preserveGenerators();"));
    if (State.ReadsStandardInput)
      Out.addLine(callStage("redirectStandardInput();"));
    for (const Variable *V : State.Streams) {
      if (V->Stored != Variable::Storage::Automatic ||
          Staged.ReferencedVariables.contains(V))
        Preserve(*V);
      Out.addLine(Names.getName(*V) + " = " +
                  callStage("peekStream(" + Names.getName(*V) + ");"));
    }
  }

  void emitStage(const LoopSlice &Slice, LineBuffer &Out) const {
    const bool IsProducer = &Slice == &Staged.Producer;
    bool ReturnsValue = false;
    llvm::SetVector<llvm::StringRef> Labels;
    forEachStmt(*Loop.Body, [&](const Stmt &S) {
      ReturnsValue |= S.Is == Stmt::Kind::Return && S.Value &&
                      S.Value->Of->Is != Type::Kind::Void;
      if (S.Is == Stmt::Kind::Goto)
        Labels.insert(S.Target->Name);
    });
    const std::string ExitStatement = ReturnsValue ? "return {};" : "return;";
    std::string Captures = "=";
    for (const Variable *V : Staged.ReferencedVariables)
      Captures += ", &" + Names.getName(*V);
    Out.openBlock(
        "[" + Captures + "](adppg::" + (IsProducer ? "Producer" : "Worker") +
        "Stage &" + StageName + ") mutable " +
        (ReturnsValue ? "-> adppg::IgnoredValue " : "") +
        (IsProducer ? "{ // Predict the next iterations' inputs, in order."
                    : "{ // Run one iteration's kernels, on any thread."));
    for (const Variable *V : Staged.CopiedVariables)
      Out.addLine("decltype(" + Names.getDeclaredName(*V) + ") " +
                  Names.getDeclaredName(*V) + "{};");
    for (auto [Number, Size] : llvm::enumerate(ElementSizes))
      Out.addLine("adppg::ElementCopy<" + std::to_string(Size) + "> " +
                  getElementName(Number) + ";");
    if (IsProducer) {
      Out.addLine(Code{callStage("loadState(")} +
                  printAddresses(Slice.Inputs, /*IsFirst=*/true) + Code{");"});
      restoreState(Out);
    }

    SlicePrinter Printer(C, Staged, Slice, ExitStatement, Out);
    const std::string Continues = Names.makeUniqueName("continues");
    Printer.printBlock(
        Code{"for (bool " + Continues + " = true; " + Continues + " && " +
             callStage("beginIteration(")} +
            printAddresses(Staged.Worker.Inputs, /*IsFirst=*/true) +
            Code{"); "} + Printer.printEffects(Loop.Step) +
            Code{", " + Continues + " = "} + Printer.printCondition() +
            Code{")"},
        Loop.Body);
    for (const llvm::StringRef Label : Labels)
      Out.addLine(cxxName(C.File, Label) + ":");
    Out.addLine(ExitStatement);
    Out.closeBlock(IsProducer ? "}," : "}");
  }

  void emitBatch() {
    LineBuffer Out(C.File.indentation(Loop.Range.First));
    Out.openBlock("{");
    Out.openBlock("if (" + callStage("beginIteration()) ") +
                  callStage("runBatch("));
    emitStage(Staged.Producer, Out);
    emitStage(Staged.Worker, Out);
    Out.addLine(printAddresses(Staged.Producer.Inputs));
    Out.closeBlock(");");
    Code Prefix = Out.takeLines().formatAsPrefix();
    Out.closeBlock("}");
    Changes.wrap(Loop.Body->Range, std::move(Prefix), Out.formatAsSuffix());
  }

  void emitConsumer() {
    LineBuffer Out(C.File.indentation(Loop.Range.First));
    const LineAndColumn Location = C.File.locate(Loop.Range.First);
    Out.openBlock("{ // The loop runs in order, and its kernels ahead of it.");
    Out.addLine("adppg::ConsumerStage " + StageName + "(ADPPG_SITE(" +
                printStringLiteral(Location.File) + ", " +
                std::to_string(Location.Line) + "), {" +
                llvm::toStringRef(Staged.IsSpeculative).str() + ", " +
                llvm::toStringRef(Staged.RepeatsLastKernel).str() + "});");
    for (size_t Number = 0; Number < ElementSizes.size(); ++Number)
      Out.addLine("adppg::ElementInPlace " + getElementName(Number) + ";");
    Code Prefix = Out.takeLines().formatAsPrefix();
    Out.closeBlock("}");
    Changes.wrap(Loop.Range, std::move(Prefix), Out.formatAsSuffix());
  }

  const Context &C;
  const StagedLoop &Staged;
  const Stmt &Loop;
  Edits &Changes;
  NamePrinter Names;
  const std::string StageName;
  std::vector<int64_t> ElementSizes;
};

} // namespace

void emitStagedLoops(const Plan &ProgramPlan, Edits &Changes) {
  if (ProgramPlan.StagedLoops.empty())
    return;
  const Context &C = *ProgramPlan.Analysis;
  Changes.Prologue.insert(0, "#include <adppg/stages.h>\n");
  llvm::SetVector<const Stmt *> ExitBranches;
  VariableSet StaticLocals;
  for (const StagedLoop &Staged : ProgramPlan.StagedLoops) {
    ExitBranches.set_union(Staged.ExitBranches);
    StaticLocals.set_union(Staged.RestoredState.StaticLocals);
  }
  for (const Stmt *Branch : ExitBranches)
    Changes.wrap(Branch->Range, {"{ adppg::requireConsumer(); "}, {" }"});
  for (const Variable *V : StaticLocals)
    Changes.wrap(C.Known.declaration(*V)->Range, {},
                 {" adppg::preserveStatic(" + cxxName(C.File, V->Name) + ");"});
  for (const StagedLoop &Staged : ProgramPlan.StagedLoops)
    StagedLoopEmitter(C, Staged, Changes).emitLoop();
}

} // namespace adppg
