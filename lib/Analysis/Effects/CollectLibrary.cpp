// The effects of calls of the C library, as its table describes them.
#include "Collector.h"
#include "Format.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

constexpr int64_t LibraryCost = 20;

/// The type of the lvalue whose address \p Argument is, or null.
const Type *getAddressedType(const Expr &Argument) {
  const Expr &Value = unconverted(Argument);
  return Value.Is == Expr::Kind::Address ? Value.Operands[0]->Of : nullptr;
}

/// Whether the letter \p How stands for objects of the pointer's element type.
bool isObjectUse(char How) {
  return llvm::is_contained({'o', 'm', 'e', 'a'}, How);
}

/// What an unknown format may do with \p Argument.
char getWorstCaseUse(const Expr &Argument, bool IsScanFormat) {
  if (!Argument.Of->isPointer())
    return '-';
  // No conversion of printf stores through a plain char or void pointer.
  const Type &Element = *Argument.Of->Element;
  const bool IsOnlyRead =
      Element.Const || !Element.isInteger() || Element.Spelling == "char";
  return IsScanFormat || !IsOnlyRead ? 'u' : 'r';
}

/// A letter for each argument of a call, with its format interpreted.
FormatUses getArgumentUses(const LibraryFunction &Does,
                           llvm::ArrayRef<const Expr *> Written) {
  FormatUses Uses;
  for (auto [Number, Argument] : llvm::enumerate(Written)) {
    const char How = Does.argument(Number);
    if (How != 'f' && How != 'g') {
      Uses.Arguments += How;
      continue;
    }
    Uses.Arguments += 'r';
    const Expr &Value = unconverted(*Argument);
    std::optional<FormatUses> Parsed;
    if (Value.Is == Expr::Kind::Address &&
        Value.Operands[0]->Is == Expr::Kind::String) {
      const llvm::StringRef Format =
          llvm::StringRef(Value.Operands[0]->Name).split('\0').first;
      Parsed = How == 'g' ? parseScanFormat(Format) : parsePrintFormat(Format);
    }
    if (Parsed) {
      Uses.Arguments += Parsed->Arguments;
      Uses.ReadsErrno = Parsed->ReadsErrno;
    } else {
      for (const Expr *Later : Written.drop_front(Number + 1))
        Uses.Arguments += getWorstCaseUse(*Later, How == 'g');
    }
    break;
  }
  Uses.Arguments.resize(Written.size(), '-');
  return Uses;
}

} // namespace

const Type &pointee(const Expr &Argument) {
  const Expr &Value = unconverted(Argument);
  return Value.Of->isPointer() ? *Value.Of->Element : *Argument.Of->Element;
}

void Collector::useArgument(char How, const Expr &Argument, const Term *Pointer,
                            const Term *Bytes) {
  const Type &Element = pointee(Argument);
  const bool Reads = How != 'W' && How != 'o';
  const bool Writes = How != 'r' && How != 'R';
  // A string runs on to its terminator. Only an array's own end bounds it, not
  // that of the element or member at which it starts.
  const Type *Array = getAddressedType(Argument);
  const bool IsString = llvm::is_contained({'r', 'u', 's', 'b'}, How);
  const bool IsBoundedString = IsString && Array && Array->isArray() &&
                               Array->Size > Array->Element->Size;
  const bool Replaces =
      How == 's' || (How == 'b' && Bytes->isConstant() && Bytes->Value > 0);
  if (IsBoundedString) {
    Bytes = sizeOf(*Array);
  } else if (IsString && How != 'b') {
    Bytes = Make.constant(1);
    Pointer = Make.offset(Pointer, Make.unknown());
  } else if (isObjectUse(How)) {
    Bytes = Make.multiply(Bytes, sizeOf(*Argument.Of->Element));
  }
  if (How == 'a')
    Sources[Stored].push_back(Make.getPrivateObject());
  else if (Element.HoldsPointer && Writes && How != 'e')
    Sources[Stored].push_back(Make.unknown());
  if (Writes)
    invalidateCells(Pointer, Bytes);
  if (!Element.HoldsPointer)
    noteByteAccess(Argument, Pointer, Reads && !Replaces, Writes);
  if (Access *A = record(Pointer, Bytes, Argument)) {
    A->Reads = Reads;
    A->Writes = Writes;
    A->Subscripts.clear();
    if (IsBoundedString)
      A->AsString = Replaces ? Access::String::Replaces : Access::String::Uses;
    if (Element.HoldsPointer && Writes) {
      A->Of = &Element;
      noteEscape(Anything);
    }
  }
}

