#include "Pipeline.h"

namespace adppg {
namespace {

class PipelineWriter {
public:
  PipelineWriter(const NamePrinter &Names, const ParallelLoop &Parallel,
                 LineBuffer &Out)
      : Names(Names), Parallel(Parallel), Nest(*Parallel.Pipeline), Out(Out),
        RowIndex(*Parallel.Form.Index), ColumnIndex(*Nest.InnerForm.Index),
        TileName(Names.makeUniqueName("tile")),
        LanesName(Names.makeUniqueName("row_group")),
        LaneName(Names.makeUniqueName("row_in_group")),
        LeadColumnName(Names.makeUniqueName(ColumnIndex.Name + "_lead")) {}

  std::string emitTile(const std::string &ChunkName, Edits &Changes) {
    Out.addLine("adppg::Tile<" + RowIndex.Of->Spelling + ", " +
                std::to_string(*Parallel.Form.ConstantStep) + ", " +
                ColumnIndex.Of->Spelling + ", " +
                std::to_string(*Nest.InnerForm.ConstantStep) + "> " + TileName +
                "(" + ChunkName + ");");
    if (Nest.IsUnrolledAndJammed)
      emitSkewedLanes();
    restrictRowToTile(Changes);
    return TileName + ".getRows()";
  }

private:
  void emitElement() {
    Out.addLine("const " + RowIndex.Of->Spelling + " " +
                Names.getDeclaredName(RowIndex) + " = " + LanesName +
                ".FirstRow + " + LaneName + " * " +
                std::to_string(*Parallel.Form.ConstantStep) + ";");
    for (const Stmt *S : Nest.RepeatedStmts)
      Out.addLine(Code{S->Range});
    Out.openBlock("{");
    Out.addLine("const " + ColumnIndex.Of->Spelling + " " +
                Names.getDeclaredName(ColumnIndex) + " = " + LeadColumnName +
                " - " + LaneName + " * " + LanesName + ".Lag;");
    Out.addLine(Code{Nest.InnerLoop->Body->Range});
    Out.closeBlock("}");
  }

  void emitSkewedLanes() {
    if (!Nest.MaxReductions.empty())
      Out.addLine("if (" + printNonNegativeTest(Names, Nest.MaxReductions) +
                  ")");
    Out.openBlock("for (adppg::InterleavedRows<" + RowIndex.Of->Spelling +
                  ", " + ColumnIndex.Of->Spelling + "> " + LanesName + "; " +
                  TileName + ".takeInterleavedRows(" + LanesName +
                  ");) { // Interleave several rows, each Lag columns behind "
                  "the previous one.");
    for (bool IsMultiRow : {true, false}) {
      Out.addLine(IsMultiRow ? "if (" + LanesName + ".IsInterleaved)" : "else");
      Out.addLine("for (auto " + LeadColumnName + " = " + LanesName +
                  ".begin; " + LeadColumnName + " != " + LanesName + ".end; " +
                  LeadColumnName + (Nest.InnerForm.ascends() ? "++)" : "--)"));
      Out.openBlock(std::string(IsMultiRow ? "ADPPG_UNROLL " : "") +
                    "for (int " + LaneName + " = 0; " + LaneName + " < " +
                    (IsMultiRow ? "adppg::PipelineInterleaveFactor" : "1") +
                    "; " + LaneName + "++) {");
      emitElement();
      Out.closeBlock("}");
    }
    Out.closeBlock("}");
  }

  /// Restricts the user's inner loop to the tile's columns.
  void restrictRowToTile(Edits &Changes) const {
    std::string ColumnsName = Names.makeUniqueName("columns");
    Changes.wrap(Nest.InnerForm.First->Range, {ColumnsName + ".getFirst(("},
                 {"))"});
    Changes.wrap(
        Nest.InnerLoop->Value->Range,
        {ColumnsName + ".isBeforeEnd(" + Names.getName(ColumnIndex) + ") && ("},
        {")"});
    for (const Stmt *S : Nest.Prologue)
      Changes.wrap(S->Range, {"if (" + ColumnsName + ".HasRowStart) { "},
                   {" }"});
    if (!Nest.Epilogue.empty())
      Changes.wrap({Nest.Epilogue.front()->Range.First,
                    Nest.Epilogue.back()->Range.Last},
                   {"if (" + ColumnsName + ".HasRowEnd) { "}, {" }"});
    Changes.wrap(Parallel.Loop->Body->Range,
                 {"{ const auto " + ColumnsName + " = " + TileName +
                  ".getColumns(" + Names.getName(RowIndex) + "); "},
                 {" }"});
  }

  const NamePrinter &Names;
  const ParallelLoop &Parallel;
  const PipelinedNest &Nest;
  LineBuffer &Out;
  const Variable &RowIndex, &ColumnIndex;
  std::string TileName, LanesName, LaneName, LeadColumnName;
};

} // namespace

std::string emitPipelineTile(const NamePrinter &Names,
                             const ParallelLoop &Parallel,
                             const std::string &ChunkName, LineBuffer &Out,
                             Edits &Changes) {
  return PipelineWriter(Names, Parallel, Out).emitTile(ChunkName, Changes);
}

} // namespace adppg
