#include "adppg/Analysis/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

#include <functional>

namespace adppg {
namespace {
constexpr size_t MostProducts = 64;

std::optional<Polynomial> multiply(const Polynomial &A, const Polynomial &B) {
  if (A.terms().size() * B.terms().size() > MostProducts)
    return std::nullopt;
  Polynomial Result;
  for (const auto &[Left, X] : A.terms())
    for (const auto &[Right, Y] : B.terms()) {
      // With room for the sums that follow.
      if (!llvm::checkedMul(X, Y) || !llvm::isInt<56>(X * Y))
        return std::nullopt;
      Polynomial::Product Factors;
      std::ranges::merge(Left, Right, std::back_inserter(Factors), TermOrder());
      Result.add(Factors, X * Y);
    }
  return Result;
}
} // namespace

Polynomial::Polynomial(const Term *T, bool KeepsWraps) {
  T = KeepsWraps ? T : unwrapped(T, 4);
  std::optional<Polynomial> Expanded;
  if (T->isConstant() && llvm::isInt<56>(T->Value)) {
    add({}, T->Value);
  } else if (T->isOperation(Operator::Add) ||
             T->isOperation(Operator::Subtract)) {
    *this = Polynomial(T->Operands[0], KeepsWraps);
    Polynomial Other(T->Operands[1], KeepsWraps);
    for (const auto &[Factors, Coefficient] : Other.terms())
      add(Factors, T->Op == Operator::Add ? Coefficient : -Coefficient);
  } else if (T->isOperation(Operator::Multiply) &&
             (Expanded = multiply(Polynomial(T->Operands[0], KeepsWraps),
                                  Polynomial(T->Operands[1], KeepsWraps)))) {
    *this = std::move(*Expanded);
  } else {
    add({T}, 1);
  }
}

int64_t Polynomial::constant() const {
  auto Found = Coefficients.find({});
  return Found == Coefficients.end() ? 0 : Found->second;
}

void Polynomial::add(const Product &Factors, int64_t Coefficient) {
  if ((Coefficients[Factors] += Coefficient) == 0)
    Coefficients.erase(Factors);
}

const Term *Polynomial::toTerm(Terms &Make) const {
  // What varies first and the constant last, as people write subscripts.
  const Term *Result = Make.constant(0);
  for (bool Varying : {true, false})
    for (const auto &[Factors, Coefficient] : Coefficients) {
      if (Factors.empty() ||
          Varying != llvm::any_of(Factors, std::mem_fn(&Term::Varies)))
        continue;
      const Term *Part = Make.constant(1);
      for (bool First : {true, false})
        for (const Term *Factor : Factors)
          if (Factor->Varies == First)
            Part = Make.multiply(Part, Factor);
      Part = Make.multiply(Part, Make.constant(std::abs(Coefficient)));
      Result = Make.apply(Coefficient > 0 ? Operator::Add : Operator::Subtract,
                          Result, Part);
    }
  return Make.add(Result, Make.constant(constant()));
}

std::optional<Polynomial::Product> divide(const Polynomial::Product &Whole,
                                          const Polynomial::Product &Part) {
  if (!std::ranges::includes(Whole, Part, TermOrder()))
    return std::nullopt;
  Polynomial::Product Rest;
  std::ranges::set_difference(Whole, Part, std::back_inserter(Rest),
                              TermOrder());
  return Rest;
}

const Term *divideExactly(Terms &Builder, const Term *T, int64_t Divisor) {
  if (Divisor == 1)
    return T;
  if (T->isConstant())
    return T->Value % Divisor == 0 ? Builder.constant(T->Value / Divisor)
                                   : nullptr;
  if (T->isOperation(Operator::Multiply)) {
    if (const Term *Right = divideExactly(Builder, T->Operands[1], Divisor))
      return Builder.multiply(T->Operands[0], Right);
    const Term *Left = divideExactly(Builder, T->Operands[0], Divisor);
    return Left ? Builder.multiply(Left, T->Operands[1]) : nullptr;
  }
  if (!T->isOperation(Operator::Add) && !T->isOperation(Operator::Subtract))
    return nullptr;
  const Term *Left = divideExactly(Builder, T->Operands[0], Divisor);
  const Term *Right = divideExactly(Builder, T->Operands[1], Divisor);
  return Left && Right ? Builder.apply(T->Op, Left, Right) : nullptr;
}

} // namespace adppg