void Collector::useArguments(const LibraryFunction &Does, std::string_view Uses,
                             const Expr &Call,
                             llvm::ArrayRef<const Expr *> Written,
                             Arguments With) {
  const Term *Bytes = Make.constant(1), *Cost = Make.constant(1);
  for (auto [How, Argument] : llvm::zip(Uses, With))
    if (How == 'n' || How == 'l') {
      // As a limit, (size_t)-1 is valid, and must not become a negative size.
      Bytes =
          Make.multiply(Bytes, How == 'l' ? Argument : unwrapped(Argument, 8));
      Cost = Make.multiply(Cost, unwrapped(Argument, 8));
    }
  LoopCost =
      Make.add(LoopCost, Make.apply(Operator::Divide, Cost, Make.constant(8)));

  // A copy into another pointer type keeps track of the pointers that it moves.
  const bool CopiesPointers = Uses == "WRn" && Written[0]->Of->isPointer() &&
                              pointee(*Written[0]).HoldsPointer;
  // The sources are read before the destination is written.
  for (const bool IsSource : {true, false})
    for (auto [How, Argument, Pointer] : llvm::zip(Uses, Written, With)) {
      if (!Argument->Of->isPointer() || Argument->Of->Element->IsFile ||
          How == '-' || IsSource != (How == 'r' || How == 'R'))
        continue;
      if (How == 'R' && pointee(*Argument).HoldsPointer && !CopiesPointers)
        refuse(DiagnosticKind::Unsupported, Call.Range.First,
               "it reads the bytes of a pointer, which differ between ranks");
      if (How == 'e')
        Sources[Stored].push_back(Make.offset(With[0], Make.unknown()));
      const size_t AccessCount = Found.Accesses.size();
      useArgument(How, *Argument, Pointer,
                  isObjectUse(How) ? Make.constant(Does.ObjectCount) : Bytes);
      if (Found.Accesses.size() > AccessCount && Call.Callee &&
          llvm::is_contained({'W', 'R', 'U'}, How) &&
          llvm::is_contained(Uses, 'n') && !llvm::is_contained(Uses, 'l'))
        Found.Accesses.back().SizedCall = &Call;
    }
}

const Term *Collector::callComparator(const Function &F, const Expr &E,
                                      llvm::ArrayRef<const Expr *> Written,
                                      Arguments With) {
  // The last arguments are the array, its length, the element size and the
  // comparator. A key may precede them.
  const size_t ArrayIndex = With.size() - 4;
  auto GetAnyElement = [&] {
    const Term *Subscript =
        Make.within(Make.unknown(), unwrapped(With[ArrayIndex + 1], 8));
    return Make.offset(With[ArrayIndex],
                       Make.multiply(Subscript, With[ArrayIndex + 2]));
  };
  LoopCost = Make.unknown();
  if (With.back()->Is != Term::Kind::Function) {
    refuse(DiagnosticKind::Call, E.Range.First,
           "it calls '" + F.Name +
               "' with a comparator that is not known before the loop runs",
           true);
    return anyValue(*E.Of);
  }
  const Function &Comparator = *With.back()->Callee;
  const VariableSet Assigned =
      Comparator.Body ? C.Known.assignedBy(*Comparator.Body) : VariableSet();
  forgetStatics(Assigned);
  Now.Cells.clear();
  branch(
      Make.truth(Make.unknown()),
      [&] {
        return callFunction(
            Comparator, E, {Written[0], Written[ArrayIndex]},
            {ArrayIndex ? With[0] : GetAnyElement(), GetAnyElement()});
      },
      [] { return nullptr; });
  forgetStatics(Assigned);
  Now.Cells.clear();
  return E.Of->isPointer() ? GetAnyElement() : anyValue(*E.Of);
}

void Collector::useVariableArguments(llvm::ArrayRef<const Expr *> Written,
                                     Arguments With) {
  for (auto [Argument, Pointer] : llvm::zip(Written, With))
    if (const char How = getWorstCaseUse(*Argument, /*IsScanFormat=*/false);
        How != '-')
      useArgument(How, *Argument, Pointer, Make.constant(1));
}

