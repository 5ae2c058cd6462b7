#include "Checks.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace adppg {
namespace {
using WriteKind = InstrumentedAccess::WriteKind;

/// The number of strides that an adppg::AccessLabel holds.
constexpr size_t MaxDimensionCount = 8;

/// The `pointer + subscript` that \p Lvalue dereferences last, or null.
const Expr *findLastSubscript(const Expr &Lvalue) {
  const Expr *E = &Lvalue;
  while (E->Is == Expr::Kind::Member)
    E = E->Operands[0];
  if (E->Is != Expr::Kind::Dereference)
    return nullptr;
  E = E->Operands[0];
  return E->Is == Expr::Kind::Binary && E->Op == Operator::Add ? E : nullptr;
}

class CheckWriter {
public:
  CheckWriter(Context &C, const ParallelLoop &Parallel)
      : C(C), Parallel(Parallel), Check(*Parallel.Check),
        Names(C, *Parallel.Directive->In),
        StateArrayName(
            Names.makeUniqueName("probes" + std::to_string(Check.Id))) {}

  std::string printDeclaration() const {
    return "static __thread adppg::Probe " + StateArrayName + "[" +
           std::to_string(Check.Accesses.size() + 1) + "];\n";
  }

  void wrapLvalues(Edits &Changes) const {
    for (auto [AccessIndex, A] : llvm::enumerate(Check.Accesses)) {
      if (!A.SizeFactors.empty())
        continue;
      auto WrapLvalue = [&](const std::string &Suffix) {
        Changes.wrap(A.Expression->Range,
                     {"(*adppg::check" + Suffix + "<" +
                      std::to_string(Check.ShadowGranularity) +
                      (Parallel.Pipeline ? ", true>(" : ">(") +
                      printAccessState(AccessIndex) + ", &("},
                     {")))"});
      };
      if (A.Reads)
        WrapLvalue("Read");
      if (A.Write != WriteKind::None)
        WrapLvalue(A.Write == WriteKind::Plain          ? "Write"
                   : A.Write == WriteKind::Initializing ? "PrivateWrite"
                                                        : "PivotWrite");
    }
  }

  void wrapValues(Edits &Changes) const {
    auto WrapValue = [&](const Expr &Value, Code Call) {
      Call.emplace_back(", (");
      Changes.wrap(Value.Range, std::move(Call), {"))"});
    };
    for (auto [AccessIndex, A] : llvm::enumerate(Check.Accesses))
      if (!A.SizeFactors.empty())
        WrapValue(*A.Expression,
                  printByteRangeCall(A, printAccessState(AccessIndex)));
      else if (const Expr *Subscripting = findLastSubscript(*A.Expression);
               Subscripting && printStrides(A).empty())
        WrapValue(*Subscripting->Operands[1],
                  {"adppg::recordSubscript(" + printAccessState(AccessIndex)});
    for (const BoundedSubscript &S : Check.Subscripts)
      WrapValue(*S.Subscript, printDistanceCall(S));
    for (const Expr *Pointer : Check.FreedPointers)
      WrapValue(*Pointer, {"adppg::recordFree(" + printLoopState()});
    markIterations(Changes);
  }

  void emitDeclaration(const std::string &LoopName, LineBuffer &Out) const {
    Out.addLine(
        "adppg::DependenceCheck " + Names.makeUniqueName("check") + "(" +
        LoopName + ", " + printLoopState() + ", {" +
        printLocation(Parallel.Loop->Range.First, Parallel.Form.Index->Name) +
        "}, " + std::to_string(Check.ShadowGranularity) +
        (Parallel.Pipeline ? ", adppg::DependenceCheck::Pipelined);"
         : Parallel.Form.StepsInTest
             ? ", adppg::DependenceCheck::IncrementInCondition);"
             : ");"));
  }

  void emitStart(const std::string &LoopName, LineBuffer &Out) const {
    const std::string CheckName = Names.makeUniqueName("check");
    for (auto [AccessIndex, A] : llvm::enumerate(Check.Accesses))
      Out.addLine(CheckName + ".addProbe(" + printAccessState(AccessIndex) +
                  ", {" + printAccessInfo(A) + "});");
    Out.addLine(CheckName + ".startChecking(" +
                (Check.HasStaticPrecheck ? "true" : "false") + ");");
    if (Check.RunsSequentially)
      Out.addLine(
          LoopName +
          ".addPrecondition(false); // DISTANCE is checked sequentially.");
  }

private:
  void markIterations(Edits &Changes) const {
    const Stmt &Loop = *Parallel.Loop;
    const std::string AdvanceCall =
        (Parallel.Pipeline ? "adppg::beginRow(" : "adppg::beginIteration(") +
        printLoopState() + ")";
    if (Loop.Step)
      Changes.wrap(Loop.Step->Range, {AdvanceCall + ", "}, {});
    else
      Changes.wrap({Loop.Header.Last, Loop.Header.Last}, {AdvanceCall}, {});
    if (const std::optional<PipelinedNest> &Nest = Parallel.Pipeline)
      Changes.wrap(Nest->InnerLoop->Body->Range,
                   {"{ adppg::beginColumn(" + printLoopState() +
                    (Nest->InnerForm.ascends() ? ", " : ", -") +
                    "adppg::detail::Unsigned(" +
                    Names.getName(*Nest->InnerForm.Index) + ")); "},
                   {" }"});
  }

