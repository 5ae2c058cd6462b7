#include "adppg/Analysis/Distances.h"

#include "adppg/Analysis/Polynomial.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace adppg {
namespace {
using Product = Polynomial::Product;

/// The offsets of one subscript, from its longest stride to its shortest.
struct Recovered {
  Offsets At;
  /// Part of it is neither an index nor a constant, so that it may have more
  /// dimensions, or offsets that cannot be told.
  bool Open = false;
};

Recovered recover(const Term *Subscript) {
  struct Stride {
    Product Factors;
    int64_t Times;
  };
  Polynomial Sum(Subscript), Rest;
  std::map<const Term *, Stride, TermOrder> ByIndex;
  Recovered Found;
  for (const auto &[Factors, Coefficient] : Sum.terms()) {
    auto Index = llvm::find_if(Factors, std::mem_fn(&Term::Varies));
    if (Index == Factors.end()) {
      Rest.add(Factors, Coefficient);
      continue;
    }
    Stride Own{divide(Factors, {*Index}).value_or(Product()), Coefficient};
    Found.Open |= (*Index)->Is != Term::Kind::Index;
    // Of a stride such as n + 2, the leading part tells the dimension.
    auto [Known, IsNew] = ByIndex.try_emplace(*Index, Own);
    Found.Open |= !IsNew;
    if (Own.Factors.size() > Known->second.Factors.size())
      Known->second = Own;
  }
  std::vector<Stride> Strides;
  for (const Stride &Own : llvm::make_second_range(ByIndex))
    if (llvm::none_of(Strides, [&](const Stride &Other) {
          return Other.Factors == Own.Factors && Other.Times == Own.Times;
        }))
      Strides.push_back(Own);
  Found.Open |= Strides.size() != ByIndex.size();
  std::ranges::sort(Strides, std::greater(), [](const Stride &S) {
    return std::pair(S.Factors.size(), std::abs(S.Times));
  });
  for (const Stride &Own : Strides) {
    auto Part = Rest.terms().find(Own.Factors);
    double Amount =
        Part == Rest.terms().end() ? 0 : static_cast<double>(Part->second);
    Found.At.push_back(std::llround(Amount / static_cast<double>(Own.Times)));
    Rest.add(Own.Factors, -Found.At.back() * Own.Times);
  }
  Found.Open |= !Rest.terms().empty() || Strides.empty();
  return Found;
}

Recovered offsetsOf(const Access &A) {
  if (A.Subscripts.size() == 1)
    return recover(A.Subscripts.front());
  Recovered All{.Open = A.Subscripts.empty()};
  for (const Term *Subscript : A.Subscripts) {
    Recovered Own = recover(Subscript);
    All.Open |= Own.Open || Own.At.size() != 1;
    All.At.push_back(Own.At.empty() ? 0 : Own.At.front());
  }
  return All;
}

template <class Visitor>
void forEachUse(const Variable &Array,
                llvm::ArrayRef<const Effects *> Iterations, Visitor Visit) {
  for (const Effects *Iteration : Iterations)
    for (const Access &A : Iteration->Accesses)
      if (rootVariable(A.Base) == &Array && !A.loadsPointer())
        Visit(A, offsetsOf(A));
}

bool isFlat(const Variable &Array) {
  return Array.Of->Element && !Array.Of->Element->isArray() &&
         !Array.Of->Element->isPointer();
}

std::optional<Diagnostic>
checkDimensions(const Distance &Stated,
                llvm::ArrayRef<const Effects *> Iterations) {
  size_t Dimensions = 0;
  bool Fits = !isFlat(*Stated.Array);
  forEachUse(*Stated.Array, Iterations,
             [&](const Access &, const Recovered &R) {
               Dimensions = std::max(Dimensions, R.At.size());
               Fits |= R.Open || R.At.size() == Stated.Offsets.size();
             });
  if (Fits || Dimensions == 0)
    return std::nullopt;
  return Diagnostic{DiagnosticKind::Error, Stated.Where,
                    "DISTANCE gives " + std::to_string(Stated.Offsets.size()) +
                        " offset" + (Stated.Offsets.size() == 1 ? "" : "s") +
                        " for '" + Stated.Array->Name +
                        "', but its subscripts have " +
                        std::to_string(Dimensions) + " dimension" +
                        (Dimensions == 1 ? "" : "s")};
}

bool isZero(const Offsets &At) {
  return llvm::all_of(At, [](int64_t Offset) { return Offset == 0; });
}
} // namespace

std::string spell(const Variable &Array, const Offsets &At) {
  return Array.Name + "(" + llvm::join(llvm::map_range(At, llvm::itostr), ",") +
         ")";
}

std::vector<Offsets> inferOffsets(const Variable &Array,
                                  llvm::ArrayRef<const Effects *> Iterations) {
  std::vector<Offsets> All;
  forEachUse(Array, Iterations, [&](const Access &A, const Recovered &R) {
    if (A.Reads && !R.Open && !isZero(R.At) && !llvm::is_contained(All, R.At))
      All.push_back(R.At);
  });
  return All;
}

std::vector<Diagnostic>
checkDistances(const Block &B, llvm::ArrayRef<const Effects *> Iterations) {
  std::vector<Diagnostic> Messages;
  llvm::MapVector<const Variable *, std::vector<Offsets>> Stated;
  for (const Distance &D : B.Distances) {
    Stated[D.Array].push_back(D.Offsets);
    if (std::optional<Diagnostic> Error = checkDimensions(D, Iterations))
      Messages.push_back(std::move(*Error));
  }
  if (!Messages.empty())
    return Messages;

  for (const auto &[Array, Allowed] : Stated) {
    const Access *Outside = nullptr;
    forEachUse(*Array, Iterations, [&](const Access &A, const Recovered &R) {
      if (!Outside && A.Reads && !R.Open && !isZero(R.At) &&
          R.At.size() == Allowed.front().size() &&
          !llvm::is_contained(Allowed, R.At))
        Outside = &A;
    });
    if (!Outside)
      continue;
    std::string Right;
    for (const Offsets &At : inferOffsets(*Array, Iterations))
      Right += " " + spell(*Array, At);
    Messages.push_back({DiagnosticKind::Distance, Outside->where(),
                        "'" + Array->Name + "' is read outside its stated " +
                            "offsets; using the inferred ones: DISTANCE" +
                            Right});
  }
  return Messages;
}

} // namespace adppg
