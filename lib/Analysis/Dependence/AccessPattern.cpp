#include "adppg/Analysis/AccessPattern.h"

#include "adppg/Analysis/Polynomial.h"
#include "adppg/strided_access.h"

#include <set>

namespace adppg {
namespace {

Polynomial toPolynomial(const Term *T) {
  return Polynomial(T, /*KeepsWraps=*/true);
}

const Term *simplifySum(Terms &Make, const Term *T) {
  return toPolynomial(T).toTerm(Make);
}

/// Whether \p Choice is the smaller of its arms.
bool isMinimum(Terms &Make, const Term *Choice) {
  using enum Operator;
  const Term *Test = Choice->Operands[0];
  const bool IsLess = Test->isOperation(Less) || Test->isOperation(LessEqual);
  if (!IsLess && !Test->isOperation(Greater) &&
      !Test->isOperation(GreaterEqual))
    return false;
  const Term *Compared =
      Make.subtract(Test->Operands[!IsLess], Test->Operands[IsLess]);
  const Term *Chosen = Make.subtract(Choice->Operands[1], Choice->Operands[2]);
  return toPolynomial(Make.subtract(Compared, Chosen)).terms().empty();
}

/// The ranges of terms, whatever the values of the program's variables.
class StaticRanges {
public:
  Interval getRange(const Term *T) {
    if (auto Known = Ranges.find(T); Known != Ranges.end())
      return Known->second;
    const Interval Range = computeRange(T);
    return Ranges[T] = Range;
  }

  bool neverWraps(const Term *Wrap) {
    return getRange(Wrap->Operands[0])
        .fitsInType(int(Wrap->Of->Size), Wrap->Of->Signed);
  }

private:
  static Interval getTypeRange(const Type &Of) {
    return Of.isInteger() ? Interval::getTypeRange(int(Of.Size), Of.Signed)
                          : Interval();
  }

  Interval computeRange(const Term *T) {
    auto GetOperand = [&](size_t Number) {
      return getRange(T->Operands[Number]);
    };
    switch (T->Is) {
    case Term::Kind::Constant:
      return T->Value;
    case Term::Kind::Entry:
      return getTypeRange(*T->Var->Of);
    case Term::Kind::Loaded:
      return getTypeRange(*T->Of);
    case Term::Kind::Wrap:
      return neverWraps(T) ? GetOperand(0) : getTypeRange(*T->Of);
    case Term::Kind::Index:
      return getIndexValues(GetOperand(0), GetOperand(1), GetOperand(2));
    case Term::Kind::Choice:
      return GetOperand(1).join(GetOperand(2));
    case Term::Kind::Within:
      return GetOperand(0).restrictToLength(GetOperand(1));
    default:
      return T->isOperation(Operator::Add) ? GetOperand(0).add(GetOperand(1))
             : T->isOperation(Operator::Subtract)
                 ? GetOperand(0).add(GetOperand(1).negate())
             : T->isOperation(Operator::Multiply)
                 ? GetOperand(0).multiply(GetOperand(1))
                 : Interval();
    }
  }

  llvm::DenseMap<const Term *, Interval> Ranges;
};

/// Rewrites one offset so that the parallel index is a factor of its products.
class OffsetExpander {
public:
  /// With \p KeepsBounds, only the Withins around \p Index are expanded.
  OffsetExpander(Terms &Make, const Term *Index, WrapAssumptions *Assumed,
                 bool KeepsBounds)
      : Make(Make), Index(Index), Assumed(Assumed), KeepsBounds(KeepsBounds) {}

  /// What the expanded Withins imply of the parallel index.
  Interval Indices;

  const Term *expandOffset(const Term *Offset) {
    // `&a[n]` is valid for an array of length n, if the access is below it.
    const Polynomial Sum = toPolynomial(Offset);
    MayPointPastEnd = llvm::any_of(Sum.terms(), [](const auto &Part) {
      return Part.second < 0 || llvm::any_of(
                                    Part.first,
                                    [](const Term *T) {
                                      return T->Is != Term::Kind::Within &&
                                             T->Is != Term::Kind::Extent &&
                                             !isNonNegative(T);
                                    });
    });
    return expand(Offset);
  }

  AccessPattern decompose(const Term *Offset) {
    AccessPattern Pattern = collectDimensions(expandOffset(Offset));
    if (!Pattern.IndexStride->equals(0) || !mentions(Offset, Index))
      return Pattern;
    NormalizesLoops = true;
    Expanded.clear();
    AccessPattern Normalized = collectDimensions(expand(Offset));
    return Normalized.IndexStride->equals(0) ? Pattern : Normalized;
  }

private:
  bool hasIndexFactor(const Term *T) const {
    const Polynomial Sum = toPolynomial(T);
    return llvm::any_of(Sum.terms(), [&](const auto &Part) {
      return llvm::is_contained(Part.first, Index);
    });
  }

