#include "Passes.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {

static std::optional<VectorizedLoop>
chooseVectorizationOrBlocking(Context &C, const Function &Func,
                              const Stmt &Loop) {
  std::optional<ReorderableLoop> Reorderable = proveReorderable(C, Func, Loop);
  return chooseVectorization(C, Func,
                             Reorderable ? std::move(Reorderable)
                                         : proveTriangular(C, Func, Loop));
}

/// Adds the profitable register tilings and vectorizations in \p S to \p
/// Transforms.
static void chooseNestTransformations(Context &C, const Function &Func,
                                      const Stmt &S,
                                      Transformations &Transforms) {
  Transformations Nested;
  forEachChild(S, [&](const Stmt &Child) {
    chooseNestTransformations(C, Func, Child, Nested);
  });
  if (S.isLoop() && containsLoop(*S.Body) &&
      Nested.RegisterTiledNests.empty()) {
    if (std::optional<RegisterTiledNest> Nest =
            chooseRegisterTiling(C, Func, S)) {
      Nested.RegisterTiledNests.push_back(std::move(*Nest));
    } else if (std::optional<VectorizedLoop> Candidate =
                   chooseVectorizationOrBlocking(C, Func, S);
               Candidate && llvm::none_of(Nested.VectorizedLoops,
                                          [&](const VectorizedLoop &L) {
                                            return L.UsesSimd >=
                                                   Candidate->UsesSimd;
                                          })) {
      Nested.VectorizedLoops.clear();
      Nested.VectorizedLoops.push_back(std::move(*Candidate));
    }
  }
  std::ranges::move(Nested.RegisterTiledNests,
                    std::back_inserter(Transforms.RegisterTiledNests));
  std::ranges::move(Nested.VectorizedLoops,
                    std::back_inserter(Transforms.VectorizedLoops));
}

static int64_t estimateSpeedup(Context &C, const Function &Func,
                               const Stmt &Loop,
                               const Transformations &Transforms) {
  // These assume cache-resident data; the runtime accounts for larger
  // footprints.
  constexpr int64_t SimdSpeedup = 32, OuterSimdSpeedup = 8,
                    UnrollAndJamSpeedup = 4;
  if (!Transforms.RegisterTiledNests.empty())
    return SimdSpeedup;
  if (!Transforms.VectorizedLoops.empty())
    return Transforms.VectorizedLoops.front().UsesSimd ? OuterSimdSpeedup
                                                       : UnrollAndJamSpeedup;
  // The C compiler vectorizes a simple loop that has no floating-point
  // recurrence.
  std::optional<ReorderableLoop> Analyzed = computeAccessBounds(C, Func, Loop);
  bool IsAutoVectorized =
      Analyzed && !Analyzed->Iteration.Accesses.empty() &&
      !containsStmt(Loop, [&](const Stmt &S) {
        return S.isLoop() && !containsLoop(*S.Body) &&
               (!matchSimpleLoop(C, S) || findRecurrence(C, Func, S));
      });
  return IsAutoVectorized ? SimdSpeedup : 1;
}

Transformations chooseTransformations(Context &C, const Function &Func,
                                      const Stmt &Loop) {
  Transformations Transforms;
  chooseNestTransformations(C, Func, Loop, Transforms);
  forEachStmt(Loop, [&](const Stmt &S) {
    auto EnclosesStmt = [&](const ReorderableLoop &Tiled) {
      return encloses(*Tiled.Loop, S);
    };
    if (llvm::any_of(Transforms.RegisterTiledNests, EnclosesStmt) ||
        llvm::any_of(Transforms.VectorizedLoops, EnclosesStmt))
      return;
    llvm::append_range(Transforms.IfConversions,
                       chooseIfConversions(C, Func, S));
    if (std::optional<IndexSetSplit> Split = chooseIndexSetSplit(C, Func, S);
        Split && &S != &Loop)
      Transforms.IndexSetSplits.push_back(*Split);
  });
  Transforms.Prefetches = choosePrefetches(C, Func, Loop);
  Transforms.HasInlinableCalls =
      llvm::any_of(C.Known.findReachable(Loop),
                   [](const Function *F) { return F->Body != nullptr; });
  Transforms.EstimatedSpeedup = estimateSpeedup(C, Func, Loop, Transforms);
  planOverlapChecks(C, Transforms);
  return Transforms;
}

Transformations chooseTriangularBlocking(Context &C, const Function &Func,
                                         const Stmt &Loop) {
  Transformations Transforms;
  if (std::optional<VectorizedLoop> Vectorized =
          chooseVectorization(C, Func, proveTriangular(C, Func, Loop)))
    Transforms.VectorizedLoops.push_back(std::move(*Vectorized));
  planOverlapChecks(C, Transforms);
  return Transforms;
}

std::vector<std::string>
describeTransformations(const Transformations &Transforms) {
  std::vector<std::string> Clauses;
  Clauses.reserve(Transforms.RegisterTiledNests.size() +
                  Transforms.VectorizedLoops.size() +
                  Transforms.IndexSetSplits.size());
  for (const RegisterTiledNest &Nest : Transforms.RegisterTiledNests)
    Clauses.push_back(
        llvm::formatv("register tiling: {0} iterations of {1} share packed "
                      "panels of {2} in the loop on {3}",
                      Nest.TileRowCount, Nest.Form.Index->Name,
                      Nest.ColumnIndex->Var->Name, Nest.DepthIndex->Var->Name));
  for (const VectorizedLoop &Vectorized : Transforms.VectorizedLoops)
    if (llvm::none_of(Transforms.RegisterTiledNests,
                      [&](const RegisterTiledNest &Nest) {
                        return encloses(*Nest.Loop, *Vectorized.Loop);
                      }))
      Clauses.push_back(
          llvm::formatv("{0} of {1} iterations of {2}",
                        Vectorized.TriangularLoop ? "triangular blocking"
                        : Vectorized.UsesSimd     ? "outer-loop vectorization"
                                                  : "unroll-and-jam",
                        Vectorized.LaneCount, Vectorized.Form.Index->Name));
  for (const IndexSetSplit &Split : Transforms.IndexSetSplits)
    Clauses.push_back(llvm::formatv(
        "index-set splitting of {0} at {1}", Split.Form.Index->Name,
        Split.SplitPoint ? Split.SplitPoint->Var->Name : "a cache line"));
  if (!Transforms.IfConversions.empty())
    Clauses.emplace_back("if-conversion of conditional stores");
  if (!Transforms.Prefetches.empty())
    Clauses.emplace_back("software prefetch of sparse rows");
  return Clauses;
}

} // namespace adppg
