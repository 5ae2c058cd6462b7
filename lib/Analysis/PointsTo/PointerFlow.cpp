#include "PointerFlow.h"

#include "adppg/Program/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace adppg {
namespace {

const Stmt &getLastStmt(const Stmt &S) {
  return S.Is == Stmt::Kind::Compound && !S.Children.empty()
             ? getLastStmt(*S.Children.back())
             : S;
}

/// Whether \p S is a call of exit() or abort(), or of a function that ends in
/// one and has no other way out.
bool terminatesProgram(const Facts &Known, const Stmt &S) {
  if (S.Is != Stmt::Kind::Expression || S.Value->Is != Expr::Kind::Call ||
      !S.Value->Callee)
    return false;
  const Function &Callee = *S.Value->Callee;
  if (const std::optional<LibraryFunction> Summary = describeLibrary(Callee))
    return Summary->Is == LibraryFunction::Kind::Exit ||
           Summary->Is == LibraryFunction::Kind::Abort;
  return Callee.Body && !Callee.Weak && !Known.isRecursive(Callee) &&
         !containsStmt(*Callee.Body,
                       [](const Stmt &Inner) {
                         return Inner.Is == Stmt::Kind::Return;
                       }) &&
         terminatesProgram(Known, getLastStmt(*Callee.Body));
}

bool returnsAllocation(const Facts &Known, const Function &F) {
  auto ReturnsPointer = [](const Stmt &S) {
    return S.Is == Stmt::Kind::Return && S.Value && S.Value->Of->HoldsPointer;
  };
  auto Allocates = [](const Function *Callee) {
    const std::optional<LibraryFunction> Summary = describeLibrary(*Callee);
    return Summary && (Summary->Is == LibraryFunction::Kind::Allocate ||
                       Summary->Is == LibraryFunction::Kind::Release);
  };
  return F.Body && containsStmt(*F.Body, ReturnsPointer) &&
         llvm::any_of(Known.reachable(F), Allocates);
}

bool isStreamPointer(const Type &T) {
  return T.isPointer() && T.Element->IsFile;
}

} // namespace

std::vector<const Expr *> getConditions(const Stmt &Loop) {
  return Loop.Value ? flatten(*Loop.Value, Operator::And)
                    : std::vector<const Expr *>();
}

bool leavesLoop(const Stmt &Jump, const Stmt &Loop) {
  return Jump.Is == Stmt::Kind::Return ||
         (Jump.Is == Stmt::Kind::Break && Jump.Target == &Loop) ||
         (Jump.Is == Stmt::Kind::Goto && !encloses(Loop, *Jump.Target));
}

void PointerFlow::iterateToFixedPoint(llvm::function_ref<void()> VisitRoots) {
  for (unsigned Version = ~0U;
       std::exchange(Version, Graph.getVersion()) != Graph.getVersion();) {
    Current = {};
    VisitRoots();
    // Each visit may append activations.
    for (size_t Index = 0; Index < Activations.size();) {
      Current = Activations[Index++];
      visitStmt(*Current.Callee->Body);
    }
  }
}

PointsToGraph PointerFlow::solveFile(const Program &Code) && {
  for (const Function &F : Code.Functions) {
    if (F.Body)
      Activations.insert({&F});
    if (returnsAllocation(Known, F))
      Allocators.insert(&F);
  }
  // The analysis of a loop starts from the variables of context 0.
  for (const Block &B : Code.Blocks)
    Allocators.erase(B.In);

  const bool IsLinkedAlone = Known.isWholeProgram();
  const ObjectSet Unknown = makeObjectSet(PointsToGraph::UnknownId);
  iterateToFixedPoint([&] {
    for (const Variable &V : Code.Variables) {
      if (V.Stored != Variable::Storage::Automatic && V.Initial)
        Graph.store(locateVariable(V), evaluate(*V.Initial));
      if (V.InSystemHeader || V.HasCleanup || (V.External && !IsLinkedAlone))
        Graph.escape(locateVariable(V));
    }
    for (const Function &F : Code.Functions) {
      const bool IsCalledExternally =
          (F.External && !IsLinkedAlone) || F.Name == "main" ||
          F.RunsByItself ||
          Graph.hasEscaped(
              Graph.getObject({.Kind = ObjectKind::Function, .Callee = &F}));
      if (!F.Body || !IsCalledExternally)
        continue;
      const llvm::SaveAndRestore InCallee(Current, Activation{&F});
      for (const Variable *Parameter : F.Parameters)
        if (Parameter->Of->HoldsPointer)
          Graph.store(locateVariable(*Parameter), Unknown);
      Graph.escape(locateReturnValue());
    }
  });
  return std::move(Graph);
}