  const Term *expand(const Term *T) {
    if (const Term *Known = Expanded.lookup(T))
      return Known;
    const Term *Result = T;
    if (T->isOperation(Operator::Add) || T->isOperation(Operator::Subtract) ||
        T->isOperation(Operator::Multiply))
      Result =
          Make.apply(T->Op, expand(T->Operands[0]), expand(T->Operands[1]));
    else if (T->Is == Term::Kind::Within)
      Result = expandWithin(T);
    else if (T->Is == Term::Kind::Wrap)
      Result = expandWrap(T);
    else if (T->Is == Term::Kind::Index && T != Index && mentions(T, Index))
      Result = expandInnerIndex(T);
    return Expanded[T] = Result;
  }

  const Term *expandWithin(const Term *T) {
    const Term *Subscript = expand(T->Operands[0]);
    const Term *Length =
        Make.add(T->Operands[1], Make.constant(MayPointPastEnd));
    if (!hasIndexFactor(Subscript))
      return !KeepsBounds && T->isExact() ? Subscript
                                          : Make.within(Subscript, Length);
    const Term *Shift = simplifySum(Make, Make.subtract(Subscript, Index));
    if (Shift->isConstant() && Length->isConstant())
      Indices = Indices.intersect(Interval::fromBounds(0, Length->Value - 1)
                                      .add(Interval(Shift->Value).negate()));
    return Subscript;
  }

  const Term *expandWrap(const Term *T) {
    if (!Assumed || !T->Varies)
      return T;
    const Term *Operand = expand(T->Operands[0]);
    if (!hasIndexFactor(Operand))
      return T;
    if (!StaticRanges().neverWraps(T))
      Assumed->insert(T);
    return Operand;
  }

  /// Counts an inner loop from 0 if it starts at a multiple of the index.
  const Term *expandInnerIndex(const Term *T) {
    const Term *First = T->Operands[0], *Step = T->Operands[2];
    const Term *Origin = Make.constant(0);
    if (NormalizesLoops && hasIndexFactor(expand(First)))
      Origin = expand(std::exchange(First, Origin));
    const Term *Last =
        simplifySum(Make, Make.subtract(expand(T->Operands[1]), Origin));
    if (Step->isConstant() && Step->Value > 0 && !First->Varies)
      Last = findInvariantUpperBound(Last);
    return Make.add(Origin, Make.index(*T->Var, T->Value, First, Last, Step));
  }

  /// Replaces a minimum in \p Bound with an arm that makes it invariant, if
  /// any.
  const Term *findInvariantUpperBound(const Term *Bound) {
    const Polynomial Sum = toPolynomial(Bound);
    for (const auto &[Factors, Coefficient] : Sum.terms()) {
      if (Coefficient != 1 || Factors.size() != 1 ||
          Factors[0]->Is != Term::Kind::Choice || !isMinimum(Make, Factors[0]))
        continue;
      for (const Term *Arm : llvm::drop_begin(Factors[0]->Operands))
        if (const Term *Candidate = simplifySum(
                Make, Make.add(Make.subtract(Bound, Factors[0]), expand(Arm)));
            !Candidate->Varies)
          return Candidate;
    }
    return Bound;
  }

  AccessPattern collectDimensions(const Term *Offset) const {
    std::map<Polynomial::Product, Polynomial, Polynomial::ProductOrder> Strides;
    const Polynomial Sum = toPolynomial(Offset);
    for (const auto &[Factors, Coefficient] : Sum.terms()) {
      Polynomial::Product Varying, Invariant;
      for (const Term *Factor : Factors)
        (Factor->Varies ? Varying : Invariant).push_back(Factor);
      Strides[Varying].add(Invariant, Coefficient);
    }
    AccessPattern Pattern{Make.constant(0), Make.constant(0), {}};
    for (const auto &[Varying, Stride] : Strides) {
      Polynomial Product;
      Product.add(Varying, 1);
      const Term *Positions = Product.toTerm(Make);
      const Term *StrideTerm = Stride.toTerm(Make);
      if (Varying.empty())
        Pattern.Offset = StrideTerm;
      else if (Positions == Index)
        Pattern.IndexStride = StrideTerm;
      else
        Pattern.Dimensions.push_back({StrideTerm, Positions});
    }
    return Pattern;
  }

