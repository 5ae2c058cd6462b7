#include "Guard.h"

#include "adppg/Analysis/TermPrinter.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

/// Prints integer terms as adppg::Interval, and pointers as adppg::RowSetId.
/// Each index, load and pointer is defined before its first use.
class GuardWriter : TermPrinter {
public:
  GuardWriter(const Context &C, const ParallelLoop &Parallel,
              const IndependenceGuard &Guard, LineBuffer &Out)
      : TermPrinter(Style::Minimal), C(C), Guard(Guard),
        Names(C, *Parallel.Directive->In),
        GuardName(Names.makeUniqueName("guard")), Out(Out) {}

  void emitGuard(const std::string &LoopName) {
    Out.addLine("adppg::IndependenceGuard " + GuardName + "(" + LoopName +
                ");");
    const bool MayRetry = llvm::any_of(Guard.Tables, [](const auto &Entry) {
      return Entry.second.IsDeferred;
    });
    if (MayRetry)
      Out.openBlock("do {");
    for (const Term *Wrap : Guard.Wraps)
      emitCall("requireNoWrap<" + Wrap->Of->Spelling + ">",
               {print(Wrap->Operands[0])});
    for (const GuardedAccess &Access : Guard.Accesses)
      emitAccess(Access);
    if (!Guard.IterationAccesses.empty())
      emitIterationAccesses();
    if (MayRetry)
      Out.closeBlock("} while (" + GuardName + ".needsRetry());");
    Out.addLine(LoopName + ".setIndependent(" + GuardName + ".holds());");
  }

private:
  void emitIterationAccesses() {
    for (const GuardedAccess &Access : Guard.IterationAccesses)
      for (const Term *Root : {Access.Base, Access.Pattern.Offset, Access.Size})
        defineInvariantLoads(Root);
    for (auto Definitions : {&Values, &Pointers})
      for (const auto &[T, Name] : llvm::make_early_inc_range(*Definitions))
        if (T->Varies)
          Definitions->erase(T);
    Out.openBlock("while (" + GuardName + ".selectNextIteration()) {");
    for (const GuardedAccess &Access : Guard.IterationAccesses)
      emitAccess(Access);
    Out.closeBlock("}");
  }

  void defineInvariantLoads(const Term *T) {
    if (T->Is == Term::Kind::Loaded && !T->Varies && Guard.Tables.contains(T))
      T->Of->isPointer() ? printRows(T) : print(T);
    else if (!T->isSplitIndex() && Searched.insert(T).second)
      for (const Term *Operand : T->Operands)
        defineInvariantLoads(Operand);
  }

  void emitAccess(const GuardedAccess &Access) {
    const AccessPattern &Pattern = Access.Pattern;
    std::vector<std::string> Arguments = {
        GuardName + (Access.IsExclusive ? ".Exclusive" : ".") +
            (Access.Writes ? "WriteMode" : "ReadMode"),
        std::to_string(Access.Group), printRows(Access.Base),
        print(Pattern.Offset),
        Access.Size ? print(Access.Size)
                    : std::to_string(Access.Base->Var->Of->Size)};
    if (!Pattern.IndexStride->equals(0))
      Arguments.push_back(print(Pattern.IndexStride));
    std::string Line = printMethodCall("addAccess", Arguments);
    for (const auto &[Stride, Positions] : Pattern.Dimensions)
      Line += "." + printCall("addDimension", {Stride, Positions});
    Out.addLine(Line + ";");
  }

  std::string printMethodCall(const std::string &Method,
                              llvm::ArrayRef<std::string> Arguments) const {
    return GuardName + "." + Method + "(" + llvm::join(Arguments, ", ") + ")";
  }
  void emitCall(const std::string &Method,
                llvm::ArrayRef<std::string> Arguments) {
    Out.addLine(printMethodCall(Method, Arguments) + ";");
  }

  std::string define(const char *TypeName, const std::string &Stem,
                     const std::string &Initializer) {
    const unsigned Count = ++StemCounts[Stem];
    std::string Name =
        Names.makeUniqueName(Count > 1 ? Stem + std::to_string(Count) : Stem);
    Out.addLine(std::string("adppg::") + TypeName + " " + Name + " = " +
                Initializer + ";");
    return Name;
  }

  std::string printEntries(const Term *Load) {
    const IndependenceGuard::Table &Table = Guard.Tables.at(Load);
    const AccessPattern &Entries = Table.Entries;
    std::vector<std::string> Fields = {printRows(Table.Base),
                                       print(Entries.Offset)};
    if (!Entries.IndexStride->equals(0) || !Entries.Dimensions.empty())
      Fields.push_back(print(Entries.IndexStride));
    for (const auto &[Stride, Positions] : Entries.Dimensions)
      Fields.insert(Fields.end(), {print(Stride), print(Positions)});
    return "{" + llvm::join(Fields, ", ") + "}";
  }

