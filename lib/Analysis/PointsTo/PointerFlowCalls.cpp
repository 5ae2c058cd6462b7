// The flow of pointers through calls, and what the C library accesses.
#include "Analysis/Effects/Format.h"
#include "PointerFlow.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace adppg {
namespace {

/// Distinguishes the allocations of a wrapper of a wrapper of malloc().
constexpr unsigned MaxContextDepth = 3;

/// The written arguments of \p Call, without the pointer to its callee.
llvm::ArrayRef<const Expr *> getArguments(const Expr &Call) {
  return llvm::ArrayRef(Call.Operands).drop_front(Call.Callee ? 0 : 1);
}

/// How printf uses the arguments after \p Format; nothing if that is not known.
std::optional<FormatUses> parseFormatArgument(const Expr &Format) {
  const Expr &Value = unconverted(Format);
  if (Value.Is != Expr::Kind::Address ||
      Value.Operands[0]->Is != Expr::Kind::String)
    return std::nullopt;
  return parsePrintFormat(
      llvm::StringRef(Value.Operands[0]->Name).split('\0').first);
}

} // namespace

ObjectSet PointerFlow::locateReturnValue() {
  return makeObjectSet(Graph.getObject({.Kind = ObjectKind::ReturnValue,
                                        .Owner = Current.Origin,
                                        .Callee = Current.Callee,
                                        .CallContext = Current.CallContext}));
}

unsigned PointerFlow::getCallContext(const Function &Callee, const Expr &Call) {
  if (!Allocators.contains(&Callee))
    return 0;
  const unsigned Depth = ContextDepths[Current.CallContext];
  if (Depth == MaxContextDepth)
    return Current.CallContext;
  auto [Entry, IsNew] = CallContexts.try_emplace({Current.CallContext, &Call},
                                                 ContextDepths.size());
  if (IsNew)
    ContextDepths.push_back(Depth + 1);
  return Entry->second;
}

ObjectSet PointerFlow::evaluateCall(const Expr &Call) {
  std::vector<ObjectSet> Arguments;
  for (const Expr *Argument : getArguments(Call))
    Arguments.push_back(evaluate(*Argument));
  if (Call.Callee)
    return callFunction(*Call.Callee, Call, Arguments);
  ObjectSet Values;
  for (const ObjectId Target : evaluate(*Call.Operands[0]))
    if (Graph[Target].Kind == ObjectKind::Function)
      Values |= callFunction(*Graph[Target].Callee, Call, Arguments);
    else if (Target == PointsToGraph::UnknownId)
      Values |= callUnknown(Arguments);
  return Values;
}

ObjectSet PointerFlow::callUnknown(ArgumentValues Arguments) {
  for (const ObjectSet &Argument : Arguments)
    Graph.escape(Argument);
  Result.IsComplete = false;
  return makeObjectSet(PointsToGraph::UnknownId);
}

ObjectSet PointerFlow::callFunction(const Function &Callee, const Expr &Call,
                                    ArgumentValues Arguments) {
  if (const std::optional<LibraryFunction> Summary = describeLibrary(Callee))
    return callLibrary(Callee, *Summary, Call, Arguments);
  if (Callee.readsNoMemory() && !Call.Of->HoldsPointer)
    return {};
  ObjectSet Values;
  if (Callee.Body)
    Values = callDefinition(Callee, Call, Arguments);
  if (!Callee.Body || Callee.Weak ||
      (Callee.IsInlineOnly && !Known.isWholeProgram()))
    Values |= callUnknown(Arguments);
  return Values;
}

ObjectSet PointerFlow::callDefinition(const Function &Callee, const Expr &Call,
                                      ArgumentValues Arguments) {
  if (Loop) {
    Result.Callees.insert(&Callee);
    getEffects(Call).CallsLoop |= Known.isRecursive(Callee);
  }
  const llvm::SaveAndRestore InCallee(
      Current, Activation{&Callee, getCallContext(Callee, Call),
                          isInLoopText() ? &Call : Current.Origin});
  Activations.insert(Current);
  for (auto [Index, Argument] : llvm::enumerate(Arguments))
    if (Index < Callee.Parameters.size())
      Graph.store(locateVariable(*Callee.Parameters[Index]), Argument);
    else
      Graph.escape(Argument);
  return Graph.load(locateReturnValue());
}

