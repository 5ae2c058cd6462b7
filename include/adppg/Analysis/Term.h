#ifndef ADPPG_ANALYSIS_TERM_H
#define ADPPG_ANALYSIS_TERM_H

#include "adppg/Program/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <map>
#include <optional>
#include <tuple>

namespace adppg {

/// The value of an integer or pointer at some point of a region of code, in
/// terms of loop indices and of what holds when the region starts. Integers do
/// not wrap, except by Wrap. Equal terms are one object.
struct Term {
  enum class Kind : uint8_t {
    Constant,  ///< Value. Zero is also the null pointer.
    Entry,     ///< What Var holds when the region starts.
    Extent,    ///< The length of Var's variable dimension, Value levels down.
    Index,     ///< Var, from Operands[0] as far as [1] in steps of [2].
    Unknown,   ///< Any value; each is a term of its own.
    Operation, ///< Op on two operands.
    Choice,    ///< Operands[0] ? [1] : [2].
    Wrap,      ///< Operands[0] converted to Of.
    Within,    ///< Operands[0], a subscript, which C keeps in 0 .. [1] - 1.
    Loaded,  ///< The Of at address Operands[0], which the region leaves alone.
    Address, ///< Of Var.
    Offset,  ///< The pointer Operands[0], moved by [1] bytes.
    Cursor,  ///< A pointer to Of with many values, numbered Value.
    /// Points into memory that the region makes for itself: the object
    /// numbered Value, or any if that is 0.
    Private,
    ReadOnly, ///< Points into data that is the same on every rank.
    Stream,   ///< stdout or stderr.
    Function, ///< The address of Callee.
  };
  Kind Is = Kind::Unknown;
  Operator Op = Operator::None;
  int64_t Value = 0;
  const Variable *Var = nullptr;
  const Type *Of = nullptr;
  const Function *Callee = nullptr;
  llvm::SmallVector<const Term *, 3> Operands;

  bool Varies = false;   ///< May differ between iterations.
  bool Guessed = false;  ///< Cannot be worked out before the region runs.
  bool Indirect = false; ///< Needs an integer that varies to be loaded.
  unsigned Size = 1;     ///< Nodes when written out as a tree.
  unsigned Id = 0;       ///< In order of creation.

  static constexpr int64_t SplitDepth = -1;
  bool isSplitIndex() const { return Is == Kind::Index && Value == SplitDepth; }
  bool isConstant() const { return Is == Kind::Constant; }
  bool equals(int64_t N) const { return isConstant() && Value == N; }
  bool isOperation(Operator O) const {
    return Is == Kind::Operation && Op == O;
  }
  /// Known beforehand from variables and indices alone, or nearly so.
  bool isExact() const { return !Guessed && !Indirect; }
};

/// Orders terms the same way on every run.
struct TermOrder {
  bool operator()(const Term *A, const Term *B) const { return A->Id < B->Id; }
};

/// Visits \p Root and all below it, the bounds of indices too.
void forEachTerm(const Term *Root,
                 llvm::function_ref<void(const Term *)> Visit);
bool mentions(const Term *Root, const Term *Part);
/// Whether the form of \p T shows that it is never negative.
bool isNonNegative(const Term *T);
/// Whether the form of \p Pointer shows that it leads to the region's own
/// memory.
bool isPrivate(const Term *Pointer);

/// A pointer as the place it was derived from, and bytes from there.
struct Pointee {
  const Term *Base, *Offset;
};

/// Makes and owns terms, simplifying as it goes.
class Terms {
public:
  const Term *constant(int64_t Value);
  const Term *unknown();
  const Term *entry(const Variable &V);
  const Term *extent(const Variable &V, int64_t Level);
  /// Indices at one \p Depth with the same variable and bounds are one term.
  const Term *index(const Variable &V, int64_t Depth, const Term *First,
                    const Term *Last, const Term *Step);
  /// The index of a split loop, whose bounds the runtime always knows.
  const Term *splitIndex(const Variable &V, const Term *First, const Term *Last,
                         const Term *Step);
  const Term *apply(Operator Op, const Term *A, const Term *B);
  const Term *add(const Term *A, const Term *B) {
    return apply(Operator::Add, A, B);
  }
  const Term *subtract(const Term *A, const Term *B) {
    return apply(Operator::Subtract, A, B);
  }
  const Term *multiply(const Term *A, const Term *B) {
    return apply(Operator::Multiply, A, B);
  }
  /// \p Value as a condition: 0 or 1.
  const Term *truth(const Term *Value);
  const Term *negation(const Term *Condition);
  const Term *choice(const Term *If, const Term *Then, const Term *Else);
  const Term *wrap(const Term *Value, const Type &To);
  const Term *within(const Term *Subscript, const Term *Length);
  const Term *loaded(const Term *Address, const Type &Of);
  const Term *address(const Variable &V);
  const Term *offset(const Term *Pointer, const Term *Bytes);
  const Term *cursor(const Type &To);
  const Term *function(const Function &F);
  /// Private, ReadOnly or Stream.
  const Term *special(Term::Kind Is);
  /// Private, for the storage of \p V, or for a new object if that is null.
  const Term *getPrivateObject(const Variable *V = nullptr);

  Pointee split(const Term *Pointer);
  /// \p Root with each outermost part that \p Replace answers for replaced.
  const Term *rewrite(const Term *Root,
                      llvm::function_ref<const Term *(const Term *)> Replace);

private:
  const Term *intern(Term Shape);
  const Term *simplify(Operator Op, const Term *A, const Term *B);

  using Key = std::tuple<Term::Kind, Operator, int64_t, const void *,
                         std::array<const Term *, 3>>;
  std::map<Key, Term> Known;
  std::map<std::string, const Type *> Unqualified; ///< Pointers count as one.
  int64_t Serial = 0;
};

/// \p Value without a Wrap of at least \p Bytes, which modular arithmetic of
/// that width cannot tell from it.
const Term *unwrapped(const Term *Value, int64_t Bytes);

} // namespace adppg

#endif
