// The commands that rank 0 broadcasts to the workers. A command is an Opcode,
// the updates to the rank-set and replica tables, and the opcode's operands.
#ifndef ADPPG_EXECUTOR_COMMANDS_H
#define ADPPG_EXECUTOR_COMMANDS_H

#include "Coherence/Transfer.h"
#include "Inspector/SlidingAccessRange.h"
#include "Pipeline.h"
#include "Threads/ThreadTeam.h"

#include <cfenv>

namespace adppg::runtime {

enum class Opcode : char {
  TransferData, ///< Operand: a { byte -> Route } map.
  RunLoop, ///< Operands: the serial number of a CommunicationPlan, the plan if
           ///< it is new, a LoopLaunch and the piggybacked payload.
  DeferLoop, ///< As RunLoop, but appends to the LoopBatch. The payload is the
             ///< carried bytes.
  RunBatch,  ///< Runs the LoopBatch.
  RollBack,  ///< Restores the latest loop's saved inputs.
  ReportExceptions, ///< Reduces the floating-point flags to rank 0.
  SetLocale,        ///< Operands: the locale name of each category.
  Shutdown,         ///< Operand: whether to report statistics.
};

/// The data movement before and after a loop body. Ranks cache recent plans, so
/// a repeated loop sends only a serial number.
struct CommunicationPlan {
  static constexpr std::size_t CacheSlotCount = 128;

  /// { byte -> Route }, before and after the body.
  ByteMap InputRoutes, WriteBackRoutes;
  /// As in LoopPlan.
  ByteMap PointerReaders, Private, PivotWrites, Logged;
  /// Set only if the loop may need a rollback.
  ByteMap Writers;
  std::vector<ArrayReduction> ArrayReductions;
  Integer Pivot = NoPivot;
  static constexpr Integer NoPivot = -1;

  PipelinePlan Pipeline;
  ProcessGrid Grid;
  /// As in LoopPlan.
  ByteMap Overwritten;

  /// The remaining members are set only for a deferred loop.
  bool IsDeferred = false;
  std::vector<SlidingAccessRange> AccessRanges;
  /// The loop's transient bytes, which InputRoutes excludes.
  ByteMap CarriedBytes;
  /// The pointers outside CarriedBytes; PointerReaders then has only those
  /// inside it.
  ByteMap PointerTables;

  void write(ByteWriter &Output) const;
  static CommunicationPlan read(ByteReader &Input);
};

/// A CommunicationPlan translated to one rank's addresses.
class LocalPlan {
public:
  explicit LocalPlan(CommunicationPlan GlobalPlan)
      : Plan(std::move(GlobalPlan)) {}

  /// Derives the other members from Plan, unless they are up to date.
  void updateAddresses(const ReplicaTable &Replicas);

  CommunicationPlan Plan;
  TransferPlan InputTransfer, WriteBackTransfer;
  PipelineExecutor LocalPipeline;
  /// The pointer words to translate.
  ScatterList Pointers;
  ScatterList CarriedBytes;

private:
  /// The ReplicaTable epoch for which the members were derived.
  Integer Epoch = -1;
};

/// One execution of a loop. Addresses are rank 0's.
struct LoopLaunch {
  struct FixedFields {
    LoopHeader Loop;
    Address Site, Invoker, Body, Parameters;
    /// Every rank runs one chunk, so all replies have the same size.
    bool HasUniformReplies;
    std::fenv_t FloatingEnvironment;
    /// Statistics are enabled.
    bool IsTimed;
    /// Each rank saves its CommunicationPlan::Overwritten bytes before the
    /// loop.
    bool SavesInputs;
    /// The workers have flags from earlier loops that rank 0 has not collected.
    bool KeepsExceptions;
    /// The program's floating-point exception flags on rank 0.
    std::uint8_t Exceptions;
  } Fixed;
  std::vector<char> Arguments;
  ThreadTeam Threads;

  void write(ByteWriter &Output) const;
  /// Also sets this worker's copy of the program's floating-point exception
  /// flags.
  void read(ByteReader &Input);
  /// Translates the pointer arguments to this rank's addresses.
  void translateArguments(const ReplicaTable &Replicas);
};

} // namespace adppg::runtime

#endif
