#include "InspectorWriter.h"

#include "LoopWriter.h"
#include "adppg/Dialect/Dialect.h"

#include <set>

namespace adppg::plain {
namespace {
using enum Operator;

/// Restores the type of an unsigned 64-bit \p Operand, for an operator whose
/// result depends on it.
void restoreUnsigned(const Term *Operand, PrintedTerm &Printed) {
  if (Operand->Is == Term::Kind::Wrap && Operand->Of->Size == 8 &&
      !Operand->Of->Signed)
    Printed = {"(unsigned long long)(" + Printed.Text + ")"};
}
} // namespace

PrintedTerm InspectorWriter::printInfix(InfixOperation Operation) {
  auto &[Source, Op, Left, Right] = Operation;
  const Term *RightTerm = Source->Operands[1];
  const Precedence Level = getPrecedence(Op);
  const bool IsModular = Op == Add || Op == Subtract || Op == Multiply;
  if (!IsModular) {
    restoreUnsigned(Source->Operands[0], Left);
    restoreUnsigned(RightTerm, Right);
  }
  // The program may skip a division that the inspector evaluates.
  const bool MayTrap =
      (Op == Divide || Op == Remainder) && !RightTerm->isConstant();
  if (MayTrap)
    Right = {"@make_nonzero(" + Right.Text + ")", Right.IsWide};
  const bool IsSmallOffset = Level == Precedence::Additive &&
                             RightTerm->isConstant() &&
                             llvm::isInt<8>(RightTerm->Value);
  if (!Left.IsWide && !Right.IsWide && !IsSmallOffset &&
      (IsModular || Op == ShiftLeft || MayTrap))
    Left = {"(long long)" + (Left.Outermost == Precedence::Primary
                                 ? Left.Text
                                 : "(" + Left.Text + ")")};

  PrintedTerm Printed = TermPrinter::printInfix(std::move(Operation));
  if ((Level < Precedence::Relational || Level == Precedence::Bitwise) &&
      llvm::StringRef(Printed.Text).contains("(unsigned long long)"))
    return {"(long long)(" + Printed.Text + ")"};
  return Printed;
}

std::optional<PrintedTerm> InspectorWriter::printSpecial(const Term *T) {
  if (auto Entry = TermNames.find(T); Entry != TermNames.end())
    return {{Entry->second}};
  if (T->Is == Term::Kind::Entry && T->Var->Of->Signed)
    return {{Names.getName(*T->Var), /*IsWide=*/T->Var->Of->Size >= 8}};
  if (T->Is == Term::Kind::Entry)
    return {{"(long long)" + Names.getName(*T->Var)}};
  if (T->Is == Term::Kind::Wrap && T->Of->Size != 8)
    return {{printCall("(long long)(" + T->Of->Spelling + ")", T->Operands)}};
  return std::nullopt;
}

void InspectorWriter::emitArrayLengths(const SpmdLoop &Loop, LineBuffer &Out) {
  auto EmitLength = [&](const Term *T) {
    if (T->Is != Term::Kind::Extent || TermNames.contains(T))
      return;
    TermNames[T] = "@" + T->Var->Name + "_length" + std::to_string(T->Value);
    Out.addLine("long long " + TermNames[T] + " = sizeof " +
                Names.printFirstElement(*T->Var, T->Value) + " / sizeof " +
                Names.printFirstElement(*T->Var, T->Value + 1) + ";");
  };
  for (const ArrayFootprint &Array : Loop.Arrays) {
    for (const ElementSpan &Span : Array.Spans)
      Span.forEachTerm(EmitLength);
    if (Array.Length)
      forEachTerm(Array.Length, EmitLength);
  }
}

std::string
InspectorWriter::declareIndexName(const Term *Index,
                                  llvm::ArrayRef<ElementSpan> Spans) {
  std::set<std::string> UsedNames;
  TermNames.erase(Index);
  for (const ElementSpan &Span : Spans)
    Span.forEachTerm([&](const Term *T) {
      if (T->Is == Term::Kind::Entry ||
          (T->Is == Term::Kind::Index && TermNames.contains(T)))
        UsedNames.insert(T->Is == Term::Kind::Entry ? Names.getName(*T->Var)
                                                    : TermNames[T]);
    });
  std::string BaseName = cxxName(Ctx.File, Index->Var->Name),
              UniqueName = BaseName;
  for (unsigned Ordinal = 2;
       UsedNames.contains(UniqueName) || Ctx.File.hasMacro(UniqueName);
       ++Ordinal)
    UniqueName = BaseName + std::to_string(Ordinal);
  return TermNames[Index] = UniqueName;
}

std::string InspectorWriter::printNest(const ElementSpan &Span) {
  std::string Text;
  for (const Term *T : Span.Nest) {
    if (T->Is != Term::Kind::Index) {
      Text += "if (" + print(T) + ") ";
      continue;
    }
    std::string Index = declareIndexName(T, Span), Last = print(T->Operands[1]);
    if (printOperand(T, 1).Outermost > Precedence::Additive)
      Last = "(" + Last + ")";
    const Term *Step = T->Operands[2];
    std::string AscendingTest = Index + " <= " + Last,
                DescendingTest = Index + " >= " + Last;
    Text += "for (long long " + Index + " = " + print(T->Operands[0]) + "; " +
            (!Step->isConstant() ? "(" + print(Step) + ") > 0 ? " +
                                       AscendingTest + " : " + DescendingTest
             : Step->Value > 0 ? AscendingTest
                               : DescendingTest) +
            "; " + Index + (Step->equals(1) ? "++" : " += " + print(Step)) +
            ") ";
  }
  return Text;
}

void InspectorWriter::emitInspector(const SpmdLoop &Loop,
                                    const std::string &Suffix, bool IsRepeated,
                                    LineBuffer &Out) {
  const ParallelLoop &Parallel = *Loop.Parallel;
  std::string PartitionName = getPartitionName(Suffix);
  std::vector<ElementSpan> AllSpans;
  for (const ArrayFootprint &Array : Loop.Arrays)
    llvm::append_range(AllSpans, Array.Spans);
  std::string Index = declareIndexName(Parallel.Iteration.Index, AllSpans);

  auto PrintSpans = [&](bool IsInvariant, bool &NeedsOwner) {
    std::vector<std::string> Statements;
    for (const ArrayFootprint &Array : Loop.Arrays)
      for (const ElementSpan &Span : Array.Spans) {
        if (Span.IsInvariant != IsInvariant)
          continue;
        bool IsForAllRanks = IsInvariant || Array.AccessRole != Role::Plain;
        NeedsOwner |= !IsForAllRanks;
        std::string Line =
            printNest(Span) + getFootprintName(*Array.Var, Suffix);
        Line += IsForAllRanks                       ? ".add_shared("
                : Span.IsOverwritten && !IsRepeated ? ".add_write(@owner, "
                : Span.IsWritten                    ? ".add_update(@owner, "
                                                    : ".add_read(@owner, ";
        Line += print(Span.Begin) + ", " + print(Span.End);
        Statements.push_back(Line + (!IsForAllRanks && Loop.getPivot()
                                         ? ", @is_pivot);"
                                         : ");"));
      }
    return Statements;
  };
  bool NeedsOwner = false;
  if (std::vector<std::string> Statements = PrintSpans(false, NeedsOwner);
      !Statements.empty()) {
    Out.openBlock("for (long long @iteration = 0; @iteration < " +
                  PartitionName +
                  ".count; @iteration++) { // Compute the elements that each "
                  "rank accesses.");
    Out.addLine("long long " + Index + " = " + PartitionName +
                ".get_index(@iteration);");
    if (NeedsOwner)
      Out.addLine("int @owner = " + PartitionName + ".get_owner(" + Index +
                  ");");
    if (Loop.getPivot())
      Out.addLine("bool @is_pivot = @iteration == @pivot" + Suffix + ";");
    for (std::string &Line : Statements)
      Out.addLine(std::move(Line));
    Out.closeBlock("}");
  }
  if (std::vector<std::string> Statements = PrintSpans(true, NeedsOwner);
      !Statements.empty()) {
    Out.openBlock("if (" + PartitionName +
                  ".count > 0) { // Every iteration accesses these elements.");
    for (std::string &Line : Statements)
      Out.addLine(std::move(Line));
    Out.closeBlock("}");
  }
}

std::string getFootprintName(const Variable &Array, const std::string &Suffix) {
  return "@" + Array.Name + "_footprint" + Suffix;
}

} // namespace adppg::plain
