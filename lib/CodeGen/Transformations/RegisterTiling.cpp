#include "CodeGen/Common/Grid.h"
#include "Writers.h"

namespace adppg {
namespace {

class RegisterTilingWriter : TileWriter {
public:
  RegisterTilingWriter(const TransformationWriter &Parent,
                       const RegisterTiledNest &Nest, LineBuffer &Out)
      : TileWriter(Parent, Out), Nest(Nest),
        TilerName(Names.makeUniqueName("tiler")),
        RowName(makeIndexName(Nest.Iteration.Index, "_lane")),
        ColumnName(makeIndexName(Nest.ColumnIndex, "_lane")),
        WidthName(makeIndexName(Nest.ColumnIndex, "_width")),
        DepthName(makeIndexName(Nest.DepthIndex, "_iteration")),
        DepthCountName(makeIndexName(Nest.DepthIndex, "_trip_count")),
        RowCountText(std::to_string(Nest.TileRowCount)),
        Subscripts("[" + RowName + "][" + ColumnName + "]") {}

  void emitNest(const Code &RowArguments) {
    Out.addLine("// Register tiling: the operands that all iterations of " +
                Nest.Form.Index->Name + " read are packed into panels.");
    Out.addLine(Code{"if (adppg::RegisterTiler " + TilerName + "("} +
                RowArguments + Code{");"});
    OverlapCheckWriter Checks(Parent, Nest, TilerName + ".getRowRange()");
    Checks.emitChecks("    " + TilerName + ".hasFullTile()",
                      TilerName + ".isProfitable(" +
                          Checks.printSpan(Nest.ColumnIndex) + ", " +
                          Checks.printSpan(Nest.DepthIndex) + ")",
                      Out);
    emitDeclarations();
    Out.openBlock("while (" + TilerName + ".advanceRowBlock()) {");
    emitLaneLoops(getBlockRowLoop(), UseSet(Nest.RowPrologue), [&] {
      quoteStatements(Nest.RowPrologue);
      Out.addLine(TilerName + ".setRowColumns(" + RowName + ", " +
                  printColumnBound(0, "getFirst") + ", " +
                  printColumnBound(1, "getLast") + ");");
    });
    Out.openBlock("while (" + TilerName + ".advancePanel(" + WidthName +
                  ")) {");
    emitPacking();
    Out.openBlock("while (" + TilerName + ".advanceTile(" + RowCountText +
                  ")) {");
    emitTile();
    Out.closeBlock("}");
    Out.closeBlock("}");
    if (!Nest.RowEpilogue.empty())
      emitLaneLoops(getBlockRowLoop(), UseSet(Nest.RowEpilogue),
                    [&] { quoteStatements(Nest.RowEpilogue); });
    Out.closeBlock("}");
    Out.closeBlock("} else");
  }

private:
  std::string makeIndexName(const Term *Index, const char *Suffix) const {
    return Names.makeUniqueName(Index->Var->Name + Suffix);
  }

  std::string printColumnBound(size_t BoundIndex,
                               const std::string &ClampMethod) const {
    std::string Bound =
        printValue(Names, Nest.ColumnIndex->Operands[BoundIndex]);
    std::string GridRange =
        getGridRangeName(Names, Parent.Grid, *Nest.ColumnIndex->Var);
    return GridRange.empty()
               ? Bound
               : GridRange + "." + ClampMethod + "(" + Bound + ")";
  }

  static std::string printLoopHeader(const std::string &LaneName,
                                     const std::string &Begin,
                                     const std::string &End) {
    return "for (int " + LaneName + " = " + Begin + "; " + LaneName + " < " +
           End + "; " + LaneName + "++)";
  }

  LaneLoopInfo getBlockRowLoop() const {
    return {printLoopHeader(RowName, "0", TilerName + ".RowCount"),
            Nest.Form.Index,
            TilerName + ".RowIndices[" + RowName + "]",
            &Nest.RowPrivates,
            "_rows",
            "[" + RowName + "]"};
  }

  LaneLoopInfo getTileRowLoop(const std::string &Hint) const {
    std::string Slot = "[" + TilerName + ".Slots[" + RowName + "]]";
    return {Hint + printLoopHeader(RowName, "0", RowCountText),
            Nest.Form.Index,
            TilerName + ".RowIndices" + Slot,
            &Nest.RowPrivates,
            "_rows",
            Slot,
            /*WritesBack=*/false};
  }

  LaneLoopInfo getColumnLoop(std::string Header,
                             const std::string &LaneName) const {
    return {std::move(Header),
            Nest.ColumnIndex->Var,
            TilerName + ".FirstColumn + " + LaneName,
            &Nest.ElementPrivates,
            "_lanes",
            Subscripts};
  }

