// Runs the costly parts of a sequential loop, its kernels, ahead of the loop.
//
// The loop itself is the consumer. For a batch of iterations, a producer
// predicts the state at the start of each, and workers then run the kernels in
// parallel and log their inputs and outputs. The three stages share the text of
// the loop's statements, so they have the same member functions. Those take the
// addresses of the variables and elements to compare or to copy.
#ifndef ADPPG_STAGES_H
#define ADPPG_STAGES_H

#pragma GCC system_header

#include "loop.h"

namespace adppg {
namespace detail {

class Producer;
class Worker;
class StagedExecution;

/// What the executions of one loop have measured.
struct StagingHistory {
  /// The nanoseconds that batches may still lose.
  Integer Budget = 1'000'000;
  /// The iterations to run unmeasured after a short execution.
  Integer SkipCount = 0;
};

/// How the consumer continues.
struct StagingStep {
  StagedExecution *Execution;
  /// The iterations until the next step, this one included.
  int IterationCount;
  bool NeedsBatch, HasRecord;
};

struct StagingOptions {
  /// The loop may end before the end of a batch.
  bool IsSpeculative;
  /// The consumer runs the kernel of the last iteration again.
  bool RepeatsLastKernel;
};

struct Batch {
  const char *InitialState;
  const void *ProducerClosure, *WorkerClosure;
  void (*RunProducer)(const void *Closure, Producer &);
  void (*RunWorker)(const void *Closure, Worker &);
};

// The consumer's functions preserve errno.
StagingStep takeStagingStep(StagedExecution *, LoopSite &, StagingHistory &,
                            StagingOptions) noexcept;
/// Returns whether the current iteration now has a record.
bool runBatch(StagedExecution &, const Batch &) noexcept;
/// Returns the iterations that the next executions may run without a step.
int endStaging(StagedExecution &, int UnusedIterationCount) noexcept;
/// The bytes that the next run of a kernel logged in this iteration, or null.
const char *findKernelLog(StagedExecution &, int Kernel) noexcept;
/// Performs the output and sets the errno of the log that was last found.
void acceptKernelLog(StagedExecution &) noexcept;

const char *getInitialState(Producer &) noexcept;
/// Returns false if the batch is full.
bool beginRecord(Producer &) noexcept;
char *appendEntry(Producer &, int Entry, Integer Size) noexcept;
/// These save state, which is restored before the workers start.
void preserveBytes(Producer &, void *Address, Integer Size) noexcept;
void preserveGenerators(Producer &) noexcept;
void redirectStandardInput(Producer &) noexcept;
/// A stream with the input that \p Stream has available, which it keeps.
_IO_FILE *peekStream(Producer &, _IO_FILE *Stream) noexcept;
extern __thread Producer *ActiveProducer;

/// Abandons the iteration if the producer has logged no such entry.
const char *readEntry(Worker &, int Entry) noexcept;
void beginKernel(Worker &, int Kernel) noexcept;
char *appendToKernelLog(Worker &, Integer Size) noexcept;
void endKernel(Worker &) noexcept;
/// The loop is predicted to continue after this iteration.
void completeIteration(Worker &) noexcept;

/// The entry of a record that holds the state at the start of its iteration.
constexpr int StateEntry = 0;

template <class... Types>
constexpr Integer TotalSize = (SizeOf<Types> + ... + 0);

template <class... Types>
ADPPG_INLINE void writeObjects([[maybe_unused]] char *Bytes,
                               const Types *...Objects) {
  ((__builtin_memcpy(Bytes, Objects, sizeof(Types)), Bytes += sizeof(Types)),
   ...);
}

template <class Type>
ADPPG_INLINE void readObject(const char *&Bytes, Type *Object) {
  __builtin_memcpy(Object, Bytes, sizeof(Type));
  Bytes += sizeof(Type);
}
template <class Type>
ADPPG_INLINE void readObject(const char *&Bytes, const Type *) {
  Bytes += sizeof(Type);
}

template <class Type>
ADPPG_INLINE bool matchObject(const char *&Bytes, const Type *Object) {
  Bytes += sizeof(Type);
  if constexpr (__is_same(Type, long double))
    return haveEqualBits<Type>(Bytes - sizeof(Type), Object);
  else
    return !__builtin_memcmp(Bytes - sizeof(Type), Object, sizeof(Type));
}

/// An element that a kernel has not changed may be read-only.
template <class Type>
ADPPG_INLINE void updateObject(const char *&Bytes, Type *Object) {
  if (const char *Start = Bytes; !matchObject(Bytes, Object))
    readObject(Start, Object);
}

/// An argument in a form that is equal in all stages.
template <class Type, class... Types>
ADPPG_INLINE Type normalizeArgument(Type Value, const Types *...) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&Value);
#endif
  return Value;
}
/// A pointer into one of \p Objects becomes the complement of its offset in
/// their concatenation, which is no valid address.
template <class Type, class... Types>
ADPPG_INLINE Unsigned normalizeArgument(Type *Pointer,
                                        const Types *...Objects) {
  Unsigned Normalized = Unsigned(Pointer);
  [[maybe_unused]] Unsigned Start = 0;
  ((Normalized = Unsigned(Pointer) - Unsigned(Objects) < sizeof(Types)
                     ? ~(Start + Unsigned(Pointer) - Unsigned(Objects))
                     : Normalized,
    Start += sizeof(Types)),
   ...);
  return Normalized;
}

