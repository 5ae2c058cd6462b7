#include "Writers.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {

/// The bound of \p Form, as a value that its index can hold.
static Code printExclusiveBound(const LoopForm &Form) {
  Code Bound = {"(", Form.Bound->Range,
                Form.Test == Operator::LessEqual ? ") + 1" : ")"};
  const Type &IndexType = *Form.Index->Of;
  if (Form.Bound->Of->Size <= IndexType.Size)
    return Bound;
  return Code{"adppg::saturate<" + IndexType.Spelling + ">("} + Bound +
         Code{")"};
}

static Code printIfConverted(const Stmt &If) {
  const Expr &Store = *unbraced(*If.Body).Value;
  const TokenRange Target = Store.Operands[0]->Range;
  return {"(",
          Target,
          ") = (",
          If.Value->Range,
          ") ? (__typeof__(",
          Target,
          "))(",
          Store.Operands[1]->Range,
          ") : (",
          Target,
          ");"};
}

std::string printFunctionAttributes(const Transformations &Transforms) {
  if (Transforms.empty())
    return "";
  return Transforms.HasInlinableCalls ? " ADPPG_VECTOR_OPTIONS_WITH_CALLS"
                                      : " ADPPG_VECTOR_OPTIONS";
}

void TransformationWriter::declareReplacements(
    llvm::ArrayRef<MemoryReference> References) {
  for (const MemoryReference &Ref : References)
    for (const Expr *Lvalue : Ref.Lvalues) {
      std::string CopyName = Names.makeUniqueName(
          "replacement" + std::to_string(ReplacementNames.size() + 1));
      if (!ReplacementNames.try_emplace(Lvalue, CopyName).second)
        continue;
      Changes.wrap(Lvalue->Range,
                   {"(*adppg::selectReplacement(" + CopyName + ", &("},
                   {")))"});
      std::string DefaultDeclaration =
          "static const adppg::NoReplacement " + CopyName + ";\n";
      if (!llvm::StringRef(Changes.Prologue).contains(DefaultDeclaration))
        Changes.Prologue += DefaultDeclaration;
    }
}

void TransformationWriter::declareReplacements(
    llvm::ArrayRef<VectorStep> Steps) {
  for (const VectorStep &Step : Steps) {
    for (const PackedLoad &Load : Step.PackedLoads)
      declareReplacements(Load.Reference);
    declareReplacements(Step.RegisterRefs);
    declareReplacements(Step.BroadcastRefs);
    declareReplacements(Step.Body);
  }
}

void TransformationWriter::wrapInnerLoop(
    const Stmt &Inner, llvm::function_ref<void(LineBuffer &)> EmitPrologue) {
  LineBuffer Out(C.File.indentation(Inner.Range.First));
  EmitPrologue(Out);
  Code Prefix = Out.takeLines().formatAsPrefix();
  Out.closeBlock("}");
  Changes.wrap(Inner.Range, std::move(Prefix), Out.formatAsSuffix());
}

void TransformationWriter::emitIndexSetSplit(const IndexSetSplit &Split) {
  const Variable &Index = *Split.Form.Index;
  std::string NextName = Names.makeUniqueName(Index.Name + "_next"),
              StopName = Names.makeUniqueName(Index.Name + "_split"),
              EndName = Names.makeUniqueName(Index.Name + "_end");
  wrapInnerLoop(*Split.Loop, [&](LineBuffer &Out) {
    Out.addLine(
        Split.SplitPoint
            ? "// Index-set splitting: iteration " +
                  Split.SplitPoint->Var->Name +
                  " writes what all iterations read; the ranges around it are "
                  "vectorizable."
            : "// Alignment peeling: start the vector stores of a long loop at "
              "a cache line.");
    Out.addLine(Code{"for (" + printTypePrefix(Index) + NextName + " = ",
                     Split.Form.First->Range, ", " + EndName + " = "} +
                printExclusiveBound(Split.Form) +
                Code{", " + StopName + "; " + NextName + " < " + EndName +
                     "; " + NextName + " = " + StopName + ")"});
    Out.openBlock("{");
    std::string Limit = EndName;
    if (Split.SplitPoint)
      Limit = "adppg::getNextSplitPoint(" + NextName + ", " + Limit + ", " +
              printValue(Names, Split.SplitPoint) + ")";
    if (const std::optional<MemoryReference> &Store = Split.AlignedStore)
      Limit = "adppg::getAlignedSplitPoint<" + Store->ElementType->Spelling +
              ">(" + NextName + ", " + Limit + ", " +
              printValue(Names, Store->Base) + ", " +
              printValue(Names, Store->Offset) + ")";
    Out.addLine(StopName + " = " + Limit + ";");
  });
  Changes.replace(Split.Form.First->Range, {NextName});
  Changes.replace(Split.Loop->Value->Range,
                  {Names.getDeclaredName(Index) + " < " + StopName});
}

