// Describing and running a parallel loop.
#ifndef ADPPG_LOOP_H
#define ADPPG_LOOP_H

#include "access_log.h"
#include "call.h"
#include "sequential.h"
#include "trip_count.h"

namespace adppg {

/// How iterations are assigned to ranks. A chunk size below 1 is treated as 1,
/// since no directive may change the program's result.
class Schedule {
public:
  enum class ScheduleKind {
    Block,
    Cyclic,
    SelfScheduled,
    Guided,
    Factoring,
    Trapezoid,
    ExplicitTrapezoid
  };

  ScheduleKind Kind;
  /// Set only where the directive specifies them.
  Integer FirstChunkSize = 1, LastChunkSize = 1;
  /// CostProfile samples the relative cost of an iteration at evenly spaced
  /// positions, from the first iteration to the last. Blocks are sized to equal
  /// cost, unless all samples are 0.
  static constexpr int CostProfileIntervalCount = 7;
  unsigned char CostProfile[CostProfileIntervalCount + 1] = {};
};

namespace detail {
constexpr Integer clampChunkSize(Integer Size) { return Size < 1 ? 1 : Size; }
} // namespace detail

/// `a / NonTrapping() / b` is `a / b`, or `a` unless `b` is positive; likewise
/// with `%`. C never evaluates a chunk size, so its divisions must not trap.
struct NonTrapping {
  template <class Type> struct Dividend {
    Type Value;
    template <class DivisorType> auto operator/(DivisorType Divisor) const {
      return Value / (Divisor > 0 ? Divisor : 1);
    }
    template <class DivisorType> auto operator%(DivisorType Divisor) const {
      return Divisor > 0 ? Value % Divisor : Value;
    }
  };
  template <class Type>
  friend Dividend<Type> operator/(Type Value, NonTrapping) {
    return {Value};
  }
};

inline Schedule makeBlockSchedule() { return {Schedule::ScheduleKind::Block}; }
inline Schedule makeCyclicSchedule(Integer ChunkSize = 1) {
  return {Schedule::ScheduleKind::Cyclic, detail::clampChunkSize(ChunkSize)};
}
inline Schedule makeSelfSchedule(Integer ChunkSize = 1) {
  return {Schedule::ScheduleKind::SelfScheduled,
          detail::clampChunkSize(ChunkSize)};
}
inline Schedule makeGuidedSchedule() {
  return {Schedule::ScheduleKind::Guided};
}
inline Schedule makeFactoringSchedule() {
  return {Schedule::ScheduleKind::Factoring};
}
inline Schedule makeTrapezoidSchedule() {
  return {Schedule::ScheduleKind::Trapezoid};
}
inline Schedule makeTrapezoidSchedule(Integer FirstChunkSize,
                                      Integer LastChunkSize) {
  return {Schedule::ScheduleKind::ExplicitTrapezoid,
          detail::clampChunkSize(FirstChunkSize),
          detail::clampChunkSize(LastChunkSize)};
}

namespace detail {

/// The properties of a loop other than its footprint and body. Most flags
/// correspond to a setter of Loop.
struct LoopHeader {
  static constexpr Integer UnknownTripCount = detail::UnknownTripCount;