void PointerFlow::accessArguments(const LibraryFunction &Summary,
                                  const Expr &Call, ArgumentValues Arguments) {
  const llvm::ArrayRef<const Expr *> Written = getArguments(Call);
  std::string Uses;
  for (size_t Index = 0; Uses.size() < Written.size(); ++Index) {
    const char Use = Summary.argument(Index);
    if (Use != 'f' && Use != 'g') {
      Uses += Use;
      continue;
    }
    const std::optional<FormatUses> Format =
        Use == 'f' ? parseFormatArgument(*Written[Index]) : std::nullopt;
    getEffects(Call).IsOrdered |= Use == 'f' && (!Format || Format->ReadsErrno);
    Uses += 'r' + (Format ? Format->Arguments : "");
    Uses.resize(Written.size(), Format ? '-' : 'u');
  }

  ObjectSet CopiedPointers, Destinations;
  for (auto [Use, Argument, Objects] : llvm::zip(Uses, Written, Arguments)) {
    if (!Argument->Of->isPointer() || Argument->Of->Element->IsFile ||
        Use == '-')
      continue;
    const bool IsOneObject =
        Argument->Of->Element->Size > 1 && Summary.ObjectCount == 1;
    const ObjectSet Accessed =
        IsOneObject ? Objects : widenFields(Objects, /*KeepsArrays=*/true);
    recordAccess(Call, Accessed, /*Reads=*/true, Use != 'r' && Use != 'R');
    if (Use == 'R')
      CopiedPointers |= Graph.load(Accessed);
    else if (Use == 'W')
      Destinations |= Accessed;
    else if (Use == 'e')
      Graph.store(Accessed, Arguments.front());
    else if (Use != 'r' && Argument->Of->Element->HoldsPointer)
      Graph.store(Accessed, createObject(Call));
  }
  Graph.store(Destinations, CopiedPointers);
}

void PointerFlow::accessLibraryState(const Function &Callee, const Expr &Call,
                                     ArgumentValues Arguments) {
  const std::string_view Name = libraryName(Callee);
  auto IsAnyOf = [&](std::initializer_list<std::string_view> Names) {
    return llvm::is_contained(Names, Name);
  };
  ObjectSet State;
  if (IsAnyOf({"rand", "srand", "random", "srandom", "drand48", "lrand48",
               "mrand48", "srand48"}) &&
      !Known.namesLibrary("lcong48")) {
    State.set(Graph.getObject({ObjectKind::Generator}));
  } else if (IsAnyOf({"scanf", "getchar"})) {
    State.set(Graph.getObject({ObjectKind::Stream}));
  } else if (IsAnyOf({"fscanf", "fgets", "fread", "getc", "fgetc", "ungetc",
                      "feof", "ferror"})) {
    for (auto [Argument, Objects] : llvm::zip(getArguments(Call), Arguments))
      if (Argument->Of->isPointer() && Argument->Of->Element->IsFile)
        for (const ObjectId Object : Objects) {
          if (Graph[Object].Kind == ObjectKind::Stream)
            State.set(Object);
          else
            getEffects(Call).IsOrdered = true;
        }
  } else {
    getEffects(Call).IsOrdered = true;
  }
  recordAccess(Call, State, /*Reads=*/true, /*Writes=*/true);
}

ObjectSet PointerFlow::callLibrary(const Function &Callee,
                                   const LibraryFunction &Summary,
                                   const Expr &Call, ArgumentValues Arguments) {
  using enum LibraryFunction::Kind;
  if (Summary.ResumesString)
    return callUnknown(Arguments);
  accessArguments(Summary, Call, Arguments);
  if (Loop && Summary.Is == Ordered)
    accessLibraryState(Callee, Call, Arguments);
  NodeEffects &Effects = getEffects(Call);
  Effects.HasOutput |= Summary.Is == Output;
  Effects.Allocates |= Summary.Is == Allocate || Summary.Is == Release;
  Effects.IsOrdered |=
      (Summary.Is == Output && !Known.isResultUnused(Call)) ||
      (Summary.SetsSigngam && Known.namesLibrary("signgam")) ||
      (Summary.UsesRand48Parameters && Known.namesLibrary("lcong48"));

  ObjectSet Values;
  if (Summary.Is == Sort && !Arguments.empty()) {
    for (const ObjectSet &Argument : Arguments.drop_back())
      Values |= widenFields(Argument, /*KeepsArrays=*/true);
    for (const ObjectId Target : Arguments.back())
      if (Graph[Target].Kind == ObjectKind::Function)
        callFunction(*Graph[Target].Callee, Call, {Values, Values});
      else
        callUnknown({Values});
    return Values;
  }
  if (Summary.Is == Release && !Arguments.empty()) {
    // A valid program does not read a block after freeing it, so this write
    // changes nothing that the rest of the loop reads.
    if (Loop)
      getEffects(Call).Writes |= Arguments.front();
    recordAccess(Call, widenFields(Arguments.front(), /*KeepsArrays=*/false),
                 /*Reads=*/Call.Of->isPointer(), /*Writes=*/false);
    Values = Arguments.front();
  }
  if (!Call.Of->isPointer())
    return {};
  if (Summary.Is == Allocate || Summary.Is == Release)
    return Values | createObject(Call);
  if (Summary.Is == Table)
    return makeObjectSet(PointsToGraph::ConstantId);
  const bool PointsIntoFirst =
      (Summary.Is != Ordered || libraryName(Callee) == "fgets") &&
      !Arguments.empty();
  return PointsIntoFirst ? Arguments.front()
                         : makeObjectSet(PointsToGraph::UnknownId);
}

} // namespace adppg
