#include "Collector.h"
#include "adppg/Analysis/Polynomial.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <numeric>

namespace adppg {
namespace {
using TermSet = llvm::SmallPtrSet<const Term *, 8>;

class Resolver {
public:
  Resolver(Terms &Make, const CursorSources &Sources, const Term *Stored,
           Effects &Found)
      : Make(Make), Sources(Sources), Stored(Stored), Found(Found) {}

  /// Adds an access for each object that \p Pointer may lead to.
  void place(const Access &Shape, const Term *Pointer) {
    auto [Base, Offset] = Make.split(Pointer);
    if (Base->Is == Term::Kind::Choice) {
      for (size_t Arm : {1, 2}) {
        Access Part = Shape;
        const Term *If = Make.truth(Base->Operands[0]);
        Part.Conditions.push_back(Arm == 1 ? If : Make.negation(If));
        place(Part, Make.offset(Base->Operands[Arm], Offset));
      }
      return;
    }
    if (Base->isConstant() || Base->Is == Term::Kind::Private ||
        Base->Is == Term::Kind::ReadOnly || Base->Is == Term::Kind::Stream ||
        Base->Is == Term::Kind::Function)
      return;
    Access A = Shape;
    A.Base = Base;
    A.Offset = Offset;
    A.Conditions.clear();
    for (const Term *Condition : Shape.Conditions)
      addConjuncts(Condition, A.Conditions);
    Found.Accesses.push_back(std::move(A));
  }

  const Term *resolve(const Term *Pointer) {
    return Make.rewrite(Pointer, [&](const Term *T) -> const Term * {
      if (!T->Guessed)
        return T;
      if (T->Is == Term::Kind::Loaded && T->Of->isPointer())
        return staysPrivate(T) ? Make.special(Term::Kind::Private)
                               : resolveLoad(T);
      return T->Is == Term::Kind::Cursor ? resolveCursor(T) : nullptr;
    });
  }

private:
  static void addConjuncts(const Term *T, std::vector<const Term *> &Into) {
    if (T->isOperation(Operator::And)) {
      addConjuncts(T->Operands[0], Into);
      addConjuncts(T->Operands[1], Into);
    } else if (!llvm::is_contained(Into, T)) {
      Into.push_back(T);
    }
  }

  /// Visits the pointers that \p T is made from by moving and choosing. The
  /// second argument says whether a cursor may have moved any distance.
  void forEachOrigin(const Term *T, TermSet &Seen, bool &Drifts,
                     llvm::function_ref<void(const Term *)> Visit) {
    auto [Base, Offset] = Make.split(T);
    if (Base->Is == Term::Kind::Choice) {
      for (size_t Arm : {1, 2})
        forEachOrigin(Make.offset(Base->Operands[Arm], Offset), Seen, Drifts,
                      Visit);
    } else if (Base->Is == Term::Kind::Cursor) {
      Drifts |= !Offset->equals(0);
      if (Seen.insert(Base).second)
        for (const Term *Source : Sources.find(Base)->second)
          forEachOrigin(Source, Seen, Drifts, Visit);
    } else if (!Base->isConstant()) {
      Visit(T);
    }
  }

  /// Whether \p Pointer stays in private memory, or may ever be there.
  std::pair<bool, bool> privacy(const Term *Pointer) {
    bool Private = false, Shared = false, Drifts = false;
    TermSet Seen;
    std::vector<const Term *> Work = {Pointer};
    for (bool Loads = false; !Work.empty();) {
      const Term *Next = Work.back();
      Work.pop_back();
      forEachOrigin(Next, Seen, Drifts, [&](const Term *Origin) {
        const Term *Base = Make.split(Origin).Base;
        if (Base->Is == Term::Kind::Loaded)
          Work.push_back(Base->Operands[0]);
        Loads |= Base->Is == Term::Kind::Loaded;
        Private |= Base->Is == Term::Kind::Private;
        Shared |=
            Base->Is != Term::Kind::Private && Base->Is != Term::Kind::Loaded;
      });
      if (Private && Loads && !Seen.contains(Stored))
        Work.push_back(Stored);
    }
    return {Private && !Shared, Private};
  }
  bool staysPrivate(const Term *Pointer) { return privacy(Pointer).first; }

  const Term *resolveLoad(const Term *Load) {
    if (privacy(Load->Operands[0]).second)
      return Make.unknown();
    return loadFrom(resolve(Load->Operands[0]), *Load->Of);
  }

  /// Keeps choices outside loads, where place() takes them apart.
  const Term *loadFrom(const Term *Address, const Type &Of) {
    auto [Base, Offset] = Make.split(Address);
    if (Base->Is == Term::Kind::Choice)
      return Make.choice(Base->Operands[0],
                         loadFrom(Make.offset(Base->Operands[1], Offset), Of),
                         loadFrom(Make.offset(Base->Operands[2], Offset), Of));
    bool Leads =
        Base->Is == Term::Kind::Address || Base->Is == Term::Kind::Entry ||
        Base->Is == Term::Kind::Loaded || Base->Is == Term::Kind::Cursor;
    return Leads ? Make.loaded(Address, Of) : Base;
  }

