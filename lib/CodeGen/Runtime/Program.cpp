#include "adppg/CodeGen/Runtime.h"
#include "adppg/version.h"

#include "AccessLog.h"
#include "CheckedCalls.h"
#include "Checks.h"
#include "ChunkedGather.h"
#include "CodeGen/Common/CodeWriter.h"
#include "CodeGen/Common/FootprintWriter.h"
#include "CodeGen/Transformations/Transformations.h"
#include "OrderedReductions.h"
#include "Outlining.h"
#include "ParallelLoop.h"
#include "Regions.h"
#include "StagedLoop.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {
using Kind = GatherPoint::GatherKind;

struct RuntimeCall {
  std::string Text, Comment;
};

/// The runtime calls of \p Gather that need no footprint.
std::vector<RuntimeCall> getRuntimeCalls(const NamePrinter &Names,
                                         const GatherPoint &Gather) {
  std::vector<RuntimeCall> Calls;
  if (Gather.Kind == Kind::AllForRead)
    Calls.push_back(
        {"acquireAllForRead()", "The next statement may read any data."});
  if (Gather.Kind == Kind::AllForWrite)
    Calls.push_back({"acquireAllForWrite()",
                     "The next statement may read or write any data."});
  llvm::MapVector<const Term *, bool> IsWrittenByBase;
  if (Gather.Kind == Kind::Objects)
    for (const Access &A : Gather.Accesses)
      IsWrittenByBase[A.Base] |= A.Writes;
  for (auto [Base, Writes] : IsWrittenByBase) {
    const Variable &V = *Base->Var;
    bool NeedsAddressOf = Base->Is == Term::Kind::Address && !V.Of->isArray();
    Calls.push_back(
        {(Writes ? "acquireForWrite(" : "acquireForRead(") +
             std::string(NeedsAddressOf ? "&" : "") + Names.getName(V) + ")",
         (Writes ? "Rank 0 writes " : "Rank 0 reads ") + V.Name + " next."});
  }
  if (Gather.FlushesDeferredLoops)
    Calls.push_back(
        {"flushDeferredLoops()",
         "The next statement may observe the progress of deferred loops."});
  if (Gather.StaysDistributed)
    Calls.push_back({"keepDataDistributed()",
                     "The callee may leave its data distributed."});
  return Calls;
}

void emitGatherPoint(Context &C, const FunctionPlan &Owner,
                     const GatherPoint &Gather, Edits &Changes) {
  NamePrinter Names(C, *Gather.Owner);
  if (Gather.Kind == Kind::Chunked)
    return emitChunkedGather(C, Gather, Changes);
  for (const Expr *Call : Gather.ChunkedWriteCalls)
    Changes.respell({Call->Range.First, Call->Range.First},
                    {"adppg::writeDistributedData"});
  std::vector<RuntimeCall> Calls = getRuntimeCalls(Names, Gather);
  if (Gather.LoopClause) {
    for (const RuntimeCall &Call : llvm::reverse(Calls))
      Changes.wrap(Gather.LoopClause->Range, {"(adppg::" + Call.Text + ", "},
                   {")"});
    return;
  }
  const Stmt &S = *Gather.NextStmt;
  LineBuffer Out(C.File.indentation(S.Range.First));
  // A label may precede a declaration, whose scope braces would end.
  bool NeedsBraces =
      S.Parent->Is != Stmt::Kind::Compound && S.Is != Stmt::Kind::Declaration;
  if (NeedsBraces)
    Out.openBlock("{");
  if (Gather.Kind == Kind::Elements) {
    std::string DescriptorName = Names.makeUniqueName("footprint");
    BlockDelimiters Delimiters = getBlockDelimiters(Owner);
    Out.openBlock("if (adppg::hasRemoteData()) " + Delimiters.Open +
                  " // Gather the elements that rank 0 accesses next.");
    Out.addLine("adppg::SequentialFootprint " + DescriptorName + ";");
    FootprintWriter(C, *Gather.Owner, DescriptorName,
                    collectTerms(Gather.Accesses), Out)
        .emitAccesses(Gather.Accesses, Gather.Footprint);
    Out.closeBlock(Delimiters.Close);
  }
  for (const RuntimeCall &Call : Calls)
    Out.addLine("adppg::" + Call.Text + "; // " + Call.Comment);
  Code Prefix = Out.takeLines().formatAsPrefix();
  if (NeedsBraces)
    Out.closeBlock("}");
  Changes.wrap(S.Range, std::move(Prefix), Out.formatAsSuffix());
}

void emitFunction(Context &C, const FunctionPlan &FuncPlan, Edits &Changes) {
  NamePrinter Names(C, *FuncPlan.Definition);
  for (const Variable *V : FuncPlan.DistributedLocals) {
    const Stmt &Declaration = *C.Known.declaration(*V);
    LineBuffer Out(C.File.indentation(Declaration.Range.First));
    Out.addLine("adppg::StackObjectScope " +
                Names.makeUniqueName(V->Name + "_scope") + "(" +
                (V->Of->isArray() ? "" : "&") + Names.getName(*V) +
                ", sizeof " + Names.getName(*V) +
                "); /* It may stay distributed until its scope ends. */");
    Changes.wrap(Declaration.Range, {}, Out.formatAsSuffix());
  }
  const Stmt &Body = *FuncPlan.Definition->Body;
  LineBuffer Out(C.File.indentation(Body.Children.front()->Range.First));
  Out.addLine("adppg::ResidencyScope " + Names.makeUniqueName("residency") +
              (FuncPlan.TerminatesProgram
                   ? "{adppg::ResidencyScope::DiscardOnExit()}; /* Remote data "
                     "is discarded on return. */"
                   : "; /* Gathers remote data on return, unless the caller "
                     "manages it. "
                     "*/"));
  if (FuncPlan.GathersEagerly)
    Out.addLine("adppg::acquireAllForWrite();");
  Changes.wrap({Body.Range.First, Body.Range.First}, {}, Out.formatAsSuffix());
}

