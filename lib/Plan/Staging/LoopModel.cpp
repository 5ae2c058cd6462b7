#include "LoopModel.h"

#include "adppg/Analysis/Effects.h"

#include "llvm/ADT/SetOperations.h"

namespace adppg {
namespace {
using ObjectKind = MemoryObject::ObjectKind;

bool isCopyable(const Type &T) {
  return T.Size > 0 && T.Size <= MaxCopiedObjectBytes && !T.Volatile &&
         !T.IsFile && !(T.isPointer() && T.Element->Length);
}

VariableSet findNamedVariables(const Expr &Root) {
  VariableSet Named;
  forEachExpr(Root, [&](const Expr &E) {
    if (E.Var)
      Named.insert(E.Var);
  });
  return Named;
}

bool namesVariable(const Stmt &S, const Variable &V) {
  bool IsNamed = false;
  forEachExpr(S, [&](const Expr &E) { IsNamed |= E.Var == &V; });
  return IsNamed;
}

/// Whether \p S assigns \p V before any other use of it.
bool assignsFirst(const Stmt &S, const Variable &V) {
  if (S.Is == Stmt::Kind::Compound) {
    const auto First = llvm::find_if(S.Children, [&](const Stmt *Child) {
      return namesVariable(*Child, V);
    });
    return First != S.Children.end() && assignsFirst(**First, V);
  }
  if (S.Is == Stmt::Kind::For)
    return S.Init && assignsFirst(*S.Init, V);
  return S.Is == Stmt::Kind::Expression && S.Value->Is == Expr::Kind::Assign &&
         S.Value->Op == Operator::None && S.Value->Operands[0]->Var == &V &&
         !findNamedVariables(*S.Value->Operands[1]).contains(&V);
}

/// The array or pointer variable through which \p Lvalue is reached, or null.
const Variable *findBaseVariable(const Expr &Lvalue) {
  return Lvalue.Var || Lvalue.Operands.empty()
             ? Lvalue.Var
             : findBaseVariable(*Lvalue.Operands[0]);
}

/// The pointer that \p Lvalue dereferences last, or null.
const Expr *findPointer(const Expr &Lvalue) {
  if (Lvalue.Is == Expr::Kind::Member)
    return findPointer(*Lvalue.Operands[0]);
  return Lvalue.Is == Expr::Kind::Dereference ? Lvalue.Operands[0] : nullptr;
}

} // namespace

LoopModel::LoopModel(const Context &C, const PointsToGraph &WholeFile,
                     const Function &Owner, const Stmt &Loop,
                     bool CopiesElements)
    : C(C), Owner(Owner), Loop(Loop) {
  auto Analyze = [&] {
    Accesses = analyzeLoopAccesses(WholeFile, C.Known, Owner, Loop, Copies);
  };
  chooseVariables();
  Analyze();
  if (!Accesses.IsComplete)
    return;
  dropUnwrittenVariables();
  Analyze();
  if (CopiesElements) {
    chooseElements();
    do
      Analyze();
    while (dropOverrunElements());
  }
  auto RecordCopy = [&](const Variable *V) {
    VariableCopies[V] = Accesses.Graph.getObject({ObjectKind::Private, V});
  };
  llvm::for_each(Copies.Variables, RecordCopy);
  forEachStmt(Loop, [&](const Stmt &S) {
    for (const Variable *V : S.Declared)
      if (isInBody(*V))
        RecordCopy(V);
  });
  findUnpredictableLoads();
}

void LoopModel::forEachNode(const Stmt &Root, ExprVisitor Visit) const {
  if (isExitBranch(Root))
    return;
  forEachOwnExpr(Root, [&](const Expr &E) { forEachExpr(E, Visit); });
  forEachChild(Root, [&](const Stmt &Child) { forEachNode(Child, Visit); });
}

void LoopModel::forEachNode(ExprVisitor Visit) const {
  forEachNode(*Loop.Body, Visit);
  for (const Expr *Clause : {Loop.Step, Loop.Value})
    if (Clause)
      forEachExpr(*Clause, Visit);
}

bool LoopModel::isCostly(const Stmt &S) const {
  if (isExitBranch(S))
    return false;
  bool IsCostly = S.isLoop() && !runsOnce(S);
  forEachOwnExpr(S, [&](const Expr &Root) {
    forEachExpr(Root,
                [&](const Expr &E) { IsCostly |= getEffects(E).CallsLoop; });
  });
  forEachChild(S, [&](const Stmt &Child) { IsCostly |= isCostly(Child); });
  return IsCostly;
}

bool LoopModel::isInBody(const Variable &V) const {
  const Stmt *Declaration = C.Known.declaration(V);
  return V.Stored == Variable::Storage::Automatic && Declaration &&
         Declaration != Loop.Init && encloses(Loop, *Declaration);
}

bool LoopModel::namesIterationVariable(const Expr &E) const {
  return llvm::any_of(findNamedVariables(E), [&](const Variable *V) {
    return (AssignedVariables.contains(V) || isInBody(*V)) &&
           !InnerIndices.contains(V);
  });
}

void LoopModel::chooseVariables() {
  AssignedVariables = C.Known.assignedInRound(Loop);
  forEachStmt(*Loop.Body, [&](const Stmt &S) {
    if (S.Is == Stmt::Kind::For && S.Step)
      InnerIndices.set_union(C.Known.assignedBy(*S.Step));
  });
  // Each iteration has its own part of such an array.
  VariableSet PartitionedArrays;
  forEachNode([&](const Expr &E) {
    if (E.Is == Expr::Kind::Binary && E.Of->isPointer() &&
        namesIterationVariable(*E.Operands[1]))
      PartitionedArrays.insert(enclosingVariable(E));
  });
  forEachNode([&](const Expr &E) {
    const Variable *V = E.Var;
    if (!V || isInBody(*V) || !isCopyable(*V->Of) || V->InSystemHeader ||
        V->Stored == Variable::Storage::ThreadLocal ||
        PartitionedArrays.contains(V) || !Copies.Variables.insert(V))
      return;
    if (V->Stored == Variable::Storage::Automatic && !C.Known.escapes(*V) &&
        assignsFirst(*Loop.Body, *V) &&
        !containsStmt(*Loop.Body, [](const Stmt &S) {
          return S.Is == Stmt::Kind::Continue;
        }))
      Copies.DeadOnEntry.insert(V);
  });
}

void LoopModel::dropUnwrittenVariables() {
  VariableSet Written;
  for (const ObjectId Object : Accesses.Writes)
    Written.insert(getGraph()[Object].Var);
  Copies.Variables.remove_if(
      [&](const Variable *V) { return !Written.contains(V); });
}

bool LoopModel::isElementPointer(const Expr &Pointer) const {
  if (!Pointer.Of->isPointer() || !isCopyable(*Pointer.Of->Element))
    return false;
  // The generated code evaluates it where the program may not.
  bool IsSafe = true;
  forEachExpr(Pointer, [&](const Expr &E) {
    IsSafe &= E.Is != Expr::Kind::Call && E.Is != Expr::Kind::Assign &&
              !E.Body && !isTrappingDivision(E) &&
              (E.Is != Expr::Kind::Load || E.Operands[0]->Var) &&
              !InnerIndices.contains(E.Var);
  });
  const ObjectSet &Targets = getEffects(Pointer).Values;
  return IsSafe && getCopies(Targets).empty() &&
         getGraph().mayAlias(Targets, Accesses.Writes);
}

void LoopModel::chooseElements() {
  std::vector<const Expr *> FirstPointers;
  auto AddPointer = [&](const Expr &Pointer) {
    if (!isElementPointer(Pointer))
      return;
    auto Same = llvm::find_if(FirstPointers, [&](const Expr *First) {
      return sameExpr(*First, Pointer);
    });
    Copies.Elements[&Pointer] = Same != FirstPointers.end()
                                    ? *Same
                                    : FirstPointers.emplace_back(&Pointer);
  };
  auto AddLvalue = [&](const Expr &Lvalue) {
    const Expr *Pointer = findPointer(Lvalue);
    // Of `a[i][j]` or `p->a[j]`, the element is the enclosing object.
    while (Pointer && isSubscriptAddress(*Pointer) &&
           Pointer->Operands[0]->Is == Expr::Kind::Address &&
           findPointer(*Pointer->Operands[0]->Operands[0]) &&
           !namesIterationVariable(*Pointer->Operands[1]))
      Pointer = findPointer(*Pointer->Operands[0]->Operands[0]);
    if (!Pointer)
      return;
    const bool IsSubscript =
        isSubscriptAddress(*Pointer) && Pointer->Op == Operator::Add &&
        C.File.text({Pointer->Range.Last, Pointer->Range.Last}) == "]" &&
        C.File.isBefore(Pointer->Operands[0]->Range.Last,
                        Pointer->Operands[1]->Range.First) &&
        C.File.isBefore(Pointer->Operands[1]->Range.Last, Pointer->Range.Last);
    if (IsSubscript ? namesIterationVariable(*Pointer->Operands[1])
                    : Pointer->Is == Expr::Kind::Load)
      AddPointer(*Pointer);
  };
  forEachNode([&](const Expr &E) {
    if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign)
      AddLvalue(*E.Operands[0]);
    if (E.Is != Expr::Kind::Call)
      return;
    for (const Expr *Argument : E.Operands) {
      const Expr &Value = unconverted(*Argument);
      if (Value.Is == Expr::Kind::Address)
        AddLvalue(*Value.Operands[0]);
      else if (Value.Is == Expr::Kind::Load && Value.Of->isPointer() &&
               Argument->Of->isPointer() && E.Callee && E.Callee->Body &&
               Argument->Of->Element->Size == Value.Of->Element->Size)
        AddPointer(Value);
    }
  });
}

