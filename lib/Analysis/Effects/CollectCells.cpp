// The integers and pointers in an iteration's own memory: local structs and
// arrays, variables whose address is taken, and allocated blocks. A load gives
// the value of the last store if both have the same constant offset. A store
// through a pointer that may lead to any private object forgets them all.
#include "Collector.h"

namespace adppg {
namespace {

/// Each branch copies the cells.
constexpr size_t MaxCellCount = 96;
constexpr OffsetRange WholeObject = {INT64_MIN, INT64_MAX};

/// Nothing unless \p Address is at a constant offset of one private object.
std::optional<CellKey> getCellKey(Pointee Address) {
  if (Address.Base->Is != Term::Kind::Private || Address.Base->Value == 0 ||
      !Address.Offset->isConstant() || !llvm::isInt<32>(Address.Offset->Value))
    return std::nullopt;
  return CellKey{Address.Base->Value, Address.Offset->Value};
}

/// The same in every pass, although allocated blocks get new numbers.
CellKey getStableKey(CellKey Key) {
  return {std::min<int64_t>(Key.first, 0), Key.second};
}

bool haveSameRepresentation(const Type &A, const Type &B) {
  return A.Is == B.Is && A.Size == B.Size && A.Signed == B.Signed;
}

bool isSharedAddress(const Term *Address) {
  const Term::Kind Root = familyOf(Address).first->Is;
  return Root == Term::Kind::Address || Root == Term::Kind::Entry;
}

} // namespace

const Term *Collector::loadPrivate(const Expr &Lvalue, const Term *Address) {
  const Type &Of = *Lvalue.Of;
  const std::optional<CellKey> Key = getCellKey(Make.split(Address));
  const auto Next = Key ? Now.Cells.upper_bound(*Key) : Now.Cells.begin();
  if (Next != Now.Cells.begin() && isFollowed(Of) && !Lvalue.BitField &&
      !Of.Volatile) {
    const auto [Start, Known] = *std::prev(Next);
    const int64_t Offset = Key->second - Start.second;
    if (Start.first == Key->first && Offset + Of.Size <= Known.Size) {
      CellReads.push_back(Start);
      if (Known.Of->isAggregate())
        return load(Lvalue, {.Address = Make.offset(Known.Value,
                                                    Make.constant(Offset))});
      if (haveSameRepresentation(*Known.Of, Of))
        return Known.Value;
    }
  }
  return Of.isPointer() ? Stored : anyValue(Of);
}

void Collector::storeCell(const Term *Address, const Type &Of,
                          const Term *Value) {
  // The source of a copy may overlap its target.
  std::vector<std::pair<int64_t, Cell>> Parts;
  const bool IsScalar = isFollowed(Of) && Of.Size <= 8;
  if (const std::optional<CellKey> Source = !IsScalar && Of.isAggregate()
                                                ? getCellKey(Make.split(Value))
                                                : std::nullopt) {
    for (const auto &[Key, Known] : Now.Cells)
      if (const int64_t Offset = Key.second - Source->second;
          Key.first == Source->first && Offset >= 0 &&
          Offset + Known.Size <= Of.Size) {
        CellReads.push_back(Key);
        Parts.emplace_back(Offset, Known);
      }
  } else if (IsScalar || (Of.Is == Type::Kind::Record && Of.HoldsPointer &&
                          isSharedAddress(Value))) {
    Parts.emplace_back(0, Cell{&Of, Of.Size, Value});
  }
  invalidateCells(Address, sizeOf(Of));
  // Only an iteration has run-time tests against other names for its objects.
  if (const std::optional<CellKey> Target = getCellKey(Make.split(Address));
      Target && Found.Index && Now.Cells.size() + Parts.size() <= MaxCellCount)
    for (const auto &[Offset, Known] : Parts)
      Now.Cells.insert({{Target->first, Target->second + Offset}, Known});
}

void Collector::invalidateCells(const Term *Address, const Term *Size) {
  const auto [Base, Offset] = Make.split(Address);
  if (Now.Dead || Base->isConstant() || Base->Is == Term::Kind::ReadOnly ||
      isSharedAddress(Base))
    return;
  if (Base->Is == Term::Kind::Choice) {
    for (const Term *Arm : llvm::drop_begin(Base->Operands))
      invalidateCells(Make.offset(Arm, Offset), Size);
    return;
  }
  const int64_t Object = Base->Is == Term::Kind::Private ? Base->Value : 0;
  WrittenObjects.insert(Object);
  if (Object == 0)
    return Now.Cells.clear();
  const bool HasSize = Size->isConstant() && llvm::isUInt<32>(Size->Value);
  eraseCells(Object, HasSize
                         ? getResidualRange(Polynomial(Offset), Size->Value, 0)
                               .value_or(WholeObject)
                         : WholeObject);
}

void Collector::eraseCells(int64_t Object, OffsetRange Bytes) {
  std::vector<std::pair<CellKey, Cell>> Remainders;
  std::erase_if(Now.Cells, [&](const auto &Entry) {
    const auto &[Key, Known] = Entry;
    const int64_t Begin = Key.second, End = Begin + Known.Size;
    if (Key.first != Object || End <= Bytes.Begin || Bytes.End <= Begin)
      return false;
    if (Known.Of->isAggregate() && Begin < Bytes.Begin)
      Remainders.emplace_back(Key,
                              Cell{Known.Of, Bytes.Begin - Begin, Known.Value});
    if (Known.Of->isAggregate() && Bytes.End < End) {
      CellReads.push_back(Key);
      Remainders.emplace_back(
          CellKey{Object, Bytes.End},
          Cell{Known.Of, End - Bytes.End,
               Make.offset(Known.Value, Make.constant(Bytes.End - Begin))});
    }
    return true;
  });
  Now.Cells.insert(Remainders.begin(), Remainders.end());
}

void Collector::discardObject(const Term *Object) {
  eraseCells(Object->Value, WholeObject);
}

const Term *Collector::createInitializedObject(const Expr &List) {
  const Term *Object = Make.getPrivateObject();
  for (auto [Element, Offset] : llvm::zip(List.Operands, List.Offsets)) {
    const Term *Value = operand(*Element);
    keepPrivately(*Element, Value);
    if (Offset >= 0)
      storeCell(Make.offset(Object, Make.constant(Offset)), *Element->Of,
                Value);
  }
  return Object;
}

void Collector::mergeCells(const Term *CameOtherWay, const FlowState &Other) {
  std::erase_if(Now.Cells, [&](const auto &Entry) {
    const auto Counterpart = Other.Cells.find(Entry.first);
    return Counterpart == Other.Cells.end() ||
           Counterpart->second.Size != Entry.second.Size ||
           !haveSameRepresentation(*Counterpart->second.Of, *Entry.second.Of);
  });
  for (auto &[Key, Known] : Now.Cells)
    Known.Value =
        Make.choice(CameOtherWay, Other.Cells.at(Key).Value, Known.Value);
}

bool Collector::generalizeCell(Cell &Varying) {
  if (!Varying.Of->isPointer())
    return false;
  const Term *Cursor = Make.cursor(*Varying.Of->Element);
  Sources[Cursor] = {std::exchange(Varying.Value, Cursor)};
  return true;
}

void Collector::generalizeCells(const Stmt &Loop) {
  for (auto &[Key, Known] : llvm::make_early_inc_range(Now.Cells))
    if (Learned.VaryingCells.contains({&Loop, getStableKey(Key)}) &&
        !generalizeCell(Known))
      Now.Cells.erase(CellKey(Key));
}

void Collector::joinCells(const Stmt &Loop, size_t FirstRead,
                          const FlowState &From, FlowState &Head) {
  if (From.Dead)
    return;
  for (auto &[Key, Known] : llvm::make_early_inc_range(Head.Cells)) {
    const auto After = From.Cells.find(Key);
    if (After != From.Cells.end() && After->second == Known)
      continue;
    if (llvm::is_contained(llvm::drop_begin(CellReads, FirstRead), Key))
      MustRepeat |=
          Learned.VaryingCells.insert({&Loop, getStableKey(Key)}).second;
    const bool IsGeneralized =
        Known.Value->Is == Term::Kind::Cursor &&
        Learned.VaryingCells.contains({&Loop, getStableKey(Key)});
    if (!IsGeneralized && !generalizeCell(Known)) {
      Head.Cells.erase(CellKey(Key));
      continue;
    }
    const bool HoldsPointer =
        After != From.Cells.end() && After->second.Of->isPointer();
    Sources[Known.Value].push_back(HoldsPointer ? After->second.Value : Stored);
  }
}

} // namespace adppg
