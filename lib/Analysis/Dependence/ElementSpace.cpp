#include "Relations.h"

#include <numeric>

namespace adppg {
namespace {
using Product = Polynomial::Product;

/// The offset at each pointer on the way to an access, the first first.
std::vector<const Term *> offsetsOf(Terms &Make, const Access &A) {
  std::vector<const Term *> Offsets = {A.Offset};
  for (const Term *Base = A.Base; Base->Is == Term::Kind::Loaded;) {
    Pointee Address = Make.split(Base->Operands[0]);
    Offsets.insert(Offsets.begin(), Address.Offset);
    Base = Address.Base;
  }
  return Offsets;
}

/// Multiplies \p Offset out through its Withins, which \p Limit is shown.
Polynomial expand(Terms &Make, const Term *Offset,
                  llvm::function_ref<void(const Term *)> Limit) {
  Polynomial Sum(Offset), Expanded;
  for (const auto &[Factors, Coefficient] : Sum.terms()) {
    const Term *Part = Make.constant(Coefficient);
    for (const Term *Factor : Factors) {
      bool Limited = Factor->Is == Term::Kind::Within;
      if (Limited)
        Limit(Factor);
      Part = Make.multiply(Part, Limited ? Factor->Operands[0] : Factor);
    }
    Polynomial Parts(Part);
    for (const auto &[Inner, Times] : Parts.terms())
      Expanded.add(Inner, Times);
  }
  return Expanded;
}
} // namespace

Families writtenFamilies(llvm::ArrayRef<Access> Accesses) {
  Families Found;
  for (const Access &A : Accesses)
    if (A.Writes)
      Found[familyOf(A.Base)];
  for (const Access &A : Accesses)
    if (auto *Own = Found.find(familyOf(A.Base)); Own != Found.end())
      Own->second.push_back(&A);
  return Found;
}

std::vector<std::vector<const Access *>>
splitByPointerMembers(Terms &Make, llvm::ArrayRef<const Access *> Accesses) {
  std::vector<std::vector<const Term *>> Paths;
  for (const Access *A : Accesses) {
    Paths.push_back(offsetsOf(Make, *A));
    Paths.back().pop_back();
  }
  for (size_t Level = 0; Level < Paths.front().size(); ++Level)
    if (!rootVariable(Accesses.front()->Base) ||
        llvm::any_of(Paths,
                     [&](auto &Path) { return !Path[Level]->isConstant(); }))
      for (std::vector<const Term *> &Path : Paths)
        Path[Level] = nullptr;
  std::map<std::vector<const Term *>, size_t> PartNumbers;
  std::vector<std::vector<const Access *>> Parts;
  for (auto [A, Path] : llvm::zip(Accesses, Paths)) {
    const size_t Number =
        PartNumbers.try_emplace(Path, Parts.size()).first->second;
    Parts.resize(PartNumbers.size());
    Parts[Number].push_back(A);
  }
  std::erase_if(Parts, [](const auto &Part) {
    return llvm::none_of(Part, std::mem_fn(&Access::Writes));
  });
  return Parts;
}

ElementSpace::ElementSpace(Terms &Make, const Solver &S,
                           llvm::ArrayRef<const Access *> Accesses)
    : Make(Make), S(S) {
  auto Divides = [](int64_t &Unit, const Polynomial &Sum) {
    for (int64_t Coefficient : llvm::make_second_range(Sum.terms()))
      Unit = std::gcd(Unit, Coefficient);
  };
  for (const Access *A : Accesses) {
    std::vector<const Term *> Offsets = offsetsOf(Make, *A);
    Levels.resize(Offsets.size());
    Divides(Levels.back().Unit, Polynomial(A->Size));
    for (auto [Own, Offset] : llvm::zip(Levels, Offsets)) {
      Polynomial Sum = expand(Make, Offset, [](const Term *) {});
      Divides(Own.Unit, Sum);
      for (const Product &Factors : llvm::make_first_range(Sum.terms())) {
        Product Stride = Factors;
        std::erase_if(Stride, [](const Term *T) { return T->Varies; });
        if (!Stride.empty() && Stride != Factors &&
            !llvm::is_contained(Own.Strides, Stride))
          Own.Strides.push_back(std::move(Stride));
      }
    }
  }
  for (Level &Own : Levels) {
    Own.Unit = std::max<int64_t>(Own.Unit, 1);
    std::ranges::stable_sort(Own.Strides, std::greater(), &Product::size);
    Own.Strides.emplace_back();
  }
}

bool ElementSpace::isRecovered() const {
  return llvm::any_of(Levels,
                      [](const Level &L) { return L.Strides.size() > 1; });
}

std::vector<RowAssumption>
ElementSpace::assumptions(llvm::ArrayRef<const Access *> Accesses) const {
  std::vector<Polynomial> Rests;
  for (const Access *A : Accesses)
    Rests.push_back(expand(Make, A->Offset, [](const Term *) {}));
  std::vector<RowAssumption> All;
  for (const Product &Stride : llvm::drop_end(Levels.back().Strides)) {
    int64_t Times = 0;
    for (Polynomial &Rest : Rests) {
      const Polynomial Whole = Rest;
      for (const auto &[Factors, Coefficient] : Whole.terms())
        if (divide(Factors, Stride)) {
          Times = std::gcd(Times, Coefficient);
          Rest.add(Factors, -Coefficient);
        }
    }
    Polynomial Row;
    Row.add(Stride, Times);
    for (auto [A, Rest] : llvm::zip(Accesses, Rests))
      All.push_back({Rest.toTerm(Make), Row.toTerm(Make), A->Size->Value});
  }
  return All;
}

std::vector<RowAssumption> findRowAssumptions(Terms &Make,
                                              const Effects &Iteration) {
  Solver S;
  std::vector<RowAssumption> All;
  for (const auto &[Own, Accesses] : writtenFamilies(Iteration.Accesses))
    llvm::append_range(All,
                       ElementSpace(Make, S, Accesses).assumptions(Accesses));
  return All;
}

std::vector<Polynomial> ElementSpace::computeCoordinates(
    const Access &A, llvm::function_ref<void(const Term *)> Limit) const {
  std::vector<Polynomial> All;
  for (auto [Own, Offset] : llvm::zip(Levels, offsetsOf(Make, A))) {
    std::vector<Polynomial> Coordinates(Own.Strides.size());
    Polynomial Sum = expand(Make, Offset, Limit);
    for (const auto &[Factors, Coefficient] : Sum.terms())
      for (auto [Stride, Coordinate] : llvm::zip(Own.Strides, Coordinates))
        if (std::optional<Product> Rest = divide(Factors, Stride)) {
          Coordinate.add(*Rest, Coefficient / Own.Unit);
          break;
        }
    llvm::append_range(All, Coordinates);
  }
  return All;
}

bool ElementSpace::haveInjectiveCoordinate(
    llvm::ArrayRef<const Access *> Accesses, const Term *Index) const {
  auto IsInjective = [&](const Polynomial &Coordinate) {
    return Coordinate.terms().contains({Index}) &&
           llvm::all_of(Coordinate.terms(), [&](const auto &Part) {
             return Part.first == Product{Index} ||
                    llvm::none_of(Part.first, std::mem_fn(&Term::Varies));
           });
  };
  auto Ignore = [](const Term *) {};
  const std::vector<Polynomial> First =
      computeCoordinates(*Accesses.front(), Ignore);
  std::vector<size_t> Candidates;
  for (auto [Number, Coordinate] : llvm::enumerate(First))
    if (IsInjective(Coordinate))
      Candidates.push_back(Number);
  return llvm::all_of(Accesses, [&](const Access *A) {
    const std::vector<Polynomial> Own = computeCoordinates(*A, Ignore);
    std::erase_if(Candidates, [&](size_t Number) {
      // A longer access extends along the last coordinate.
      return Own[Number].terms() != First[Number].terms() ||
             (Number + 1 == Own.size() && !A->Size->equals(Levels.back().Unit));
    });
    return !Candidates.empty();
  });
}

ElementSpace::Touched ElementSpace::touched(const Access &A,
                                            llvm::ArrayRef<const Term *> By,
                                            Reading How) const {
  Formula F(Make, How);
  std::vector<std::string> In, Out;
  for (const Term *Coordinate : By)
    In.push_back(F.affine(Coordinate));
  F.restrictTo(A);

  unsigned Before = F.approximations();
  std::vector<const Term *> Limits;
  for (const Polynomial &Coordinate :
       computeCoordinates(A, [&](const Term *T) { Limits.push_back(T); }))
    Out.push_back(F.affine(Coordinate));
  if (!A.Size->equals(Levels.back().Unit)) {
    std::string Inside = F.fresh();
    F.require("0 <= " + Inside + " and " + std::to_string(Levels.back().Unit) +
              " * " + Inside + " < " + F.affine(A.Size));
    Out.back() += " + " + Inside;
  }
  bool Approximate = F.approximations() != Before;
  for (const Term *Limit : Limits)
    F.affine(Limit);
  return {F.map(S, In, Out).coalesce(), Approximate};
}

} // namespace adppg