  LaneLoopInfo getDepthLoop() const {
    return {
        printLoopHeader(DepthName, "0", DepthCountName), Nest.DepthIndex->Var,
        printValue(Names, Nest.DepthIndex->Operands[0]) + " + " + DepthName};
  }

  void emitDeclarations() {
    Out.addLine("constexpr int " + WidthName + " = adppg::PanelWidth<" +
                Nest.WidestType->Spelling + ">;");
    Out.addLine("const int " + DepthCountName + " = " +
                printValue(Names, Nest.DepthIndex->Operands[1]) + " - " +
                printValue(Names, Nest.DepthIndex->Operands[0]) + " + 1;");
    for (const MemoryReference &Ref : Nest.PackedRefs)
      Out.addLine("adppg::PackedPanel<" + Ref.ElementType->Spelling + ", " +
                  WidthName + "> " + getArrayName(Ref) + "(" + DepthCountName +
                  ");");
    for (const Variable *V : Nest.RowPrivates)
      Out.addLine(printTypePrefix(*V) + getArrayName(*V, "_rows") +
                  "[adppg::RegisterTiler::MaxBlockHeight] = {};");
  }

  std::string printPackedElement(const MemoryReference &Ref) const {
    return getArrayName(Ref) + "[" + DepthName + "][" + ColumnName + "]";
  }

  void emitPacking() {
    emitLaneLoops({getDepthLoop(),
                   getColumnLoop("ADPPG_VECTORIZE " +
                                     printLoopHeader(ColumnName, "0",
                                                     TilerName + ".Width"),
                                 ColumnName)},
                  {}, [&] {
                    for (const MemoryReference &Ref : Nest.PackedRefs)
                      Out.addLine(printPackedElement(Ref) + " = " +
                                  printLoad(Names, Ref) + ";");
                  });
  }

  /// Calls \p EmitBody in loops over the tile's elements that are in the
  /// iteration space.
  void emitActiveLaneLoops(const UseSet &Uses,
                           llvm::function_ref<void()> EmitBody) {
    std::string RowSubscript = "[" + RowName + "]";
    emitLaneLoops(
        {getTileRowLoop(""),
         getColumnLoop(printLoopHeader(ColumnName,
                                       TilerName + ".LaneBegin" + RowSubscript,
                                       TilerName + ".LaneEnd" + RowSubscript),
                       ColumnName)},
        Uses, EmitBody);
  }

  void emitTile() {
    std::string DeclaratorSuffix =
        "[" + RowCountText + "][" + WidthName + "] = {};";
    for (const Variable *V : Nest.ElementPrivates)
      Out.addLine(printTypePrefix(*V) + getArrayName(*V, "_lanes") +
                  DeclaratorSuffix);
    for (const MemoryReference &Ref : Nest.RegisterRefs)
      Out.addLine(Ref.ElementType->Spelling + " " + getArrayName(Ref) +
                  DeclaratorSuffix);
    emitActiveLaneLoops(UseSet(Nest.Prologue), [&] {
      quoteStatements(Nest.Prologue);
      for (const MemoryReference &Ref : Nest.RegisterRefs)
        Out.addLine(getArrayName(Ref) + Subscripts + " = " +
                    printLoad(Names, Ref) + ";");
    });

    Out.addLine("// Padding lanes also execute, on copies that are discarded.");
    for (const MemoryReference &Ref : Nest.RegisterRefs)
      bindReference(Ref, getArrayName(Ref) + Subscripts);
    for (const MemoryReference &Ref : Nest.PackedRefs)
      bindReference(Ref, printPackedElement(Ref));
    for (const MemoryReference &Ref : Nest.BroadcastRefs)
      bindReference(Ref, printLoad(Names, Ref));
    emitLaneLoops(
        {getDepthLoop(), getTileRowLoop("ADPPG_UNROLL "),
         getColumnLoop("ADPPG_VECTORIZE_SHORT " +
                           printLoopHeader(ColumnName, "0", WidthName),
                       TilerName + ".clampLane(" + ColumnName + ")")},
        UseSet(Nest.DepthBody), [&] { quoteStatements(Nest.DepthBody); });

    emitActiveLaneLoops(UseSet(Nest.Epilogue), [&] {
      for (const MemoryReference &Ref : Nest.RegisterRefs)
        if (Ref.MayWrite)
          Out.addLine(printStore(Names, Ref, getArrayName(Ref) + Subscripts));
      quoteStatements(Nest.Epilogue);
    });
  }

  const RegisterTiledNest &Nest;
  std::string TilerName, RowName, ColumnName, WidthName, DepthName,
      DepthCountName, RowCountText, Subscripts;
};

} // namespace

void emitRegisterTiledNest(const TransformationWriter &Parent,
                           const RegisterTiledNest &Nest,
                           const Code &RowArguments, LineBuffer &Out) {
  RegisterTilingWriter(Parent, Nest, Out).emitNest(RowArguments);
}

} // namespace adppg
