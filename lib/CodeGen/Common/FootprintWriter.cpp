#include "FootprintWriter.h"

#include "adppg/Analysis/Polynomial.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {

std::vector<const Term *> collectTerms(llvm::ArrayRef<Access> Accesses) {
  std::vector<const Term *> UsedTerms;
  for (const Access &A : Accesses) {
    UsedTerms.insert(UsedTerms.end(), {A.Base, A.Offset, A.Size});
    llvm::append_range(UsedTerms, A.Conditions);
    for (const EnclosingLoop &Loop : A.Loops)
      UsedTerms.push_back(Loop.Index);
  }
  return UsedTerms;
}

std::vector<const Term *> collectTerms(const Effects &Iteration) {
  std::vector<const Term *> UsedTerms = collectTerms(Iteration.Accesses);
  UsedTerms.push_back(Iteration.Cost);
  for (const auto &Sources : llvm::make_second_range(Iteration.Cursors))
    llvm::append_range(UsedTerms, Sources);
  return UsedTerms;
}

FootprintWriter::FootprintWriter(Context &C, const Function &Func,
                                 std::string DescriptorName,
                                 llvm::ArrayRef<const Term *> UsedTerms,
                                 LineBuffer &Out)
    : TermPrinter(Style::Minimal), C(C), Builder(C.Make), Names(C, Func),
      DescriptorName(std::move(DescriptorName)), Out(Out) {
  for (const Term *Root : UsedTerms)
    forEachTerm(Root, [&](const Term *T) {
      if (T->Var && T->Is != Term::Kind::Index)
        ReservedNames.insert(T->Var->Name);
    });
}

std::string FootprintWriter::addName(const Term *T,
                                     const std::string &PreferredName) {
  const bool IsSourceVariable =
      T->Is == Term::Kind::Entry || T->Is == Term::Kind::Address;
  std::string Name = PreferredName;
  for (unsigned Suffix = 2;
       (!IsSourceVariable && ReservedNames.contains(Name)) ||
       !UsedNames.insert(Name).second;
       ++Suffix)
    Name = PreferredName + std::to_string(Suffix);
  return DefinedNames[T] = Name;
}

std::string FootprintWriter::defineParameter(const Term *T,
                                             const std::string &PreferredName,
                                             std::string Argument) {
  Arguments.push_back(std::move(Argument));
  return Parameters.emplace_back(addName(T, PreferredName));
}

std::string FootprintWriter::defineVariable(const Term *T,
                                            const std::string &PreferredName,
                                            const std::string &Initializer) {
  std::string Name = addName(T, PreferredName);
  addStatement(Name + " = " + Initializer);
  return Name;
}

void FootprintWriter::addStatement(const std::string &Statement) {
  if (EmittedText.insert(Statement).second)
    Statements.push_back(Statement);
}

void FootprintWriter::flushStatements() {
  if (!Parameters.empty())
    Statements.insert(Statements.begin(),
                      "given " + llvm::join(Parameters, ", "));
  if (Statements.empty())
    return;
  Out.addLine(DescriptorName + ".describe(");
  const char *Terminator = Arguments.empty() ? ");" : ",";
  for (const std::string &Statement : Statements)
    Out.addLine("    " + printStringLiteral(Statement + ";") +
                (&Statement == &Statements.back() ? Terminator : ""));
  if (!Arguments.empty())
    Out.addLine("    {" + llvm::join(Arguments, ", ") + "});");
  Parameters.clear();
  Arguments.clear();
  Statements.clear();
}

void FootprintWriter::emitCall(const std::string &Call) {
  if (!EmittedText.insert(Call).second)
    return;
  flushStatements();
  Out.addLine(DescriptorName + "." + Call + ";");
}

std::string FootprintWriter::printEvaluation(const char *MethodName,
                                             const std::string &Text) const {
  return DescriptorName + "." + MethodName + "(" + printStringLiteral(Text) +
         ")";
}

std::string FootprintWriter::printExpr(const Term *T) {
  const std::string Text = print(T);
  flushStatements();
  return T->isConstant() && T->Value != INT64_MIN
             ? Text
             : printEvaluation("evaluateInteger", Text);
}

