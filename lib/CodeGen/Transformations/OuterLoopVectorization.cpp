#include "Writers.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

class VectorizedLoopWriter : TileWriter {
public:
  VectorizedLoopWriter(const TransformationWriter &Parent,
                       const VectorizedLoop &Vectorized, LineBuffer &Out)
      : TileWriter(Parent, Out), Vectorized(Vectorized),
        NextName(makeIndexName("_next")), EndName(makeIndexName("_end")),
        LaneName(makeIndexName("_lane")),
        LaneCountText(std::to_string(Vectorized.LaneCount)),
        ArrayExtent("[" + LaneCountText + "]"),
        Subscript("[" + LaneName + "]") {}

  std::string emitLoop(const Code &Begin, const Code &Limit,
                       const std::string &Guard) {
    Out.openBlock("{ // Interleave " + LaneCountText + " iterations of " +
                  Vectorized.Form.Index->Name +
                  "; the original loop below runs the remainder.");
    Out.addLine(
        Code{printTypePrefix(*Vectorized.Form.Index) + NextName + " = "} +
        Begin + Code{", " + EndName + " = "} + Limit + Code{";"});
    OverlapCheckWriter Checks(Parent, Vectorized,
                              "adppg::makeRange(" + NextName + ", " + EndName +
                                  " - 1)");
    Checks.emitChecks("if (" + printHasRemaining(Vectorized.getMinLaneCount()) +
                          (Guard.empty() ? "" : " && " + Guard),
                      getPackingGuards(Checks), Out);
    Out.openBlock("for (; " + printHasRemaining(Vectorized.LaneCount) + "; " +
                  NextName + " += " + LaneCountText + ") {");
    emitTile();
    Out.closeBlock("}");
    if (Vectorized.UsesSimd) {
      Out.openBlock("if (" + printHasRemaining(Vectorized.getMinLaneCount()) +
                    ") {");
      LaneCountText = makeIndexName("_remainder");
      Out.addLine("const int " + LaneCountText + " = " + EndName + " - " +
                  NextName + ";");
      emitTile();
      Out.addLine(NextName + " = " + EndName + ";");
      Out.closeBlock("}");
    }
    Out.closeBlock("}");
    return NextName;
  }

private:
  std::string makeIndexName(const char *Suffix) const {
    return Names.makeUniqueName(Vectorized.Form.Index->Name + Suffix);
  }

  std::string printHasRemaining(unsigned MinCount) const {
    return NextName + " < " + EndName + " && " + EndName + " - " + NextName +
           " >= " + std::to_string(MinCount);
  }

  std::vector<std::string>
  getPackingGuards(const OverlapCheckWriter &Checks) const {
    std::vector<std::string> Conditions;
    for (const Term *Index : Vectorized.PackedLoops)
      Conditions.push_back(Checks.printSpan(Index) + ".hasMultipleValues()");
    return Conditions;
  }

  void emitTile() {
    for (const Variable *V : Vectorized.Privates)
      Out.addLine(printTypePrefix(*V) + getArrayName(*V, "_lanes") +
                  ArrayExtent + " = {};");
    emitSteps(Vectorized.Steps);
  }

  void emitLaneLoop(const UseSet &Uses, llvm::function_ref<void()> EmitBody,
                    bool IsSequential = false) {
    // Lanes that carry a scalar are not independent of each other.
    bool HasCarriedScalar =
        Vectorized.HasCarriedScalar &&
        llvm::any_of(Uses.Assigned, [&](const Variable *V) {
          return !Uses.Declared.contains(V) && !Vectorized.Privates.contains(V);
        });
    std::string Hint = IsSequential           ? ""
                       : !Vectorized.UsesSimd ? "ADPPG_UNROLL "
                       : HasCarriedScalar     ? ""
                                              : "ADPPG_VECTORIZE ";
    TileWriter::emitLaneLoops(
        LaneLoopInfo{Hint + "for (int " + LaneName + " = 0; " + LaneName +
                         " < " + LaneCountText + "; " + LaneName + "++)",
                     Vectorized.Form.Index, NextName + " + " + LaneName,
                     &Vectorized.Privates, "_lanes", Subscript},
        Uses, EmitBody);
  }

