#ifndef ADPPG_ANALYSIS_UPDATES_H
#define ADPPG_ANALYSIS_UPDATES_H

#include "adppg/Analysis/Facts.h"

#include <deque>
#include <optional>

namespace adppg {

/// How the values that iterations contribute to one place are combined.
enum class Combine : uint8_t {
  Add,
  Multiply,
  BitAnd,
  BitOr,
  BitXor,
  And,
  Or,
  Min, ///< Of integers, or by fmin.
  Max,
  Extreme, ///< The best by a comparison, where ties and NaN matter.
};
/// The name of the runtime's enumerator.
const char *spelling(Combine How);

/// A statement that only combines a value into its target, so that it is a
/// reduction if the loop does nothing else with that target.
struct Update {
  Combine How = Combine::Add;
  const Expr *Assignment = nullptr;

  /// The target becomes a remainder by Modulus. Its result can be regrouped
  /// only if every value of Checked, a sum or a factor, proves small enough.
  const Expr *Modulus = nullptr, *Checked = nullptr;

  // For Extreme: the target takes Candidate if `Candidate Wins target`.
  Operator Wins = Operator::None;
  const Expr *Candidate = nullptr; ///< Where it is compared.
  /// Evaluated just when the candidate wins; null in `m = x < m ? x : m`.
  const Expr *Taken = nullptr;
  bool TakesNaN = false; ///< Also takes it if they are unordered.
  /// The target is a subscript, as in `if (a[i] > a[best]) best = i`.
  bool ByPosition = false;
  /// The values of the target and the companions that such subscripts name.
  std::vector<const Expr *> Positions;
  /// The test that nothing is found yet, as in `if (at < 0 || x < m)`, and the
  /// statement that it guards.
  const Expr *Vacant = nullptr;
  const Stmt *Guarded = nullptr;
  /// Variables that are assigned when the target is.
  std::vector<const Variable *> Companions;
  /// Operands that are evaluated or skipped according to the target's value. A
  /// rank lacks the earlier ranks' contributions, so it skips them less often.
  std::vector<const Expr *> SpeculatedOperands;

  /// How it combines into memory, which keeps no record of who came first.
  std::optional<Combine> inMemory() const {
    if (Modulus || Vacant || ByPosition || !Companions.empty())
      return std::nullopt;
    if (How != Combine::Extreme)
      return How;
    if (TakesNaN || (Wins != Operator::Less && Wins != Operator::Greater))
      return std::nullopt;
    return Wins == Operator::Less ? Combine::Min : Combine::Max;
  }
  const Expr &target() const { return *Assignment->Operands[0]; }
};

/// The updates of a file.
class Updates {
public:
  Updates(const Program &Code, const Facts &Known);
  /// The update whose target or companion the lvalue \p E stands for, or null.
  const Update *at(const Expr &E) const { return Uses.lookup(&E); }

private:
  std::deque<Update> All;
  llvm::DenseMap<const Expr *, const Update *> Uses;
};

} // namespace adppg

#endif