LoopAccesses PointerFlow::solveLoop(const Function &Owner, const Stmt &Root,
                                    const CopiedData &Copied) && {
  Loop = &Root;
  Copies = &Copied;
  iterateToFixedPoint([&] {
    visitStmt(*Root.Body);
    forEachOwnExpr(Root, [&](const Expr &E) { evaluate(E); });
  });
  Result.IsComplete &= !Result.Callees.contains(&Owner);
  return std::move(Result);
}

bool PointerFlow::isExitBranch(const Stmt &Branch) const {
  if (!Loop || (Current.Callee && Current.Callee->InOtherFile))
    return false;
  const Stmt &Last = getLastStmt(Branch);
  auto IsExit = [&](const Stmt &S) {
    return isInLoopText() && leavesLoop(S, *Loop);
  };
  auto ResumesLoop = [&](const Stmt &S) {
    return !IsExit(S) &&
           (S.Is == Stmt::Kind::Return || S.Is == Stmt::Kind::Label ||
            S.Is == Stmt::Kind::Case ||
            (S.Target && !encloses(Branch, *S.Target)));
  };
  // The library's table describes the lone call in an assertion.
  const bool IsLibraryCall = &Last == &Branch && Last.Value &&
                             Last.Is == Stmt::Kind::Expression &&
                             Last.Value->Callee && !Last.Value->Callee->Body;
  return (IsExit(Last) || terminatesProgram(Known, Last)) && !IsLibraryCall &&
         !containsStmt(Branch, ResumesLoop);
}

void PointerFlow::visitDeclaration(const Stmt &S) {
  for (const Variable *V : S.Declared) {
    Result.IsComplete &= !V->HasCleanup;
    if (V->Initial && V->Stored == Variable::Storage::Automatic)
      Graph.store(locateVariable(*V), evaluate(*V->Initial));
    else if (isInLoopText())
      locateVariable(*V);
  }
}

void PointerFlow::visitStmt(const Stmt &S) {
  for (const Type *Array : S.Bounds)
    if (Array->Length)
      evaluate(*Array->Length);
  visitDeclaration(S);
  for (const Expr *Operand : S.Operands)
    Graph.escape(evaluate(*Operand));
  Result.IsComplete &= S.Is != Stmt::Kind::Opaque;
  if (S.Step)
    evaluate(*S.Step);
  if (S.Value) {
    const ObjectSet Value = evaluate(*S.Value);
    if (S.Is == Stmt::Kind::Return && Current.Callee)
      Graph.store(locateReturnValue(), Value);
  }
  if (Current.Origin &&
      ((S.isLoop() && !runsOnce(S)) || S.Is == Stmt::Kind::Goto))
    getEffects(*Current.Origin).CallsLoop = true;
  forEachChild(S, [&](const Stmt &Child) {
    if (S.Is == Stmt::Kind::If && isExitBranch(Child))
      Result.ExitBranches.insert(&Child);
    else
      visitStmt(Child);
  });
}

NodeEffects &PointerFlow::getEffects(const Expr &Node) {
  // Outside a loop, one entry absorbs everything.
  return Result.Nodes[isInLoopText() ? &Node : Current.Origin];
}

void PointerFlow::recordAccess(const Expr &Node, const ObjectSet &Objects,
                               bool Reads, bool Writes) {
  if (!Loop)
    return;
  if (Reads)
    getEffects(Node).Reads |= Objects;
  if (Writes) {
    getEffects(Node).Writes |= Objects;
    Result.Writes |= Objects;
  }
}

ObjectSet PointerFlow::locateVariable(const Variable &V) {
  const bool IsAutomatic = V.Stored == Variable::Storage::Automatic;
  if (IsAutomatic && Current.Origin)
    return makeObjectSet(Graph.getObject(
        {.Kind = ObjectKind::Temporary, .Var = &V, .Owner = Current.Origin}));
  ObjectSet Shared = makeObjectSet(
      Graph.getObject({.Kind = ObjectKind::Shared,
                       .Var = &V,
                       .CallContext = IsAutomatic ? Current.CallContext : 0}));
  if (!isInLoopText())
    return Shared;
  const Stmt *Declaration = Known.declaration(V);
  const bool IsInBody = IsAutomatic && Declaration &&
                        Declaration != Loop->Init &&
                        encloses(*Loop, *Declaration);
  if (!IsInBody && !Copies->Variables.contains(&V))
    return Shared;
  const ObjectId Copy = Graph.getObject({ObjectKind::Private, &V});
  if (!IsInBody && !Copies->DeadOnEntry.contains(&V))
    Graph.addOriginals(Copy, Shared);
  return makeObjectSet(Copy);
}