/// The next value in a log, of whichever type it is converted to.
struct LoggedValue {
  const char *&Bytes;
  template <class Type> ADPPG_INLINE operator Type() const {
    Bytes += sizeof(Type);
    return loadUnaligned<Type>(Bytes - sizeof(Type));
  }
};

/// The member functions for the edits that concern only other stages.
class Stage {
public:
  static constexpr bool IsProducer = false, IsWorker = false;

  ADPPG_INLINE bool hasRecord() const { return false; }
  ADPPG_INLINE bool skipsKernel() const { return false; }
  template <class... Types> ADPPG_INLINE void beginKernel(int, Types *...) {}
  template <class... Types> ADPPG_INLINE void endKernel(Types *...) {}
  template <class Function, class... Types>
  ADPPG_INLINE Function *bindKernel(int, Function *Callee, Types *...) {
    return Callee;
  }
  /// The initial value of a variable that a kernel declares.
  ADPPG_INLINE LoggedValue readValue() { return {Cursor}; }
  template <class Type> ADPPG_INLINE Type logValue(Type Value) { return Value; }
  /// The value and the outputs of a call that advances a generator or a stream.
  template <class... Types> ADPPG_INLINE LoggedValue readCall(int, Types *...) {
    return {Cursor};
  }
  template <class Type, class... Types>
  ADPPG_INLINE Type logCall(int, Type Value, Types *...) {
    return Value;
  }

protected:
  const char *Cursor = nullptr;
};

/// Runs \p Callee as a kernel of \p Self, whose inputs include its arguments.
template <class StageType, class Result, class... Parameters, class... Types>
ADPPG_INLINE auto bindCall(StageType &Self, int Kernel,
                           Result (*Callee)(Parameters...), Types *...Objects) {
  return [&Self, Kernel, Callee, Objects...](Parameters... Arguments)
             __attribute__((always_inline)) -> Result {
               if (!Self.hasRecord())
                 return Callee(Arguments...);
               [&](auto... Values) __attribute__((always_inline)) {
                 Self.beginKernel(Kernel, &Values..., Objects...);
               }(Callee, normalizeArgument(Arguments, Objects...)...);
               if constexpr (__is_same(Result, void)) {
                 if (!Self.skipsKernel())
                   Callee(Arguments...);
                 Self.endKernel(Objects...);
               } else {
                 Result Value = Self.skipsKernel()
                                    ? Self.readValue()
                                    : Self.logValue(Callee(Arguments...));
                 Self.endKernel(Objects...);
                 return Value;
               }
             };
}
template <class StageType, class Result, class... Parameters, class... Types>
ADPPG_INLINE auto bindCall(StageType &, int,
                           Result (*Callee)(Parameters..., ...), Types *...) {
  return Callee;
}

} // namespace detail

/// Replaces an initializer that a stage does not need.
struct ZeroValue {
  template <class Type> ADPPG_INLINE operator Type() const {
    const char Bytes[sizeof(Type)] = {};
    return detail::loadUnaligned<Type>(Bytes);
  }
};

/// The result of a stage whose text has `return` statements with values.
struct IgnoredValue {
  IgnoredValue() = default;
  template <class Type> ADPPG_INLINE IgnoredValue(const Type &) {}
};

/// In the producer or a worker, abandons the iteration.
void requireConsumer() noexcept;

