// Function summaries, and what their call graph implies for each file.
#ifndef ADPPG_PROGRAM_CALLGRAPH_H
#define ADPPG_PROGRAM_CALLGRAPH_H

#include "adppg/Program/Program.h"

#include <set>

namespace adppg {

struct CallSummary {
  std::string Callee; ///< Empty for a call through a pointer.
  uint64_t ArgumentCount = 0;
  /// The index of the innermost enclosing loop in FunctionSummary::Loops, or
  /// -1.
  int64_t Loop = -1;
  bool IsInBlock = false;
  bool IsLibraryCall = false; ///< A system header declares the callee.
  /// An address may be passed or returned, or a parallel loop may read the
  /// callee's variables.
  bool MayShareData = false;

  friend auto operator<=>(const CallSummary &, const CallSummary &) = default;
};

/// A loop outside any block.
struct LoopSummary {
  int64_t Parent = -1; ///< As CallSummary::Loop.
  bool ContainsBlock = false;
  bool IsCandidate = false; ///< See isUnmarkedCandidate().
};

struct FunctionSummary {
  std::string Name;
  uint64_t ParameterCount = 0;
  bool IsExternal = false;
  bool HasBlock = false;
  std::vector<LoopSummary> Loops; ///< Parents first.
  std::vector<CallSummary> Calls;
};

/// The functions that one file defines.
struct FileSummary {
  std::vector<FunctionSummary> Functions;
  std::vector<std::string> AddressTakenFunctions;
  bool ConvertsIntegersToPointers = false; ///< Other than constants.

  bool hasBlocks() const;
};

/// Without \p Optimizes, no unmarked loop is a candidate.
FileSummary summarizeFile(const Program &Code, bool Optimizes);

/// Whether the syntax of \p Loop allows it to be parallelized without a
/// directive: it is a 'for' loop that no jump leaves, that stores to memory,
/// and that is not evidently tiny.
bool isUnmarkedCandidate(const Stmt &Loop);

/// What the planner needs of the call graph. Functions are identified by name,
/// so the static functions of different files may be conflated.
///
/// A time loop is a sequential loop that reaches a block.
struct CallGraphFacts {
  /// They may contain a parallel loop, or call a function that does.
  std::set<std::string> DispatchingFunctions;
  /// They are called in a time loop, and not within any further loop.
  std::set<std::string> PerStepFunctions;
  /// A parallel loop may call them, at any depth.
  std::set<std::string> LoopCallees;
  /// Functions without a unit that can reach no data or code of the units.
  std::set<std::string> IsolatedFunctions;
  /// The parameter counts of the DispatchingFunctions whose address is taken.
  std::set<uint64_t> IndirectParameterCounts;
  bool SpansFiles = false;
};

struct CallGraphAnalysis {
  struct FileResult {
    /// Its translation improves if it sees the other files.
    bool GainsFromLinking = false;
    /// The other files whose functions its blocks and time loops reach.
    std::set<size_t> Imports;
  };
  CallGraphFacts Facts;
  std::vector<FileResult> Files;
};

/// \p IsPartial says that more files will be linked later, which may call any
/// external function and define any undefined one.
CallGraphAnalysis
analyzeCallGraph(const std::vector<const FileSummary *> &Files, bool IsPartial);

} // namespace adppg

#endif