  Schedule LoopSchedule;
  Wide FirstIndex = 0;
  Integer Step = 1;
  Integer TripCount = UnknownTripCount;
  bool HasOutput = false, SetsErrno = false, NeedsDeterministicOrder = false,
       IsSequential = false, NeedsRollback = false, IsDeferrable = false,
       IsWritable = false, TracksExceptions = false,
       HasConditionalWrites = false, Reassociates = false,
       ReassociatesProduct = false, IsSpeculative = false,
       IsIndependent = false, RequiresSharedMemory = false,
       LacksFootprint = false, HasRegions = false, LacksRegions = false,
       AllowsUntestedTasks = false, OverwritesInputs = false,
       StoresBackValues = false, IsContinuation = false;
  /// The estimated number of ordered updates per iteration; 0 if the body has
  /// none.
  int OrderedUpdateCount = 0;
};

/// The operation and element type of an array reduction.
struct ArrayReducer {
  ReduceFunction Reduce;
  Integer ElementSize;
  /// Fills one element with the identity; null if the operation is idempotent.
  void (*StoreIdentity)(void *Element);
  bool IsFloating;
};

template <ReductionOp Operation, class Type> void storeIdentity(void *Element) {
  Type Identity = getIdentity<Operation, Type>();
  __builtin_memcpy(Element, &Identity, sizeof Identity);
}

template <ReductionOp Operation, class Type>
constexpr ArrayReducer makeArrayReducer() {
  ArrayReducer Reducer{reduceElements<Operation, Type>, sizeof(Type), nullptr,
                       IsFloating<Type>};
  if constexpr (!isIdempotent(Operation))
    Reducer.StoreIdentity = storeIdentity<Operation, Type>;
  return Reducer;
}

void setIterationCost(AccessDescriptor &, Expr OperationCount) noexcept;
void enableLoadBalancing(AccessDescriptor &) noexcept;
void addGridAxis(AccessDescriptor &, Expr Index) noexcept;
void setRepeatCount(AccessDescriptor &, Integer RepeatCount) noexcept;
void enablePipelining(AccessDescriptor &, Expr Column,
                      bool ReducesByRow) noexcept;
void setPivotIteration(AccessDescriptor &, Expr Index) noexcept;
void setDiagnosticName(AccessDescriptor &, const char *Name) noexcept;
void addScalar(AccessDescriptor &, Integer Address, Integer Size,
               ValueKind Kind, bool IsAssigned) noexcept;
void addArrayReduction(AccessDescriptor &, const ArrayReducer &,
                       const MemoryRange &Target, Expr Condition) noexcept;
/// A loop with fewer operations runs sequentially, on one rank and one thread.
extern double MinParallelOperationCount;
/// Whether every execution of a loop must call runLoop(), for statistics or for
/// a DependenceCheck.
extern bool MustEnterRuntime;

/// Set before main if the grouping of some loop's results could be observed.
extern bool HasOrderSensitiveLoop;
template <class> struct OrderSensitiveRegistration {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
  static inline const bool IsRegistered = HasOrderSensitiveLoop = true;
};

/// What the runtime needs from the generated code for one call of a loop.
struct Preparation {
  /// Null if the call will not run in parallel.
  AccessDescriptor *Descriptor;
  /// The call must go through runLoop().
  bool EntersRuntime;
  bool NeedsIndependenceTest;
  /// The footprint is needed even if that test succeeds.
  bool KeepsFootprint;
};
/// \p Work is the estimated operation count if \p HasCostEstimate, and
/// otherwise the trip count.
Preparation beginLoop(LoopSite &, double Work, bool HasCostEstimate) noexcept;
/// Takes ownership of \p Descriptor, which may be null. \p WasPrepared is
/// Preparation::EntersRuntime. The results are valid until this thread
/// completes another loop.
ResultStack *runLoop(AccessDescriptor *Descriptor, bool WasPrepared,
                     const LoopHeader &, const BodyCall &);
/// Whether any code or file can show the program's memory after exit().
bool mayObserveMemoryAtExit() noexcept;
/// Returns a copy of \p Size bytes of results, which is valid as long.
ResultStack *copyResults(const char *Bytes, Integer Size) noexcept;

} // namespace detail

/// One execution of a parallel loop. Its larger parts are calls, so that a call
/// site compiles quickly; see also InlineLoop.
class Loop : public Footprint {
public:
  /// The first argument is `ADPPG_SITE(file, line)`.
  template <class SiteTag>
  ADPPG_INLINE Loop(SiteTag, Schedule LoopSchedule)
      : Loop(getSite<SiteTag>(), LoopSchedule) {}
  Loop(detail::LoopSite &Site, Schedule LoopSchedule) noexcept;