/// Lets the producer change \p Variable, a static local of a callee.
template <class Type> ADPPG_INLINE void preserveStatic(Type &Variable) {
  if (__builtin_expect(detail::ActiveProducer != nullptr, 0))
    detail::preserveBytes(*detail::ActiveProducer, &Variable, sizeof Variable);
}

/// The consumer accesses an element where it is.
struct ElementInPlace {
  template <class Type> ADPPG_INLINE Type *redirect(Type *Pointer) const {
    return Pointer;
  }
  template <class Type> ADPPG_INLINE Type *redirectArray(Type *Array) const {
    return Array;
  }
};

/// The other stages access a copy, which they take when the address changes.
template <Integer Size> class ElementCopy {
public:
  template <class Type> ADPPG_INLINE Type *redirect(Type *Pointer) {
    static_assert(sizeof(Type) == Size);
    if (__builtin_expect(Pointer != Original, 0)) {
      Original = Pointer;
      if (Pointer)
        __builtin_memcpy(Bytes, Pointer, Size);
    }
    return Pointer ? __builtin_launder(reinterpret_cast<Type *>(Bytes))
                   : nullptr;
  }

  template <class Type> struct Subscriptable {
    ElementCopy &Copy;
    Type *Array;
    ADPPG_INLINE Type &operator[](Integer Index) const {
      return *Copy.redirect(Array + Index);
    }
  };
  template <class Type>
  ADPPG_INLINE Subscriptable<Type> redirectArray(Type *Array) {
    return {*this, Array};
  }

private:
  const void *Original = nullptr;
  alignas(64) unsigned char Bytes[Size];
};

class ProducerStage : public detail::Stage {
public:
  static constexpr bool IsProducer = true;

  ADPPG_INLINE explicit ProducerStage(detail::Producer &State) : State(State) {}

  template <class... Types> ADPPG_INLINE void loadState(Types *...Variables) {
    Cursor = detail::getInitialState(State);
    (detail::readObject(Cursor, Variables), ...);
  }
  template <class Type> ADPPG_INLINE void preserve(Type &Variable) {
    detail::preserveBytes(State, &Variable, sizeof Variable);
  }
  ADPPG_INLINE void preserveGenerators() { detail::preserveGenerators(State); }
  ADPPG_INLINE void redirectStandardInput() {
    detail::redirectStandardInput(State);
  }
  ADPPG_INLINE _IO_FILE *peekStream(_IO_FILE *Stream) {
    return detail::peekStream(State, Stream);
  }

  /// Returns whether to run an iteration, whose inputs are \p Objects.
  template <class... Types>
  ADPPG_INLINE bool beginIteration(Types *...Objects) {
    if (!detail::beginRecord(State))
      return false;
    detail::writeObjects(detail::appendEntry(State, detail::StateEntry,
                                             detail::TotalSize<Types...>),
                         Objects...);
    return true;
  }
  template <class Type, class... Types>
  ADPPG_INLINE Type logCall(int Entry, Type Value, Types *...Outputs) {
    detail::writeObjects(
        detail::appendEntry(State, Entry, detail::TotalSize<Type, Types...>),
        Outputs..., &Value);
    return Value;
  }
  template <class Type> ADPPG_INLINE void clear(Type &Variable) {
    __builtin_memset(&Variable, 0, sizeof Variable);
  }

private:
  detail::Producer &State;
};

class WorkerStage : public detail::Stage {
public:
  static constexpr bool IsWorker = true;

  ADPPG_INLINE explicit WorkerStage(detail::Worker &State) : State(State) {}

  /// A worker runs one iteration, so only the first call returns true.
  template <class... Types>
  ADPPG_INLINE bool beginIteration(Types *...Objects) {
    if (HasBegun) {
      detail::completeIteration(State);
      return false;
    }
    readCall(detail::StateEntry, Objects...);
    return HasBegun = true;
  }
  template <class... Types>
  ADPPG_INLINE detail::LoggedValue readCall(int Entry, Types *...Outputs) {
    Cursor = detail::readEntry(State, Entry);
    (detail::readObject(Cursor, Outputs), ...);
    return {Cursor};
  }

