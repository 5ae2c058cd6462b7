// Chooses the kernels of a loop, and the slices that predict their inputs.
#ifndef ADPPG_LIB_PLAN_STAGING_STAGESELECTION_H
#define ADPPG_LIB_PLAN_STAGING_STAGESELECTION_H

#include "Slicing.h"

namespace adppg {

struct StageSelection {
  std::vector<KernelCandidate> Kernels;
  SliceResult Producer, Worker;
  bool PredictsAllExits = true;
};

/// Has no kernels if the inputs of no costly code are predictable.
StageSelection selectStages(const LoopModel &Model);

/// Whether \p Node is in the text of \p Code, or is its call.
bool containsNode(const Kernel &Code, const Expr &Node);
bool containsStmt(const Kernel &Code, const Stmt &S);

} // namespace adppg

#endif
