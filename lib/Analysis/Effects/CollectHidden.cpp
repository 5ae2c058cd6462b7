// What a loop's callees use without its being in sight, which the runtime must
// find in the program's symbol table.
#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool isPrivateStatic(const Variable &V) {
  return V.Stored == Variable::Storage::Static && !V.External;
}

/// Whether another file may call a function that reads this one's own statics.
bool exportsStatics(const Context &C) {
  bool Exports = false;
  for (const Function &F : C.Code.Functions) {
    if (!F.Body || !F.External || F.InOtherFile || !C.Known.isPure(F))
      continue;
    for (const Function *Reached : C.Known.reachable(F))
      if (Reached->Body)
        forEachExpr(*Reached->Body, [&](const Expr &E) {
          Exports |=
              E.Var && isPrivateStatic(*E.Var) &&
              (!C.Known.isNeverWritten(*E.Var) || E.Var->Of->HoldsPointer);
        });
  }
  return Exports;
}

/// Whether all that a callee can reach from \p Argument is in one object.
bool endsInOneObject(const Expr &Argument) {
  if (!Argument.Of->isPointer())
    return !Argument.Of->HoldsPointer;
  const Type &Element = pointee(Argument);
  return !Element.HoldsPointer &&
         (Element.Size > 0 || Element.isArray() ||
          unconverted(Argument).Is == Expr::Kind::Integer);
}

} // namespace

bool Collector::isFoundBySymbol(const Variable &V) const {
  if (!Where.UsesSymbols || !isPrivateStatic(V) || V.Owner == &Where.In ||
      V.Of->Size == 0 || (!V.Owner && V.File.empty()))
    return false;
  // One that the optimiser has removed must not be mistaken for a namesake.
  auto [Known, IsNew] = Learned.HasOwnName.try_emplace(&V);
  if (IsNew)
    Known->second = llvm::none_of(C.Code.Variables, [&](const Variable &Other) {
      return &Other != &V && isPrivateStatic(Other) && Other.Name == V.Name &&
             Other.File == V.File;
    });
  return Known->second && !isSameOnAllRanks(V);
}

/// Whether the file turns a pointer into an integer, which it may store
/// anywhere.
static bool makesHandles(const Context &C) {
  return llvm::any_of(C.Code.Exprs, [](const Expr &E) {
    return E.Is == Expr::Kind::Convert && E.Of->Is == Type::Kind::Integer &&
           E.Operands[0]->Of->isPointer();
  });
}

/// Whether a wide integer argument, which may be an address, comes from memory.
/// The runtime can test only variables.
static bool mayPassAddress(llvm::ArrayRef<const Expr *> Written,
                           llvm::ArrayRef<const Term *> Values) {
  bool MayPass = false;
  for (auto [Argument, Value] : llvm::zip(Written, Values))
    if (const Type &Of = *unconverted(*Argument).Of;
        Of.isInteger() && Of.Size == sizeof(void *))
      forEachTerm(Value, [&](const Term *T) {
        MayPass |= T->Is == Term::Kind::Loaded || (T == Value && T->Guessed);
      });
  return MayPass;
}

bool Collector::callPure(const Function &F, const Expr &E,
                         llvm::ArrayRef<const Expr *> Written, Arguments With) {
  if (!Where.UsesSymbols || (!F.Pure && !F.Const) || F.Body || F.FromLibrary ||
      E.Of->HoldsPointer || C.Known.isWholeProgram() ||
      !llvm::all_of(Written,
                    [](const Expr *A) { return endsInOneObject(*A); }) ||
      (!Found.PureCallee && exportsStatics(C)))
    return false;
  if (!F.Const) {
    const bool IsFirst = !Found.PureCallee || Found.PureCallee->Const;
    if (mayPassAddress(Written, With) || (IsFirst && makesHandles(C)))
      return false;
  }
  ++Touches;
  if (!Found.PureCallee || !F.Const)
    Found.PureCallee = &F;
  for (auto [Argument, Pointer] : llvm::zip(Written, With))
    if (Argument->Of->isPointer())
      if (Access *A = record(Make.offset(Pointer, Make.unknown()),
                             Make.constant(1), *Argument)) {
        A->Reads = true;
        A->Subscripts.clear();
      }
  return true;
}

} // namespace adppg
