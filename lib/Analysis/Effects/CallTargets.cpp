#include "CallTargets.h"

#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool isFunctionPointer(const Type &T) {
  return T.isPointer() && T.Element->Is == Type::Kind::Function;
}

/// Whether a value of type \p T may be, or lead to, a function pointer.
bool mayLeadToFunction(const Type &T) {
  if (!T.isPointer())
    return T.HoldsPointer;
  const Type &Target = *T.Element;
  return !Target.IsFile && (Target.Size == 0 || mayLeadToFunction(Target));
}

/// Whether \p E may produce a function pointer that no `&f` accounts for.
bool mayImportFunction(const Expr &E) {
  if (E.Var)
    return E.Var->InSystemHeader && mayLeadToFunction(*E.Of);
  if (E.Is == Expr::Kind::Convert)
    return isFunctionPointer(*E.Of) && !isFunctionPointer(*E.Operands[0]->Of) &&
           unconverted(E).Is != Expr::Kind::Integer;
  if (!E.Callee || E.Callee->Body || E.Callee->IsStandard)
    return false;
  return E.Is == Expr::Kind::Function || mayLeadToFunction(*E.Of) ||
         llvm::any_of(E.Operands, [](const Expr *Argument) {
           return unconverted(*Argument).Is != Expr::Kind::Integer &&
                  mayLeadToFunction(*Argument->Of);
         });
}

/// Whether another file could hand a function pointer to this one.
bool exportsInterface(const Program &Code) {
  return llvm::any_of(Code.Functions,
                      [](const Function &F) {
                        return F.Body && F.External && F.Name != "main";
                      }) ||
         llvm::any_of(Code.Variables, [](const Variable &V) {
           return V.External && mayLeadToFunction(*V.Of);
         });
}

} // namespace

std::vector<const Function *> findCallTargets(const Context &C,
                                              const Type &Pointer) {
  const std::string &Signature = Pointer.Element->Signature;
  llvm::SetVector<const Function *> Targets;
  for (const Expr &E : C.Code.Exprs) {
    if (!isFunctionPointer(*E.Of) || E.Of->Element->Signature != Signature)
      continue;
    const Expr &Value = unconverted(E);
    if (Value.Is == Expr::Kind::Function)
      Targets.insert(Value.Callee);
    else if (isFunctionPointer(*Value.Of) &&
             Value.Of->Element->Signature != Signature)
      return C.Known.pointedTo();
  }
  return {Targets.begin(), Targets.end()};
}

bool areAllCallTargetsKnown(const Context &C) {
  return (C.Known.seesAllCode() || !exportsInterface(C.Code)) &&
         llvm::none_of(C.Code.Exprs, mayImportFunction);
}

} // namespace adppg
