// A loop's accesses, classified by which stages may perform them.
#ifndef ADPPG_LIB_PLAN_STAGING_LOOPMODEL_H
#define ADPPG_LIB_PLAN_STAGING_LOOPMODEL_H

#include "adppg/Analysis/Context.h"
#include "adppg/Analysis/PointsTo.h"
#include "adppg/Plan/StagedLoop.h"
#include "adppg/Program/Walk.h"

namespace adppg {

/// Larger objects cost too much to copy in each iteration.
constexpr int64_t MaxCopiedObjectBytes = 16 << 10;

enum class NodeKind : uint8_t {
  Pure,       ///< Writes only copies, so any stage may evaluate it.
  Stateful,   ///< A call that also advances state that can be restored.
  KernelOnly, ///< It allocates, prints, or writes an allocated block.
  Ordered,    ///< Only the consumer may evaluate it.
};

class LoopModel {
public:
  /// With \p CopiesElements, the stages also copy the array elements and list
  /// nodes that the loop writes.
  LoopModel(const Context &C, const PointsToGraph &WholeFile,
            const Function &Owner, const Stmt &Loop, bool CopiesElements);

  /// Visit the loop's body, step and condition, or \p Root. They skip the exit
  /// branches.
  void forEachNode(ExprVisitor Visit) const;
  void forEachNode(const Stmt &Root, ExprVisitor Visit) const;
  bool isExitBranch(const Stmt &S) const {
    return Accesses.ExitBranches.contains(&S);
  }
  /// Whether \p S runs a loop or a recursion, outside the exit branches.
  bool isCostly(const Stmt &S) const;

  const NodeEffects &getEffects(const Expr &Node) const {
    return Accesses.getEffects(Node);
  }
  NodeKind getKind(const Expr &Node) const;
  /// The writes of \p Node that the slices must reproduce. They assume that
  /// other writes change nothing that they read.
  ObjectSet getTrackedWrites(const Expr &Node) const;
  /// Whether \p Node very likely loads what an earlier statement or iteration
  /// stores, other than through a copy.
  bool isUnpredictable(const Expr &Node) const {
    return UnpredictableLoads.contains(&Node);
  }

  const PointsToGraph &getGraph() const { return Accesses.Graph; }
  /// The private copy of \p V, if it has one.
  std::optional<ObjectId> findCopy(const Variable &V) const;
  ObjectSet getCopies(const ObjectSet &Objects) const;
  /// Whether \p Object is an element whose address differs between iterations.
  bool isVaryingElement(ObjectId Object) const;
  bool isInBody(const Variable &V) const;
  /// The whole copies among \p Objects, variables first.
  CopiedObjects describeCopies(const ObjectSet &Objects) const;
  /// Makes each element of \p Objects refer to one of \p Nodes. Returns whether
  /// \p Nodes name all of \p Objects, which are then in scope.
  bool bindToNodes(llvm::ArrayRef<const Expr *> Nodes,
                   CopiedObjects &Objects) const;
  /// The copies that \p Call and its operands write, and that they name.
  CopiedObjects getNamedOutputs(const Expr &Call) const;

  const Context &C;
  const Function &Owner;
  const Stmt &Loop;
  CopiedData Copies;
  LoopAccesses Accesses;

private:
  void chooseVariables();
  void dropUnwrittenVariables();
  void chooseElements();
  bool isElementPointer(const Expr &Pointer) const;
  bool dropOverrunElements();
  bool isLikelyDependence(const Expr &Store, const Expr &Load) const;
  void findUnpredictableLoads();
  const Expr *findUse(llvm::ArrayRef<const Expr *> Nodes,
                      CopiedObject Object) const;
  bool isRestorable(const MemoryObject &Object) const;
  /// Whether \p E names a variable whose value identifies the iteration.
  bool namesIterationVariable(const Expr &E) const;

  VariableSet AssignedVariables, InnerIndices;
  llvm::DenseMap<const Variable *, ObjectId> VariableCopies;
  llvm::DenseSet<const Expr *> UnpredictableLoads;
};

} // namespace adppg

#endif
