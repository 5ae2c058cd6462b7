#include "FootprintCoalescing.h"

#include "adppg/Analysis/Polynomial.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

#include <set>

namespace adppg {
namespace {

/// All that determines an entry's bytes and their use, except its constant
/// offset and its size.
struct CoalescingKey {
  FootprintEntry::EntryKind Kind;
  bool HasDiagnosticName;
  const Term *Base, *Condition;
  std::map<Polynomial::Product, int64_t> VariableOffset;
  /// The entry is empty unless the loops with these indices have iterations.
  std::set<const Term *> Indices;
  std::optional<Combine> ReductionOp;
  const Type *ReductionType = nullptr;

  auto operator<=>(const CoalescingKey &) const = default;
};

/// The bytes [Begin, End) of an entry, relative to its variable offset.
struct ConstantRange {
  int64_t Begin, End;
  size_t EntryIndex;

  auto operator<=>(const ConstantRange &) const = default;
};

bool isCoalescible(const FootprintEntry &Entry) {
  using enum FootprintEntry::EntryKind;
  // restrictUnknownOffset() needs the start of each access.
  return !llvm::is_contained({DiagnosticName, PointerLoad}, Entry.Kind) &&
         !Entry.Offset->Guessed && Entry.Size->isConstant() &&
         Entry.Size->Value > 0 && llvm::isInt<32>(Entry.Size->Value);
}

/// \p Offset as the runtime evaluates it: an exact subscript is not bounded.
const Term *dropExactBounds(Terms &Builder, const Term *Offset) {
  return Builder.rewrite(Offset, [&](const Term *T) -> const Term * {
    if (T->Is == Term::Kind::Within && T->Operands[0]->isExact())
      return dropExactBounds(Builder, T->Operands[0]);
    return T->Is == Term::Kind::Operation ? nullptr : T;
  });
}

/// The smallest known distance in bytes between the offsets of two iterations.
/// A longer range would join the neighbours of a stencil, which the runtime
/// plans faster and pipelines more precisely as separate accesses.
int64_t getMinStride(const CoalescingKey &Key) {
  int64_t MinStride = INT64_MAX;
  for (const auto &[Factors, Coefficient] : Key.VariableOffset) {
    const Term *Factor = Factors.front();
    if (Factors.size() > 1 || !Factor->Varies)
      continue;
    const bool HasConstantStep =
        Factor->Is == Term::Kind::Index && Factor->Operands[2]->isConstant();
    const std::optional<int64_t> Stride = llvm::checkedMul<int64_t>(
        Coefficient, HasConstantStep ? Factor->Operands[2]->Value : 1);
    if (Stride && *Stride != INT64_MIN)
      MinStride = std::min(MinStride, std::abs(*Stride));
  }
  return MinStride;
}

std::map<CoalescingKey, std::vector<ConstantRange>>
groupEntries(Terms &Builder, llvm::ArrayRef<Access> Accesses,
             llvm::ArrayRef<FootprintEntry> Entries) {
  using enum FootprintEntry::EntryKind;
  std::map<CoalescingKey, std::vector<ConstantRange>> Groups;
  bool HasDiagnosticName = false;
  for (auto [EntryIndex, Entry] : llvm::enumerate(Entries)) {
    HasDiagnosticName |= Entry.Kind == DiagnosticName;
    if (!isCoalescible(Entry))
      continue;
    const Access &A = Accesses[Entry.AccessIndex];
    const Polynomial Offset(dropExactBounds(Builder, Entry.Offset),
                            /*KeepsWraps=*/true);
    CoalescingKey Key{Entry.Kind, HasDiagnosticName, A.Base, Entry.Condition};
    Key.VariableOffset.insert(Offset.terms().begin(), Offset.terms().end());
    Key.VariableOffset.erase(Polynomial::Product());
    Key.Indices.insert(Entry.NonEmptyLoops.begin(), Entry.NonEmptyLoops.end());
    forEachTerm(Entry.Offset, [&](const Term *T) {
      if (T->Is == Term::Kind::Index)
        Key.Indices.insert(T);
    });
    if (Entry.Kind == ArrayReduction) {
      Key.ReductionOp = A.Combines->inMemory();
      Key.ReductionType = A.Of;
    }
    Groups[std::move(Key)].push_back(
        {Offset.constant(), Offset.constant() + Entry.Size->Value, EntryIndex});
  }
  return Groups;
}

} // namespace

void coalesceEntries(Terms &Builder, llvm::ArrayRef<Access> Accesses,
                     std::vector<FootprintEntry> &Entries) {
  // Each contiguous range is described by the entry that starts it.
  std::vector<int64_t> NewSizes(Entries.size());
  llvm::BitVector IsAbsorbed(Entries.size());
  for (auto &[Key, Ranges] : groupEntries(Builder, Accesses, Entries)) {
    const int64_t MaxSize = getMinStride(Key);
    llvm::sort(Ranges);
    ConstantRange Current = Ranges.front();
    for (const ConstantRange &Next : llvm::drop_begin(Ranges)) {
      if (Next.Begin > Current.End ||
          (Next.End > Current.End && Next.End - Current.Begin > MaxSize)) {
        Current = Next;
        continue;
      }
      Current.End = std::max(Current.End, Next.End);
      NewSizes[Current.EntryIndex] = Current.End - Current.Begin;
      IsAbsorbed.set(Next.EntryIndex);
    }
  }

  std::vector<FootprintEntry> Coalesced;
  for (auto [EntryIndex, Entry] : llvm::enumerate(Entries)) {
    if (NewSizes[EntryIndex])
      Entry.Size = Builder.constant(NewSizes[EntryIndex]);
    if (!IsAbsorbed[EntryIndex])
      Coalesced.push_back(std::move(Entry));
  }
  Entries = std::move(Coalesced);
}

} // namespace adppg