  std::string printLoopState() const { return StateArrayName + "[0]"; }
  std::string printAccessState(size_t AccessIndex) const {
    return StateArrayName + "[" + std::to_string(AccessIndex + 1) + "]";
  }

  std::string printLocation(Position Start,
                            const std::string &DisplayName) const {
    const LineAndColumn Location = C.File.locate(Start);
    return printStringLiteral(Location.File) + ", " +
           std::to_string(Location.Line) + ", " +
           printStringLiteral(DisplayName);
  }

  /// The stride of each dimension. Empty unless the address of \p A determines
  /// its subscripts in a named array.
  std::vector<std::string> printStrides(const InstrumentedAccess &A) const {
    std::vector<std::string> Strides;
    if (!A.BaseVariable || Names.needsAccessor(*A.BaseVariable))
      return {};
    for (const Type *T = A.BaseVariable->Of;
         T->isArray() || (T->isPointer() && Strides.empty()); T = T->Element) {
      if (T->Element->Size == 0 && !T->Element->isArray())
        return {};
      Strides.push_back(
          "(adppg::Integer)sizeof " +
          Names.printFirstElement(*A.BaseVariable, Strides.size() + 1));
    }
    Strides.resize(std::min(Strides.size(), MaxDimensionCount));
    return Strides;
  }

  std::string printAccessInfo(const InstrumentedAccess &A) const {
    const Position Start = A.Expression->Range.First;
    if (const std::vector<std::string> Strides = printStrides(A);
        !Strides.empty())
      return printLocation(Start, A.BaseVariable->Name) + ", " +
             Names.getName(*A.BaseVariable) + ", {" +
             llvm::join(Strides, ", ") + "}";
    const Expr *Subscripting =
        A.SizeFactors.empty() ? findLastSubscript(*A.Expression) : nullptr;
    if (!Subscripting)
      return printLocation(Start, C.File.text(A.Expression->Range));
    return printLocation(Start, C.File.text(Subscripting->Operands[0]->Range)) +
           ", nullptr, {1}";
  }

  static Code printByteRangeCall(const InstrumentedAccess &A,
                                 const std::string &AccessState) {
    Code Call = {"adppg::checkByteRange(" + AccessState +
                 (A.Write == WriteKind::None ? ", false, 1ul" : ", true, 1ul")};
    for (const Expr *Length : A.SizeFactors)
      Call.insert(Call.end(), {" * (", Length->Range, ")"});
    return Call;
  }

  Code printDistanceCall(const BoundedSubscript &S) const {
    Code Call = {"adppg::checkDistance(" +
                 printLocation(S.Subscript->Range.First, S.Array->Name) + ", " +
                 std::to_string(S.Dimension) + ", " + Names.getName(*S.Index) +
                 ", " + std::to_string(S.MinOffset) + ", " +
                 std::to_string(S.MaxOffset) + ", "};
    llvm::append_range(Call, S.Modulus ? quoteExpr(*S.Modulus) : Code{"0"});
    return Call;
  }

  Context &C;
  const ParallelLoop &Parallel;
  const LoopCheck &Check;
  NamePrinter Names;
  std::string StateArrayName;
};

} // namespace

void instrumentAccesses(const Plan &ProgramPlan, Edits &Changes) {
  std::vector<CheckWriter> Writers;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops)
    if (Parallel.Check)
      Writers.emplace_back(*ProgramPlan.Analysis, Parallel);
  if (Writers.empty())
    return;

  // The instrumentation of an lvalue goes inside the dialect's conversions of
  // its value, but outside any replacement of its text.
  std::set<std::pair<Position, Position>> ReplacedRanges;
  for (const Edit &Change : Changes.Changes)
    if (!Change.KeepsTokens)
      ReplacedRanges.emplace(Change.Range.First, Change.Range.Last);
  Edits Lvalues;
  for (const CheckWriter &Writer : Writers)
    Writer.wrapLvalues(Lvalues);
  const auto OuterEdits =
      std::ranges::stable_partition(Lvalues.Changes, [&](const Edit &Change) {
        return !ReplacedRanges.contains(
            {Change.Range.First, Change.Range.Last});
      });
  Changes.Changes.insert(Changes.Changes.begin(), Lvalues.Changes.begin(),
                         OuterEdits.begin());
  llvm::append_range(Changes.Changes, OuterEdits);

  std::string Declarations = "#include <adppg/check.h>\n";
  for (const CheckWriter &Writer : Writers) {
    Writer.wrapValues(Changes);
    Declarations += Writer.printDeclaration();
  }
  Changes.Prologue.insert(0, Declarations);
}

void emitCheckDeclaration(Context &C, const ParallelLoop &Parallel,
                          const std::string &LoopName, LineBuffer &Out) {
  CheckWriter(C, Parallel).emitDeclaration(LoopName, Out);
}

void emitCheckStart(Context &C, const ParallelLoop &Parallel,
                    const std::string &LoopName, LineBuffer &Out) {
  CheckWriter(C, Parallel).emitStart(LoopName, Out);
}

} // namespace adppg