  /// Only threads that share rank 0's memory can run the body. Must precede
  /// setIterationSpace().
  ADPPG_INLINE void requireSharedMemory() {
    Header.RequiresSharedMemory = true;
    if (hasRemoteData())
      detail::acquireAllForWrite();
  }
  /// Like setIterationCost(), but cheap enough for the smallest loop. Must
  /// precede setIterationSpace().
  ADPPG_INLINE void setCostEstimate(double OperationCount) {
    CostEstimate = OperationCount;
    HasCostEstimate = true;
  }
  /// Describes `for (Type i = First; (ComparisonType)i Relation Bound; i +=
  /// Step)`. If the index would wrap or the loop would not terminate, it runs
  /// sequentially.
  /// ComparisonType is not deduced: an enumerator or a bit-field has a
  /// different type in C++ from the one in which C compares it.
  template <class Type, class ComparisonType = Type>
  ADPPG_OUTLINED void setIterationSpace(Type First, Comparison Relation,
                                        decltype(ComparisonType()) Bound,
                                        Integer Step = 1) {
    beginExecution<Type, ComparisonType>(First, Relation, Bound, Step);
  }
  /// Whether setIndependent() may replace the inspection of the footprint.
  ADPPG_INLINE bool needsIndependenceTest() const {
    return __builtin_expect(Prepared.NeedsIndependenceTest, 0);
  }
  /// \p IsProved states that no iteration writes a byte that another accesses,
  /// other than in private data and reductions.
  ADPPG_INLINE void setIndependent(bool IsProved) {
    Header.IsIndependent = IsProved;
  }
  /// Whether the runtime needs the footprint of the iterations.
  ADPPG_INLINE bool needsFootprint() const {
    return __builtin_expect(
        Descriptor && (!Header.IsIndependent || Prepared.KeepsFootprint), 0);
  }
  /// The accesses cannot be described, so the loop runs in parallel only after
  /// setIndependent(true). Needs requireSharedMemory().
  ADPPG_INLINE void omitFootprint() { Header.LacksFootprint = true; }
  /// The loop has private data or may be rolled back. Returns whether the
  /// runtime needs a RegionTable for that.
  ADPPG_INLINE bool needsRegions() {
    Header.HasRegions = true;
    return __builtin_expect(Descriptor != nullptr, 0);
  }
  /// No RegionTable can describe that data, so no team can run the loop.
  ADPPG_INLINE void omitRegions() { Header.LacksRegions = true; }
  /// After setIterationSpace(): false if the body is certain not to run.
  ADPPG_INLINE bool hasIterations() const { return Header.TripCount != 0; }

  /// Replaces the constructor's schedule, for a chunk size that is only safe to
  /// evaluate if the loop hasIterations().
  ADPPG_INLINE void setSchedule(Schedule LoopSchedule) {
    Header.LoopSchedule = LoopSchedule;
  }

  /// The index of the parallel loop.
  ADPPG_INLINE Expr getIndex() {
    return Descriptor ? detail::makeExpr(detail::ExprKind::ParallelIndex, 0, 0)
                      : 0;
  }
  /// The estimated number of simple operations per iteration. Indices in \p
  /// OperationCount are evaluated at their midpoints. Without this call the
  /// cost is unknown.
  ADPPG_INLINE void setIterationCost(Expr OperationCount) {
    if (Descriptor)
      detail::setIterationCost(*Descriptor, OperationCount);
  }

