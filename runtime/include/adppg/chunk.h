// The iterations of a loop that are assigned to one rank, as seen by the loop
// body.
#ifndef ADPPG_CHUNK_H
#define ADPPG_CHUNK_H

#include "constants.h"
#include "expr.h"

namespace adppg {

enum class Comparison { Less, LessEqual, Greater, GreaterEqual, NotEqual };
enum class ReductionOp {
  Add,
  Multiply,
  BitAnd,
  BitOr,
  BitXor,
  And,
  Or,
  Min,
  Max
};

/// Consecutive iterations: `for (i = begin; i != end; i += step)`.
template <class Type> struct IndexRange {
  Type begin, end;
  bool IsSequential;

  /// For `local_range.isBeforeEnd(i) && <the user's condition>`: i != end, or
  /// always true if the loop runs sequentially.
  bool isBeforeEnd(Type Index) const { return Index != end || IsSequential; }
};

namespace detail {

/// Evenly spaced chunks of a loop, as zero-based iteration numbers.
struct IterationSet {
  Integer Begin = 0; ///< The first chunk is [Begin, FirstChunkEnd).
  Integer FirstChunkEnd = 0;
  Integer Gap = 0; ///< From the end of each chunk to the start of the next.
  Integer ChunkSize = 1; ///< The length of the later chunks.
  Integer End = 0;       ///< The end of the last chunk, which may be shorter.
};

struct TileShape;

/// One rank's ranges of the inner loops that a process grid distributes.
struct GridCell {
  IndexRange<Integer> InnerRanges[MaxInnerGridAxisCount] = {{0, 0, true},
                                                            {0, 0, true}};
  /// Whether each range starts at its loop's first iteration.
  bool IsFirst = true;
};

/// The index ranges of an IterationSet; both a range and its iterator. It
/// yields at least one IndexRange.
template <class Type> class RangeIterator {
public:
  struct Sentinel {};

  RangeIterator(const IterationSet &Iterations, Unsigned FirstIndex,
                Unsigned Step, bool IsSequential)
      : Index(FirstIndex + Iterations.Begin * Step), Step(Step),
        IndexGap(Iterations.Gap * Step),
        Length(Iterations.FirstChunkEnd - Iterations.Begin),
        RemainingCount(Iterations.End - Iterations.FirstChunkEnd),
        Gap(Iterations.Gap), ChunkSize(Iterations.ChunkSize),
        IsSequential(IsSequential) {}

  ADPPG_INLINE RangeIterator begin() const { return *this; }
  ADPPG_INLINE Sentinel end() const { return {}; }
  ADPPG_INLINE bool operator!=(Sentinel) const { return HasRange; }
  ADPPG_INLINE IndexRange<Type> operator*() const {
    return {Type(Index), Type(Index + Length * Step), IsSequential};
  }
  ADPPG_INLINE void operator++() {
    Index += Length * Step + IndexGap;
    RemainingCount -= Gap;
    HasRange = RemainingCount > 0;
    Length = RemainingCount < ChunkSize ? RemainingCount : ChunkSize;
    RemainingCount -= Length;
  }

private:
  Unsigned Index, Step, IndexGap;
  Integer Length, RemainingCount, Gap, ChunkSize;
  bool IsSequential, HasRange = true;
};

/// Reduces \p Count elements of \p Source into those of \p Destination.
using ReduceFunction = void (*)(void *Destination, const void *Source,
                                decltype(sizeof 0) Count, void *);
/// Whether the \p Later candidate of a min/max reduction replaces the \p
/// Earlier.
using CompareFunction = bool (*)(const void *Earlier, const void *Later);

/// How two chunks' values of one variable are merged.
enum class MergeKind {
  Reduction,       ///< By a ReduceFunction.
  LastValue,       ///< The value with the greater timestamp.
  MinMax,          ///< By a CompareFunction.
  OrderedMinMax,   ///< Likewise, but only for chunks that do not interleave.
  RestartedMinMax, ///< An OrderedMinMax that replaces any earlier value.
  MinMaxArgument,  ///< From the same chunk as the preceding min/max result.
};

/// Follows the bytes of a variable in a ResultStack.
struct ResultInfo {
  MergeKind Kind;
  Integer Size;
  /// Increases with the iteration that assigned the variable; 0 if none did.
  Unsigned Timestamp;
  /// The address of the ReduceFunction or CompareFunction, if any.
  Integer FunctionAddress;
};

ADPPG_INLINE void popResult(const char *Stack, Integer &StackSize, void *Value,
                            Integer ByteCount) {
  StackSize -= ByteCount + Integer(sizeof(ResultInfo));
  __builtin_memcpy(Value, Stack + StackSize, ByteCount);
}

/// A stack of results, with the first one declared on top.
class ResultStack {
public:
  ResultStack() = default;
  ResultStack(const ResultStack &) = delete;
  ResultStack &operator=(const ResultStack &) = delete;
  ADPPG_INLINE ~ResultStack() {
    if (Bytes != InlineBuffer)
      freeBuffer(Bytes);
  }