/// Freeing a block conflicts with every use of it, as a write would.
void Collector::releaseBlock(const Expr &Call, const Term *Pointer) {
  if (Access *A = record(Make.offset(Pointer, Make.unknown()), Make.constant(1),
                         Call)) {
    A->Frees = A->Reads = A->Writes = true;
    A->Subscripts.clear();
    // The block that realloc returns has this one's pointers.
    const Type &Element = pointee(*Call.Operands.front());
    if (Call.Of->isPointer() && (Element.HoldsPointer || Element.Size == 0))
      Sources[Stored].push_back(
          Make.loaded(Make.offset(Pointer, Make.unknown()), *Call.Of));
  }
}

const Term *Collector::callLibrary(const Function &F,
                                   const LibraryFunction &Does, const Expr &E,
                                   llvm::ArrayRef<const Expr *> Written,
                                   Arguments With) {
  using enum LibraryFunction::Kind;
  auto Refuse = [&](const char *Why, bool HidesEffects = false) {
    refuse(DiagnosticKind::Call, E.Range.First,
           "it calls '" + F.Name + "'" + Why, HidesEffects);
  };
  Operations += LibraryCost;
  for (auto [Argument, Pointer] : llvm::zip(Written, With))
    if (Argument->Of->isPointer() && Argument->Of->Element->IsFile &&
        Pointer->Is != Term::Kind::Stream && Pointer->Is != Term::Kind::Entry)
      Refuse(" on a stream that is not in a variable from before the loop");
  const FormatUses Uses = getArgumentUses(Does, Written);
  useArguments(Does, Uses.Arguments, E, Written, With);

  Found.SetsErrno |= Does.maySetErrno();
  Found.SetsSigngam |= Does.SetsSigngam;
  Found.HasOutput |= Does.Is == Output || Does.ReportsError;
  Found.Exits |= Does.Is == Exit;
  Found.Aborts |= Does.Is == Abort;
  if (Does.Is == Ordered)
    Refuse(", whose calls must execute sequentially");
  if (Does.ReportsError && Found.Index) {
    ErrorReports.push_back({std::move(Found.Obstacles.back()), Now.Path});
    Found.Obstacles.pop_back();
  }
  if (Does.Is == Exit || Does.Is == Abort)
    std::erase_if(ErrorReports, [&](const ErrorReport &Report) {
      return llvm::all_of(Now.Path, [&](const Term *Condition) {
        return llvm::is_contained(Report.Path, Condition);
      });
    });
  if (Does.TakesArgumentList && !isPrivate(With.back()))
    Refuse(" with the arguments of a call that started before the loop", true);
  if (Uses.ReadsErrno)
    Refuse(" with %m, which prints the errno of earlier iterations");
  if (Does.SetsSigngam && C.Known.namesLibrary("signgam"))
    Refuse(", and the program reads signgam; call lgamma_r instead");
  if (Does.Is == Output && !C.Known.isResultUnused(E))
    Refuse(" and uses its result, which is not known until the output of the "
           "earlier iterations is written; test ferror after the loop instead");
  if (Does.UsesRand48Parameters && C.Known.namesLibrary("lcong48"))
    Refuse(", and the program changes its parameters with lcong48");
  if (Does.Is == Sort && With.size() == Does.Arguments.size())
    return callComparator(F, E, Written, With);
  if (Does.ResumesString && With.size() == Does.Arguments.size()) {
    if (!isPrivate(With.back()))
      Refuse(" with a save pointer that is declared outside the loop", true);
    useArgument('u', *Written[0], Stored, Make.constant(1));
    return Stored;
  }
  // Only an iteration can free a block that another one uses.
  if (Does.Is == Release && Found.Index && !With.empty())
    releaseBlock(E, With[0]);

  if (!E.Of->isPointer())
    return anyValue(*E.Of);
  if (Does.Is == Allocate)
    return Make.getPrivateObject();
  if (Does.Is == Release) {
    // The new block has the old one's contents. Outside an iteration, the
    // runtime has gathered those.
    return With.empty() || !isPrivate(With[0])
               ? Make.special(Term::Kind::Private)
               : With[0];
  }
  bool IntoFirst = Does.Is == Pure || libraryName(F) == "fgets";
  return IntoFirst && !With.empty() ? Make.offset(With[0], Make.unknown())
                                    : Make.special(Term::Kind::ReadOnly);
}

} // namespace adppg