  /// The iteration cost depends on the index, so blocks may differ in size.
  ADPPG_INLINE void enableLoadBalancing() {
    if (Descriptor)
      detail::enableLoadBalancing(*Descriptor);
  }
  /// The inner loop with this \p Index contains all effects of the body, which
  /// can run any subrange of it on a process grid. Called at most twice, for
  /// the outer loop first.
  ADPPG_INLINE void addGridAxis(Expr Index) {
    if (Descriptor)
      detail::addGridAxis(*Descriptor, Index);
  }
  /// The loop is expected to run about \p RepeatCount times consecutively.
  ADPPG_INLINE void setRepeatCount(Integer RepeatCount) {
    if (Descriptor)
      detail::setRepeatCount(*Descriptor, RepeatCount);
  }
  /// The loop carries dependences, but the body can run a Tile of the inner
  /// loop whose index is \p Column. \p ReducesByRow is set if the body has a
  /// floating trackMinMax() with SelectsNaN.
  ADPPG_INLINE void enablePipelining(Expr Column, bool ReducesByRow = false) {
    if (Descriptor)
      detail::enablePipelining(*Descriptor, Column, ReducesByRow);
  }

  /// A scalar that the body names directly (a static or a reference) and only
  /// reads. It is sent with the loop, and no iteration may write it.
  template <class Type> ADPPG_INLINE void addScalarRead(Type &Variable) {
    addScalar(Variable, false);
  }
  /// Like addScalarRead(), for a private or result variable. No MemoryRange of
  /// the footprint may overlap it.
  template <class Type> ADPPG_INLINE void addScalarWrite(Type &Variable) {
    addScalar(Variable, true);
  }
  /// Each iteration writes \p Target before reading it. With \p IsLastPrivate
  /// all iterations write the same bytes, and the last one's values are kept;
  /// otherwise no values need be kept.
  ADPPG_INLINE void addPrivateArray(MemoryRange Target, bool IsLastPrivate,
                                    Expr Condition = 1) {
    addAccess(IsLastPrivate ? detail::AccessKind::LastPrivate
                            : detail::AccessKind::Private,
              Target, Condition);
  }
  /// Bytes whose accesses are only known after execution. The body passes each
  /// access to them through logRead(), logWrite() or logUpdate(). The loop is
  /// partitioned in blocks; if these conflict, it is rolled back and runs
  /// sequentially.
  ADPPG_INLINE void addLoggedAccess(MemoryRange Target) {
    setSpeculative();
    addAccess(detail::AccessKind::Logged, Target, 1);
  }
  /// A rank without the first iterations may trap or hang where the sequential
  /// program would not. The loop is partitioned in blocks, and if that happens
  /// it is rolled back and runs sequentially.
  ADPPG_INLINE void setSpeculative() {
    Header.NeedsRollback = Header.IsSpeculative = true;
  }
  /// If the body terminates the program, the loop is rolled back, and runs
  /// sequentially up to that point.
  ADPPG_INLINE void enableRollback() { Header.NeedsRollback = true; }
  /// The body may call exit(). Enables rollback if an exit handler, for one,
  /// may then read the data.
  ADPPG_INLINE void setMayExit() {
    Header.NeedsRollback |=
        Prepared.EntersRuntime && detail::mayObserveMemoryAtExit();
  }
  /// The elements of \p Target are only accessed by updates with \p Operation.
  template <ReductionOp Operation, class Type>
  ADPPG_INLINE void addArrayReduction(MemoryRange Target, Expr Condition = 1) {
    if (Descriptor)
      detail::addArrayReduction(*Descriptor,
                                detail::makeArrayReducer<Operation, Type>(),
                                Target, Condition);
  }
  /// The iteration with this \p Index writes what others read, but is expected
  /// to change no value. Every rank executes it first, and rolls it back.
  ADPPG_INLINE void setPivotIteration(Expr Index) {
    if (Descriptor)
      detail::setPivotIteration(*Descriptor, Index);
  }
  /// Names the accesses that are added after this call, for a run-time warning.
  /// A conflict on an unnamed access is an expected alias, and is not reported.
  ADPPG_INLINE void setDiagnosticName(const char *Name) {
    if (Descriptor)
      detail::setDiagnosticName(*Descriptor, Name);
  }
  /// The body writes to stdout, stderr or a FILE * argument, or may call exit,
  /// abort or fail an assert. These effects are replayed in iteration order.
  ADPPG_INLINE void setHasOutput() { Header.HasOutput = true; }
  /// If \p Condition is false the body may have any effect, so the loop runs
  /// sequentially.
  ADPPG_INLINE void addPrecondition(bool Condition) {
    Header.IsSequential |= !Condition;
    if (!Condition)
      adppg::acquireAllForWrite();
  }
  /// The program may read errno, and the body may set it.
  ADPPG_INLINE void enableErrnoTracking() { Header.SetsErrno = true; }
  /// The program may test the floating-point exception flags.
  ADPPG_INLINE void enableExceptionTracking() {
    Header.TracksExceptions = true;
  }