std::optional<PrintedTerm> FootprintWriter::printSpecial(const Term *T) {
  if (auto Definition = DefinedNames.find(T); Definition != DefinedNames.end())
    return {{Definition->second}};
  switch (T->Is) {
  case Term::Kind::Constant:
    return {{std::to_string(T->Value)}};
  case Term::Kind::Operation:
    return std::nullopt;
  case Term::Kind::Entry:
    return {{T->Var->Of->isPointer()
                 ? printBasePointer(T)
                 : defineParameter(T, T->Var->Name, Names.getName(*T->Var))}};
  case Term::Kind::Extent:
    return {{defineParameter(T, T->Var->Name + "_length",
                             Names.printLength(*T->Var, T->Value))}};
  case Term::Kind::Index: {
    size_t ArgumentCount = T->Operands[2]->equals(1) ? 2 : 3;
    return {{defineVariable(
        T, T->Var->Name,
        T->isSplitIndex()
            ? "parallelIndex()"
            : printCall(
                  "innerIndex",
                  llvm::ArrayRef(T->Operands).take_front(ArgumentCount)))}};
  }
  case Term::Kind::Choice:
    return {{printCall("select", T->Operands)}};
  case Term::Kind::Wrap:
    if (T->Of->Is == Type::Kind::Bool)
      return printSubterm(Builder.truth(T->Operands[0]));
    return {{printCall(T->Of->Signed ? "wrapSigned" : "wrapUnsigned",
                       {T->Operands[0], Builder.constant(8 * T->Of->Size)})}};
  case Term::Kind::Within:
    if (T->Operands[0]->isExact())
      return std::nullopt;
    return {{printCall("bounded",
                       {T->Operands[0], Builder.constant(0),
                        Builder.add(T->Operands[1], Builder.constant(-1))})}};
  case Term::Kind::Loaded:
    if (T->Of->isInteger() && rootVariable(T))
      return {
          {defineVariable(T, rootVariable(T)->Name + "_value",
                          (T->Of->Signed ? "loadSigned(" : "loadUnsigned(") +
                              printLoadedRange(T) + ")")}};
    [[fallthrough]];
  default:
    return {{"unknown()"}};
  }
}

int64_t FootprintWriter::getElementSize(const Term *Pointer) const {
  if (!Pointer->Var || Names.needsAccessor(*Pointer->Var))
    return 0;
  const Type *T = Pointer->Var->Of;
  if (!(Pointer->Is == Term::Kind::Address ? T->isArray() : T->isPointer()))
    return 0;
  do {
    if (T->isArray() && T->Size == 0)
      return 0;
    T = T->Element;
  } while (T->isArray());
  // A structure may be incomplete where the footprint is described.
  return T->Spelling.empty() && !T->isPointer() ? 0 : T->Size;
}

std::string FootprintWriter::printBasePointer(const Term *Pointer) {
  if (auto Definition = DefinedNames.find(Pointer);
      Definition != DefinedNames.end())
    return Definition->second;
  if (Pointer->Is == Term::Kind::Loaded) {
    const Variable *Root = rootVariable(Pointer);
    return defineVariable(Pointer, Root ? Root->Name + "_target" : "link",
                          "loadPointer(" + printLoadedRange(Pointer) + ")");
  }
  const Variable &V = *Pointer->Var;
  const std::string Lvalue = Names.getName(V);
  if (getElementSize(Pointer))
    return defineParameter(Pointer, V.Name, Lvalue);
  bool IsIncomplete =
      V.Of->Size == 0 && V.Stored != Variable::Storage::Automatic;
  if (Pointer->Is == Term::Kind::Entry || IsIncomplete)
    return defineParameter(Pointer, V.Name, "(adppg::BasePointer)" + Lvalue);
  return defineParameter(Pointer, V.Name,
                         "adppg::getVariableBase(" +
                             std::string(V.Of->isArray() ? "" : "&") + Lvalue +
                             ", sizeof " + Lvalue + ")");
}

