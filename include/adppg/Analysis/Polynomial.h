#ifndef ADPPG_ANALYSIS_POLYNOMIAL_H
#define ADPPG_ANALYSIS_POLYNOMIAL_H

#include "adppg/Analysis/Term.h"

#include <algorithm>
#include <vector>

namespace adppg {

/// A term multiplied out, as a sum of products of the terms that are not sums
/// or products.
class Polynomial {
public:
  using Product = std::vector<const Term *>; ///< Sorted by TermOrder.
  struct ProductOrder {
    bool operator()(const Product &A, const Product &B) const {
      return std::ranges::lexicographical_compare(A, B, TermOrder());
    }
  };
  using Sum = std::map<Product, int64_t, ProductOrder>;

  Polynomial() = default;
  /// Wraps of 4 bytes or more are taken not to wrap, unless \p KeepsWraps.
  explicit Polynomial(const Term *T, bool KeepsWraps = false);

  /// Each product with its coefficient, which is not zero.
  const Sum &terms() const { return Coefficients; }
  int64_t constant() const;
  void add(const Product &Factors, int64_t Coefficient);
  const Term *toTerm(Terms &Make) const;

private:
  Sum Coefficients;
};

/// \p Whole without the factors of \p Part, if it has them all.
std::optional<Polynomial::Product> divide(const Polynomial::Product &Whole,
                                          const Polynomial::Product &Part);

/// \p T divided by \p Divisor, or null unless it is syntactically a multiple.
const Term *divideExactly(Terms &Builder, const Term *T, int64_t Divisor);

} // namespace adppg

#endif