  /// Some store is conditional, so its bytes may be read-only or in use by
  /// another thread.
  ADPPG_INLINE void setHasConditionalWrites() {
    Header.HasConditionalWrites = true;
  }

  /// The body has a floating sum or product across iterations. If a partial
  /// result approaches the limits of its type, the loop is re-executed
  /// sequentially.
  ADPPG_INLINE void enableReassociation(ReductionOp Operation) {
    Header.Reassociates = true;
    Header.ReassociatesProduct |= Operation == ReductionOp::Multiply;
  }

  /// The body has a floating trackReduction(), or a trackMinMax() with
  /// SelectsNaN, so the partition of iterations must not depend on timing.
  template <class Tag = void> ADPPG_INLINE void requireDeterministicOrder() {
    (void)&detail::OrderSensitiveRegistration<Tag>::IsRegistered;
    Header.NeedsDeterministicOrder = true;
  }

  /// The body updates its floating sums and products through OrderedUpdate,
  /// about \p UpdateCount times per iteration. addArrayReduction() describes
  /// all of their targets.
  ADPPG_INLINE void setOrderedUpdateCount(double UpdateCount) {
    constexpr int MaxUpdateCount = 1 << 30;
    Header.OrderedUpdateCount = UpdateCount < 1 ? 1
                                : UpdateCount < MaxUpdateCount
                                    ? int(UpdateCount)
                                    : MaxUpdateCount;
  }

  /// Running consecutive chunks in order is correct even if iterations
  /// conflict.
  ADPPG_INLINE void allowUntestedTasks() { Header.AllowsUntestedTasks = true; }
  /// The body writes memory that it also reads, so it cannot run twice.
  ADPPG_INLINE void setOverwritesInputs() { Header.OverwritesInputs = true; }
  /// The body is faster with LoopChunk::IsWritable.
  ADPPG_INLINE void setStoresBackValues() { Header.StoresBackValues = true; }

  /// The body only reads and writes memory, so run() may defer the loop, for
  /// temporal blocking with the loops that follow it.
  ADPPG_INLINE void setDeferrable() { Header.IsDeferrable = true; }

  /// Runs \p Body, a captureless lambda `(LoopChunk &, parameters...)`, on the
  /// ranks, or sequentially if their chunks would conflict. Value parameters
  /// are copied, pointers are translated, and references are bound to the
  /// rank's replica. A rank with no iterations does not run it.
  template <class Lambda, class... Arguments>
  ADPPG_INLINE void run(Lambda Body, Arguments &&...Values) {
    using BodySignature = decltype(detail::deduceSignature(+Body));
    char PackedArguments[BodySignature::PackedSize + 1];
    BodySignature::packArguments(PackedArguments, Values...);
    runPacked(BodySignature::invokeBody, reinterpret_cast<Integer>(+Body),
              BodySignature::Parameters, PackedArguments);
  }
  /// Stores the results, in the order of their declarations in the body.
  template <class... Types>
  ADPPG_INLINE void storeResults(Types &...Variables) {
    (storeResult(Variables), ...);
  }

protected:
  friend class DependenceCheck;
  friend class IndependenceGuard;

