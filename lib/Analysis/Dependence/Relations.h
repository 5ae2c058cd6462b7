// Accesses as isl relations.
#ifndef ADPPG_LIB_ANALYSIS_DEPENDENCE_RELATIONS_H
#define ADPPG_LIB_ANALYSIS_DEPENDENCE_RELATIONS_H

#include "adppg/Analysis/Dependences.h"
#include "adppg/Analysis/Polynomial.h"

#include <isl/cpp.h>

#include <memory>

namespace adppg {

/// An isl context with a budget. Past it, isl throws isl::exception.
class Solver {
public:
  /// Even the plainest of the \p Accesses that it is to compare takes some.
  explicit Solver(size_t Accesses = 0);
  isl::ctx context() const { return Owned.get(); }

private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> Owned;
};

/// How terms are put to isl.
struct Reading {
  enum class Remainders : uint8_t {
    Free,     ///< `x % n` is anything smaller than n.
    WrapOnce, ///< Takes x to be below 2n, as at a periodic edge.
    Ignored,  ///< `x % n` is x, less any multiple of n written in it.
  };
  Remainders Modulo = Remainders::WrapOnce;
  /// Variables that get parameters of their own, as they have changed since
  /// another reading.
  const VariableSet *Changed = nullptr;
};

/// The conditions on a few integers, in isl's notation. What is not affine
/// becomes a free variable, so the result errs towards more points.
class Formula {
public:
  Formula(Terms &Make, Reading How) : Make(Make), How(How) {}

  std::string affine(const Term *T) { return affine(Polynomial(T)); }
  std::string affine(const Polynomial &Sum);
  /// A new variable that is bound inside the formula.
  std::string fresh();
  void require(const std::string &Constraint);
  /// Adds the loops and exact conditions under which \p A happens.
  void restrictTo(const Access &A);

  /// { [In] -> [Out] }, for affine expressions from this formula.
  isl::map map(const Solver &S, llvm::ArrayRef<std::string> In,
               llvm::ArrayRef<std::string> Out) const;
  /// How many free variables have stood in for values so far.
  unsigned approximations() const { return Approximations; }

private:
  /// As affine(), for a value that may well have wrapped. A subscript has not,
  /// or it would lie outside its object.
  std::string getModularAffine(const Term *T);
  std::string defineWrap(const Term *T);
  std::string atom(const Term *T);
  std::string define(const Term *T);
  std::string defineIndex(const Term *T);
  std::optional<std::string> defineDivision(const Term *T);
  std::string condition(const Term *T);
  std::string opaque(const Term *T);

  Terms &Make;
  Reading How;
  llvm::DenseMap<const Term *, std::string> Names;
  llvm::DenseSet<const Term *> Approximate;
  std::vector<std::string> Parameters, Bound, Constraints;
  unsigned Approximations = 0;
};

/// The accesses of one family, on common coordinates. A flat subscript such as
/// `i * n + j` counts as two, which holds if j < n; the runtime tests that.
class ElementSpace {
public:
  ElementSpace(Terms &Make, const Solver &S,
               llvm::ArrayRef<const Access *> Accesses);

  struct Touched {
    isl::map Map;     ///< { [By] -> Element[] }
    bool Approximate; ///< A subscript is not affine.
  };
  Touched touched(const Access &A, llvm::ArrayRef<const Term *> By,
                  Reading How = {}) const;
  /// Whether \p Accesses, which are all, have a coordinate in common that
  /// differs for each value of \p Index.
  bool haveInjectiveCoordinate(llvm::ArrayRef<const Access *> Accesses,
                               const Term *Index) const;
  /// Whether a coordinate was recovered from a flat subscript.
  bool isRecovered() const;
  /// When \p Accesses, which are all, have those coordinates and no others.
  std::vector<RowAssumption>
  assumptions(llvm::ArrayRef<const Access *> Accesses) const;

private:
  struct Level {
    std::vector<Polynomial::Product> Strides; ///< Longest first.
    int64_t Unit = 0;                         ///< Bytes in the last coordinate.
  };
  /// \p Limit is shown each Within of the offsets of \p A.
  std::vector<Polynomial>
  computeCoordinates(const Access &A,
                     llvm::function_ref<void(const Term *)> Limit) const;

  Terms &Make;
  const Solver &S;
  std::vector<Level> Levels; ///< One for each pointer loaded, and the last.
};

using Families = llvm::MapVector<Family, std::vector<const Access *>>;
/// The families that \p Accesses write, each with all its accesses.
Families writtenFamilies(llvm::ArrayRef<Access> Accesses);

/// Splits \p Accesses of one family by the members from which their pointers
/// are loaded, as `s->in[i]` and `s->out[i]`. Omits the parts without a write.
std::vector<std::vector<const Access *>>
splitByPointerMembers(Terms &Make, llvm::ArrayRef<const Access *> Accesses);

} // namespace adppg

#endif