/// Replaces OpenMP's thread queries by the constants that the analysis assumed.
/// The library would return other values on the runtime's threads.
void foldThreadQueries(const Program &Prog, Edits &Changes) {
  for (const Expr &E : Prog.Exprs)
    if (E.Is == Expr::Kind::Integer && !E.Name.empty())
      Changes.respell(E.Range,
                      {std::to_string(E.Value) + " /* " + E.Name + "() */"});
}

/// Declares accessors for the variables in \p UsedTerms that \p Func cannot
/// name.
void declareAccessors(Context &C, const Function &Func,
                      llvm::ArrayRef<const Term *> UsedTerms, Edits &Changes) {
  NamePrinter Names(C, Func);
  for (const Term *Root : UsedTerms)
    forEachTerm(Root, [&](const Term *T) {
      if (T->Var && T->Is != Term::Kind::Index && Names.needsAccessor(*T->Var))
        Names.declareAccessor(*T->Var, Changes);
    });
}
} // namespace

void emitPlan(const Plan &ProgramPlan, Edits &Changes) {
  Context &C = *ProgramPlan.Analysis;
  foldThreadQueries(C.Code, Changes);
  for (const Function *F : ProgramPlan.AlwaysInlinedFunctions)
    Changes.wrap({F->Declared, F->Declared},
                 {"__attribute__((always_inline)) "}, {});
  emitCalleeRedirections(ProgramPlan, Changes);
  instrumentAccesses(ProgramPlan, Changes);
  emitStagedLoops(ProgramPlan, Changes);
  auto IsTransformed = [](const auto &Loop) {
    return !Loop.Transforms.empty();
  };
  if (llvm::any_of(ProgramPlan.Loops, IsTransformed) ||
      llvm::any_of(ProgramPlan.Blocks, [&](const BlockPlan &B) {
        return llvm::any_of(B.SequentialLoops, IsTransformed);
      }))
    Changes.Prologue.insert(0, "#include <adppg/register_tiling.h>\n");
  if (llvm::any_of(ProgramPlan.Loops, [](const ParallelLoop &L) {
        return L.Pipeline.has_value();
      }))
    Changes.Prologue.insert(0, "#include <adppg/pipeline.h>\n");
  if (llvm::any_of(ProgramPlan.Loops, [](const ParallelLoop &L) {
        return !L.DeferredSqrts.empty();
      }))
    Changes.Prologue.insert(0, "#include <adppg/sqrt.h>\n");
  if (llvm::any_of(ProgramPlan.GatherPoints, [](const GatherPoint &Gather) {
        return Gather.Kind == Kind::Chunked ||
               !Gather.ChunkedWriteCalls.empty();
      }))
    Changes.Prologue.insert(0, "#include <adppg/chunked_gather.h>\n");
  emitCheckedCalls(ProgramPlan, Changes);
  Changes.Prologue.insert(
      0, "#define ADPPG_GENERATED_INTERFACE " ADPPG_STRINGIFY(
             ADPPG_INTERFACE_VERSION) "\n#include <adppg.h>\n");
  emitOrderedReductions(ProgramPlan, Changes);
  emitAccessLog(ProgramPlan, Changes);
  llvm::DenseMap<const Function *, const FunctionPlan *> FunctionPlans;
  for (const FunctionPlan &FuncPlan : ProgramPlan.Functions)
    FunctionPlans[FuncPlan.Definition] = &FuncPlan;
  // Later edits enclose earlier ones, and a gather must precede its loop.
  for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
    std::vector<const Term *> UsedTerms = collectTerms(Parallel.Iteration);
    for (const LoopVariable &V : Parallel.Variables)
      UsedTerms.push_back(C.Make.address(*V.Var));
    for (const Variable *V : Parallel.Iteration.HiddenStatics)
      UsedTerms.push_back(C.Make.address(*V));
    declareAccessors(C, *Parallel.Directive->In, UsedTerms, Changes);
    emitParallelLoop(C, *FunctionPlans.at(Parallel.Directive->In), Parallel,
                     Changes);
  }
  for (const BlockPlan &B : ProgramPlan.Blocks)
    for (const SequentialLoop &Sequential : B.SequentialLoops)
      for (const VectorizedLoop &Vectorized :
           Sequential.Transforms.VectorizedLoops) {
        const Function &Func = *B.Directive->In;
        declareAccessors(C, Func, collectTerms(Vectorized.Iteration), Changes);
        TransformationWriter(C, Func, *Sequential.Loop, Sequential.Transforms,
                             Changes)
            .emitSequentialLoop(Vectorized, Sequential.EnclosesParallelLoop);
      }
  for (const GatherPoint &Gather : ProgramPlan.GatherPoints) {
    declareAccessors(C, *Gather.Owner, collectTerms(Gather.Accesses), Changes);
    emitGatherPoint(C, *FunctionPlans.at(Gather.Owner), Gather, Changes);
  }
  for (const FunctionPlan &FuncPlan : ProgramPlan.Functions)
    emitFunction(C, FuncPlan, Changes);
}

} // namespace adppg
