#include "Relations.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <isl/options.h>

namespace adppg {
namespace {
using enum Operator;
using llvm::formatv;

constexpr unsigned long OperationBudget = 300'000, BudgetPerAccess = 4'000;
constexpr size_t MostAccesses = 1'000;

bool hasUnitSteps(const Polynomial &Sum) {
  return llvm::all_of(Sum.terms(), [](const auto &Part) {
    return Part.first.empty() ||
           (Part.first.size() == 1 && std::abs(Part.second) == 1);
  });
}

/// Whether \p T adds only non-negative variables and small constants, and so is
/// taken to fit its type.
bool isSmallSum(const Term *T) {
  if (T->isOperation(Add))
    return llvm::all_of(T->Operands, isSmallSum);
  return T->isConstant() ? llvm::isUInt<16>(T->Value)
                         : T->Is != Term::Kind::Operation && isNonNegative(T);
}
} // namespace

Solver::Solver(size_t Accesses) : Owned(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(Owned.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(
      Owned.get(),
      OperationBudget + BudgetPerAccess * std::min(Accesses, MostAccesses));
}

std::string Formula::fresh() {
  return Bound.emplace_back("v" + std::to_string(Bound.size()));
}

void Formula::require(const std::string &Constraint) {
  Constraints.push_back("(" + Constraint + ")");
}

std::string Formula::affine(const Polynomial &Sum) {
  std::string Text = "(" + std::to_string(Sum.constant());
  for (const auto &[Factors, Coefficient] : Sum.terms()) {
    if (Factors.empty())
      continue;
    const Term *Whole = Factors.front();
    for (const Term *Factor : llvm::drop_begin(Factors))
      Whole = Make.multiply(Whole, Factor);
    Text += formatv(" {0} {1} * {2}", Coefficient < 0 ? "-" : "+",
                    std::abs(Coefficient), atom(Whole));
  }
  return Text + ")";
}

std::string Formula::getModularAffine(const Term *T) {
  return affine(Polynomial(T, /*KeepsWraps=*/true));
}

std::string Formula::defineWrap(const Term *T) {
  if (isSmallSum(T->Operands[0]))
    return affine(T->Operands[0]);
  const char *Half = T->Of->Size == 4 ? "2147483648" : "9223372036854775808";
  const std::string Name = fresh(), Quotient = fresh();
  require(formatv("{0} = {1} + {2} * {3} + {2} * {3}",
                  getModularAffine(T->Operands[0]), Name, Half, Quotient));
  require(formatv(T->Of->Signed ? "-{1} <= {0} < {1}" : "0 <= {0} < {1} + {1}",
                  Name, Half));
  return Name;
}

std::string Formula::atom(const Term *T) {
  if (auto Known = Names.find(T); Known != Names.end()) {
    Approximations += Approximate.contains(T);
    return Known->second;
  }
  unsigned Before = Approximations;
  std::string Name = define(T);
  if (Approximations != Before)
    Approximate.insert(T);
  return Names[T] = Name;
}

std::string Formula::opaque(const Term *T) {
  if (T->Varies) {
    ++Approximations;
    return fresh();
  }
  bool Changed = false;
  if (How.Changed)
    forEachTerm(T, [&](const Term *Part) {
      Changed |=
          Part->Is == Term::Kind::Entry && How.Changed->contains(Part->Var);
    });
  return Parameters.emplace_back((Changed ? "q" : "p") + std::to_string(T->Id));
}

std::string Formula::defineIndex(const Term *T) {
  std::string Name = fresh();
  // Unknown bounds of a split loop do not make its subscripts any less exact.
  unsigned Before = Approximations;
  std::string First = T->isSplitIndex() ? affine(T->Operands[0])
                                        : getModularAffine(T->Operands[0]);
  std::string Last = affine(T->Operands[1]);
  const Term *Step = T->Operands[2];
  if (!Step->isConstant()) {
    ++Approximations;
    require(
        formatv("{1} <= {0} <= {2} or {2} <= {0} <= {1}", Name, First, Last));
  } else {
    require(formatv(Step->Value > 0 ? "{1} <= {0} <= {2}" : "{2} <= {0} <= {1}",
                    Name, First, Last));
    if (std::abs(Step->Value) > 1)
      require(formatv("({0} - {1}) mod {2} = 0", Name, First,
                      std::abs(Step->Value)));
  }
  if (T->isSplitIndex())
    Approximations = Before;
  return Name;
}

std::optional<std::string> Formula::defineDivision(const Term *T) {
  const Term *Divisor = unwrapped(T->Operands[1], 4);
  Polynomial Dividend(T->Operands[0]);
  if (T->Op == Remainder && How.Modulo == Reading::Remainders::Ignored &&
      T->Varies && hasUnitSteps(Dividend)) {
    // `i + n - 1` is how a program writes `i - 1` there.
    Polynomial Period(Divisor);
    bool Holds = llvm::all_of(Period.terms(), [&](const auto &Part) {
      return Part.first.empty() ? !Divisor->isConstant() ||
                                      2 * Dividend.constant() > Part.second
                                : Dividend.terms().contains(Part.first);
    });
    return Holds ? "(" + affine(Dividend) + " - " + affine(Period) + ")"
                 : affine(Dividend);
  }
  int64_t N = Divisor->isConstant() ? Divisor->Value : 0;
  if (T->Op == Remainder && N <= 0) {
    if (!T->Varies)
      return std::nullopt;
    std::string Name = fresh(), X = affine(Dividend), Period = affine(Divisor);
    if (How.Modulo == Reading::Remainders::WrapOnce && hasUnitSteps(Dividend) &&
        !Divisor->Varies && T->isExact())
      require(formatv("({1} < {2} and {0} = {1}) or "
                      "({2} <= {1} < 2 * {2} and {0} = {1} - {2})",
                      Name, X, Period));
    else
      ++Approximations;
    return Name;
  }
  if (T->Op == ShiftRight)
    N = N > 0 && N < 62 ? int64_t{1} << N : 0;
  if (T->Op == BitAnd)
    N = N > 0 && llvm::isMask_64(N) && N < INT64_MAX ? N + 1 : 0;
  if (N <= 0)
    return std::nullopt;
  std::string Quotient = fresh(), Rest = fresh();
  // A mask gives the same bits whether or not its operand has wrapped.
  std::string X = T->Op == BitAnd && llvm::isUInt<32>(N)
                      ? affine(Dividend)
                      : getModularAffine(T->Operands[0]);
  require(formatv("{0} = {1} * {2} + {3}", X, N, Quotient, Rest));
  require(T->Op == ShiftRight || T->Op == BitAnd
              ? formatv("0 <= {0} < {1}", Rest, N).str()
              : formatv("({2} >= 0 and 0 <= {0} < {1}) or "
                        "({2} < 0 and -{1} < {0} <= 0)",
                        Rest, N, X)
                    .str());
  return T->Op == Divide || T->Op == ShiftRight ? Quotient : Rest;
}

std::string Formula::define(const Term *T) {
  auto Either = [&](const Term *If, const std::string &Then,
                    const std::string &Else) {
    std::string Name = fresh();
    require(formatv("({1} and {0} = {2}) or ({3} and {0} = {4})", Name,
                    condition(If), Then, condition(Make.negation(If)), Else));
    return Name;
  };
  switch (T->Is) {
  case Term::Kind::Constant:
    return "(" + std::to_string(T->Value) + ")";
  case Term::Kind::Index:
    return defineIndex(T);
  case Term::Kind::Choice:
    return Either(Make.truth(T->Operands[0]), affine(T->Operands[1]),
                  affine(T->Operands[2]));
  case Term::Kind::Wrap:
    return T->Of->Size >= 4 ? defineWrap(T) : opaque(T);
  case Term::Kind::Within: {
    std::string Value = affine(T->Operands[0]);
    require("0 <= " + Value + " < " + affine(T->Operands[1]));
    return Value;
  }
  case Term::Kind::Operation:
    if (T == Make.truth(T))
      return Either(T, "1", "0");
    if (T->Op == BitXor && T->Operands[1]->equals(1)) {
      const Term *Odd = Make.apply(BitAnd, T->Operands[0], T->Operands[1]);
      return "(" + affine(T->Operands[0]) + " + 1 - 2 * " + affine(Odd) + ")";
    }
    if (T->Op == Divide || T->Op == Remainder || T->Op == ShiftRight ||
        T->Op == BitAnd)
      if (std::optional<std::string> Name = defineDivision(T))
        return *Name;
    return opaque(T);
  default:
    return opaque(T);
  }
}

std::string Formula::condition(const Term *T) {
  if (T->isOperation(And) || T->isOperation(Or))
    return "(" + condition(T->Operands[0]) + (T->Op == And ? " and " : " or ") +
           condition(T->Operands[1]) + ")";
  if (T->isConstant())
    return T->Value ? "(0 = 0)" : "(0 = 1)";
  // The runtime is not told of inexact conditions, so no proof may use them.
  if (!T->isExact() || T->Is != Term::Kind::Operation) {
    ++Approximations;
    return "(0 = 0)";
  }
  return formatv("({0} {1} {2})", getModularAffine(T->Operands[0]),
                 T->Op == Equal ? "=" : spelling(T->Op),
                 getModularAffine(T->Operands[1]));
}

void Formula::restrictTo(const Access &A) {
  for (const EnclosingLoop &Loop : A.Loops)
    atom(Loop.Index);
  for (const Term *Condition : A.Conditions)
    if (Condition->isExact())
      require(condition(Condition));
}

isl::map Formula::map(const Solver &S, llvm::ArrayRef<std::string> In,
                      llvm::ArrayRef<std::string> Out) const {
  std::string Text = "0 = 0";
  auto Tuple = [&](llvm::ArrayRef<std::string> Values, const char *Prefix) {
    std::vector<std::string> Dimensions;
    for (const std::string &Value : Values) {
      Dimensions.push_back(Prefix + std::to_string(Dimensions.size()));
      Text += " and " + Dimensions.back() + " = " + Value;
    }
    return "[" + llvm::join(Dimensions, ", ") + "]";
  };
  std::string From = Tuple(In, "i"), To = Tuple(Out, "o");
  for (const std::string &Constraint : Constraints)
    Text += " and " + Constraint;
  if (!Bound.empty())
    Text = "exists (" + llvm::join(Bound, ", ") + " : " + Text + ")";
  return isl::map(S.context(), "[" + llvm::join(Parameters, ", ") + "] -> { " +
                                   From + " -> " + To + " : " + Text + " }");
}

} // namespace adppg