bool LoopModel::dropOverrunElements() {
  std::vector<const Expr *> Dropped;
  for (const auto &[Pointer, First] : Copies.Elements)
    if (Accesses.OverrunElements.contains(First))
      Dropped.push_back(Pointer);
  for (const Expr *Pointer : Dropped)
    Copies.Elements.erase(Pointer);
  return !Dropped.empty();
}

bool LoopModel::isLikelyDependence(const Expr &Store, const Expr &Load) const {
  const Expr &Written = *Store.Operands[0], &Read = *Load.Operands[0];
  if (findBaseVariable(Written) != findBaseVariable(Read) ||
      !getGraph().mayAlias(getEffects(Store).Writes, getEffects(Load).Reads))
    return false;
  if (!sameExpr(Written, Read))
    // An append in place, `a[count++] = a[i]`, stays behind the loads.
    return llvm::set_is_subset(findNamedVariables(Written),
                               findNamedVariables(Read));
  return getCopies(getEffects(Load).Reads).empty() &&
         (!namesIterationVariable(Read) ||
          C.File.isBefore(Store.Range.Last, Load.Range.First));
}

void LoopModel::findUnpredictableLoads() {
  // A store in a branch may be rare enough for most predictions to hold.
  llvm::DenseSet<const Expr *> ConditionalNodes;
  forEachStmt(*Loop.Body, [&](const Stmt &S) {
    if (S.Is == Stmt::Kind::If && !S.Else && !isCostly(*S.Body))
      forEachExpr(*S.Body, [&](const Expr &E) { ConditionalNodes.insert(&E); });
  });
  std::vector<const Expr *> Loads, Stores;
  forEachNode([&](const Expr &E) {
    if (E.Is != Expr::Kind::Load &&
        (E.Is != Expr::Kind::Assign || ConditionalNodes.contains(&E)))
      return;
    const Variable *Enclosing = enclosingVariable(*E.Operands[0]);
    if (!Enclosing || !findCopy(*Enclosing))
      (E.Is == Expr::Kind::Load ? Loads : Stores).push_back(&E);
  });
  for (const Expr *Load : Loads)
    if (llvm::any_of(Stores, [&](const Expr *Store) {
          return isLikelyDependence(*Store, *Load);
        }))
      UnpredictableLoads.insert(Load);
}

