#include "adppg/Program/CallGraph.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace adppg {
namespace {

struct CallGraphNode;
using NodeSet = llvm::SetVector<const CallGraphNode *>;

struct CallEdge {
  const CallSummary *Call = nullptr;
  /// Null if no file defines the callee.
  CallGraphNode *Target = nullptr;
};

/// A function, or the calls through a pointer with some number of arguments.
struct CallGraphNode {
  const FunctionSummary *Summary = nullptr; ///< Null for pointers.
  size_t File = 0;
  std::vector<CallEdge> Edges;
  NodeSet Callers;
  std::vector<bool> IsTimeLoop; ///< For each of Summary->Loops.

  bool isTimeLoop(int64_t Loop) const { return Loop >= 0 && IsTimeLoop[Loop]; }
  bool isInTimeLoop(int64_t Loop) const {
    return Loop >= 0 &&
           (IsTimeLoop[Loop] || isInTimeLoop(Summary->Loops[Loop].Parent));
  }
};

/// Adds to \p Nodes the targets of the edges that \p Follows accepts, at any
/// depth.
NodeSet addCallees(NodeSet Nodes,
                   llvm::function_ref<bool(const CallSummary &)> Follows) {
  for (size_t Index = 0; Index < Nodes.size(); ++Index)
    for (const CallEdge &Edge : Nodes[Index]->Edges)
      if (Edge.Target && Follows(*Edge.Call))
        Nodes.insert(Edge.Target);
  return Nodes;
}

NodeSet addCallees(NodeSet Nodes) {
  return addCallees(std::move(Nodes), [](const CallSummary &) { return true; });
}

NodeSet addCallers(NodeSet Nodes) {
  for (size_t Index = 0; Index < Nodes.size(); ++Index)
    Nodes.set_union(Nodes[Index]->Callers);
  return Nodes;
}

class CallGraph {
public:
  CallGraph(const std::vector<const FileSummary *> &Files, bool IsPartial)
      : Files(Files), IsPartial(IsPartial), FunctionsByFile(Files.size()) {
    for (auto [Index, File] : llvm::enumerate(Files))
      for (const FunctionSummary &F : File->Functions) {
        CallGraphNode *Node = &Functions.emplace_back(CallGraphNode{&F, Index});
        FunctionsByFile[Index][F.Name] = Node;
        if (F.IsExternal)
          ExternalFunctions[F.Name].push_back(Node);
      }
    for (CallGraphNode &Caller : Functions)
      for (const CallSummary &Call : Caller.Summary->Calls)
        addCall(Caller, Call);
    for (auto [Index, File] : llvm::enumerate(Files))
      for (const std::string &Name : File->AddressTakenFunctions)
        for (CallGraphNode *Target : resolveName(Index, Name))
          addEdge(Pointers[Target->Summary->ParameterCount], PointerCall,
                  Target);
  }

  CallGraphAnalysis analyze() && {
    ReachesBlock = addCallers(selectFunctions(
        [](const CallGraphNode &F) { return F.Summary->HasBlock; }));
    for (CallGraphNode &F : Functions)
      findTimeLoops(F);
    findRepeatedFunctions();
    findPerStepFunctions();

    // A file that was translated alone may have parallelized other loops.
    for (const FileSummary *File : Files)
      SeparateFacts.push_back(Files.size() > 1
                                  ? analyzeCallGraph({File}, false).Facts
                                  : CallGraphFacts());
    CallGraphAnalysis Result{.Facts = collectFacts()};
    for (size_t Index = 0; Index < Files.size(); ++Index)
      Result.Files.push_back(analyzeFile(Index));
    return Result;
  }

private:
  std::vector<CallGraphNode *> resolveName(size_t File,
                                           llvm::StringRef Name) const {
    CallGraphNode *Own = FunctionsByFile[File].lookup(Name);
    return Own ? std::vector{Own} : ExternalFunctions.lookup(Name);
  }

  static void addEdge(CallGraphNode &Caller, const CallSummary &Call,
                      CallGraphNode *Target) {
    Caller.Edges.push_back({&Call, Target});
    if (Target)
      Target->Callers.insert(&Caller);
  }

  void addCall(CallGraphNode &Caller, const CallSummary &Call) {
    if (Call.Callee.empty())
      return addEdge(Caller, Call, &Pointers[Call.ArgumentCount]);
    const std::vector<CallGraphNode *> Targets =
        resolveName(Caller.File, Call.Callee);
    if (Targets.empty() && !Call.IsLibraryCall)
      addEdge(Caller, Call, nullptr);
    for (CallGraphNode *Target : Targets)
      addEdge(Caller, Call, Target);
  }

  NodeSet
  selectFunctions(llvm::function_ref<bool(const CallGraphNode &)> Matches) {
    NodeSet Selected;
    for (const CallGraphNode &F : Functions)
      if (Matches(F))
        Selected.insert(&F);
    return Selected;
  }

  NodeSet selectTargets(
      llvm::function_ref<bool(const CallGraphNode &, const CallSummary &)>
          Matches) {
    NodeSet Targets;
    for (const CallGraphNode &F : Functions)
      for (const CallEdge &Edge : F.Edges)
        if (Edge.Target && Matches(F, *Edge.Call))
          Targets.insert(Edge.Target);
    return Targets;
  }

