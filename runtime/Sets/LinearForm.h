// Linear forms over counters: the values that index expressions evaluate to.
#ifndef ADPPG_SETS_LINEARFORM_H
#define ADPPG_SETS_LINEARFORM_H

#include "Support/IntegerMath.h"

#include <array>
#include <optional>
#include <span>

namespace adppg::runtime {

/// Coefficient * counter, where the counter ranges over [0, Count) and Count
/// >= 2.
struct LinearTerm {
  Integer Coefficient, Count;
  int Counter;
};

/// Constant + sum of Coefficient * counter + Modulus * any integer. A result
/// that would overflow or exceed MaxTermCount is unknown.
class LinearForm {
public:
  static constexpr int MaxTermCount = 8;

  LinearForm(Integer Constant = 0)
      : Constant(Constant), Min(Constant), Max(Constant) {}
  /// \p First + \p Term.
  static LinearForm makeProgression(Integer First, const LinearTerm &Term);
  static LinearForm makeUnknown();

  Integer getConstant() const { return Constant; }
  Integer getModulus() const { return Modulus; }
  /// Sorted by counter.
  std::span<const LinearTerm> getTerms() const {
    return {Terms.data(), TermCount};
  }
  Integer getCoefficient(int Counter) const;

  bool isBounded() const { return !Modulus; }
  bool isConstant() const { return isBounded() && !TermCount; }
  /// The minimum and maximum values, ignoring the modulus.
  Integer getMin() const { return Min; }
  Integer getMax() const { return Max; }
  bool isAtLeast(Integer Bound) const { return isBounded() && Min >= Bound; }
  bool isBelow(Integer Bound) const { return isBounded() && Max < Bound; }
  /// All values differ by multiples of this.
  Integer getGranularity() const;

  /// This + \p Factor * \p Other.
  LinearForm addScaled(const LinearForm &Other, Integer Factor) const;
  LinearForm operator+(const LinearForm &Other) const {
    return addScaled(Other, 1);
  }
  LinearForm operator-(const LinearForm &Other) const {
    return addScaled(Other, -1);
  }
  LinearForm operator*(Integer Factor) const {
    return LinearForm().addScaled(*this, Factor);
  }

  /// The terms whose coefficients are multiples of \p Divisor, divided by it.
  LinearForm divideExactTerms(Integer Divisor) const;

private:
  Integer Constant, Modulus = 0, Min, Max;
  std::size_t TermCount = 0;
  std::array<LinearTerm, MaxTermCount> Terms;
};

} // namespace adppg::runtime

#endif
