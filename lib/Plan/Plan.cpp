#include "adppg/Plan/Plan.h"

#include "Dump.h"
#include "Passes.h"
#include "Plan/Residency/ProgramThreads.h"
#include "adppg/Analysis/Distances.h"
#include "adppg/Plan/PlainMpi.h"

namespace adppg {

/// Warns of the reads that contradict a DISTANCE directive.
static void diagnoseDistances(const Plan &ProgramPlan,
                              std::vector<Diagnostic> &Diagnostics) {
  for (const BlockPlan &B : ProgramPlan.Blocks) {
    std::vector<const Effects *> Iterations;
    Iterations.reserve(B.ParallelLoops.size());
    for (const ParallelLoop *Parallel : B.ParallelLoops)
      Iterations.push_back(&Parallel->Iteration);
    llvm::append_range(Diagnostics, checkDistances(*B.Directive, Iterations));
  }
}

static void reportInSourceOrder(Source &File,
                                std::vector<Diagnostic> Diagnostics) {
  std::ranges::stable_sort(
      Diagnostics, [&](Position A, Position B) { return File.isBefore(A, B); },
      &Diagnostic::Where);
  for (const Diagnostic &Message : Diagnostics)
    File.report(Message);
}

Plan planProgram(const Program &Code, Source &File,
                 const PlanOptions &Options) {
  Plan ProgramPlan{std::make_unique<PlanContext>(Code, File, Options)};
  auto Dump = [&](DumpStage Stage) {
    if (Options.DumpStages.contains(Stage))
      dumpStage(ProgramPlan, Stage, llvm::errs());
  };
  Dump(DumpStage::Program);

  // One pass, as it analyzes an inner loop only if it rejects the outer one.
  std::vector<Diagnostic> Diagnostics = selectLoops(ProgramPlan);
  Dump(DumpStage::Effects);
  Dump(DumpStage::Dependences);
  Dump(DumpStage::Loops);
  Dump(DumpStage::Variables);

  diagnoseDistances(ProgramPlan, Diagnostics);
  diagnoseOpenMpRaces(ProgramPlan, Diagnostics);
  if (Options.Check)
    planChecks(ProgramPlan, Diagnostics);
  reportInSourceOrder(File, std::move(Diagnostics));
  if (Options.PlainMpi) {
    planPlainMpi(ProgramPlan, File);
    Dump(DumpStage::Regions);
    return ProgramPlan;
  }

  if (Options.Optimize && !Options.Check && !Options.CompilesOpenMp)
    selectUnmarkedLoops(ProgramPlan);
  // After the checks, as an instrumented loop is not transformed.
  if (Options.Optimize)
    transformParallelLoops(ProgramPlan);
  // After the transformations, which decide whether a loop can be deferred.
  placeGatherPoints(ProgramPlan);
  gatherEagerlyForThreads(ProgramPlan);
  // After the gathers, as a loop with a chunked gather cannot be blocked.
  if (Options.Optimize && !Options.Check)
    transformSequentialLoops(ProgramPlan);
  Dump(DumpStage::Transformations);
  Dump(DumpStage::Gathers);

  planExecution(ProgramPlan);
  planInlining(ProgramPlan);
  Dump(DumpStage::Execution);
  return ProgramPlan;
}

} // namespace adppg