  void emitMaskedLoop(const Stmt &Loop) {
    std::string DoneName = Names.makeUniqueName("is_lane_done"),
                AnyActiveName = Names.makeUniqueName("is_any_lane_active");
    std::string ActiveName = Names.makeUniqueName("is_lane_active"),
                OnceName = Names.makeUniqueName("once");
    UseSet Uses(Loop.Body);
    forEachOwnExpr(Loop, [&](const Expr &E) { Uses.addUses(E); });
    Code Condition =
        Loop.Value ? Code{"(", Loop.Value->Range, ")"} : Code{"true"};
    bool IsDoWhile = Loop.Is == Stmt::Kind::Do;
    Out.openBlock("for (int " + DoneName + ArrayExtent + " = {}, " +
                  AnyActiveName + " = 1; " + AnyActiveName + ";) {");
    Out.addLine(AnyActiveName + " = 0;");
    emitLaneLoop(Uses, [&] {
      std::string LaneDone = DoneName + Subscript;
      Out.addLine("int " + ActiveName + " = 0;");
      Out.addLine(Code{"if (!" + LaneDone} +
                  (IsDoWhile ? Code{} : Code{" && "} + Condition) + Code{")"});
      Code Header = {"  for (bool " + OnceName + " = true; " + OnceName + "; " +
                     OnceName + " = false, "};
      if (Loop.Step)
        Header = Header + Code{Loop.Step->Range, ", "};
      Out.addLine(Header + Code{ActiveName + " = "} +
                  (IsDoWhile ? Code{"!!"} + Condition : Code{"1"}) + Code{")"});
      Out.addLine(Code{"    ", Loop.Body->Range});
      Out.addLine(LaneDone + " = !" + ActiveName + ";");
      Out.addLine(AnyActiveName + " |= " + ActiveName + ";");
    });
    Out.closeBlock("}");
  }

  /// Declares and loads the per-lane copies of \p Ref.
  void emitLaneCopies(const MemoryReference &Ref,
                      llvm::ArrayRef<PackedLoad::Dimension> Dimensions) {
    std::string Extents, Element = getArrayName(Ref);
    for (const PackedLoad::Dimension &D : Dimensions) {
      Extents += "[" + std::to_string(D.TripCount) + "]";
      Element += "[" + Names.getDeclaredName(*D.Index) + " - " +
                 std::to_string(D.LowerBound) + "]";
    }
    Element += Subscript;
    Out.addLine(Ref.ElementType->Spelling + " " + getArrayName(Ref) + Extents +
                ArrayExtent + ";");
    for (const PackedLoad::Dimension &D : Dimensions) {
      std::string Index = Names.getDeclaredName(*D.Index);
      Out.addLine("for (" + printTypePrefix(*D.Index) + Index + " = " +
                  std::to_string(D.LowerBound) + "; " + Index + " < " +
                  std::to_string(D.LowerBound + D.TripCount) + "; " + Index +
                  "++)");
    }
    emitLaneLoop({}, [&] {
      Out.addLine(Element + " = " + printLoad(Names, Ref) + ";");
    });
    bindReference(Ref, Element);
  }

  std::string printTriangularHeader(const VectorStep &TriangularStep,
                                    const std::string &Begin,
                                    const std::string &Limit) const {
    std::string Index = Names.getDeclaredName(*TriangularStep.Index->Var);
    return "for (" + printTypePrefix(*TriangularStep.Index->Var) + Index +
           " = " + Begin + "; " + Index + " < adppg::Integer(" + Limit + "); " +
           Index + "++)";
  }