  std::string printRowsInitializer(const Term *Pointer) {
    if (Pointer->Is == Term::Kind::Loaded)
      return printMethodCall("loadRows", printEntries(Pointer));
    if (Pointer->Is == Term::Kind::Offset) {
      const auto &[Base, Scale, Subscript] = Guard.IndexedBases.at(Pointer);
      return printMethodCall(
          "loadIndexedRows<" + Subscript->Of->Spelling + ">",
          {printRows(Base), print(Scale), printEntries(Subscript)});
    }
    const Variable &V = *Pointer->Var;
    const std::string Name = Names.getName(V);
    if (Pointer->Is == Term::Kind::Entry)
      return printMethodCall(
          C.ArrayStarts.contains(&V) ? "addArrayStart" : "addPointer", Name);
    const std::string Address = V.Of->isArray() ? Name : "&" + Name;
    // Only a static initializer can give a structure a flexible array member.
    const bool HasKnownSize =
        V.Stored == Variable::Storage::Automatic ||
        (V.Of->Size > 0 && V.Of->Is != Type::Kind::Record);
    return HasKnownSize
               ? printMethodCall("addVariable", {Address, "sizeof " + Name})
               : printMethodCall("addArrayStart", Address);
  }

  std::string printRows(const Term *Pointer) {
    if (auto Known = Pointers.find(Pointer); Known != Pointers.end())
      return Known->second;
    std::string Name = define("RowSetId", rootVariable(Pointer)->Name + "_rows",
                              printRowsInitializer(Pointer));
    return Pointers[Pointer] = std::move(Name);
  }

  PrintedTerm defineValue(const Term *T, const std::string &Stem,
                          const std::string &Initializer) {
    return {Values[T] = define("Interval", Stem + "_range", Initializer)};
  }

  std::optional<PrintedTerm> printSpecial(const Term *T) override {
    if (auto Known = Values.find(T); Known != Values.end())
      return {{Known->second}};
    switch (T->Is) {
    case Term::Kind::Constant:
    case Term::Kind::Operation:
      return std::nullopt;
    case Term::Kind::Entry:
      if (!T->Var->Of->isInteger())
        break;
      return PrintedTerm::makeNarrow(Names.getName(*T->Var));
    case Term::Kind::Extent:
      return PrintedTerm::makeNarrow(Names.printLength(*T->Var, T->Value));
    case Term::Kind::Index:
      return defineValue(
          T, T->Var->Name,
          T->isSplitIndex()
              ? printMethodCall("getIndex", {})
              : printCall("adppg::getInnerIndex",
                          llvm::ArrayRef(T->Operands)
                              .drop_back(T->Operands[2]->equals(1))));
    case Term::Kind::Choice:
      return {{printCall("adppg::selectInterval", T->Operands)}};
    case Term::Kind::Wrap:
      return {{printCall("adppg::wrapInterval<" + T->Of->Spelling + ">",
                         T->Operands)}};
    case Term::Kind::Within:
      if (T->isExact())
        return std::nullopt;
      return {{printCall("adppg::restrictSubscript", T->Operands)}};
    case Term::Kind::Loaded:
      if (!T->Of->isInteger() || !Guard.Tables.contains(T))
        break;
      return defineValue(
          T, rootVariable(T)->Name,
          printMethodCall("loadRange<" + T->Of->Spelling + ">",
                          printEntries(T) + (Guard.Tables.at(T).IsDeferred
                                                 ? ", /*IsDeferred=*/true"
                                                 : "")));
    default:
      break;
    }
    return {{"adppg::Interval()"}};
  }

  /// C++ arithmetic could overflow or trap.
  PrintedTerm printInfix(InfixOperation Operation) override {
    if (!Operation.Left.IsWide && !Operation.Right.IsWide)
      Operation.Left = {"adppg::Interval(" + Operation.Left.Text + ")"};
    return TermPrinter::printInfix(std::move(Operation));
  }

  const Context &C;
  const IndependenceGuard &Guard;
  NamePrinter Names;
  std::string GuardName;
  LineBuffer &Out;
  llvm::DenseMap<const Term *, std::string> Values, Pointers;
  llvm::DenseSet<const Term *> Searched;
  llvm::StringMap<unsigned> StemCounts;
};
} // namespace

void emitIndependenceGuard(const Context &C, const ParallelLoop &Parallel,
                           const std::string &LoopName, LineBuffer &Out) {
  const std::optional<IndependenceGuard> &Guard = Parallel.Execution.Guard;
  if (!Guard)
    return;
  const std::string Test = "if (" + LoopName + ".needsIndependenceTest()) ";
  if (Guard->alwaysHolds())
    return Out.addLine(Test + LoopName + ".setIndependent(true);");
  Out.openBlock(Test +
                "{ // Compare the addresses that the iterations access.");
  GuardWriter(C, Parallel, *Guard, Out).emitGuard(LoopName);
  Out.closeBlock("}");
}

} // namespace adppg