std::string FootprintWriter::printMemoryRange(const Term *Base,
                                              const Term *Offset,
                                              const Term *Size) {
  Offset = restrictUnknownOffset(C, Base, Offset);
  std::string Text = printBasePointer(Base);
  const int64_t ElementSize = getElementSize(Base);
  auto ToElements = [&](const Term *ByteCount) {
    return ElementSize ? divideExactly(Builder, ByteCount, ElementSize)
                       : nullptr;
  };
  const Term *First = ToElements(Offset), *Count = ToElements(Size);
  if (!First || !Count) {
    Text = "bytes(" + Text + ")";
    First = Offset;
    Count = Size;
  }
  Text += "[" + print(First);
  if (!Count->equals(1))
    Text += " : " + print(Count);
  return Text + "]";
}

std::string FootprintWriter::printLoadedRange(const Term *Load) {
  auto [Base, Offset] = Builder.split(Load->Operands[0]);
  return printMemoryRange(Base, Offset, Builder.constant(Load->Of->Size));
}

void FootprintWriter::defineCursors(const Effects &Iteration) {
  for (const Term *Cursor : llvm::make_first_range(Iteration.Cursors))
    defineVariable(Cursor, "cursor", "cursor()");
  for (const auto &[Cursor, Sources] : Iteration.Cursors)
    for (const Term *Source : Sources) {
      auto [Base, Offset] = Builder.split(Source);
      std::string Call = "pointsTo(" + DefinedNames[Cursor];
      Call += ", " + printBasePointer(Base);
      addStatement(Call + ", " + print(Offset) + ")");
    }
}

std::string FootprintWriter::printGuard(const FootprintEntry &Entry) {
  std::string Text = Entry.Condition ? print(Entry.Condition) : "";
  for (const Term *Index : Entry.NonEmptyLoops) {
    std::string NonEmptyTest = printCall("hasIterations", Index);
    Text = Text.empty() ? NonEmptyTest : NonEmptyTest + " && (" + Text + ")";
  }
  return Text;
}

void FootprintWriter::emitEntry(const Access &A, const FootprintEntry &Entry) {
  using enum FootprintEntry::EntryKind;
  auto EmitStatement = [&](const std::string &Keyword) {
    const std::string Range =
        printMemoryRange(A.Base, Entry.Offset, Entry.Size);
    const std::string Guard = printGuard(Entry);
    addStatement(Keyword + " " + Range + (Guard.empty() ? "" : " if " + Guard));
  };
  auto EmitMethodCall = [&](const std::string &MethodName,
                            const char *ExtraArguments = "") {
    const std::string Range =
        printMemoryRange(A.Base, Entry.Offset, Entry.Size);
    const std::string Guard = printGuard(Entry);
    emitCall(MethodName + "(" + printEvaluation("evaluateRange", Range) +
             ExtraArguments +
             (Guard.empty()
                  ? ""
                  : ", " + printEvaluation("evaluateInteger", Guard)) +
             ")");
  };
  switch (Entry.Kind) {
  case DiagnosticName:
    return emitCall("setDiagnosticName(" +
                    printStringLiteral(rootVariable(A.Base)->Name) + ")");
  case LoggedAccess:
    return EmitMethodCall("addLoggedAccess");
  case PointerLoad:
    printBasePointer(Entry.LoadedPointer);
    return;
  case Read:
    return EmitStatement("read");
  case Write:
    return EmitStatement("write");
  case Update:
    return EmitStatement("update");
  case ArrayReduction:
    return EmitMethodCall(
        std::string("addArrayReduction<adppg::ReductionOp::") +
        spelling(A.Combines->inMemory().value()) + ", " + A.Of->Spelling + ">");
  case PrivateArray:
    return EmitMethodCall("addPrivateArray", ", false");
  case LastPrivateArray:
    return EmitMethodCall("addPrivateArray", ", true");
  }
}

void FootprintWriter::emitAccesses(llvm::ArrayRef<Access> Accesses,
                                   llvm::ArrayRef<FootprintEntry> Entries) {
  for (const FootprintEntry &Entry : Entries)
    emitEntry(Accesses[Entry.AccessIndex], Entry);
  flushStatements();
}

} // namespace adppg