ObjectSet PointerFlow::createObject(const Expr &Site) {
  ObjectSet Object = makeObjectSet(Graph.getObject(
      Loop ? MemoryObject{.Kind = ObjectKind::Temporary,
                          .Site = &Site,
                          .Owner = isInLoopText() ? &Site : Current.Origin}
           : MemoryObject{.Kind = ObjectKind::Shared,
                          .Site = &Site,
                          .CallContext = Current.CallContext}));
  recordAccess(Site, Object, /*Reads=*/false, /*Writes=*/true);
  return Object;
}

ObjectSet PointerFlow::widenFields(const ObjectSet &Objects, bool KeepsArrays) {
  ObjectSet Widened;
  for (const ObjectId Object : Objects) {
    const MemoryObject &Target = Graph[Object];
    const bool StaysInField =
        KeepsArrays && Target.Field && Target.Field->IsArray;
    if (!StaysInField && Target.Kind == ObjectKind::Element)
      Result.OverrunElements.insert(Target.Site);
    Widened.set(StaysInField ? Object : Graph.getRoot(Object));
  }
  return Widened;
}

ObjectSet PointerFlow::locateMember(const Expr &Member) {
  const Type &Record = *Member.Operands[0]->Of;
  const ObjectSet Records = locate(*Member.Operands[0]);
  // An array of at most one element may extend beyond its struct.
  if (Member.Of->isArray() && Member.Bytes <= Member.Of->Element->Size)
    return widenFields(Records, /*KeepsArrays=*/false);
  const FieldRange Field =
      Record.IsUnion
          ? FieldRange{Record.Size, 0, Record.Size, true}
          : FieldRange{Record.Size, Member.Value, Member.Value + Member.Bytes,
                       Member.Of->isAggregate()};
  ObjectSet Fields;
  for (const ObjectId Object : Records)
    Fields.set(Graph.getField(Object, Field));
  return Fields;
}

ObjectSet PointerFlow::locate(const Expr &Lvalue) {
  switch (Lvalue.Is) {
  case Expr::Kind::Variable:
    return locateVariable(*Lvalue.Var);
  case Expr::Kind::String:
    return makeObjectSet(PointsToGraph::ConstantId);
  case Expr::Kind::Dereference:
    return evaluate(*Lvalue.Operands[0]);
  case Expr::Kind::Member:
    return locateMember(Lvalue);
  default: {
    // A compound literal, or the struct that a call or an assignment yields.
    ObjectSet Values;
    if (Lvalue.Is != Expr::Kind::CompoundLiteral)
      Values = evaluate(Lvalue);
    else
      for (const Expr *Operand : Lvalue.Operands)
        Values |= evaluate(*Operand);
    ObjectSet Object = createObject(Lvalue);
    Graph.store(Object, Values);
    return Object;
  }
  }
}

ObjectSet PointerFlow::evaluateLoad(const Expr &E) {
  const Expr &Lvalue = *E.Operands[0];
  const Variable *V = Lvalue.Var;
  const ObjectSet Locations = locate(Lvalue);
  recordAccess(E, Locations, /*Reads=*/true, /*Writes=*/false);
  if (Loop && V && isStreamPointer(*V->Of) &&
      Graph[*Locations.begin()].Kind == ObjectKind::Shared)
    return makeObjectSet(Graph.getObject({ObjectKind::Stream, V}));
  return E.Of->Is == Type::Kind::Floating ? ObjectSet() : Graph.load(Locations);
}

ObjectSet PointerFlow::evaluateAssignment(const Expr &E) {
  const bool IsUpdate = E.Op != Operator::None;
  ObjectSet Value = evaluate(*E.Operands[1]);
  const ObjectSet Locations = locate(*E.Operands[0]);
  recordAccess(E, Locations, IsUpdate, /*Writes=*/true);
  if (IsUpdate && E.Of->isPointer())
    Value = widenFields(Graph.load(Locations), /*KeepsArrays=*/true);
  Graph.store(Locations, Value);
  return Value;
}

ObjectSet PointerFlow::evaluateBinary(const Expr &E) {
  ObjectSet Left = evaluate(*E.Operands[0]), Right = evaluate(*E.Operands[1]);
  if (E.Op == Operator::Comma)
    return Right;
  if (E.Of->isPointer())
    return widenFields(Left, /*KeepsArrays=*/true);
  if (Loop && E.Operands[0]->Of->isPointer() && E.Op != Operator::And &&
      E.Op != Operator::Or && !Left.empty() && !Right.empty()) {
    // A copy compares unequal to its original.
    auto HasCopy = [&](const ObjectSet &Objects, bool IsCopy) {
      return llvm::any_of(Objects, [&](ObjectId Object) {
        return Graph[Object].isCopy() == IsCopy;
      });
    };
    getEffects(E).IsOrdered |= (HasCopy(Left, true) && HasCopy(Right, false)) ||
                               (HasCopy(Left, false) && HasCopy(Right, true));
  }
  return {};
}