std::optional<ObjectId> LoopModel::findCopy(const Variable &V) const {
  auto Found = VariableCopies.find(&V);
  return Found == VariableCopies.end() ? std::nullopt
                                       : std::optional(Found->second);
}

ObjectSet LoopModel::getCopies(const ObjectSet &Objects) const {
  ObjectSet Found;
  for (const ObjectId Object : Objects)
    if (getGraph()[Object].isCopy())
      Found.set(Object);
  return Found;
}

bool LoopModel::isVaryingElement(ObjectId Object) const {
  const MemoryObject &Copy = getGraph()[Object];
  return Copy.Kind == ObjectKind::Element &&
         llvm::any_of(findNamedVariables(*Copy.Site),
                      [&](const Variable *V) { return findCopy(*V); });
}

CopiedObjects LoopModel::describeCopies(const ObjectSet &Objects) const {
  CopiedObjects Described;
  for (const ObjectId Root : getGraph().getRoots(getCopies(Objects)))
    Described.push_back({getGraph()[Root].Var, getGraph()[Root].Site});
  std::ranges::stable_partition(Described,
                                [](CopiedObject Copy) { return Copy.Var; });
  return Described;
}

bool LoopModel::bindToNodes(llvm::ArrayRef<const Expr *> Nodes,
                            CopiedObjects &Objects) const {
  const size_t UnnamedCount = std::erase_if(
      Objects, [&](CopiedObject Object) { return !findUse(Nodes, Object); });
  for (CopiedObject &Object : Objects)
    if (Object.Pointer)
      Object.Pointer = findUse(Nodes, Object);
  return UnnamedCount == 0;
}

