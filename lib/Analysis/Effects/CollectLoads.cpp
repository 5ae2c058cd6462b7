// The values that a region loads from memory outside it. A pass takes each to
// be what was there beforehand, or a block that the iteration has just stored,
// and then checks that against all of the region's writes.
#include "Collector.h"

namespace adppg {

const Term *Collector::getLoadedValue(const Expr &Lvalue, const Term *Address) {
  const Type &Of = *Lvalue.Of;
  const Term *Value = Make.loaded(Address, Of);
  if (Value->Is != Term::Kind::Loaded)
    return Value;
  if (Of.isPointer() && !Address->Guessed &&
      !CopiedBases.contains(Make.split(Address).Base) &&
      !Learned.UnforwardedLoads.contains(&Lvalue))
    for (const size_t StoreIndex : llvm::reverse(PrivateStores)) {
      const Access &Store = Found.Accesses[StoreIndex];
      if (Store.Base != Address || !happensBefore(Store, Found.Accesses.back()))
        continue;
      Loads.push_back({&Lvalue, Value, /*IsForwarded=*/true});
      // Another private block may have replaced the one that was stored.
      return Make.special(Term::Kind::Private);
    }
  if (Learned.UnstableLoads.contains(&Lvalue))
    return anyValue(Of);
  Loads.push_back({&Lvalue, Value, /*IsForwarded=*/false});
  // Stores to a private object that a choice may select are not recorded.
  const bool IsUnpredictable =
      Address->Guessed || Make.split(Address).Base->Is == Term::Kind::Choice;
  return Of.isInteger() && IsUnpredictable ? Make.unknown() : Value;
}

void Collector::checkLoads(llvm::ArrayRef<size_t> FirstParts) {
  // The writes, each with its index from before pointers were resolved.
  std::vector<std::pair<const Access *, size_t>> Writes;
  for (auto [Index, A] : llvm::enumerate(Found.Accesses))
    if (A.Writes)
      Writes.emplace_back(&A, llvm::upper_bound(FirstParts, Index) -
                                  FirstParts.begin() - 1);

  struct Overwrites {
    bool Exist = false;
    bool AreAllPrivate = true; ///< They store the addresses of private blocks.
  };
  auto FindOverwrites = [&](const Term *Value) {
    const Term *Address = Value->Operands[0];
    // The runtime tests that no write reaches a linked structure.
    const bool IsLink = Found.Index && Value->Of->isPointer() &&
                        Found.Cursors.contains(familyOf(Address).first);
    Overwrites Result;
    for (auto [Write, Index] : Writes)
      if (!(IsLink && rootVariable(Write->Base)) &&
          mayOverwrite(Make, *Write, Address, *Value->Of)) {
        Result.Exist = true;
        Result.AreAllPrivate &= PrivateStores.contains(Index);
      }
    return Result;
  };

  llvm::DenseMap<const Term *, Overwrites> OverwritesByValue;
  for (const SharedLoad &Load : Loads) {
    auto [Entry, IsNew] = OverwritesByValue.try_emplace(Load.Value);
    if (IsNew)
      Entry->second = FindOverwrites(Load.Value);
    if (Load.IsForwarded && !Entry->second.AreAllPrivate)
      MustRepeat |= Learned.UnforwardedLoads.insert(Load.Lvalue).second;
    else if (!Load.IsForwarded && Entry->second.Exist)
      MustRepeat |= Learned.UnstableLoads.insert(Load.Lvalue).second;
  }
}

} // namespace adppg