  const Term *resolveCursor(const Term *Cursor) {
    if (Found.Cursors.contains(Cursor))
      return Cursor;
    if (staysPrivate(Cursor))
      return Make.special(Term::Kind::Private);
    TermSet Seen;
    bool Drifts = false, Linked = false;
    std::vector<const Term *> Origins;
    forEachOrigin(Cursor, Seen, Drifts, [&](const Term *Origin) {
      forEachTerm(Origin, [&](const Term *T) {
        Linked |= T->Is == Term::Kind::Cursor;
      });
      // It was taken in some round of an inner loop, not in this one.
      Origins.push_back(Make.rewrite(Origin, [&](const Term *T) {
        return T == Found.Index             ? T
               : T->Is == Term::Kind::Index ? Make.unknown()
                                            : nullptr;
      }));
    });
    if (Drifts)
      for (const Term *&Origin : Origins)
        Origin = Make.offset(
            Origin, Make.multiply(
                        Make.unknown(),
                        Make.constant(std::max<int64_t>(Cursor->Of->Size, 1))));
    if (!Linked) {
      const Term *Any = Make.constant(0);
      for (const Term *Origin : Origins)
        Any = Make.choice(Make.unknown(), Origin, Any);
      return Any;
    }
    Found.Cursors[Cursor] = {};
    for (const Term *Origin : Origins)
      addSource(Cursor, resolve(Origin));
    return Cursor;
  }

  void addSource(const Term *Cursor, const Term *Pointer) {
    auto [Base, Offset] = Make.split(Pointer);
    if (Base->Is == Term::Kind::Choice)
      for (size_t Arm : {1, 2})
        addSource(Cursor, Make.offset(Base->Operands[Arm], Offset));
    else if (!Base->isConstant() && Base->Is != Term::Kind::ReadOnly)
      Found.Cursors[Cursor].push_back(Pointer);
  }

  Terms &Make;
  const CursorSources &Sources;
  const Term *Stored;
  Effects &Found;
};

bool areDisjoint(OffsetRange A, OffsetRange B, int64_t Modulus) {
  if (Modulus == 0)
    return A.End <= B.Begin || B.End <= A.Begin;
  const int64_t Distance = ((B.Begin - A.Begin) % Modulus + Modulus) % Modulus;
  return Distance >= A.End - A.Begin && Distance + B.End - B.Begin <= Modulus;
}
} // namespace

std::optional<OffsetRange> getResidualRange(const Polynomial &Offset,
                                            int64_t Size, int64_t Modulus) {
  OffsetRange Range{Offset.constant(), Offset.constant() + Size};
  for (const auto &[Factors, Coefficient] : Offset.terms()) {
    if (Factors.empty() || (Modulus && Coefficient % Modulus == 0))
      continue;
    const Term *Atom = Factors.front();
    if (Factors.size() > 1 || Atom->Is != Term::Kind::Within ||
        !Atom->Operands[1]->isConstant() || !llvm::isUInt<19>(Coefficient))
      return std::nullopt;
    Range.End += Coefficient * (Atom->Operands[1]->Value - 1);
  }
  return Range;
}

std::vector<size_t> resolvePointers(Terms &Make, const CursorSources &Sources,
                                    const Term *Stored, Effects &Found) {
  Resolver Pointers(Make, Sources, Stored, Found);
  std::vector<size_t> FirstParts;
  for (const Access &A : std::exchange(Found.Accesses, {})) {
    FirstParts.push_back(Found.Accesses.size());
    Pointers.place(A, Pointers.resolve(A.Base));
  }
  return FirstParts;
}

bool mayOverwrite(Terms &Make, const Access &Write, const Term *Address,
                  const Type &Read) {
  auto [Base, Offset] = Make.split(Address);
  // Within one object, a union or a cast may give the same bytes two types.
  const Type *Written = Write.Of;
  if (Base != Write.Base && Written && !Written->isAggregate() &&
      Written->Size > 1 &&
      (Written->Size != Read.Size || Written->Is != Read.Is))
    return false;
  // The runtime tests that different pointers lead to different bytes.
  const Variable *Root = rootVariable(Base);
  if (Root && familyOf(Base) != familyOf(Write.Base))
    return false;
  if (Base != Write.Base && !Base->Varies && !Write.Base->Varies && Root)
    return false;
  if (!Write.Size->isConstant() || !Root)
    return true;

  const Polynomial ReadOffset(Offset), WriteOffset(Write.Offset);
  llvm::SmallSetVector<int64_t, 8> Moduli;
  int64_t CommonStride = 0;
  for (const Polynomial *Sum : {&ReadOffset, &WriteOffset})
    for (const auto &[Factors, Coefficient] : Sum->terms())
      if (!Factors.empty()) {
        Moduli.insert(std::abs(Coefficient));
        CommonStride = std::gcd(CommonStride, Coefficient);
      }
  Moduli.insert(CommonStride);
  Moduli.insert(0);
  return llvm::none_of(Moduli, [&](int64_t Modulus) {
    const auto A = getResidualRange(ReadOffset, Read.Size, Modulus);
    const auto B = getResidualRange(WriteOffset, Write.Size->Value, Modulus);
    return A && B && areDisjoint(*A, *B, Modulus);
  });
}

} // namespace adppg
