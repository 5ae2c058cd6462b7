// Propagates pointers through code until the points-to graph stops growing.
#ifndef ADPPG_LIB_ANALYSIS_POINTSTO_POINTERFLOW_H
#define ADPPG_LIB_ANALYSIS_POINTSTO_POINTERFLOW_H

#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/PointsTo.h"

#include <set>

namespace adppg {

class PointerFlow {
public:
  PointerFlow(const Facts &Known, PointsToGraph Graph) : Known(Known) {
    Result.Graph = std::move(Graph);
  }

  PointsToGraph solveFile(const Program &Code) &&;
  LoopAccesses solveLoop(const Function &Owner, const Stmt &Root,
                         const CopiedData &Copied) &&;

private:
  using ObjectKind = MemoryObject::ObjectKind;
  /// A clone of a function. In a loop, its Origin is the call in the loop's own
  /// text that reaches it.
  struct Activation {
    const Function *Callee = nullptr;
    unsigned CallContext = 0;
    const Expr *Origin = nullptr;

    friend auto operator<=>(const Activation &, const Activation &) = default;
  };

  // Statements and expressions: PointerFlow.cpp.
  void iterateToFixedPoint(llvm::function_ref<void()> VisitRoots);
  void visitStmt(const Stmt &S);
  void visitDeclaration(const Stmt &S);
  bool isExitBranch(const Stmt &Branch) const;
  ObjectSet evaluate(const Expr &E);
  ObjectSet evaluateNode(const Expr &E);
  ObjectSet evaluateLoad(const Expr &E);
  ObjectSet evaluateAssignment(const Expr &E);
  ObjectSet evaluateBinary(const Expr &E);
  ObjectSet evaluateConversion(const Expr &E);
  ObjectSet locate(const Expr &Lvalue);
  ObjectSet locateMember(const Expr &Member);
  ObjectSet locateVariable(const Variable &V);
  ObjectSet createObject(const Expr &Site);
  /// The objects that a pointer into \p Objects may reach by arithmetic. It
  /// stays in an array field if \p KeepsArrays.
  ObjectSet widenFields(const ObjectSet &Objects, bool KeepsArrays);
  NodeEffects &getEffects(const Expr &Node);
  void recordAccess(const Expr &Node, const ObjectSet &Objects, bool Reads,
                    bool Writes);
  bool isInLoopText() const { return Loop && !Current.Callee; }

  // Calls: PointerFlowCalls.cpp.
  using ArgumentValues = llvm::ArrayRef<ObjectSet>;
  ObjectSet evaluateCall(const Expr &Call);
  ObjectSet callFunction(const Function &Callee, const Expr &Call,
                         ArgumentValues Arguments);
  ObjectSet callDefinition(const Function &Callee, const Expr &Call,
                           ArgumentValues Arguments);
  ObjectSet callUnknown(ArgumentValues Arguments);
  ObjectSet callLibrary(const Function &Callee, const LibraryFunction &Summary,
                        const Expr &Call, ArgumentValues Arguments);
  void accessArguments(const LibraryFunction &Summary, const Expr &Call,
                       ArgumentValues Arguments);
  void accessLibraryState(const Function &Callee, const Expr &Call,
                          ArgumentValues Arguments);
  unsigned getCallContext(const Function &Callee, const Expr &Call);
  ObjectSet locateReturnValue();

  const Facts &Known;
  LoopAccesses Result;
  PointsToGraph &Graph = Result.Graph;
  llvm::SetVector<Activation, std::vector<Activation>, std::set<Activation>>
      Activations;
  Activation Current;

  // Only while analyzing a whole file.
  /// The functions that are cloned, as they return memory that they allocate.
  llvm::DenseSet<const Function *> Allocators;
  /// The context of each call in each context, and its number of calls.
  std::map<std::pair<unsigned, const Expr *>, unsigned> CallContexts;
  std::vector<unsigned> ContextDepths = {0};

  // Only while analyzing a loop.
  const Stmt *Loop = nullptr;
  const CopiedData *Copies = nullptr;
};

} // namespace adppg

#endif
