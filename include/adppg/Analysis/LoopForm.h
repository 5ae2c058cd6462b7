#ifndef ADPPG_ANALYSIS_LOOPFORM_H
#define ADPPG_ANALYSIS_LOOPFORM_H

#include "adppg/Analysis/Facts.h"

#include <optional>

namespace adppg {

/// `Target += Amount` or `-=`, however it is spelled.
struct Increment {
  const Variable *Target = nullptr;
  const Expr *Amount = nullptr;
  bool Subtracts = false;

  /// Whether an integer Target cannot wrap in a valid program.
  bool isOverflowUndefined() const;
};
std::optional<Increment> matchIncrement(const Expr &E);

/// A counted loop: `for (...; Index + Shift Test Bound; Index += Step)`, where
/// nothing else in the loop assigns Index or a variable of Bound or Step.
struct LoopForm {
  const Variable *Index = nullptr;
  Operator Test = Operator::Less;
  const Expr *Bound = nullptr; ///< Has the type in which they are compared.
  int64_t Shift = 0;
  Increment Step;
  /// The signed step, if it is a constant.
  std::optional<int64_t> ConstantStep;
  /// The start value, if the first clause only gives it to the index.
  const Expr *First = nullptr;
  bool HasOtherTests = false; ///< After the bound's, joined by &&.
  bool HasOtherSteps = false; ///< Joined by commas.

  // Only the form of a loop to split has these.
  /// The sum or difference that is tested, if its other operand is Margin and
  /// not the constant Shift.
  const Expr *Shifted = nullptr, *Margin = nullptr;
  /// The test is like `Index-- > Bound`, so the body sees the next value.
  bool StepsInTest = false;
  /// Its callees may use what only the symbol table can locate.
  bool UsesSymbols = false;
  /// Variables to follow in closed form, if they step as steadily as Index.
  std::vector<const Variable *> Inductions;

  /// Whether the test stops an index that goes up.
  bool ascends() const {
    if (Test == Operator::NotEqual)
      return ConstantStep.value_or(Step.Subtracts ? -1 : 1) > 0;
    return Test == Operator::Less || Test == Operator::LessEqual;
  }
  /// False if a constant step moves the index away from the bound.
  bool stepsTowardsBound() const {
    return !ConstantStep || (*ConstantStep > 0) == ascends();
  }
  /// Whether the index might pass the end of its type instead of the bound.
  bool mayWrap() const;
};

std::optional<LoopForm> matchLoop(const Stmt &Loop, const Facts &Known);

/// As matchLoop(), but also `i + k < n` and `i-- > 0`.
std::optional<LoopForm> matchLoopToSplit(const Stmt &Loop, const Facts &Known);

/// A 'for' or 'while' whose tested variable only ever moves towards the bound.
/// The form's step is 1 or -1, and it passes every value that a round may see.
std::optional<LoopForm> matchSweep(const Stmt &Loop, const Facts &Known);

} // namespace adppg

#endif
