#include "LinearForm.h"

#include <numeric>

namespace adppg::runtime {

/// Whether sums and differences of values like \p Value cannot overflow.
static bool isInSafeRange(Wide Value) {
  constexpr Wide Limit = Wide(1) << 61;
  return Value > -Limit && Value < Limit;
}

LinearForm LinearForm::makeUnknown() {
  LinearForm Result;
  Result.Modulus = 1;
  return Result;
}

LinearForm LinearForm::makeProgression(Integer First, const LinearTerm &Term) {
  if (Term.Count == 1 || !Term.Coefficient)
    return First;
  Wide Last = First + Wide(Term.Coefficient) * (Term.Count - 1);
  if (!isInSafeRange(First) || !isInSafeRange(Last))
    return makeUnknown();
  LinearForm Result(First);
  (Term.Coefficient > 0 ? Result.Max : Result.Min) = Integer(Last);
  Result.Terms[Result.TermCount++] = Term;
  return Result;
}

Integer LinearForm::getCoefficient(int Counter) const {
  for (const LinearTerm &Term : getTerms())
    if (Term.Counter == Counter)
      return Term.Coefficient;
  return 0;
}

Integer LinearForm::getGranularity() const {
  Integer Granularity = Modulus;
  for (const LinearTerm &Term : getTerms())
    Granularity = std::gcd(Granularity, Term.Coefficient);
  return Granularity;
}

LinearForm LinearForm::addScaled(const LinearForm &Other,
                                 Integer Factor) const {
  Wide SumConstant = Constant + Wide(Factor) * Other.Constant;
  Wide ScaledModulus = Wide(Factor) * Other.Modulus;
  if (!isInSafeRange(SumConstant) || !isInSafeRange(ScaledModulus))
    return makeUnknown();
  LinearForm Sum(static_cast<Integer>(SumConstant));
  Sum.Modulus =
      ScaledModulus ? std::gcd(Modulus, Integer(ScaledModulus)) : Modulus;

  for (std::size_t I = 0, J = 0; I < TermCount || J < Other.TermCount;) {
    bool HasLeftTerm =
        I < TermCount &&
        (J == Other.TermCount || Terms[I].Counter <= Other.Terms[J].Counter);
    LinearTerm Term = HasLeftTerm ? Terms[I++] : Other.Terms[J];
    Wide Coefficient = HasLeftTerm ? Term.Coefficient : 0;
    if (J < Other.TermCount && Other.Terms[J].Counter == Term.Counter)
      Coefficient += Wide(Factor) * Other.Terms[J++].Coefficient;
    if (!Coefficient)
      continue;
    if (!isInSafeRange(Coefficient) || Sum.TermCount == MaxTermCount)
      return makeUnknown();
    Integer &Bound = Coefficient > 0 ? Sum.Max : Sum.Min;
    Wide NewBound = Bound + Coefficient * (Term.Count - 1);
    if (!isInSafeRange(NewBound))
      return makeUnknown();
    Bound = Integer(NewBound);
    Term.Coefficient = Integer(Coefficient);
    Sum.Terms[Sum.TermCount++] = Term;
  }
  return Sum;
}

LinearForm LinearForm::divideExactTerms(Integer Divisor) const {
  LinearForm Quotient;
  for (const LinearTerm &Term : getTerms())
    if (Term.Coefficient % Divisor == 0)
      Quotient = Quotient + makeProgression(0, {Term.Coefficient / Divisor,
                                                Term.Count, Term.Counter});
  return Quotient;
}

} // namespace adppg::runtime
