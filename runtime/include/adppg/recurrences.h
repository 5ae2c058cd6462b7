// Loop-carried variables that still allow a rank to start at any iteration:
// induction variables and modular reductions.
#ifndef ADPPG_RECURRENCES_H
#define ADPPG_RECURRENCES_H

#include "loop.h"

namespace adppg {
namespace detail {

/// Exits the body of a loop that has enableRollback(), and causes the rollback.
void abortSpeculation() noexcept;

template <class Type> ADPPG_INLINE Unsigned toUnsigned(Type Value) {
  return (Unsigned)Value;
}

} // namespace detail

/// In a loop that has enableRollback(): if \p Condition is false the ranks'
/// results cannot be merged, so the loop is rolled back and runs sequentially.
ADPPG_INLINE void rollBackUnless(LoopChunk &Chunk, bool Condition) {
  if (__builtin_expect(!Condition, 0) && !Chunk.IsSequential)
    detail::abortSpeculation();
}

/// The increment of an induction variable per iteration; for a pointer, in
/// bytes. The loop runs sequentially unless \p Stride is constant.
inline Integer getInductionStride(Loop &TargetLoop, Expr Stride) {
  TargetLoop.addPrecondition(Stride.NodeIndex == Expr::ConstantNode);
  return Stride.Value;
}

/// Adds \p Offset with wraparound; for a pointer, in bytes.
template <class Type> ADPPG_INLINE Type addOffset(Type Value, Integer Offset) {
  if constexpr (detail::ValueKindOf<Type> == detail::ValueKind::Pointer)
    return (Type)((const volatile char *)Value + Offset);
  else
    return Type(detail::toUnsigned(Value) + detail::Unsigned(Offset));
}

/// An integer or pointer that each iteration increments by a constant stride.
/// The result is the total increment of the loop.
template <class Type> class InductionVariable {
public:
  ADPPG_INLINE InductionVariable(LoopChunk &Chunk, Type &Variable,
                                 Integer Stride)
      : Chunk(Chunk), Variable(Variable), Start(Variable), Stride(Stride) {}
  ADPPG_INLINE ~InductionVariable() {
    auto TotalOffset =
        Integer(detail::toUnsigned(Variable) - detail::toUnsigned(Start));
    detail::pushResult(Chunk, TotalOffset, detail::MergeKind::LastValue,
                       Chunk.Iterations.End);
  }

  /// Gives the variable its value before the iteration with index \p LoopIndex.
  template <class Index> ADPPG_INLINE void seekToIteration(Index LoopIndex) {
    detail::Unsigned IterationCount =
        Chunk.Step > 0
            ? (detail::toUnsigned(LoopIndex) - Chunk.FirstIndex) / Chunk.Step
            : (Chunk.FirstIndex - detail::toUnsigned(LoopIndex)) / -Chunk.Step;
    Variable =
        addOffset(Start, Integer(IterationCount * detail::Unsigned(Stride)));
  }

private:
  LoopChunk &Chunk;
  Type &Variable;
  Type Start;
  Integer Stride;
};

/// A chunk's value of a modular sum or product.
struct Residue {
  detail::Unsigned Value, Modulus;
};

/// Enables rollback for \p TargetLoop, which runs sequentially unless \p Start
/// is in [0, Modulus) and Type holds that range.
template <class Type, class ArithmeticType>
Residue makeResidue(Loop &TargetLoop, Type Start, ArithmeticType Modulus) {
  using detail::Wide;
  TargetLoop.enableRollback();
  TargetLoop.addPrecondition(Wide(Start) >= 0 && Wide(Start) < Wide(Modulus) &&
                             Wide(Modulus) - 1 <=
                                 detail::getIntegerLimits<Type>().High);
  return {detail::Unsigned(Start), detail::Unsigned(Modulus)};
}

/// `s = (s + x) % m` or `s = s * x % m`, computed in \p ArithmeticType. It can
/// be reassociated if no x is negative, or could overflow with any residue.
template <ReductionOp Operation, class ArithmeticType, class Type>
class ModularReduction {
public:
  ADPPG_INLINE ModularReduction(LoopChunk &Chunk, Type &Variable,
                                detail::Unsigned Modulus)
      : Chunk(Chunk), Variable(Variable), Modulus(Modulus) {
    auto MaxValue =
        detail::Unsigned(detail::getIntegerLimits<ArithmeticType>().High);
    MaxOperand = Operation == ReductionOp::Add ? MaxValue - (Modulus - 1)
                 : Modulus > 1                 ? MaxValue / (Modulus - 1)
                                               : MaxValue;
    if (!Chunk.isFirst())
      Variable = detail::getIdentity<Operation, Type>();
  }
  ADPPG_INLINE ~ModularReduction() {
    Residue PartialResult{detail::Unsigned(Variable), Modulus};
    detail::ReduceFunction Reduce = reduceResidues;
    detail::pushResult(Chunk, PartialResult, detail::MergeKind::Reduction, 0,
                       reinterpret_cast<Integer>(Reduce));
  }

  /// Returns \p Value, which is `s + x`, or for a product x. Rolls the loop
  /// back if x is out of range.
  ADPPG_INLINE ArithmeticType checkOperand(ArithmeticType Value) {
    auto Operand = ArithmeticType(
        detail::toUnsigned(Value) -
        (Operation == ReductionOp::Add ? detail::toUnsigned(Variable) : 0));
    rollBackUnless(Chunk, detail::toUnsigned(Operand) <= MaxOperand);
    return Value;
  }

private:
  static void reduceResidues(void *Destination, const void *Source,
                             decltype(sizeof 0), void *) {
    __extension__ using UInt128 = unsigned __int128;
    auto Result = detail::loadUnaligned<Residue>(Destination);
    UInt128 Operand = detail::loadUnaligned<Residue>(Source).Value;
    Result.Value = detail::Unsigned((Operation == ReductionOp::Add
                                         ? Operand + Result.Value
                                         : Operand * Result.Value) %
                                    Result.Modulus);
    __builtin_memcpy(Destination, &Result, sizeof Result);
  }

  LoopChunk &Chunk;
  Type &Variable;
  detail::Unsigned Modulus, MaxOperand;
};

template <ReductionOp Operation, class ArithmeticType, class Type>
ADPPG_INLINE auto trackModularReduction(LoopChunk &Chunk, Type &Variable,
                                        Residue Start) {
  return ModularReduction<Operation, ArithmeticType, Type>(Chunk, Variable,
                                                           Start.Modulus);
}

} // namespace adppg

#endif