ObjectSet PointerFlow::evaluateConversion(const Expr &E) {
  for (const Expr *Length : llvm::drop_begin(E.Operands))
    evaluate(*Length);
  const Type &From = *E.Operands[0]->Of, &To = *E.Of;
  ObjectSet Value = evaluate(*E.Operands[0]);
  if (From.isPointer() && To.isPointer()) {
    const bool KeepsPointee = From.Element->Is == To.Element->Is &&
                              From.Element->Size == To.Element->Size;
    return KeepsPointee
               ? Value
               : widenFields(Value, To.Element->Is != Type::Kind::Record);
  }
  if (To.isPointer())
    return makeObjectSet(PointsToGraph::UnknownId);
  if (From.isPointer() && To.Is == Type::Kind::Integer) {
    Graph.escape(Value);
    getEffects(E).IsOrdered = true;
  }
  return From.isPointer() ? ObjectSet() : Value;
}

ObjectSet PointerFlow::evaluateNode(const Expr &E) {
  using enum Expr::Kind;
  switch (E.Is) {
  case Function:
    return makeObjectSet(
        Graph.getObject({.Kind = ObjectKind::Function, .Callee = E.Callee}));
  case Variable:
  case String:
  case Dereference:
  case CompoundLiteral:
    return Graph.load(locate(E));
  case Member: {
    const ObjectSet Locations = locate(E);
    recordAccess(E, Locations, /*Reads=*/true, /*Writes=*/false);
    return Graph.load(Locations);
  }
  case Load:
    return evaluateLoad(E);
  case Address: {
    ObjectSet Objects;
    const Type &Target = *E.Operands[0]->Of;
    // Subscripts stay inside the row that an element stands for.
    for (const ObjectId Object : locate(*E.Operands[0]))
      Objects.set(Target.isArray() && Graph[Object].Kind == ObjectKind::Element
                      ? Graph.getField(Object, {.End = 1, .IsArray = true})
                      : Object);
    return Objects;
  }
  case Convert:
    return evaluateConversion(E);
  case Binary:
    return evaluateBinary(E);
  case Assign:
    return evaluateAssignment(E);
  case Call:
    return evaluateCall(E);
  case Statements: {
    visitStmt(*E.Body);
    const Stmt *Last =
        E.Body->Children.empty() ? nullptr : E.Body->Children.back();
    return Last && Last->Is == Stmt::Kind::Expression ? evaluate(*Last->Value)
                                                      : ObjectSet();
  }
  default:
    break;
  }
  ObjectSet Values;
  for (auto [Index, Operand] : llvm::enumerate(E.Operands)) {
    const ObjectSet Value = evaluate(*Operand);
    if (E.Is != Conditional || Index > 0 || E.Operands.size() == 2)
      Values |= Value;
  }
  if (E.Is == Opaque)
    return callUnknown({Values});
  return E.Is == Conditional || E.Is == Initializers ? Values : ObjectSet();
}

ObjectSet PointerFlow::evaluate(const Expr &E) {
  ObjectSet Values = evaluateNode(E);
  if (!Loop)
    return Values;
  if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign ||
      E.Is == Expr::Kind::Address) {
    const Variable *V = enclosingVariable(*E.Operands[0]);
    getEffects(E).IsOrdered |=
        E.Operands[0]->Of->Volatile ||
        (V && (V->Stored == Variable::Storage::ThreadLocal ||
               (V->InSystemHeader && !isStreamPointer(*V->Of))));
  }
  if (!isInLoopText())
    return Values;
  if (const Expr *First = Copies->Elements.lookup(&E)) {
    const ObjectId Copy =
        Graph.getObject({.Kind = ObjectKind::Element, .Site = First});
    Graph.addOriginals(Copy, Values);
    Values = makeObjectSet(Copy);
  }
  getEffects(E).Values |= Values;
  return Values;
}

PointsToGraph analyzePointers(const Program &Code, const Facts &Known) {
  return PointerFlow(Known, {}).solveFile(Code);
}

LoopAccesses analyzeLoopAccesses(const PointsToGraph &WholeFile,
                                 const Facts &Known, const Function &Owner,
                                 const Stmt &Loop, const CopiedData &Copies) {
  return PointerFlow(Known, WholeFile).solveLoop(Owner, Loop, Copies);
}

} // namespace adppg
