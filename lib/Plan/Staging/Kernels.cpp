#include "Kernels.h"

namespace adppg {
namespace {

/// The accesses of the nodes of a prospective kernel.
class KernelAccesses {
public:
  explicit KernelAccesses(const LoopModel &Model)
      : Model(Model), Graph(Model.getGraph()) {}

  void addNode(const Expr &Node) {
    const NodeEffects &Effects = Model.getEffects(Node);
    const NodeKind Kind = Model.getKind(Node);
    IsOrdered |= Kind == NodeKind::Stateful || Kind == NodeKind::Ordered;
    Reads |= Effects.Reads;
    Writes |= Effects.Writes;
    Nodes.insert(&Node);
  }

  /// Whether it writes only copies and its own blocks, and otherwise reads only
  /// memory that the loop leaves unchanged.
  bool isIsolated() const {
    ObjectSet SharedReads;
    for (const ObjectId Object : Reads)
      if (!isLocal(Object))
        SharedReads.set(Object);
    return !IsOrdered && !hasAliasedCopies() &&
           llvm::all_of(Writes,
                        [&](ObjectId Object) { return isLocal(Object); }) &&
           !Graph.mayAlias(SharedReads, Model.Accesses.Writes);
  }

  /// Whether a pointer to one of \p Targets means the same in every stage.
  bool areShared(const ObjectSet &Targets) const {
    return llvm::none_of(Targets,
                         [&](ObjectId Object) { return isLocal(Object); });
  }

  /// Whether the stages can exchange the bytes of \p Copies.
  bool areTransferable(const ObjectSet &Copies) const {
    return llvm::all_of(Graph.getRoots(Copies), [&](ObjectId Copy) {
      const MemoryObject &Object = Graph[Copy];
      const Type &T = Object.Var ? *Object.Var->Of : *Object.Site->Of->Element;
      return T.Size > 0 && T.Size <= MaxCopiedObjectBytes && !T.Volatile &&
             areShared(Graph.load(makeObjectSet(Copy)));
    });
  }

  ObjectSet Reads, Writes;

private:
  bool isLocal(ObjectId Object) const {
    return Graph[Object].isCopy() ||
           (Graph[Object].Kind == MemoryObject::ObjectKind::Temporary &&
            Nodes.contains(Graph[Object].Owner));
  }

  bool hasAliasedCopies() const {
    const ObjectSet Accessed = Model.getCopies(Reads | Writes);
    for (const ObjectId Written : Model.getCopies(Writes))
      for (const ObjectId Other : Accessed)
        if (Graph.getRoot(Written) != Graph.getRoot(Other) &&
            Graph.mayAlias(makeObjectSet(Graph.getRoot(Written)),
                           makeObjectSet(Graph.getRoot(Other))))
          return true;
    return false;
  }

