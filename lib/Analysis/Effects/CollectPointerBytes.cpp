// A rank translates the pointers that a loop loads as pointers. Those that the
// loop copies or compares in any other way would keep the wrong rank's address.
#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using BaseSet = llvm::SmallSetVector<const Term *, 8>;

/// The lvalue that \p Pointer is the address of, before any subscript, or null.
const Expr *findAddressedLvalue(const Expr &Pointer) {
  const Expr &Value = unconverted(Pointer);
  if (Value.Is == Expr::Kind::Binary && Value.Op != Operator::Comma &&
      Value.Of->isPointer())
    return findAddressedLvalue(*Value.Operands[0]);
  return Value.Is == Expr::Kind::Address ? Value.Operands[0] : nullptr;
}

bool isInUnionWithPointer(const Expr &Lvalue) {
  const Expr *Outer = Lvalue.Is == Expr::Kind::Member ? Lvalue.Operands[0]
                      : Lvalue.Is == Expr::Kind::Dereference
                          ? findAddressedLvalue(*Lvalue.Operands[0])
                          : nullptr;
  return Outer && ((Outer->Of->IsUnion && Outer->Of->HoldsPointer) ||
                   isInUnionWithPointer(*Outer));
}

/// Whether a declaration shows that \p Lvalue holds no pointer.
bool isDeclaredWithoutPointer(const Expr *Lvalue) {
  if (!Lvalue || Lvalue->Of->HoldsPointer || isInUnionWithPointer(*Lvalue))
    return false;
  return Lvalue->Is != Expr::Kind::Dereference ||
         isDeclaredWithoutPointer(findAddressedLvalue(*Lvalue->Operands[0]));
}

/// Adds every base that \p Pointer may be derived from to \p Bases.
void addBases(const CursorSources &Sources, const Term *Pointer,
              BaseSet &Bases) {
  if (Pointer->Is == Term::Kind::Offset)
    return addBases(Sources, Pointer->Operands[0], Bases);
  if (Pointer->isConstant() || !Bases.insert(Pointer))
    return;
  if (Pointer->Is == Term::Kind::Choice)
    for (const Term *Arm : llvm::drop_begin(Pointer->Operands))
      addBases(Sources, Arm, Bases);
  else if (Pointer->Is == Term::Kind::Cursor)
    for (const Term *Source : Sources.find(Pointer)->second)
      addBases(Sources, Source, Bases);
}

bool mayBeSameObject(const Term *A, const Term *B) {
  return A == B || (A->Is == Term::Kind::Private && B->Is == A->Is &&
                    (A->Value == 0 || B->Value == 0));
}

} // namespace

Position Collector::getRegionPosition(const Expr &E) const {
  return (Frames.empty() ? &E : Frames.front().Call)->Range.First;
}

void Collector::notePointerConversion(const Expr &Conversion,
                                      const Term *Pointer) {
  const Expr &Operand = *Conversion.Operands[0];
  // No other pointer leads to the result of an allocation yet.
  const bool IsAllocation = Operand.Is == Expr::Kind::Call && Operand.Callee &&
                            isPrivate(Pointer) &&
                            describeLibrary(*Operand.Callee);
  if (!Now.Dead && !IsAllocation && Conversion.Of->isPointer() &&
      Operand.Of->isPointer() &&
      Conversion.Of->Element->HoldsPointer != Operand.Of->Element->HoldsPointer)
    PunnedPointers.push_back(Pointer);
}

void Collector::noteLvalueAccess(const Expr &Lvalue, const Term *Address,
                                 bool Writes) {
  const Type &Of = *Lvalue.Of;
  if (Now.Dead)
    return;
  if (Of.HoldsPointer && isInUnionWithPointer(Lvalue))
    PunnedPointers.push_back(Address);
  // Generic copy and swap routines move bytes or words.
  const bool IsRawType =
      Of.isInteger() && (Of.Size == 1 || Of.Size == sizeof(void *));
  if (IsRawType && !isDeclaredWithoutPointer(&Lvalue))
    (Writes ? ByteWrites : ByteReads)
        .push_back({Address, getRegionPosition(Lvalue)});
}

void Collector::noteByteAccess(const Expr &Pointer, const Term *Address,
                               bool Reads, bool Writes) {
  if (isDeclaredWithoutPointer(findAddressedLvalue(Pointer)))
    return;
  if (Reads)
    ByteReads.push_back({Address, getRegionPosition(Pointer)});
  if (Writes)
    ByteWrites.push_back({Address, getRegionPosition(Pointer)});
}

void Collector::notePointerComparison(const Expr &Comparison, const Term *Left,
                                      const Term *Right) {
  if (!Now.Dead && !Left->isConstant() && !Right->isConstant())
    for (const Term *Pointer : {Left, Right})
      ComparedPointers.push_back({Pointer, getRegionPosition(Comparison)});
}

void Collector::noteEscape(const Term *Pointer, const Variable *Holder) {
  Found.EscapingPointers.push_back({Pointer, Holder});
}

void Collector::findEscapingBases() {
  for (auto [Pointer, Holder] : std::exchange(Found.EscapingPointers, {})) {
    BaseSet Bases;
    addBases(Sources, Pointer, Bases);
    // The pointers in a private block escape with it.
    if (llvm::any_of(Bases, [](const Term *Base) {
          return Base->Is == Term::Kind::Private;
        }))
      addBases(Sources, Stored, Bases);
    for (const Term *Base : Bases)
      Found.EscapingPointers.push_back({Base, Holder});
  }
}

void Collector::checkPointerBytes() {
  BaseSet Punned;
  for (const Term *Pointer : PunnedPointers)
    addBases(Sources, Pointer, Punned);
  auto HasBase = [&](const PointerUse &Use, auto Matches) {
    BaseSet Bases;
    addBases(Sources, Use.Pointer, Bases);
    return llvm::any_of(Bases, Matches);
  };
  auto IsPunned = [&](const Term *Base) {
    return llvm::any_of(Punned, [&](const Term *Other) {
      return mayBeSameObject(Base, Other);
    });
  };
  auto IsPunnedAndShared = [&](const Term *Base) {
    return Base->Is != Term::Kind::Private && Base->Is != Term::Kind::Choice &&
           Base->Is != Term::Kind::Cursor && IsPunned(Base);
  };

  if (!Punned.empty()) {
    bool MayForgePointer = false;
    for (const PointerUse &Write : ByteWrites) {
      MayForgePointer |= HasBase(Write, IsPunned);
      if (HasBase(Write, IsPunnedAndShared))
        refuse(DiagnosticKind::Unsupported, Write.Where,
               "it stores the bytes of a pointer, which are invalid on another "
               "rank",
               /*HidesEffects=*/true);
    }
    for (const PointerUse &Read : ByteReads)
      if (HasBase(Read, IsPunned))
        refuse(DiagnosticKind::Unsupported, Read.Where,
               "it reads the bytes of a pointer, which differ between ranks");
    if (MayForgePointer)
      Sources[Stored].push_back(Make.unknown());
  }
  for (const PointerUse &Compared : ComparedPointers)
    if (HasBase(Compared, [](const Term *Base) {
          return Base->Is == Term::Kind::Unknown;
        }))
      requireSharedMemory(
          Compared.Where,
          "it compares a pointer whose target is not known before it runs");
}

} // namespace adppg
