// Index expressions, which are built and evaluated on rank 0 only.
#ifndef ADPPG_EXPR_H
#define ADPPG_EXPR_H

/// For any function that takes a user's variable by reference: once it is
/// inlined, the variable's address has not escaped.
#define ADPPG_INLINE __attribute__((__always_inline__)) inline

/// For a lambda that keeps generated temporaries out of a recursive function's
/// stack frame.
#define ADPPG_OUTLINED __attribute__((__noinline__))

namespace adppg {

using Integer = long long;
class Expr;

namespace detail {

using Unsigned = unsigned long long;
__extension__ using Wide = __int128;

template <class Type> constexpr bool IsBool = __is_same(const Type, const bool);

template <class Type> constexpr bool isSigned() {
  if constexpr (__is_enum(Type))
    return isSigned<__underlying_type(Type)>();
  else
    return Type(-1) < Type(1);
}

enum class ExprKind {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  Equal,
  And,
  Or,
  Select,
  Bounded,
  WrapSigned,   ///< A value and a number of bits.
  WrapUnsigned, ///< Likewise.
  HasIterations,
  ParallelIndex,
  InnerIndex,   ///< First, last and step.
  LoadSigned,   ///< An offset and a size, from a base.
  LoadUnsigned, ///< Likewise.
};

/// Folds constants, or adds a node to the open AccessDescriptor. If none is
/// open, a non-constant result is unknown.
Expr makeExpr(ExprKind Kind, Expr Left, Expr Right) noexcept;
Expr makeExpr(ExprKind Kind, Expr First, Expr Second, Expr Third) noexcept;

} // namespace detail

/// An integer that may depend on loop indices. Arithmetic is C's on unbounded
/// integers and never traps: an undefined result is unknown. Conditions are 0
/// or 1, and an unknown one may be either.
class Expr {
  using ExprKind = detail::ExprKind;

public:
  static constexpr Integer ConstantNode = -1, UnknownNode = -2;

  Integer Value = 0;
  /// An index into the AccessDescriptor's nodes, or one of the constants above.
  Integer NodeIndex = ConstantNode;

  /// From any integer, enumeration or bool. A value above 2^63 - 1 is unknown.
  template <class Type, class = decltype(static_cast<Integer>(Type()))>
  constexpr Expr(Type Number) : Value(static_cast<Integer>(Number)) {
    if constexpr (sizeof(Type) >= sizeof(Integer))
      if (Type(Value) != Number || (Value > 0) != (Number > Type(0)))
        *this = fromNodeIndex(UnknownNode);
  }
  static constexpr Expr fromNodeIndex(Integer Index) {
    Expr Result(0);
    Result.NodeIndex = Index;
    return Result;
  }

#define ADPPG_OPERATOR(Symbol, Kind)                                           \
  friend Expr operator Symbol(Expr Left, Expr Right) {                         \
    return detail::makeExpr(ExprKind::Kind, Left, Right);                      \
  }
  ADPPG_OPERATOR(+, Add)
  ADPPG_OPERATOR(-, Subtract)
  ADPPG_OPERATOR(*, Multiply)
  ADPPG_OPERATOR(/, Divide)
  ADPPG_OPERATOR(%, Remainder)
  ADPPG_OPERATOR(<<, ShiftLeft)
  ADPPG_OPERATOR(>>, ShiftRight)
  ADPPG_OPERATOR(&, BitAnd)
  ADPPG_OPERATOR(|, BitOr)
  ADPPG_OPERATOR(^, BitXor)
  ADPPG_OPERATOR(<, Less)
  ADPPG_OPERATOR(==, Equal)
  ADPPG_OPERATOR(&&, And)
  ADPPG_OPERATOR(||, Or)
#undef ADPPG_OPERATOR
  friend Expr operator-(Expr Operand) { return 0 - Operand; }
  friend Expr operator!(Expr Operand) { return Operand == 0; }
  friend Expr operator>(Expr Left, Expr Right) { return Right < Left; }
  friend Expr operator<=(Expr Left, Expr Right) { return Left < Right + 1; }
  friend Expr operator>=(Expr Left, Expr Right) { return Right < Left + 1; }
  friend Expr operator!=(Expr Left, Expr Right) { return !(Left == Right); }
};

/// An unknown integer; as a subscript, any element of the object.
constexpr Expr makeUnknown() { return Expr::fromNodeIndex(Expr::UnknownNode); }

/// C's `Condition ? TrueValue : FalseValue`.
inline Expr makeSelect(Expr Condition, Expr TrueValue, Expr FalseValue) {
  return detail::makeExpr(detail::ExprKind::Select, Condition, TrueValue,
                          FalseValue);
}

/// \p Value if it lies in [Low, High]; otherwise an unknown value in that
/// range.
inline Expr makeBounded(Expr Value, Expr Low, Expr High) {
  return detail::makeExpr(detail::ExprKind::Bounded, Value, Low, High);
}

/// \p Value converted to an integer type, wrapping as C does.
template <class Type> Expr convertTo(Expr Value) {
  using detail::ExprKind;
  if constexpr (detail::IsBool<Type>)
    return Value != 0;
  else
    return detail::makeExpr(detail::isSigned<Type>() ? ExprKind::WrapSigned
                                                     : ExprKind::WrapUnsigned,
                            Value, 8 * sizeof(Type));
}

/// True if the inner loop of \p Index has at least one iteration. It also makes
/// a condition range over that loop even if no subscript refers to it.
inline Expr hasIterations(Expr Index) {
  return detail::makeExpr(detail::ExprKind::HasIterations, Index, 0);
}

} // namespace adppg

#endif