  void findTimeLoops(CallGraphNode &F) const {
    const std::vector<LoopSummary> &Loops = F.Summary->Loops;
    F.IsTimeLoop.resize(Loops.size());
    auto MarkAncestors = [&](int64_t Loop) {
      for (; Loop >= 0; Loop = Loops[Loop].Parent)
        F.IsTimeLoop[Loop] = true;
    };
    for (int64_t Index = 0; Index < std::ssize(Loops); ++Index)
      if (Loops[Index].ContainsBlock)
        MarkAncestors(Index);
    for (const CallEdge &Edge : F.Edges)
      if (ReachesBlock.contains(Edge.Target))
        MarkAncestors(Edge.Call->Loop);
  }

  void findRepeatedFunctions() {
    Repeated = selectTargets([](const CallGraphNode &F, const CallSummary &C) {
      return C.IsInBlock || F.isInTimeLoop(C.Loop);
    });
    if (IsPartial)
      Repeated.set_union(selectFunctions([&](const CallGraphNode &F) {
        return F.Summary->IsExternal && F.Summary->Name != "main" &&
               ReachesBlock.contains(&F);
      }));
    Repeated = addCallees(std::move(Repeated));
  }

  void findPerStepFunctions() {
    PerStep = addCallees(
        selectTargets([](const CallGraphNode &F, const CallSummary &Call) {
          return !Call.IsInBlock && F.isTimeLoop(Call.Loop);
        }),
        [](const CallSummary &Call) {
          return !Call.IsInBlock && Call.Loop < 0;
        });
    const NodeSet CalledInBlock = addCallees(
        selectTargets([](const CallGraphNode &, const CallSummary &Call) {
          return Call.IsInBlock;
        }));
    PerStep.remove_if([&](const CallGraphNode *F) {
      return !F->Summary || CalledInBlock.contains(F);
    });
  }

  /// Whether \p F has a candidate loop that runs once in each time step.
  bool hasPerStepLoop(const CallGraphNode &F) const {
    return PerStep.contains(&F) &&
           llvm::any_of(F.Summary->Loops, [](const LoopSummary &Loop) {
             return Loop.IsCandidate && Loop.Parent < 0;
           });
  }

  bool dispatchesSeparately(const CallGraphNode &F) const {
    return SeparateFacts[F.File].DispatchingFunctions.contains(F.Summary->Name);
  }

  CallGraphFacts collectFacts() {
    Dispatching = addCallers(selectFunctions([&](const CallGraphNode &F) {
      return F.Summary->HasBlock || hasPerStepLoop(F) ||
             dispatchesSeparately(F);
    }));
    CallGraphFacts Facts{.SpansFiles = Files.size() > 1};
    for (const CallGraphNode *F : Dispatching)
      if (F->Summary)
        Facts.DispatchingFunctions.insert(F->Summary->Name);
    for (const CallGraphNode *F : PerStep)
      Facts.PerStepFunctions.insert(F->Summary->Name);
    for (const CallGraphNode *F : addCallees(selectTargets(
             [&](const CallGraphNode &Caller, const CallSummary &Call) {
               return Call.IsInBlock ||
                      (Dispatching.contains(&Caller) && Call.Loop >= 0 &&
                       !Caller.isTimeLoop(Call.Loop));
             })))
      if (F->Summary)
        Facts.LoopCallees.insert(F->Summary->Name);
    for (const auto &[ParameterCount, Node] : Pointers)
      if (Dispatching.contains(&Node))
        Facts.IndirectParameterCounts.insert(ParameterCount);
    return Facts;
  }

  CallGraphAnalysis::FileResult analyzeFile(size_t File) {
    CallGraphAnalysis::FileResult Result;
    NodeSet Reached;
    auto AddTarget = [&](const CallEdge &Edge) {
      // A later file may define the callee, or be the target of the pointer.
      Result.GainsFromLinking |=
          IsPartial && (!Edge.Target || Edge.Call->Callee.empty());
      if (Edge.Target)
        Reached.insert(Edge.Target);
    };
    for (const auto &Entry : FunctionsByFile[File]) {
      const CallGraphNode &F = *Entry.second;
      if (!Dispatching.contains(&F))
        continue;
      const bool IsRepeated = Repeated.contains(&F);
      Result.GainsFromLinking |=
          Files.size() > 1 && IsRepeated && !dispatchesSeparately(F);
      for (const CallEdge &Edge : F.Edges)
        if (IsRepeated || Edge.Call->IsInBlock ||
            F.isInTimeLoop(Edge.Call->Loop))
          AddTarget(Edge);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): AddTarget appends to Reached.
    for (size_t Index = 0; Index < Reached.size(); ++Index) {
      const CallGraphNode &F = *Reached[Index];
      if (!F.Summary && IsPartial)
        continue;
      if (F.Summary && F.File != File)
        Result.Imports.insert(F.File);
      llvm::for_each(F.Edges, AddTarget);
    }
    Result.GainsFromLinking |= !Result.Imports.empty();
    return Result;
  }

  const std::vector<const FileSummary *> &Files;
  const bool IsPartial;
  const CallSummary PointerCall;
  std::deque<CallGraphNode> Functions;
  std::map<uint64_t, CallGraphNode> Pointers; ///< By number of arguments.
  std::vector<llvm::StringMap<CallGraphNode *>> FunctionsByFile;
  llvm::StringMap<std::vector<CallGraphNode *>> ExternalFunctions;
  std::vector<CallGraphFacts> SeparateFacts; ///< Of each file by itself.
  NodeSet ReachesBlock, Dispatching, PerStep;
  NodeSet Repeated; ///< Called from a block or a time loop, at any depth.
};

} // namespace

CallGraphAnalysis
analyzeCallGraph(const std::vector<const FileSummary *> &Files,
                 bool IsPartial) {
  return CallGraph(Files, IsPartial).analyze();
}

} // namespace adppg