  struct InlineTag {};
  ADPPG_INLINE Loop(InlineTag, detail::LoopSite &Site, Schedule LoopSchedule)
      : Footprint(nullptr), Site(Site), Header{LoopSchedule} {}

  template <class SiteTag> ADPPG_INLINE static detail::LoopSite &getSite() {
    (void)&detail::SiteRegistration<SiteTag>::IsRegistered;
    return detail::SiteRegistration<SiteTag>::Site;
  }

  template <class Type, class ComparisonType>
  ADPPG_INLINE void beginExecution(Type First, Comparison Relation,
                                   ComparisonType Bound, Integer Step) {
    using namespace detail;
    Header.FirstIndex = Wide(First);
    Header.Step = Step;
    if constexpr (IsReal<ComparisonType>)
      Header.TripCount = computeTripCount(
          Header.FirstIndex, Relation, static_cast<long double>(Bound), Step,
          getIntegerLimits<Type>(), getIntegerLimits<ComparisonType>());
    else
      Header.TripCount = computeTripCount(
          Header.FirstIndex, Relation, Wide(Bound), Step,
          getIntegerLimits<Type>(), getIntegerLimits<ComparisonType>());
    const double Work = CostEstimate * double(Header.TripCount);
    const bool IsSmall = HasCostEstimate && Work < MinParallelOperationCount;
    if (__builtin_expect(
            Thread.CanDistribute && (!IsSmall || Thread.HasRemoteData), 0)) {
      if (Work <= Site.MaxSkippedWork && !Thread.HasRemoteData &&
          --Site.SkipCount >= 0)
        return;
      Prepared = beginLoop(Site, Work, HasCostEstimate);
      Descriptor = Prepared.Descriptor;
    }
  }
  ADPPG_INLINE bool entersRuntime() const {
    return Prepared.EntersRuntime || detail::MustEnterRuntime;
  }
  /// Gives \p Chunk all iterations. Parallel loops in the body's callees also
  /// run sequentially, until the returned state is restored.
  ADPPG_INLINE detail::ThreadState
  beginSequentialExecution(LoopChunk &Chunk) const {
    Integer TripCount = Header.TripCount < 0 ? 0 : Header.TripCount;
    Chunk.Iterations = {0, TripCount, 0, 1, TripCount};
    Chunk.FirstIndex = detail::Unsigned(Header.FirstIndex);
    Chunk.Step = Header.Step;
    const detail::ThreadState SavedState = detail::Thread;
    detail::Thread = {};
    return SavedState;
  }
  void runPacked(detail::BodyInvoker Invoke, Integer BodyAddress,
                 const detail::ParameterInfo *Parameters,
                 const char *Arguments);

  template <class Type>
  ADPPG_INLINE void addScalar(Type &Variable, bool IsAssigned) {
    using ValueType = decltype(decayType(Variable));
    if (Descriptor)
      detail::addScalar(*Descriptor, reinterpret_cast<Integer>(&Variable),
                        sizeof(Type), detail::ValueKindOf<ValueType>,
                        IsAssigned);
  }
  template <class Type> ADPPG_INLINE void storeResult(Type &Variable) {
    char Copy[sizeof(Type)];
    SpilledResults->pop(Copy, sizeof Copy);
    assignBytes(Variable, Copy);
  }
  template <class Type>
  ADPPG_INLINE static void assignBytes(Type &Variable, const char *Bytes) {
    if constexpr (__is_class(Type) || __is_union(Type))
      __builtin_memcpy(&Variable, Bytes, sizeof(Type));
    else
      Variable = detail::loadUnaligned<decltype(decayType(Variable))>(Bytes);
  }
  template <class Type> static Type decayType(Type);

  detail::LoopSite &Site;
  detail::LoopHeader Header;
  detail::Preparation Prepared = {};
  double CostEstimate = 1;
  bool HasCostEstimate = false;
  /// The results, which the runtime holds.
  detail::ResultStack *SpilledResults = nullptr;
};

} // namespace adppg

#endif
