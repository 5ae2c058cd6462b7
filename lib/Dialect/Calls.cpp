#include "Calls.h"

#include "Conversions.h"
#include "Types.h"

#include "clang/Basic/Builtins.h"

using namespace clang;

namespace adppg {
namespace {

/// In C++ these return a pointer to const when they are given one.
bool keepsConst(StringRef Name) {
  return llvm::is_contained(
      {"memchr", "memrchr", "rawmemchr", "strchr", "strchrnul", "strrchr",
       "strpbrk", "strstr", "strcasestr", "index", "rindex", "basename",
       "wcschr", "wcsrchr", "wcspbrk", "wcsstr", "wcswcs", "wmemchr"},
      Name);
}

/// Clang's <tgmath.h> casts the arguments, and picks among small overloads that
/// each call one function of the library.
void translateGenericMath(Translation &T, const CallExpr *Call) {
  const CallExpr *Inner = nullptr;
  contains(Call->getDirectCallee()->getBody(), [&](const Stmt *Part) {
    return (Inner = dyn_cast<CallExpr>(Part)) != nullptr;
  });
  if (!Inner || Inner->getNumArgs() != Call->getNumArgs())
    return T.unsupported(Call->getBeginLoc(), "this call of <tgmath.h>");
  T.respell(T.span(Call->getCallee()),
            join(Inner->getDirectCallee()->getName()));
  for (const Expr *Argument : Call->arguments()) {
    const auto *Cast = dyn_cast<CStyleCastExpr>(Argument->IgnoreImpCasts());
    if (!Cast || !Cast->getType()->getAs<TypeOfExprType>())
      continue;
    TokenSpan Span = T.span({Cast->getLParenLoc(), Cast->getRParenLoc()});
    T.respell(Span, join("(",
                         declaration(T, Cast->getType().getCanonicalType(),
                                     Span.First),
                         ")"));
  }
}

void translateLibraryCall(Translation &T, const CallExpr *Call,
                          StringRef Name) {
  if (Call->getNumArgs() == 0)
    return;
  const Expr *First = unconverted(Call->getArg(0));
  if (Name.starts_with("__tg_") && Name != "__tg_promote")
    translateGenericMath(T, Call);
  // A header forced in ahead of ours, as SimGrid's is, brings the overloads.
  if (Name == "abs" &&
      !T.Context.hasSameUnqualifiedType(First->getType(), T.Context.IntTy))
    castTo(T, First, T.Context.IntTy);
  // Clang's built-in declarations of these two return `int *`.
  if (Name == "wcschr" || Name == "wmemchr")
    T.wrap(T.span(Call), {"((wchar_t *)"}, {")"});
  else if (keepsConst(Name) &&
           (pointsToLiteral(First) ||
            !isSameInCxx(T.Context, First->getType(), Call->getType())))
    T.wrap(T.span(Call),
           join("((", declaration(T, Call->getType(), T.span(Call).First), ")"),
           {")"});
}

/// Clang wraps an argument for a transparent union in an unwritten literal.
void convertArgument(Translation &T, const Expr *Argument, QualType To) {
  const auto *Literal = dyn_cast<CompoundLiteralExpr>(Argument);
  if (!Literal || Literal->getLParenLoc().isValid())
    return convert(T, Argument, passedType(T.Context, To));
  const RecordDecl *Union = To->getAsRecordDecl();
  if (!T.isInSystemHeader(Union))
    return T.unsupported(Union->getLocation(), "a transparent union");
  convert(T, cast<InitListExpr>(Literal->getInitializer())->getInit(0),
          Union->field_begin()->getType());
}

} // namespace

void translateCall(Translation &T, const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  unsigned Builtin = Call->getBuiltinCallee();
  if (Builtin == Builtin::BI__builtin_complex) {
    TokenSpan Span = T.span(Call);
    T.respell({Span.First, Span.First + 1},
              join("(", declaration(T, Call->getType(), Span.First), "){"));
    return T.respell(Span.Last, {"}"});
  }
  if (Builtin != 0 && (T.Context.BuiltinInfo.hasCustomTypechecking(Builtin) ||
                       T.Context.BuiltinInfo.hasReferenceArgsOrResult(Builtin)))
    return;

  QualType Pointee = Call->getCallee()->getType()->getPointeeType();
  const FunctionProtoType *Prototype =
      Callee ? prototypeOf(Callee) : Pointee->getAs<FunctionProtoType>();
  unsigned Count = Prototype ? Prototype->getNumParams() : 0;
  // A function with no prototype anywhere is declared as variadic.
  bool TakesMore =
      Prototype ? Prototype->isVariadic() : Callee && !Callee->isDefined();
  if (Call->getNumArgs() < Count || (Call->getNumArgs() > Count && !TakesMore))
    return T.wrap(T.span(Call->getCallee()),
                  join("((__typeof__(",
                       declaration(T, Call->getType(), T.span(Call).First),
                       ") (*)(...))"),
                  {")"});
  for (unsigned Index = 0; Index < Count; ++Index)
    convertArgument(T, Call->getArg(Index), Prototype->getParamType(Index));
  if (Callee && Callee->getIdentifier() &&
      llvm::any_of(Callee->redecls(),
                   [&](const Decl *Each) { return T.isInSystemHeader(Each); }))
    translateLibraryCall(T, Call, Callee->getName());
}

} // namespace adppg