  /// Each lane in turn runs the inner iterations that depend on this tile, and
  /// then \p LaterSteps.
  void emitDiagonalBlock(const VectorStep &TriangularStep,
                         llvm::ArrayRef<VectorStep> LaterSteps) {
    llvm::ArrayRef<const Stmt *> InnerBody =
                                     TriangularStep.Body.front().Statements,
                                 Epilogue;
    if (!LaterSteps.empty())
      Epilogue = LaterSteps.front().Statements;
    UseSet Uses(InnerBody);
    for (const Stmt *S : Epilogue)
      Uses.addUses(*S);
    emitLaneLoop(
        Uses,
        [&] {
          Out.openBlock(
              printTriangularHeader(
                  TriangularStep,
                  "adppg::getMaximum(" + NextName + ", " +
                      printValue(Names, TriangularStep.Index->Operands[0]) +
                      ")",
                  Names.getDeclaredName(*Vectorized.Form.Index)) +
              " {");
          quoteStatements(InnerBody);
          Out.closeBlock("}");
          quoteStatements(Epilogue);
        },
        /*IsSequential=*/true);
  }

  void emitUniformLoop(const VectorStep &Step) {
    for (const PackedLoad &Load : Step.PackedLoads)
      emitLaneCopies(Load.Reference, Load.Dimensions);
    bool IsTriangular = Step.Loop == Vectorized.TriangularLoop;
    if (Step.RegisterRefs.empty()) {
      Out.openBlock("{");
    } else {
      const auto &Bounds = Step.Index->Operands;
      Out.openBlock("if (" + printValue(Names, Bounds[0]) +
                    (Bounds[2]->Value > 0 ? " <= " : " >= ") +
                    (IsTriangular ? "adppg::Integer(" + NextName + ") - 1"
                                  : printValue(Names, Bounds[1])) +
                    ") {");
    }
    for (const MemoryReference &Ref : Step.RegisterRefs)
      emitLaneCopies(Ref, {});
    // The index may be declared in an earlier step, and so be out of scope.
    const Variable &Index = *matchLoop(*Step.Loop, Parent.C.Known)->Index;
    if (!IsTriangular && Step.Loop->Init->Is != Stmt::Kind::Declaration &&
        Index.HasPlainType)
      Out.addLine(printTypePrefix(Index) + Names.getDeclaredName(Index) + ";");
    Out.addLine(
        IsTriangular
            ? Code{printTriangularHeader(
                  Step, printValue(Names, Step.Index->Operands[0]), NextName)}
            : Code{Step.Loop->Header});
    Out.openBlock("{");
    for (const MemoryReference &Ref : Step.BroadcastRefs) {
      Out.addLine("const auto " + getArrayName(Ref) + " = " +
                  printLoad(Names, Ref) + ";");
      bindReference(Ref, getArrayName(Ref));
    }
    emitSteps(Step.Body);
    Out.closeBlock("}");
    for (const MemoryReference &Ref : Step.RegisterRefs) {
      emitLaneLoop({}, [&] {
        Out.addLine(printStore(Names, Ref, getArrayName(Ref) + Subscript));
      });
      unbindReference(Ref);
    }
    Out.closeBlock("}");
  }

  void emitSteps(llvm::ArrayRef<VectorStep> Steps) {
    for (auto [StepIndex, Step] : llvm::enumerate(Steps)) {
      if (Step.StepKind == VectorStep::Kind::StraightLine)
        emitLaneLoop(UseSet(Step.Statements),
                     [&] { quoteStatements(Step.Statements); });
      else if (Step.StepKind == VectorStep::Kind::Masked)
        emitMaskedLoop(*Step.Loop);
      else
        emitUniformLoop(Step);
      if (Vectorized.TriangularLoop && Step.Loop == Vectorized.TriangularLoop)
        return emitDiagonalBlock(Step, Steps.drop_front(StepIndex + 1));
    }
  }

  const VectorizedLoop &Vectorized;
  std::string NextName, EndName, LaneName, LaneCountText, ArrayExtent,
      Subscript;
};

} // namespace

std::string emitVectorizedLoop(const TransformationWriter &Parent,
                               const VectorizedLoop &Vectorized,
                               const Code &Begin, const Code &End,
                               LineBuffer &Out, const std::string &Guard) {
  return VectorizedLoopWriter(Parent, Vectorized, Out)
      .emitLoop(Begin, End, Guard);
}

} // namespace adppg