const Expr *LoopModel::findUse(llvm::ArrayRef<const Expr *> Nodes,
                               CopiedObject Object) const {
  const auto *Use = llvm::find_if(Nodes, [&](const Expr *Node) {
    return Object.Var ? Node->Var == Object.Var
                      : Copies.Elements.lookup(Node) == Object.Pointer;
  });
  return Use == Nodes.end() ? nullptr : *Use;
}

CopiedObjects LoopModel::getNamedOutputs(const Expr &Call) const {
  std::vector<const Expr *> Nodes;
  ObjectSet Written;
  forEachExpr(Call, [&](const Expr &E) {
    Nodes.push_back(&E);
    Written |= getEffects(E).Writes;
  });
  CopiedObjects Outputs = describeCopies(Written);
  bindToNodes(Nodes, Outputs);
  return Outputs;
}

bool LoopModel::isRestorable(const MemoryObject &Object) const {
  const Variable *V = Object.Var;
  if (Object.Kind == ObjectKind::Generator ||
      (Object.Kind == ObjectKind::Stream && (!V || V->InSystemHeader)))
    return true;
  if (!V || V->Of->Const || Copies.Variables.contains(V))
    return false;
  const bool IsInScope =
      isNameable(C, *V, Owner, *Loop.Body) && !isStaticOutOfScope(C, *V, Owner);
  if (Object.Kind == ObjectKind::Stream)
    return IsInScope;
  // The declaration of a callee's variable saves its value.
  const bool IsInCallee = V->Owner && V->Owner != &Owner &&
                          !V->Owner->InOtherFile && C.Known.declaration(*V) &&
                          Accesses.Callees.contains(V->Owner) &&
                          !C.Known.escapes(*V);
  return Object.Kind == ObjectKind::Shared &&
         V->Stored == Variable::Storage::Static && isCopyable(*V->Of) &&
         (IsInScope || IsInCallee);
}

NodeKind LoopModel::getKind(const Expr &Node) const {
  const NodeEffects &Effects = getEffects(Node);
  bool IsStateful = false, NeedsKernel = Effects.HasOutput || Effects.Allocates;
  for (const ObjectId Written : Effects.Writes) {
    const MemoryObject &Object = getGraph()[Written];
    if (Object.Kind == ObjectKind::Temporary)
      NeedsKernel |= Object.Owner != &Node;
    else if (Node.Is == Expr::Kind::Call && isRestorable(Object))
      IsStateful = true;
    else if (!Object.isCopy())
      return NodeKind::Ordered;
  }
  if (Effects.IsOrdered || (IsStateful && NeedsKernel))
    return NodeKind::Ordered;
  return IsStateful    ? NodeKind::Stateful
         : NeedsKernel ? NodeKind::KernelOnly
                       : NodeKind::Pure;
}

ObjectSet LoopModel::getTrackedWrites(const Expr &Node) const {
  ObjectSet Tracked;
  for (const ObjectId Written : getEffects(Node).Writes) {
    const MemoryObject &Object = getGraph()[Written];
    if (Object.Kind == ObjectKind::Shared && Object.Var &&
        findCopy(*Object.Var))
      Tracked.set(*findCopy(*Object.Var));
    else if (Object.isCopy() ||
             (Node.Is == Expr::Kind::Call && isRestorable(Object)))
      Tracked.set(Written);
  }
  return Tracked;
}

} // namespace adppg
