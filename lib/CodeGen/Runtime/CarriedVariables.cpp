#include "CarriedVariables.h"

#include "InvariantPrinter.h"
#include "Regions.h"

namespace adppg {

CarriedVariableCode emitCarriedVariable(Context &C,
                                        const ParallelLoop &Parallel,
                                        const LoopResult &Result,
                                        const std::string &LoopName,
                                        const std::string &ChunkName,
                                        LineBuffer &Out, Edits &Changes) {
  NamePrinter Names(C, *Parallel.Directive->In);
  const std::string VariableName = Names.getName(*Result.Var);
  const std::string NameInBody = printNameInBody(Names, Parallel, *Result.Var);
  const std::string TrackerName =
      Names.makeUniqueName(Result.Var->Name + "_result");
  if (Result.Kind == LoopResult::ResultKind::Induction) {
    const std::string StrideName =
        Names.makeUniqueName(Result.Var->Name + "_stride");
    const Term *Stride = Parallel.Iteration.Inductions.lookup(Result.Var);
    Out.addLine("adppg::Integer " + StrideName +
                " = adppg::getInductionStride(" + LoopName + ", " +
                InvariantPrinter(Names).print(Stride) + ");");
    return {StrideName, "adppg::Integer",
            "adppg::InductionVariable " + TrackerName + "(" + ChunkName + ", " +
                NameInBody + ", " + StrideName + ");",
            TrackerName + ".seekToIteration",
            VariableName + " = adppg::addOffset(" + VariableName + ", " +
                StrideName + ");"};
  }

  const std::string ResidueName =
      Names.makeUniqueName(Result.Var->Name + "_residue");
  const Expr &Modulus = *Result.Updates.front()->Modulus;
  const std::string &ComputationType = Modulus.Of->Spelling;
  Out.addLine(Code{"adppg::Residue " + ResidueName + " = adppg::makeResidue(" +
                       LoopName + ", " + VariableName + ", (" +
                       ComputationType + ")(",
                   Modulus.Range, "));"});
  for (const Update *U : Result.Updates)
    Changes.wrap(U->Checked->Range, {TrackerName + ".checkOperand(("}, {"))"});
  return {ResidueName, "adppg::Residue",
          "auto " + TrackerName +
              " = adppg::trackModularReduction<adppg::ReductionOp::" +
              spelling(Result.Op) + ", " + ComputationType + ">(" + ChunkName +
              ", " + NameInBody + ", " + ResidueName + ");",
          "",
          VariableName + " = (decltype(" + VariableName + "))" + ResidueName +
              ".Value;"};
}

void guardFirstCandidate(const Update &Search, const std::string &BestName,
                         const std::string &ChunkName, Edits &Changes) {
  Changes.wrap(Search.Guarded->Range, {"{ "},
               {" adppg::rollBackUnless(" + ChunkName + ", " + BestName +
                    " == " + BestName + " && !(",
                Search.Vacant->Range, ")); }"});
}

} // namespace adppg