  const LoopModel &Model;
  const PointsToGraph &Graph;
  llvm::DenseSet<const Expr *> Nodes;
  bool IsOrdered = false;
};

/// Whether the address of an element of \p Objects depends on \p Changed.
bool hasVaryingAddress(const LoopModel &Model, const CopiedObjects &Objects,
                       const ObjectSet &Changed) {
  bool Varies = false;
  for (const CopiedObject Object : Objects)
    if (Object.Pointer)
      forEachExpr(*Object.Pointer, [&](const Expr &E) {
        Varies |= Model.getGraph().mayAlias(Model.getEffects(E).Reads, Changed);
      });
  return Varies;
}

bool canBindCallee(const LoopModel &Model, const Expr &Call) {
  if (!Call.Callee)
    return true;
  return Call.Callee->Body && !Call.Callee->Variadic &&
         Call.Callee->Parameters.size() == Call.Operands.size() &&
         Model.C.File.text({Call.Range.First, Call.Range.First}) != "(";
}

/// Whether control always falls out of \p S, unless it leaves the loop.
bool hasSingleExit(const LoopModel &Model, const Stmt &S) {
  return !Model.isExitBranch(S) && !leavesLoop(S, Model.Loop) &&
         !containsStmt(S, [&](const Stmt &Jump) {
           return Jump.Target && !encloses(S, *Jump.Target) &&
                  !leavesLoop(Jump, Model.Loop);
         });
}

/// The copies that are live whatever the loop's own text does with them.
bool isAlwaysLive(const LoopModel &Model, const MemoryObject &Copy) {
  return !Copy.Var || (!Model.isInBody(*Copy.Var) &&
                       (Copy.Var->Stored != Variable::Storage::Automatic ||
                        Model.C.Known.escapes(*Copy.Var)));
}

} // namespace

std::optional<KernelCandidate> makeCallKernel(const LoopModel &Model,
                                              const Expr &Call) {
  KernelAccesses Accesses(Model);
  Accesses.addNode(Call);
  if (!canBindCallee(Model, Call) || !Accesses.isIsolated() ||
      !Accesses.areShared(Model.getEffects(Call).Values))
    return std::nullopt;

  // An argument may point into an input, and is then compared by its offset.
  ObjectSet Inputs = Model.getCopies(Accesses.Reads | Accesses.Writes);
  for (const Expr *Argument : Call.Operands) {
    const ObjectSet &Targets = Model.getEffects(*Argument).Values;
    if (Argument->Of->isPointer())
      Inputs |= Model.getCopies(Targets);
    else if (!Accesses.areShared(Targets))
      return std::nullopt;
  }
  KernelCandidate Candidate{{.Call = &Call}, Model.getGraph().getRoots(Inputs)};
  Candidate.Code.Inputs = Model.describeCopies(Inputs);
  std::vector<const Expr *> Nodes;
  ObjectSet Changed;
  forEachExpr(Call, [&](const Expr &E) {
    Nodes.push_back(&E);
    Changed |= Model.getEffects(E).Writes;
  });
  if (!Accesses.areTransferable(Inputs) ||
      !Model.bindToNodes(Nodes, Candidate.Code.Inputs) ||
      hasVaryingAddress(Model, Candidate.Code.Inputs, Changed))
    return std::nullopt;
  return Candidate;
}

std::optional<KernelCandidate>
makeStatementKernel(const LoopModel &Model, const LoopLiveness &Liveness,
                    llvm::ArrayRef<const Stmt *> Statements) {
  const PointsToGraph &Graph = Model.getGraph();
  KernelAccesses Accesses(Model);
  std::vector<const Expr *> Nodes;
  // The consumer executes the outermost declarations, with logged values.
  ObjectSet Declared, OutermostDeclared;
  std::vector<const Type *> Bounds;
  for (const Stmt *S : Statements) {
    if (!hasSingleExit(Model, *S))
      return std::nullopt;
    Model.forEachNode(*S, [&](const Expr &E) {
      Accesses.addNode(E);
      Nodes.push_back(&E);
    });
    llvm::append_range(Bounds, S->Bounds);
    forEachStmt(*S, [&](const Stmt &Inner) {
      for (const Variable *V : Inner.Declared)
        if (const std::optional<ObjectId> Copy = Model.findCopy(*V))
          (&Inner == S ? OutermostDeclared : Declared).set(*Copy);
    });
  }
  Declared |= OutermostDeclared;
  bool HasStableBounds = true;
  for (const Type *Array : Bounds)
    forEachExpr(*Array->Length, [&](const Expr &E) {
      HasStableBounds &=
          E.Is != Expr::Kind::Assign && E.Is != Expr::Kind::Call &&
          !Graph.mayAlias(Model.getEffects(E).Reads, Accesses.Writes);
    });
  if (!HasStableBounds || !Accesses.isIsolated())
    return std::nullopt;

  const ObjectSet LiveAfter =
      Graph.getRoots(Liveness.LiveAfter.lookup(Statements.back()));
  ObjectSet Outputs;
  for (const ObjectId Copy : Graph.getRoots(Model.getCopies(Accesses.Writes)))
    if ((LiveAfter.test(Copy) &&
         (OutermostDeclared.test(Copy) || !Declared.test(Copy))) ||
        isAlwaysLive(Model, Graph[Copy]))
      Outputs.set(Copy);
  const ObjectSet Inputs = Graph.getRoots(
      Model.getCopies(computeLiveBefore(Model, Statements, Outputs)));
  KernelCandidate Candidate{{nullptr, Statements.vec(),
                             Model.describeCopies(Inputs),
                             Model.describeCopies(Outputs)},
                            Inputs};
  Kernel &Code = Candidate.Code;
  auto IsShadowed = [&](CopiedObject Output) {
    return Output.Var && llvm::any_of(OutermostDeclared, [&](ObjectId Copy) {
             return Graph[Copy].Var != Output.Var &&
                    Graph[Copy].Var->Name == Output.Var->Name;
           });
  };
  if (!Accesses.areTransferable(Inputs | Outputs) ||
      !Accesses.areShared(Graph.load(OutermostDeclared & LiveAfter)) ||
      !Model.bindToNodes(Nodes, Code.Inputs) ||
      !Model.bindToNodes(Nodes, Code.Outputs) ||
      hasVaryingAddress(Model, Code.Inputs, Accesses.Writes | Declared) ||
      llvm::any_of(Code.Outputs, IsShadowed))
    return std::nullopt;
  return Candidate;
}

} // namespace adppg
