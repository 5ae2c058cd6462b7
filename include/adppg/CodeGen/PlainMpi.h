// The code generator for --plain-mpi: standalone code on bare MPI calls.
#ifndef ADPPG_CODEGEN_PLAINMPI_H
#define ADPPG_CODEGEN_PLAINMPI_H

#include "adppg/Plan/Plan.h"
#include "adppg/Source/Edits.h"

namespace adppg {

/// Adds the code of `ProgramPlan.PlainMpi`, which must be set, and the helpers
/// that it calls. \p Changes must already hold the dialect's edits.
void emitPlainMpi(const Plan &ProgramPlan, Edits &Changes);

/// Finishes the \p Rendered file: indents the user's lines that are now nested.
std::string indentPlainMpi(std::string_view Rendered);

} // namespace adppg

#endif