void TransformationWriter::vectorizeInPlace(const VectorizedLoop &Vectorized,
                                            const std::string &Guard) {
  const TokenRange LowerBound = Vectorized.Form.First->Range;
  wrapInnerLoop(*Vectorized.Loop, [&](LineBuffer &Out) {
    Changes.replace(
        LowerBound,
        {emitVectorizedLoop(*this, Vectorized, {LowerBound},
                            printExclusiveBound(Vectorized.Form), Out, Guard)});
  });
}

TransformationWriter::TransformationWriter(Context &C, const Function &Func,
                                           const Stmt &Loop,
                                           const Transformations &Transforms,
                                           Edits &Changes, ProcessGrid Grid)
    : C(C), Func(Func), Names(C, Func), Grid(std::move(Grid)), Loop(Loop),
      Transforms(Transforms), Changes(Changes) {
  for (const RegisterTiledNest &Nest : Transforms.RegisterTiledNests)
    for (const std::vector<MemoryReference> *References :
         {&Nest.RegisterRefs, &Nest.PackedRefs, &Nest.BroadcastRefs})
      declareReplacements(*References);
  for (const VectorizedLoop &Vectorized : Transforms.VectorizedLoops)
    declareReplacements(Vectorized.Steps);
}

void TransformationWriter::emitSequentialLoop(const VectorizedLoop &Vectorized,
                                              bool EnclosesParallelLoop) {
  // The nested parallel loops would each have gathered their own data to the
  // root.
  llvm::SetVector<const Term *> Bases;
  for (const Access &A : Vectorized.Iteration.Accesses)
    Bases.insert(A.Base);
  std::vector<std::string> Arguments;
  if (llvm::all_of(Bases, [](const Term *Base) { return Base->Var; }))
    for (const Term *Base : Bases)
      Arguments.push_back("(const void *)" + printValue(Names, Base));
  std::string TripCount =
      Names.makeUniqueName(Vectorized.Form.Index->Name + "_end") + " - " +
      Names.makeUniqueName(Vectorized.Form.Index->Name + "_next");
  Arguments.insert(Arguments.begin(), TripCount);
  vectorizeInPlace(Vectorized, EnclosesParallelLoop
                                   ? "adppg::shouldTileOnRoot(" +
                                         llvm::join(Arguments, ", ") + ")"
                                   : "");
}

void TransformationWriter::emitChunkPrologue(const std::string &ChunkName,
                                             LineBuffer &Out) {
  for (const Prefetch &RowPrefetch : Transforms.Prefetches) {
    Code Arrays = {")"};
    for (const Expr *Array : RowPrefetch.Arrays)
      Arrays = Arrays + Code{", &(", Array->Range, ")[0]"};
    Changes.wrap(RowPrefetch.LowerBound->Range, {"adppg::prefetchArrays(("},
                 Arrays + Code{")"});
    Changes.wrap(RowPrefetch.Loop->Range, {"ADPPG_NO_UNROLL "}, {});
  }
  std::string WritableName = Names.makeUniqueName("is_writable");
  if (!Transforms.IfConversions.empty())
    Out.addLine("const bool " + WritableName + " = " + ChunkName +
                ".IsWritable;");
  for (const Stmt *If : Transforms.IfConversions)
    Changes.wrap(If->Range,
                 Code{"if (" + WritableName + ") "} + printIfConverted(*If) +
                     Code{" else "},
                 {});
  for (const IndexSetSplit &Split : Transforms.IndexSetSplits)
    emitIndexSetSplit(Split);
  for (const VectorizedLoop &Vectorized : Transforms.VectorizedLoops)
    if (Vectorized.Loop != &Loop)
      vectorizeInPlace(Vectorized, "");
  for (const RegisterTiledNest &Nest : Transforms.RegisterTiledNests)
    if (Nest.Loop == &Loop)
      emitRegisterTiledNest(*this, Nest, {ChunkName}, Out);
    else
      wrapInnerLoop(*Nest.Loop, [&](LineBuffer &InnerOut) {
        InnerOut.openBlock("{");
        emitRegisterTiledNest(*this, Nest,
                              Code{"+(", Nest.Form.First->Range, "), "} +
                                  printExclusiveBound(Nest.Form),
                              InnerOut);
      });
}

std::string TransformationWriter::emitRangePrologue(const std::string &Begin,
                                                    const std::string &End,
                                                    LineBuffer &Out) {
  IsVectorized = Transforms.VectorizedLoops.size() == 1 &&
                 Transforms.VectorizedLoops.front().Loop == &Loop;
  return IsVectorized
             ? emitVectorizedLoop(*this, Transforms.VectorizedLoops.front(),
                                  {Begin}, {End}, Out)
             : Begin;
}

void TransformationWriter::emitRangeEpilogue(LineBuffer &Out) const {
  if (IsVectorized)
    Out.closeBlock("}");
}

} // namespace adppg
