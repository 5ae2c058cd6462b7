// Variables that carry a value out of a parallel loop.
//
// A tracker is declared at the top of the body, for a parameter or a static,
// and pushes the variable's value to the chunk's results when it is destroyed.
// It never lets the variable's address escape.
#ifndef ADPPG_RESULTS_H
#define ADPPG_RESULTS_H

#include "chunk.h"
#include "values.h"

namespace adppg {
namespace detail {

/// Whether applying a value twice equals applying it once, so that every chunk
/// may start from the initial value.
constexpr bool isIdempotent(ReductionOp Operation) {
  return Operation != ReductionOp::Add && Operation != ReductionOp::Multiply &&
         Operation != ReductionOp::BitXor;
}

template <ReductionOp Operation, class Type> ADPPG_INLINE Type getIdentity() {
  if constexpr (Operation == ReductionOp::Multiply)
    return Type(1);
  else if constexpr (IsFloating<Type>)
    return -Type(0); // A sum of negative zeros is a negative zero.
  else
    return Type(0);
}

template <class Type> constexpr bool isNaN(Type Value) {
  if constexpr (IsReal<Type>)
    return __builtin_isnan(Value);
  else
    return false;
}

template <ReductionOp Operation, class Type>
Type applyReduction(Type Left, Type Right) {
  constexpr bool IsFloatingType = IsFloating<Type>;
  // Partial sums may overflow where the sequential ones did not.
  __extension__ using WrappingType = unsigned __int128;
  if constexpr (Operation == ReductionOp::Add && IsFloatingType)
    return Left + Right;
  else if constexpr (Operation == ReductionOp::Add)
    return Type(WrappingType(Left) + WrappingType(Right));
  else if constexpr (Operation == ReductionOp::Multiply && IsFloatingType)
    return Left * Right;
  else if constexpr (Operation == ReductionOp::Multiply)
    return Type(WrappingType(Left) * WrappingType(Right));
  else if constexpr (Operation == ReductionOp::BitAnd)
    return Type(Left & Right);
  else if constexpr (Operation == ReductionOp::BitOr)
    return Type(Left | Right);
  else if constexpr (Operation == ReductionOp::BitXor)
    return Type(Left ^ Right);
  // A value other than 0 or 1 is the initial one, which a chunk left unchanged.
  else if constexpr (Operation == ReductionOp::And)
    return Right == Type(0) || (Right == Type(1) && Left) ? Right : Left;
  else if constexpr (Operation == ReductionOp::Or)
    return Right == Type(1) ? Right : Left;
  else if constexpr (Operation == ReductionOp::Min)
    return Right < Left || isNaN(Left) ? Right : Left;
  else
    return Right > Left || isNaN(Left) ? Right : Left;
}

/// A reassociated sum or product overflows and underflows as the sequential one
/// does if the range usage of all its partial results adds up to less than
/// this.
constexpr Integer FullRange = 1 << 30;

/// Adds \p Usage to this rank's total for the current loop. Thread-safe.
void addRangeUsage(Integer Usage) noexcept;

/// The range usage of a partial result whose magnitude is 2^\p Log. A partial
/// sum uses none while adding it to the largest finite value changes nothing. A
/// partial product uses its fraction of half the exponent range.
template <ReductionOp Operation, class Type>
constexpr Integer getRangeUsage(Integer Log) {
  using Format = FloatingFormat<Type>;
  if constexpr (Operation == ReductionOp::Add)
    return Log < Format::MaxLog - Format::PrecisionLog ? 0 : FullRange;
  else
    return (Log < 0 ? -Log : Log) * (2 * FullRange >> LogFractionBits) /
           (Format::MaxLog >> LogFractionBits);
}

/// An element that \p Source did not update keeps its bits in \p Destination:
/// it may be adjacent data of another type, for which arithmetic is not the
/// identity.
template <ReductionOp Operation, class Type>
void reduceElements(void *Destination, const void *Source,
                    decltype(sizeof 0) Count, void *) {
  constexpr bool Reassociates = IsFloating<Type> && !isIdempotent(Operation);
  const Type Identity = getIdentity<Operation, Type>();
  auto *Left = static_cast<char *>(Destination);
  const auto *Right = static_cast<const char *>(Source);
  bool IsNearLimit = false;
  for (; Count; --Count, Left += sizeof(Type), Right += sizeof(Type)) {
    if constexpr (IsFloating<Type> || IsBool<Type>)
      if (haveEqualBits<Type>(
              Right, isIdempotent(Operation) ? Left : (const char *)&Identity))
        continue;
    Type Earlier = loadUnaligned<Type>(Left),
         Later = loadUnaligned<Type>(Right);
    if constexpr (Reassociates)
      IsNearLimit |=
          getRangeUsage<Operation, Type>(getLogMagnitude(Earlier)) >=
              FullRange ||
          getRangeUsage<Operation, Type>(getLogMagnitude(Later)) >= FullRange;
    Type Result = applyReduction<Operation>(Earlier, Later);
    __builtin_memcpy(Left, &Result, sizeof Result);
  }
  if (IsNearLimit)
    addRangeUsage(FullRange);
}

template <Comparison Relation, class CandidateType, class Type>
constexpr bool isBetter(CandidateType Value, Type Best) {
  if constexpr (Relation == Comparison::Less)
    return Value < Best;
  else if constexpr (Relation == Comparison::LessEqual)
    return Value <= Best;
  else if constexpr (Relation == Comparison::Greater)
    return Value > Best;
  else
    return Value >= Best;
}

template <Comparison Relation, bool SelectsNaN, class Type>
bool isLaterBetter(const void *Earlier, const void *Later) {
  Type Best = loadUnaligned<Type>(Earlier);
  return (SelectsNaN && isNaN(Best)) ||
         isBetter<Relation>(loadUnaligned<Type>(Later), Best);
}

template <class Type>
ADPPG_INLINE void pushResult(LoopChunk &Chunk, Type &Variable, MergeKind Kind,
                             Unsigned Timestamp = 0,
                             Integer FunctionAddress = 0) {
  auto Copy = Variable;
  Chunk.Results.push(&Copy, {Kind, sizeof Copy, Timestamp, FunctionAddress});
}

template <ReductionOp Operation, class Type> struct ReductionResult {
  LoopChunk &Chunk;
  Type &Variable;

  ADPPG_INLINE ~ReductionResult() {
    ReduceFunction Reduce =
        reduceElements<Operation, typename RemoveVolatile<Type>::Result>;
    pushResult(Chunk, Variable, MergeKind::Reduction, 0,
               reinterpret_cast<Integer>(Reduce));
  }
};

template <class Type> struct LastValueResult {
  LoopChunk &Chunk;
  Type &Variable;

  ADPPG_INLINE ~LastValueResult() {
    pushResult(Chunk, Variable, MergeKind::LastValue, Chunk.Iterations.End);
  }
};

/// Records the last iteration that assigned a variable.
class AssignmentTracker {
public:
  ADPPG_INLINE explicit AssignmentTracker(LoopChunk &Chunk)
      : Chunk(Chunk), LastIndex(Chunk.Step > 0 ? Chunk.FirstIndex - 1
                                               : Chunk.FirstIndex + 1) {}
  template <class Type> ADPPG_INLINE void recordAssignment(Type Index) {
    LastIndex = Unsigned(Index);
  }

protected:
  ADPPG_INLINE Unsigned getTimestamp() const {
    return (Chunk.Step > 0 ? LastIndex - Chunk.FirstIndex
                           : Chunk.FirstIndex - LastIndex) +
           1;
  }

