// An _Atomic number becomes a plain one, and each use of it an atomic
// operation.
#include "Passes.h"
#include "Translation.h"

using namespace clang;

namespace adppg {
namespace {

/// The object that \p Node reads or changes, or null.
const Expr *usedObject(const Stmt *Node) {
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Node))
    return Cast->getCastKind() == CK_LValueToRValue ? Cast->getSubExpr()
                                                    : nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  return Binary && Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
}

/// Others may differ from their plain type in layout or in C++'s conversions.
void requireNumber(Translation &T, QualType Type, SourceLocation Where) {
  const auto *Atomic = Type->getAs<AtomicType>();
  if (Atomic && (!Atomic->getValueType()->isBuiltinType() ||
                 T.Context.getTypeSize(Type) > 64))
    T.unsupported(Where, "an '_Atomic' type that is not a plain number");
}

} // namespace

void translateAtomicUse(Translation &T, const Stmt *Node) {
  const Expr *Object = usedObject(Node);
  if (!Object || !Object->getType()->isAtomicType())
    return;
  requireNumber(T, Object->getType(), Object->getExprLoc());
  T.require("#include <adppg/atomic.h>");
  T.wrap(T.span(Object), {"adppg::makeAtomic("},
         {isa<ImplicitCastExpr>(Node) ? ").load()" : ")"});
}

void translateAtomicTypes(Translation &T) {
  for (TypeLoc Written : T.Found.Types)
    requireNumber(T, Written.getType(), Written.getBeginLoc());
  for (unsigned Token = 0; Token < T.All.size(); ++Token)
    if (T.is(Token, tok::kw__Atomic))
      T.respell(Token,
                T.is(Token + 1, tok::l_paren) ? Code{"__typeof__"} : Code{});
}

} // namespace adppg