  Terms &Make;
  const Term *Index;
  WrapAssumptions *Assumed;
  bool KeepsBounds, NormalizesLoops = false, MayPointPastEnd = false;
  llvm::DenseMap<const Term *, const Term *> Expanded;
};

/// Compares accesses whose strides are constants. Accesses that differ only in
/// adjacent constant offsets count as one.
class StrideTest {
public:
  StrideTest(Terms &Make, const Term *Index) : Make(Make), Index(Index) {}

  WrapAssumptions Assumed;

  /// Returns false if a stride of \p A is not a constant.
  bool addAccess(const Access &A) {
    if (!Seen.emplace(A.Offset, A.Size, A.Writes).second)
      return true;
    OffsetExpander Expander(Make, Index, &Assumed, /*KeepsBounds=*/true);
    const AccessPattern Pattern = Expander.decompose(A.Offset);
    if (!Pattern.IndexStride->isConstant())
      return false;
    const Interval Indices = Expander.Indices.intersect(Ranges.getRange(Index));
    Shape Key{
        A.Writes, Pattern.IndexStride->Value, {Indices.Low, Indices.High}};
    auto AddDimension = [&](int64_t Stride, const Term *Positions) {
      const Interval Range = Ranges.getRange(Positions);
      Key.Dimensions.insert({Stride, {Range.Low, Range.High}});
    };
    for (const auto &[Stride, Positions] : Pattern.Dimensions) {
      if (!Stride->isConstant())
        return false;
      AddDimension(Stride->Value, Positions);
    }
    // The invariant subscripts of outer dimensions may cancel between accesses,
    // and those of inner ones are bounded.
    const Term *Invariant = Pattern.Offset;
    const Polynomial Parts = toPolynomial(Invariant);
    for (const auto &[Factors, Coefficient] : Parts.terms()) {
      if (Factors.size() != 1 || Factors[0]->Is != Term::Kind::Within)
        continue;
      const bool IsInner = std::abs(Coefficient) < std::abs(Key.IndexStride);
      if (IsInner)
        AddDimension(Coefficient, Factors[0]);
      const Term *Kept = IsInner ? Make.constant(0) : Factors[0]->Operands[0];
      Invariant =
          Make.add(Invariant, Make.multiply(Make.subtract(Kept, Factors[0]),
                                            Make.constant(Coefficient)));
    }
    Polynomial Symbolic = toPolynomial(Invariant);
    const int64_t Constant = Symbolic.constant();
    Symbolic.add({}, -Constant);
    Key.Symbolic = Symbolic.toTerm(Make);
    const Interval Bytes =
        getByteOffsets(Ranges.getRange(A.Size)).add(Constant);
    if (!Bytes.isEmpty())
      Offsets[Key].insert({Bytes.Low, Bytes.High});
    return true;
  }

  /// With \p FillsGaps, accesses count as one whatever their constant offsets.
  bool mayConflict(bool FillsGaps) {
    const std::vector<MergedAccess> Merged = mergeAccesses(FillsGaps);
    constexpr size_t MaxPairCount = 1 << 16;
    if (Merged.size() *
            llvm::count_if(Merged, std::mem_fn(&MergedAccess::Writes)) >
        MaxPairCount)
      return true;
    const Term *Step = Index->Operands[2];
    for (const MergedAccess &Write : Merged)
      for (const MergedAccess &Other : Merged)
        if (Write.Writes && (!Other.Writes || &Other <= &Write) &&
            subtractSymbolicOffsets(Write, Other)
                .mayConflict(Other.Pattern,
                             Step->isConstant() ? Step->Value : 1,
                             /*IncludesSameIteration=*/false))
          return true;
    return false;
  }

private:
  using Bounds = std::pair<int64_t, int64_t>;
  /// All of an access but its constant offset.
  struct Shape {
    bool Writes;
    int64_t IndexStride;
    Bounds Indices;
    std::multimap<int64_t, Bounds> Dimensions = {};
    const Term *Symbolic = nullptr;

    auto operator<=>(const Shape &) const = default;
  };
  struct MergedAccess {
    bool Writes;
    const Term *Symbolic;
    StridedAccess Pattern;
  };

  static Interval toInterval(Bounds Range) {
    return Interval::fromBounds(Range.first, Range.second);
  }

  std::vector<MergedAccess> mergeAccesses(bool FillsGaps) const {
    std::vector<MergedAccess> Merged;
    for (const auto &[Key, Sorted] : Offsets) {
      std::vector<Interval> Runs;
      for (const Bounds &Next : Sorted)
        if (!Runs.empty() && (FillsGaps || Next.first <= Runs.back().High + 1))
          Runs.back() = Runs.back().join(toInterval(Next));
        else
          Runs.push_back(toInterval(Next));
      for (const Interval Run : Runs) {
        StridedAccess Pattern;
        Pattern.Offsets = Run;
        Pattern.Indices = toInterval(Key.Indices);
        Pattern.setIndexStride(Key.IndexStride);
        for (const auto &[Stride, Positions] : Key.Dimensions)
          Pattern.addDimension(Stride, toInterval(Positions));
        Merged.push_back({Key.Writes, Key.Symbolic, Pattern});
      }
    }
    return Merged;
  }