  LoopChunk &Chunk;

private:
  Unsigned LastIndex;
};

template <class Type> struct LastAssignedResult : AssignmentTracker {
  Type &Variable;

  ADPPG_INLINE ~LastAssignedResult() {
    pushResult(Chunk, Variable, MergeKind::LastValue, getTimestamp());
  }
};

/// The variables that a min/max reduction assigns with its best value. Members
/// are destroyed last to first, which is the order that results are pushed in.
template <class... Types> struct MinMaxArguments {
  ADPPG_INLINE explicit MinMaxArguments(LoopChunk &) {}
};
template <class Type, class... Rest> struct MinMaxArguments<Type, Rest...> {
  struct Argument {
    LoopChunk &Chunk;
    Type &Variable;
    ADPPG_INLINE ~Argument() {
      pushResult(Chunk, Variable, MergeKind::MinMaxArgument);
    }
  } Head;
  MinMaxArguments<Rest...> Tail;

  ADPPG_INLINE MinMaxArguments(LoopChunk &Chunk, Type &Variable,
                               Rest &...Others)
      : Head{Chunk, Variable}, Tail(Chunk, Others...) {}
  ADPPG_INLINE ~MinMaxArguments() = default;
};

template <Comparison Relation, bool SelectsNaN, class Type, class... Rest>
class MinMaxResult : public AssignmentTracker {
  using ValueType = typename RemoveVolatile<Type>::Result;
  static constexpr bool IsOrdered = SelectsNaN && IsReal<ValueType>;

public:
  ADPPG_INLINE MinMaxResult(LoopChunk &Chunk, Type &Variable, Rest &...Others)
      : AssignmentTracker(Chunk), Best{*this, Variable},
        Arguments(Chunk, Others...) {
    // Any value replaces NaN, whatever the result of the earlier chunks.
    if constexpr (IsOrdered)
      if (!Chunk.isFirst())
        Variable = ValueType(__builtin_nan(""));
  }
  ADPPG_INLINE ~MinMaxResult() = default;

