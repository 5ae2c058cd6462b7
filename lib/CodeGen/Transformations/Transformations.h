#ifndef ADPPG_LIB_CODEGEN_TRANSFORMATIONS_TRANSFORMATIONS_H
#define ADPPG_LIB_CODEGEN_TRANSFORMATIONS_TRANSFORMATIONS_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Emits the transformed versions of a loop nest. The user's loops remain, as
/// the remainder loops and as the fallback when a run-time check fails.
class TransformationWriter {
public:
  TransformationWriter(Context &C, const Function &Func, const Stmt &Loop,
                       const Transformations &Transforms, Edits &Changes,
                       ProcessGrid Grid = {});

  /// Emits all the code for a sequential loop.
  void emitSequentialLoop(const VectorizedLoop &Vectorized,
                          bool EnclosesParallelLoop);

  /// For a parallel loop, emits the code that precedes the loop over the ranges
  /// of the chunk named \p ChunkName.
  void emitChunkPrologue(const std::string &ChunkName, LineBuffer &Out);
  /// Emits the code that precedes the user's loop over [\p Begin, \p End).
  /// Returns the index at which the user's loop must start.
  std::string emitRangePrologue(const std::string &Begin,
                                const std::string &End, LineBuffer &Out);
  void emitRangeEpilogue(LineBuffer &Out) const;

  Context &C;
  const Function &Func;
  const NamePrinter Names;
  const ProcessGrid Grid;
  /// The name of the copy of each lvalue that a tile may replace.
  llvm::MapVector<const Expr *, std::string> ReplacementNames;

private:
  void declareReplacements(llvm::ArrayRef<MemoryReference> References);
  void declareReplacements(llvm::ArrayRef<VectorStep> Steps);
  /// Wraps \p Inner in a block, which \p EmitPrologue must open.
  void wrapInnerLoop(const Stmt &Inner,
                     llvm::function_ref<void(LineBuffer &)> EmitPrologue);
  void emitIndexSetSplit(const IndexSetSplit &Split);
  void vectorizeInPlace(const VectorizedLoop &Vectorized,
                        const std::string &Guard);

  const Stmt &Loop;
  const Transformations &Transforms;
  Edits &Changes;
  bool IsVectorized = false;
};

/// The attributes of a function whose loops have \p Transforms, with a leading
/// space; empty if it needs none.
std::string printFunctionAttributes(const Transformations &Transforms);

} // namespace adppg

#endif