  ADPPG_INLINE bool hasRecord() const { return true; }
  template <class... Types>
  ADPPG_INLINE void beginKernel(int Kernel, Types *...Inputs) {
    detail::beginKernel(State, Kernel);
    logObjects(Inputs...);
  }
  template <class Type> ADPPG_INLINE Type logValue(Type Value) {
    logObjects(&Value);
    return Value;
  }
  template <class... Types> ADPPG_INLINE void endKernel(Types *...Outputs) {
    logObjects(Outputs...);
    detail::endKernel(State);
  }
  template <class Function, class... Types>
  ADPPG_INLINE auto bindKernel(int Kernel, Function *Callee,
                               Types *...Objects) {
    return detail::bindCall(*this, Kernel, Callee, Objects...);
  }
  template <class Type> ADPPG_INLINE void clear(Type &Variable) {
    __builtin_memset(&Variable, 0, sizeof Variable);
  }

private:
  template <class... Types> ADPPG_INLINE void logObjects(Types *...Objects) {
    if constexpr (sizeof...(Types) > 0)
      detail::writeObjects(
          detail::appendToKernelLog(State, detail::TotalSize<Types...>),
          Objects...);
  }

  detail::Worker &State;
  bool HasBegun = false;
};

/// One execution of a staged loop. Its address never escapes, so an iteration
/// without a record costs a decrement and a few predictable branches.
template <class SiteTag> class ConsumerStage : public detail::Stage {
public:
  /// The first argument is `ADPPG_SITE(file, line)`.
  ADPPG_INLINE ConsumerStage(SiteTag, detail::StagingOptions Options)
      : Options(Options), Countdown(SkipCount) {
    (void)&detail::SiteRegistration<SiteTag>::IsRegistered;
  }
  ConsumerStage(const ConsumerStage &) = delete;
  ADPPG_INLINE ~ConsumerStage() {
    SkipCount =
        Execution ? detail::endStaging(*Execution, Countdown) : Countdown;
  }

  /// Returns whether runBatch() must precede the iteration.
  ADPPG_INLINE bool beginIteration() {
    if (__builtin_expect(--Countdown >= 0, 1))
      return false;
    const detail::StagingStep Step = detail::takeStagingStep(
        Execution, detail::SiteRegistration<SiteTag>::Site, History, Options);
    Execution = Step.Execution;
    Countdown = Step.IterationCount - 1;
    HasRecord = Step.HasRecord;
    return Step.NeedsBatch;
  }
  /// \p Variables are the inputs of the producer.
  template <class ProducerBody, class WorkerBody, class... Types>
  ADPPG_INLINE void runBatch(ProducerBody Produce, WorkerBody Work,
                             Types *...Variables) {
    char State[detail::TotalSize<Types...> + 1];
    detail::writeObjects(State, Variables...);
    HasRecord = detail::runBatch(
        *Execution, {State, &Produce, &Work,
                     invokeStage<ProducerBody, ProducerStage, detail::Producer>,
                     invokeStage<WorkerBody, WorkerStage, detail::Worker>});
  }

  ADPPG_INLINE bool hasRecord() const { return __builtin_expect(HasRecord, 0); }
  template <class... Types>
  ADPPG_INLINE void beginKernel(int Kernel, Types *...Inputs) {
    Cursor = detail::findKernelLog(*Execution, Kernel);
    if (!Cursor || !(detail::matchObject(Cursor, Inputs) && ...))
      Cursor = nullptr;
  }
  ADPPG_INLINE bool skipsKernel() const {
    return __builtin_expect(!!Cursor, 0);
  }
  template <class... Types> ADPPG_INLINE void endKernel(Types *...Outputs) {
    if (!Cursor)
      return;
    (detail::updateObject(Cursor, Outputs), ...);
    Cursor = nullptr;
    detail::acceptKernelLog(*Execution);
  }
  template <class Function, class... Types>
  ADPPG_INLINE auto bindKernel(int Kernel, Function *Callee,
                               Types *...Objects) {
    return detail::bindCall(*this, Kernel, Callee, Objects...);
  }
  template <class Type> ADPPG_INLINE void clear(Type &Variable) {
    if (hasRecord())
      __builtin_memset(&Variable, 0, sizeof Variable);
  }

private:
  template <class Body, class StageType, class State>
  static void invokeStage(const void *Closure, State &StageState) {
    // The captured values of a local copy can stay in registers.
    Body Copy = *static_cast<const Body *>(Closure);
    StageType Self(StageState);
    Copy(Self);
  }

  static inline detail::StagingHistory History;
  static inline thread_local int SkipCount = 0;

  const detail::StagingOptions Options;
  detail::StagedExecution *Execution = nullptr;
  int Countdown; ///< The iterations before the next step.
  bool HasRecord = false;
};

} // namespace adppg

#endif
