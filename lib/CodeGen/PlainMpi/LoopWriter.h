#ifndef ADPPG_LIB_CODEGEN_PLAINMPI_LOOPWRITER_H
#define ADPPG_LIB_CODEGEN_PLAINMPI_LOOPWRITER_H

#include "CodeGen/Common/CodeWriter.h"
#include "adppg/Plan/SpmdLoop.h"

namespace adppg::plain {

/// Prints the iteration partition and the scalar results of one parallel loop.
class LoopWriter {
public:
  /// \p Suffix distinguishes its names from those of the region's other loops.
  /// If \p IsRepeated, every rank receives the results.
  LoopWriter(const Context &Ctx, const SpmdLoop &Loop, std::string Suffix,
             bool IsRepeated, Edits &Changes);

  /// Broadcasts the values of the header that only the root can evaluate.
  void emitHeaderValues(LineBuffer &Out);
  /// The type of the partition object, and the arguments of its constructor.
  std::string getPartitionType() const {
    return Loop.IsCyclic ? "@CyclicPartition" : "@BlockPartition";
  }
  Code getPartitionArguments() const;
  /// Returns the condition that the trip count is correct, if it needs a check.
  std::optional<Code> getTripCountCheck() const;

  /// Restricts the loop to this rank's iterations.
  void emitPrologue(LineBuffer &Out);
  /// Combines the results. If \p RollbackCondition holds at run time, the loop
  /// is rolled back first.
  void emitEpilogue(LineBuffer &Out, const std::string &Comm,
                    const std::string &RollbackCondition = {});

  const SpmdLoop &getLoop() const { return Loop; }

private:
  void emitResultPrologue(const LoopResult &R, LineBuffer &Out);
  void emitMinMaxPrologue(const LoopResult &R, LineBuffer &Out);
  void emitResultEpilogue(const LoopResult &R, LineBuffer &Out,
                          const std::string &Comm);
  void rewriteBounds(const std::string &Begin, const std::string &End);

  const SpmdLoop &Loop;
  const ParallelLoop &Parallel;
  const LoopForm &Form;
  NamePrinter Names;
  std::string Suffix, PartitionName, IndexName, ChunkSize = "1";
  Code First, Bound;
  bool IsRepeated, IteratesChunks;
  Edits &Changes;
};

/// Returns the name of the iteration partition of the loop with \p Suffix.
std::string getPartitionName(const std::string &Suffix);
/// Returns the rank that executes the last iteration of the non-empty partition
/// \p PartitionName.
std::string getLastIterationOwner(const std::string &PartitionName);

} // namespace adppg::plain

#endif
