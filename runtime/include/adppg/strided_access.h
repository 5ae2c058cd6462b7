// The GCD and interval dependence test. The compiler applies it to constant
// strides, and the runtime to the strides of one execution.
#ifndef ADPPG_STRIDED_ACCESS_H
#define ADPPG_STRIDED_ACCESS_H

#include "interval.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>

namespace adppg {

/// The offsets of the bytes of an access of \p Size bytes.
constexpr Interval getByteOffsets(Interval Size) {
  return Size.isUnknown() ? Size : Interval::fromBounds(0, Size.High - 1);
}

/// In the iteration with index i, the bytes at Offsets + IndexStride * i plus,
/// for each dimension, a multiple of its stride.
class StridedAccess {
public:
  Interval Offsets;
  long long IndexStride = 0;
  Interval Indices; ///< A superset of the indices that make the access.

  void addDimension(Interval Stride, Interval Positions) {
    if (Stride.isPoint() && isValidStride(Stride.Low) &&
        Positions.Low < Positions.High && DimensionCount < MaxDimensionCount)
      Dimensions[DimensionCount++] = {Stride.Low, Positions};
    else
      Offsets = Offsets.add(Stride.multiply(Positions));
  }
  /// Indices must already be set.
  void setIndexStride(Interval Stride) {
    if (Stride.isPoint() && isValidStride(Stride.Low))
      IndexStride = Stride.Low;
    else
      addDimension(Stride, Indices);
  }

  /// The bytes of all iterations.
  Interval computeHull() const {
    Interval Hull = Offsets.add(Indices.multiply(IndexStride));
    for (const Dimension &Next : getDimensions())
      Hull = Hull.add(Next.Positions.multiply(Next.Stride));
    return Hull;
  }

  /// Whether this access and \p Other may share a byte in different iterations
  /// or, with \p IncludesSameIteration, in any. Indices differ by multiples of
  /// \p Step.
  bool mayConflict(const StridedAccess &Other, long long Step,
                   bool IncludesSameIteration) const {
    const Interval Distances = Indices.add(Other.Indices.negate());
    if (Distances.isEmpty() ||
        (!IncludesSameIteration && Distances.isPoint() && Distances.Low == 0))
      return false;
    Equation Difference{Offsets.add(Other.Offsets.negate())};
    for (const Dimension &Next : getDimensions())
      Difference.addTerm(Next.Stride, Next.Positions);
    for (const Dimension &Next : Other.getDimensions())
      Difference.addTerm(-Next.Stride, Next.Positions);
    if (IndexStride != Other.IndexStride) {
      Difference.addTerm(IndexStride, Indices);
      Difference.addTerm(-Other.IndexStride, Other.Indices);
      return Difference.maySolve();
    }
    Step =
        isValidStride(Interval::Wide(IndexStride) * Step) ? std::abs(Step) : 1;
    const long long MinStepCount = IncludesSameIteration ? 0 : 1;
    return std::ranges::any_of(std::array{1, -1}, [&](int Sign) {
      const Interval Ahead = Sign > 0 ? Distances : Distances.negate();
      const Interval StepCounts = Interval::fromBounds(
          std::max(Ahead.Low / Step, MinStepCount),
          std::min(Ahead.High / Step, Interval::Infinity - 1));
      Equation Directed = Difference;
      Directed.addTerm(Sign * IndexStride * Step, StepCounts);
      return !StepCounts.isEmpty() && Directed.maySolve();
    });
  }

private:
  static constexpr unsigned MaxDimensionCount = 8;
  struct Dimension {
    long long Stride = 0;
    Interval Positions;
  };

  /// Constant + the sum of Terms = 0.
  struct Equation {
    Interval Constant;
    /// By decreasing stride, which is positive.
    std::array<Dimension, 2 * MaxDimensionCount + 2> Terms = {};
    unsigned TermCount = 0;

    void addTerm(long long Stride, Interval Positions) {
      if (Stride == 0)
        return;
      unsigned Index = TermCount++;
      for (; Index > 0 && Terms[Index - 1].Stride < std::abs(Stride); --Index)
        Terms[Index] = Terms[Index - 1];
      Terms[Index] = {std::abs(Stride),
                      Stride < 0 ? Positions.negate() : Positions};
    }

    /// For every cut of the terms, the sum of those with the larger strides is
    /// a multiple of their GCD, and the rest must be able to cancel it.
    bool maySolve() const {
      using Wide = Interval::Wide;
      if (Constant.isEmpty() || Constant.isUnknown())
        return Constant.isUnknown();
      Wide InnerLow = Constant.Low, InnerHigh = Constant.High;
      for (const Dimension &Next : std::span(Terms).first(TermCount)) {
        InnerLow += Wide(Next.Stride) * Next.Positions.Low;
        InnerHigh += Wide(Next.Stride) * Next.Positions.High;
      }
      if (InnerLow > 0 || InnerHigh < 0)
        return false;
      Wide OuterLow = 0, OuterHigh = 0;
      long long Divisor = 0;
      for (const auto &[Stride, Positions] :
           std::span(Terms).first(TermCount)) {
        Divisor = std::gcd(Divisor, Stride);
        OuterLow += Wide(Stride) * Positions.Low;
        InnerLow -= Wide(Stride) * Positions.Low;
        OuterHigh += Wide(Stride) * Positions.High;
        InnerHigh -= Wide(Stride) * Positions.High;
        const Wide Low = std::max(OuterLow, -InnerHigh);
        const Wide High = std::min(OuterHigh, -InnerLow);
        if (High - (High % Divisor + Divisor) % Divisor < Low)
          return false;
      }
      return true;
    }
  };

  /// Sums of products of such strides with positions fit in Interval::Wide.
  static bool isValidStride(Interval::Wide Stride) {
    constexpr long long Limit = 1LL << 56;
    return -Limit < Stride && Stride < Limit;
  }
  std::span<const Dimension> getDimensions() const {
    return std::span(Dimensions).first(DimensionCount);
  }

  std::array<Dimension, MaxDimensionCount> Dimensions = {};
  unsigned DimensionCount = 0;
};

} // namespace adppg

#endif
