#include "CheckedCalls.h"

#include "adppg/Dialect/Dialect.h"

namespace adppg {

void emitCheckedCalls(const Plan &ProgramPlan, Edits &Changes) {
  const Source &File = ProgramPlan.Analysis->File;
  bool NeedsHeader = false;
  for (const GatherPoint &Gather : ProgramPlan.GatherPoints) {
    const Expr *Call = Gather.CheckedCall;
    if (!Call)
      continue;
    NeedsHeader = true;
    if (Call->Callee)
      Changes.wrap(
          Call->Range,
          {"(adppg::prepareCall(" + cxxName(File, Call->Callee->Name) + "), "},
          {")"});
    else
      Changes.wrap(Call->Operands.front()->Range, {"adppg::prepareCall(("},
                   {"))"});
  }
  for (const FunctionPlan &Planned : ProgramPlan.Functions)
    if (Planned.IsRegistered) {
      NeedsHeader = true;
      Changes.Epilogue += "ADPPG_REGISTER_FUNCTION(" +
                          cxxName(File, Planned.Definition->Name) + ");\n";
    }
  if (NeedsHeader)
    Changes.Prologue.insert(0, "#include <adppg/checked_call.h>\n");
}

} // namespace adppg