  /// Records \p Iteration if the user's conditional expression is about to
  /// select \p Candidate.
  template <class Index, class CandidateType>
  ADPPG_INLINE CandidateType recordCandidate(Index Iteration,
                                             CandidateType Candidate) {
    if (isBetter<Relation>(Candidate, Best.Variable) ||
        (IsOrdered && (isNaN(Candidate) || isNaN(Best.Variable))))
      recordAssignment(Iteration);
    SawNaN |= IsOrdered && isNaN(Candidate);
    return Candidate;
  }

private:
  bool SawNaN = false;
  struct BestValue {
    MinMaxResult &Owner;
    Type &Variable;
    ADPPG_INLINE ~BestValue() {
      CompareFunction Compare = isLaterBetter<Relation, IsOrdered, ValueType>;
      pushResult(Owner.Chunk, Variable,
                 !IsOrdered     ? MergeKind::MinMax
                 : Owner.SawNaN ? MergeKind::RestartedMinMax
                                : MergeKind::OrderedMinMax,
                 Owner.getTimestamp(), reinterpret_cast<Integer>(Compare));
    }
  } Best;
  MinMaxArguments<Rest...> Arguments;
};

} // namespace detail

/// `auto sum_result = trackReduction<ReductionOp::Add>(chunk, sum);` The chunk
/// with the first iteration starts from the variable's value, others from the
/// identity. For floating types, Min and Max are fmin and fmax.
template <ReductionOp Operation, class Type>
ADPPG_INLINE auto trackReduction(LoopChunk &Chunk, Type &Variable) {
  if constexpr (!detail::isIdempotent(Operation))
    if (!Chunk.isFirst())
      Variable =
          detail::getIdentity<Operation,
                              typename detail::RemoveVolatile<Type>::Result>();
  return detail::ReductionResult<Operation, Type>{Chunk, Variable};
}

/// Records the minimum and maximum magnitudes of a partial sum or product,
/// where its final value does not bound them. Each update becomes
/// `x_magnitude.recordValue(x *= y)`.
template <ReductionOp Operation, class Type> class RangeTracker {
public:
  ADPPG_INLINE RangeTracker(const LoopChunk &Chunk, Type Initial)
      : IsReassociated(!Chunk.IsSequential),
        MinLog(detail::getLogMagnitude(Initial)), MaxLog(MinLog) {}
  ADPPG_INLINE ~RangeTracker() {
    if (IsReassociated)
      detail::addRangeUsage(detail::getRangeUsage<Operation, Type>(
          Operation == ReductionOp::Multiply && -MinLog > MaxLog ? MinLog
                                                                 : MaxLog));
  }

  ADPPG_INLINE Type recordValue(Type Value) {
    Integer Log = detail::getLogMagnitude(Value);
    MinLog = Log < MinLog ? Log : MinLog;
    MaxLog = Log > MaxLog ? Log : MaxLog;
    return Value;
  }

private:
  bool IsReassociated;
  Integer MinLog, MaxLog;
};

/// For a variable that every iteration assigns, or the loop index: the result
/// is its value after the chunk with the last iteration.
template <class Type>
ADPPG_INLINE auto trackLastValue(LoopChunk &Chunk, Type &Variable) {
  return detail::LastValueResult<Type>{Chunk, Variable};
}

/// For a variable that some iterations assign. Each assignment becomes
/// `(x_result.recordAssignment(i), x = ...)`, and the last one gives the
/// result.
template <class Type>
ADPPG_INLINE auto trackLastAssigned(LoopChunk &Chunk, Type &Variable) {
  return detail::LastAssignedResult<Type>{detail::AssignmentTracker(Chunk),
                                          Variable};
}

/// A min/max reduction, with the sequential tie-break:
/// `if (v Relation best) { tracker.recordAssignment(i); best = v; at = i; }`.
/// A conditional expression calls `tracker.recordCandidate(i, v)` instead.
/// SelectsNaN is for `best = best < v ? best : v`, which selects v if either is
/// NaN.
template <Comparison Relation, bool SelectsNaN = false, class Type,
          class... Rest>
ADPPG_INLINE auto trackMinMax(LoopChunk &Chunk, Type &Best,
                              Rest &...Arguments) {
  return detail::MinMaxResult<Relation, SelectsNaN, Type, Rest...>(
      Chunk, Best, Arguments...);
}

/// An initial value for trackMinMax() that is no better than any candidate.
template <Comparison Relation, class Type> constexpr Type getMinMaxIdentity() {
  constexpr bool IsMinimum =
      Relation == Comparison::Less || Relation == Comparison::LessEqual;
  if constexpr (detail::IsReal<Type>) {
    return Type(IsMinimum ? __builtin_inf() : -__builtin_inf());
  } else {
    // All bits set, except the sign bit if there is one.
    Type Largest = Type(-1) < Type(0)
                       ? Type((Type(1) << (8 * sizeof(Type) - 2)) - 1) * 2 + 1
                       : Type(-1);
    return IsMinimum ? Largest : Type(~Largest);
  }
}

} // namespace adppg

#endif
