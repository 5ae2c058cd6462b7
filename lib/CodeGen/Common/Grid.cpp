#include "Grid.h"

namespace adppg {

void emitGridAxes(const NamePrinter &Names, const ProcessGrid &Nest,
                  const std::string &LoopName, FootprintWriter &Footprint,
                  LineBuffer &Out) {
  std::string Guard = printNonNegativeTest(Names, Nest.MaxReductions);
  for (const ProcessGrid::Axis &Axis : Nest.Axes)
    Out.addLine((Guard.empty() ? "" : "if (" + Guard + ") ") + LoopName +
                ".addGridAxis(" + Footprint.printExpr(Axis.Index) +
                "); // A process grid may also distribute this loop.");
}

void restrictLoopsToGrid(const NamePrinter &Names, const ProcessGrid &Nest,
                         const std::string &ChunkName, LineBuffer &Out,
                         Edits &Changes) {
  for (auto [AxisIndex, Axis] : llvm::enumerate(Nest.Axes)) {
    const LoopForm &Form = Axis.Form;
    std::string RangeName = getGridRangeName(Names, Nest, *Form.Index);
    Out.addLine("const auto " + RangeName + " = " + ChunkName +
                ".getInnerRange<" + Form.Index->Of->Spelling + ">(" +
                std::to_string(AxisIndex) + ");");
    Changes.wrap(Form.First->Range, {RangeName + ".getFirst(("}, {"))"});
    Changes.wrap(Form.Bound->Range,
                 {RangeName +
                  (Form.Test == Operator::Less ? ".getEnd((" : ".getLast((")},
                 {"))"});
  }
}

std::string getGridRangeName(const NamePrinter &Names, const ProcessGrid &Nest,
                             const Variable &Index) {
  for (auto [AxisIndex, Axis] : llvm::enumerate(Nest.Axes))
    if (Axis.Form.Index == &Index)
      return Names.makeUniqueName(AxisIndex ? "layers" : "columns");
  return "";
}

} // namespace adppg
