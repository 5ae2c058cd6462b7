// The planning passes that planProgram() runs, and the steps that they share.
#ifndef ADPPG_LIB_PLAN_PASSES_H
#define ADPPG_LIB_PLAN_PASSES_H

#include "adppg/Plan/Plan.h"

#include <variant>

namespace adppg {

// Passes over the whole plan, in the order in which they run.

/// Computes the loops and blocks of \p ProgramPlan, and returns the warnings.
std::vector<Diagnostic> selectLoops(Plan &ProgramPlan);

/// Warns of the data races that the loops would have under their OpenMP
/// directives.
void diagnoseOpenMpRaces(Plan &ProgramPlan,
                         std::vector<Diagnostic> &Diagnostics);

/// Plans the --check instrumentation of each loop, and warns of the accesses
/// that it cannot cover.
void planChecks(Plan &ProgramPlan, std::vector<Diagnostic> &Diagnostics);

/// Adds the unmarked loops that run between marked ones in a time loop, if they
/// are proved independent and give exactly the sequential result.
void selectUnmarkedLoops(Plan &ProgramPlan);

/// Chooses the transformations, the grid axes and the deferral of each parallel
/// loop.
void transformParallelLoops(Plan &ProgramPlan);

/// Computes the functions and gather points of \p ProgramPlan.
void placeGatherPoints(Plan &ProgramPlan);

/// Chooses the sequential loops that get triangular blocking.
void transformSequentialLoops(Plan &ProgramPlan);

/// Computes the ExecutionPlan of each parallel loop.
void planExecution(Plan &ProgramPlan);

/// Chooses the functions to inline, and those whose generated code is outlined.
void planInlining(Plan &ProgramPlan);

// The steps of selectLoops().

/// The statements of \p B in which to search for parallel loops. Of a collapsed
/// nest, that is the outermost loop that is not known to be short.
std::vector<const Stmt *> selectBlockRoots(const Program &Code, const Block &B);

/// A loop that can be parallelized, or the reason why it cannot.
using ParallelizationResult = std::variant<ParallelLoop, Rejection>;

Rejection rejectLoop(const Stmt &Loop, RejectionReason Reason,
                     std::vector<Note> Notes = {}, std::string Argument = "");

/// The quoted text of \p A, for a note.
std::string describeAccess(const Context &C, const Access &A);

/// \p Cause, with the analysis of the rejected loop attached.
Rejection attachCandidate(Rejection Cause, ParallelLoop Candidate);

/// Computes the form, effects and variables of \p Loop, but not its
/// dependences.
ParallelizationResult analyzeLoop(PlanContext &C, const Block &B,
                                  const Stmt &Loop, const Stmt *HoistedLoop);

/// Finds the lazy initializers of \p Parallel, and removes their effects.
void excludeLazyInitializers(const Facts &Info, ParallelLoop &Parallel);

/// Computes the variables and results of \p Parallel, or returns why it must
/// run sequentially.
std::optional<Rejection> classifyVariables(PlanContext &C,
                                           ParallelLoop &Parallel);

/// Marks \p Parallel as speculative if an operand that its reductions may skip
/// can trap or hang, or returns why a rollback would not suffice.
std::optional<Rejection> planSpeculatedOperands(const Context &C,
                                                ParallelLoop &Parallel);

/// \p AllowRuntimeCheck accepts a loop whose independence only the run-time
/// values of its subscripts can establish.
ParallelizationResult tryParallelize(PlanContext &C, const Block &B,
                                     const Stmt &Loop, bool AllowRuntimeCheck);

/// Parallelizes \p Loop by hoisting an inner loop that carries its dependence.
std::optional<ParallelLoop> tryInterchange(PlanContext &C, const Block &B,
                                           const Stmt &Loop);

/// Parallelizes \p Loop as a pipeline, if it and all its inner loops carry
/// dependences.
std::optional<ParallelLoop> tryPipeline(PlanContext &C, const Block &B,
                                        const Stmt &Loop);

/// Whether \p Parallel has so few iterations that an inner loop should be
/// distributed instead.
bool prefersInnerLoop(PlanContext &C, const ParallelLoop &Parallel);

/// Whether all iterations of \p Parallel are known to cost less than a
/// dispatch.
bool hasTooLittleWork(const ParallelLoop &Parallel);

/// Whether the part of a rejected loop that could be analyzed already shows
/// that its iterations must run in order.
bool hasEvidentDependence(PlanContext &C, const ParallelLoop &Rejected);

// The steps of transformParallelLoops().

/// Enables unroll-and-jam of a pipelined loop's rows, if that is likely to be
/// profitable.
void choosePipelineUnrollAndJam(const PlanContext &C, ParallelLoop &Parallel);

/// Finds the inner loops of \p Parallel that a process grid could distribute.
/// Its transformations must already be chosen.
void chooseGridAxes(PlanContext &C, ParallelLoop &Parallel);

// The steps of planExecution().

LoopCost estimateLoopCost(PlanContext &C, const ParallelLoop &Parallel);
std::optional<IndependenceGuard>
planIndependenceGuard(PlanContext &C, const ParallelLoop &Parallel);
TaskDataPlan planTaskData(PlanContext &C, const ParallelLoop &Parallel);
void planAccessLog(Plan &ProgramPlan);
/// The functions with a body that \p S may call, by name or through a pointer.
std::vector<const Function *> findCalleeDefinitions(const Facts &Info,
                                                    const Stmt &S);
LinkAssumptions findLinkAssumptions(const Facts &Info,
                                    const ParallelLoop &Parallel);

} // namespace adppg

#endif