  /// The pattern of \p Left, relative to the symbolic offset of \p Right.
  StridedAccess subtractSymbolicOffsets(const MergedAccess &Left,
                                        const MergedAccess &Right) {
    StridedAccess Pattern = Left.Pattern;
    if (Left.Symbolic == Right.Symbolic)
      return Pattern;
    const Polynomial Difference =
        toPolynomial(Make.subtract(Left.Symbolic, Right.Symbolic));
    for (const auto &[Factors, Coefficient] : Difference.terms())
      Pattern.addDimension(Coefficient, Factors.size() == 1
                                            ? Ranges.getRange(Factors[0])
                                            : Interval());
    return Pattern;
  }

  Terms &Make;
  const Term *Index;
  StaticRanges Ranges;
  std::set<std::tuple<const Term *, const Term *, bool>> Seen;
  std::map<Shape, std::set<Bounds>> Offsets;
};

/// Whether the loop of \p Inner ends where the next iteration's begins.
bool isCompressedRow(Terms &Make, const Term *Index, const Term *Inner) {
  const Term *NextFirst = Make.rewrite(Inner->Operands[0], [&](const Term *T) {
    return T == Index ? Make.add(Index, Index->Operands[2]) : nullptr;
  });
  const Term *End =
      simplifySum(Make, Make.add(Inner->Operands[1], Make.constant(1)));
  if (NextFirst->Is != Term::Kind::Loaded || End->Is != Term::Kind::Loaded)
    return false;
  const Pointee Left = Make.split(NextFirst->Operands[0]),
                Right = Make.split(End->Operands[0]);
  auto Normalize = [&](const Term *Offset) {
    return simplifySum(Make, expandSubscripts(Make, Index, Offset, nullptr));
  };
  return Left.Base == Right.Base &&
         Normalize(Left.Offset) == Normalize(Right.Offset);
}
} // namespace

const Term *expandSubscripts(Terms &Make, const Term *Index, const Term *Offset,
                             WrapAssumptions *Assumed) {
  return OffsetExpander(Make, Index, Assumed, /*KeepsBounds=*/false)
      .expandOffset(Offset);
}

AccessPattern decomposeOffset(Terms &Make, const Term *Index,
                              const Term *Offset, WrapAssumptions *Assumed) {
  return OffsetExpander(Make, Index, Assumed, /*KeepsBounds=*/false)
      .decompose(Offset);
}

bool areIndependentByStrides(Terms &Make, const Term *Index,
                             llvm::ArrayRef<const Access *> Accesses,
                             WrapAssumptions &Assumed) {
  StrideTest Test(Make, Index);
  if (!llvm::all_of(Accesses,
                    [&](const Access *A) { return Test.addAccess(*A); }) ||
      (Test.mayConflict(/*FillsGaps=*/true) &&
       Test.mayConflict(/*FillsGaps=*/false)))
    return false;
  Assumed.set_union(Test.Assumed);
  return true;
}

bool seemSegmented(Terms &Make, const Term *Index,
                   llvm::ArrayRef<const Access *> Accesses) {
  constexpr int64_t MinCapacity = 4;
  std::optional<const Term *> CommonStride;
  return llvm::all_of(Accesses, [&](const Access *A) {
    if (A->Base->Varies || !A->isInspectable())
      return false;
    WrapAssumptions Ignored;
    const AccessPattern Pattern =
        decomposeOffset(Make, Index, A->Offset, &Ignored);
    const Term *IndexStride = Pattern.IndexStride;
    if (std::exchange(CommonStride, IndexStride).value_or(IndexStride) !=
        IndexStride)
      return false;
    int LoadedLengthCount = 0;
    for (auto [Stride, Positions] : Pattern.Dimensions) {
      if (!Positions->Indirect)
        continue;
      if (Positions->Is == Term::Kind::Within)
        Positions = Positions->Operands[0];
      if (Positions->Is != Term::Kind::Index)
        return false;
      const bool IsBucket =
          IndexStride->isConstant() && Stride->isConstant() &&
          !Positions->Operands[0]->Varies &&
          std::abs(IndexStride->Value) >= MinCapacity * std::abs(Stride->Value);
      if (!IsBucket && !isCompressedRow(Make, Index, Positions))
        return false;
      ++LoadedLengthCount;
    }
    return LoadedLengthCount == 1;
  });
}

} // namespace adppg
