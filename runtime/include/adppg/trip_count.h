// The trip count of a loop. For common headers it folds to a subtraction, which
// small loops rely on.
#ifndef ADPPG_TRIP_COUNT_H
#define ADPPG_TRIP_COUNT_H

#include "results.h"

namespace adppg {
namespace detail {

constexpr Integer UnknownTripCount = -1;

/// The range of integers that a type represents exactly.
struct IntegerLimits {
  Wide Low, High;

  constexpr bool contains(Wide Value) const {
    return Value >= Low && Value <= High;
  }
};

template <class Type> constexpr IntegerLimits getIntegerLimits() {
  if constexpr (IsReal<Type>) {
    int Digits = sizeof(Type) < 4 ? 8 : sizeof(Type) == 4 ? 24 : 53;
    return {-(Wide(1) << Digits), Wide(1) << Digits};
  } else {
    int Digits = IsBool<Type>       ? 1
                 : sizeof(Type) > 8 ? 64
                                    : 8 * sizeof(Type) - isSigned<Type>();
    return {isSigned<Type>() ? -(Wide(1) << Digits) : 0,
            (Wide(1) << Digits) - 1};
  }
}

/// The number of iterations, or UnknownTripCount if the index leaves \p
/// IndexLimits or \p ComparisonLimits.
ADPPG_INLINE Integer computeTripCount(Wide First, Comparison Relation,
                                      Wide Bound, Integer Step,
                                      IntegerLimits IndexLimits,
                                      IntegerLimits ComparisonLimits) noexcept {
  if (!IndexLimits.contains(First) || !ComparisonLimits.contains(First))
    return UnknownTripCount;
  bool IsAscending =
      Relation == Comparison::NotEqual
          ? Step > 0
          : Relation == Comparison::Less || Relation == Comparison::LessEqual;
  Wide Distance = (IsAscending ? Bound - First : First - Bound) +
                  (Relation == Comparison::LessEqual ||
                   Relation == Comparison::GreaterEqual);
  if (Relation == Comparison::NotEqual ? Distance == 0 : Distance <= 0)
    return 0;
  Wide Stride = IsAscending ? Step : -Wide(Step);
  if (Stride <= 0 || Distance < 0)
    return UnknownTripCount;
  Wide TripCount = Stride == 1 ? Distance : (Distance + Stride - 1) / Stride;
  // Iteration numbers can then be added and doubled without overflow.
  constexpr Wide MaxTripCount = Wide(1) << 60;
  if ((Relation == Comparison::NotEqual && TripCount * Stride != Distance) ||
      TripCount > MaxTripCount)
    return UnknownTripCount;
  Wide FinalIndex = First + TripCount * Step;
  return IndexLimits.contains(FinalIndex) &&
                 ComparisonLimits.contains(FinalIndex)
             ? Integer(TripCount)
             : UnknownTripCount;
}
Integer computeTripCount(Wide First, Comparison Relation, long double Bound,
                         Integer Step, IntegerLimits IndexLimits,
                         IntegerLimits ComparisonLimits) noexcept;

} // namespace detail

/// Evaluates a loop's condition for its first index. C evaluates the step only
/// if it is true.
template <class ComparisonType>
ADPPG_INLINE bool isLoopEntered(ComparisonType First, Comparison Relation,
                                ComparisonType Bound) {
  return Relation == Comparison::Less           ? First < Bound
         : Relation == Comparison::LessEqual    ? First <= Bound
         : Relation == Comparison::Greater      ? First > Bound
         : Relation == Comparison::GreaterEqual ? First >= Bound
                                                : First != Bound;
}
} // namespace adppg

#endif
