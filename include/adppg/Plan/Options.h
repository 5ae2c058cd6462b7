#ifndef ADPPG_PLAN_OPTIONS_H
#define ADPPG_PLAN_OPTIONS_H

#include "adppg/Program/CallGraph.h"

#include <array>
#include <cstdint>
#include <set>
#include <string_view>

namespace adppg {

/// The intermediate results that --dump can print, in pipeline order.
enum class DumpStage : uint8_t {
  Program,
  Effects,
  Dependences,
  Loops,
  Variables,
  Transformations,
  Gathers,
  Execution,
  Regions, ///< With PlanOptions::PlainMpi, in place of the previous three.
};

/// The name of each DumpStage on the command line.
inline constexpr std::array<std::string_view, 9> DumpStageNames = {
    "program",         "effects", "dependences", "loops",  "variables",
    "transformations", "gathers", "execution",   "regions"};

/// Every option that affects the plan, and so the generated code.
struct PlanOptions {
  /// No code other than that of the Program can access its data.
  bool WholeProgram = false;
  /// Apply loop transformations to each rank's chunk where they are estimated
  /// to be profitable.
  bool Optimize = false;
  /// Verify the directives at run time, and stop at the first violation.
  bool Check = false;
  /// Apply the updates of floating-point reductions in iteration order.
  bool Reproducible = false;
  /// The program's own OpenMP directives start threads.
  bool CompilesOpenMp = false;
  /// The program obeys C's rules on the types that may access an object.
  bool StrictAliasing = true;
  /// Plan SPMD code on bare MPI calls, without the runtime.
  bool PlainMpi = false;
  CallGraphFacts Calls;
  /// The stages to print to standard error. They do not affect the plan.
  std::set<DumpStage> DumpStages;
};

} // namespace adppg

#endif