  ADPPG_INLINE void push(const void *Value, const ResultInfo &Info) {
    append(Value, Info.Size);
    append(&Info, sizeof Info);
  }
  ADPPG_INLINE void pop(void *Value, Integer ByteCount) {
    popResult(Bytes, Size, Value, ByteCount);
  }
  ADPPG_INLINE void append(const void *Source, Integer ByteCount) {
    if (Size + ByteCount > Capacity)
      reserve(2 * (Size + ByteCount));
    __builtin_memcpy(Bytes + Size, Source, ByteCount);
    Size += ByteCount;
  }
  void clear() { Size = 0; }
  ADPPG_INLINE char *data() const { return Bytes; }
  ADPPG_INLINE Integer size() const { return Size; }

private:
  void reserve(Integer NewCapacity) noexcept;
  static void freeBuffer(char *Buffer) noexcept;

  char InlineBuffer[256];
  char *Bytes = InlineBuffer;
  Integer Size = 0, Capacity = sizeof InlineBuffer;
};

} // namespace detail

/// A chunk's subrange of an inner loop with step 1:
/// `for (j = columns.getFirst(first); j < columns.getEnd(bound); j++)`.
template <class Type> struct InnerLoopRange {
  IndexRange<Type> Range;

  template <class Operand> ADPPG_INLINE Type getFirst(Operand First) const {
    return Range.IsSequential ? Type(First) : Range.begin;
  }
  template <class Operand> ADPPG_INLINE auto getEnd(Operand Bound) const {
    using ComparisonType = decltype(Bound + Type());
    return Range.IsSequential ? ComparisonType(Bound)
                              : ComparisonType(Range.end);
  }
  template <class Operand> ADPPG_INLINE auto getLast(Operand Bound) const {
    using ComparisonType = decltype(Bound + Type());
    return Range.IsSequential ? ComparisonType(Bound)
                              : ComparisonType(Range.end - 1);
  }
};

/// The iterations that one call of a loop body executes, and their results. A
/// loop that runs sequentially has exactly one range, which may be empty. A
/// rank may call the body several times, with chunks in ascending order.
class LoopChunk {
public:
  /// For `for (auto local_range : chunk.getRanges<int>())`.
  template <class Type> ADPPG_INLINE auto getRanges() {
    return detail::RangeIterator<Type>(Iterations, FirstIndex, Step,
                                       IsSequential);
  }
  /// The subrange of an inner loop. \p Axis numbers the calls of
  /// Loop::addGridAxis() from 0.
  template <class Type>
  ADPPG_INLINE InnerLoopRange<Type> getInnerRange(int Axis) const {
    IndexRange<Integer> Range =
        (Cell ? *Cell : detail::GridCell()).InnerRanges[Axis];
    return {{Type(Range.begin), Type(Range.end), Range.IsSequential}};
  }
  /// Whether the chunk contains the loop's first iteration.
  ADPPG_INLINE bool isFirst() const {
    return Iterations.Begin == 0 && !IsContinuation && (!Cell || Cell->IsFirst);
  }

  detail::IterationSet Iterations;
  detail::Unsigned FirstIndex = 0;
  Integer Step = 1;
  bool IsSequential = true;
  /// The whole footprint is known to be writable, so the body may store back an
  /// unchanged value.
  bool IsWritable = false;
  /// Iteration 0 follows others, which have already run.
  bool IsContinuation = false;
  /// Null unless the body is pipelined.
  const detail::TileShape *Tile = nullptr;
  /// Null unless the loop runs on a process grid.
  const detail::GridCell *Cell = nullptr;
  detail::ResultStack Results;
};

} // namespace adppg

#endif
