#include "ProgramThreads.h"

#include "adppg/Source/Tokens.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace adppg {

static bool hasOpenMpPragma(const Tokens &FileTokens, const Function &F) {
  std::optional<TokenSpan> Body = FileTokens.find(F.Body->Range);
  return Body &&
         llvm::any_of(llvm::seq_inclusive(Body->First + 1, Body->Last),
                      [&](unsigned Token) {
                        return llvm::any_of(
                            FileTokens.pragmasBefore(Token),
                            [](const Tokens::Pragma &P) {
                              return llvm::getToken(P.Text).first == "omp";
                            });
                      });
}

void gatherEagerlyForThreads(Plan &ProgramPlan) {
  const Source &File = ProgramPlan.Analysis->File;
  if (!ProgramPlan.Analysis->Options.CompilesOpenMp)
    return;
  for (FunctionPlan &Planned : ProgramPlan.Functions) {
    if (!hasOpenMpPragma(File.tokens(), *Planned.Definition))
      continue;
    Planned = {.Definition = Planned.Definition, .GathersEagerly = true};
    std::erase_if(ProgramPlan.GatherPoints, [&](const GatherPoint &Point) {
      return Point.Owner == Planned.Definition;
    });
  }
}

} // namespace adppg
