#ifndef ADPPG_ANALYSIS_DEPENDENCES_H
#define ADPPG_ANALYSIS_DEPENDENCES_H

#include "adppg/Analysis/Effects.h"

namespace adppg {

/// How a split loop must treat one of its accesses.
enum class Role : uint8_t {
  Plain,
  Checked,     ///< Only its actual subscripts can show it independent.
  Logged,      ///< Only its use as the loop runs can.
  Scratch,     ///< Private to each iteration, and dead after the loop.
  KeptScratch, ///< Private, and the last iteration's value remains.
  Accumulator, ///< A reduction into memory.
  Covered,     ///< Within scratch that another access describes.
};

/// Two accesses that different iterations may make to the same bytes.
struct Conflict {
  const Access *Write = nullptr, *Other = nullptr; ///< No Write: over budget.
  /// The index of Other's iteration less that of Write's, if it is constant.
  std::optional<int64_t> Distance;
  bool Proved = true; ///< Else the subscripts are not known well enough.
};

/// What stands between a loop's iterations in memory. It takes different
/// pointers not to overlap and the parameters to be kind; the runtime tests
/// both. An exhausted budget leaves the accesses to a run-time check, or counts
/// as an unproved conflict if none is likely to pass.
struct Dependences {
  std::optional<Conflict> Carried;
  std::vector<Role> Roles; ///< For each access.
  /// The one iteration whose writes others read, and which may change nothing.
  const Term *Pivot = nullptr;
  bool RestsOnParameters = false;
  bool ExceededBudget = false;
  /// An accumulator is in a row that is chosen as the loop runs.
  bool RequiresSharedMemory = false;
};

/// \p IsDead says whether nothing reads a variable after the loop.
Dependences findDependences(Terms &Make, const Effects &Iteration,
                            llvm::function_ref<bool(const Variable &)> IsDead);

/// That Size bytes at Offset stay within a row of Stride bytes.
struct RowAssumption {
  const Term *Offset, *Stride;
  int64_t Size;
};
/// What findDependences assumed of flat subscripts. Every access must be of
/// constant size, and through no loaded pointer.
std::vector<RowAssumption> findRowAssumptions(Terms &Make,
                                              const Effects &Iteration);

/// Whether the inner loop at \p Depth of a perfect nest may run outermost, and
/// then leaves this loop's iterations independent. Nothing is left to test.
bool canHoist(Terms &Make, const Effects &Iteration, size_t Depth);

} // namespace adppg

#endif
