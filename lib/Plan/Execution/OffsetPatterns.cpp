#include "OffsetPatterns.h"

#include "adppg/constants.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace adppg {
namespace {

/// Whether generated code can evaluate \p T before the loop, without a fault.
bool isPatternConstant(const Term *T) {
  bool LoadsMemory = false;
  forEachTerm(T, [&](const Term *Part) {
    LoadsMemory |= Part->Is == Term::Kind::Loaded;
  });
  return !T->Varies && !T->Guessed && !LoadsMemory;
}

class PatternBuilder {
public:
  PatternBuilder(Terms &Builder, OffsetPattern &Pattern)
      : Builder(Builder), Pattern(Pattern) {}

  /// Adds \p Scale times the values of \p T to the pattern's offsets.
  void addTerm(const Term *T, const Term *Scale);

private:
  /// Adds nothing, and returns false, unless \p T is linear in its operands.
  bool addOperation(const Term *T, const Term *Scale);
  void addSubscript(const Term *Within, const Term *Scale);
  void addOffset(const Term *Value, const Term *Scale) {
    Pattern.Offset =
        Builder.add(Pattern.Offset, Builder.multiply(Value, Scale));
  }

  Terms &Builder;
  OffsetPattern &Pattern;
};

bool PatternBuilder::addOperation(const Term *T, const Term *Scale) {
  const Term *Left = T->Operands[0], *Right = T->Operands[1];
  if (T->Op == Operator::Add || T->Op == Operator::Subtract) {
    addTerm(Left, Scale);
    addTerm(Right, T->Op == Operator::Add
                       ? Scale
                       : Builder.multiply(Scale, Builder.constant(-1)));
    return true;
  }
  if (isPatternConstant(Left))
    std::swap(Left, Right);
  if (T->Op == Operator::Multiply && isPatternConstant(Right)) {
    addTerm(Left, Builder.multiply(Scale, Right));
    return true;
  }
  if (T->Op == Operator::BitAnd && Right->isConstant() && Right->Value >= 0) {
    Pattern.Dimensions.push_back(
        {Scale, Builder.add(Right, Builder.constant(1))});
    return true;
  }
  return false;
}

/// The array's length bounds a subscript whose own bounds are unknown.
void PatternBuilder::addSubscript(const Term *Within, const Term *Scale) {
  const OffsetPattern Earlier = Pattern;
  addTerm(Within->Operands[0], Scale);
  const Term *Length = Within->Operands[1];
  if (!isPatternConstant(Length) ||
      llvm::all_of(
          llvm::drop_begin(Pattern.Dimensions, Earlier.Dimensions.size()),
          [](const OffsetPattern::Dimension &Added) { return Added.Count; }))
    return;
  Pattern = Earlier;
  Pattern.Dimensions.push_back({Scale, Length});
}

void PatternBuilder::addTerm(const Term *T, const Term *Scale) {
  if (isPatternConstant(T))
    return addOffset(T, Scale);
  if (T->Is == Term::Kind::Operation && addOperation(T, Scale))
    return;
  if (T->Is == Term::Kind::Within)
    return addSubscript(T, Scale);
  if (T->Is == Term::Kind::Index &&
      llvm::all_of(T->Operands, isPatternConstant)) {
    const Term *First = T->Operands[0], *Last = T->Operands[1],
               *Step = T->Operands[2];
    addOffset(First, Scale);
    Pattern.Dimensions.push_back(
        {Builder.multiply(Step, Scale),
         Builder.add(Builder.apply(Operator::Divide,
                                   Builder.subtract(Last, First), Step),
                     Builder.constant(1))});
    return;
  }
  Pattern.Dimensions.push_back({Scale, nullptr});
}

} // namespace

OffsetPattern computeOffsetPattern(Terms &Builder, const Term *Offset,
                                   const Term *Size) {
  const Term *Zero = Builder.constant(0), *One = Builder.constant(1);
  OffsetPattern Pattern{Size, Zero};
  PatternBuilder(Builder, Pattern).addTerm(Offset, One);
  llvm::SmallPtrSet<const Term *, 4> UnboundedStrides;
  std::erase_if(Pattern.Dimensions, [&](OffsetPattern::Dimension Added) {
    return !Added.Count && !UnboundedStrides.insert(Added.Stride).second;
  });
  if (!isPatternConstant(Size))
    return {One, Zero, {{One, nullptr}}};
  if (Pattern.Dimensions.size() > MaxPatternDimensionCount)
    return {Size, Zero, {{One, nullptr}}};
  return Pattern;
}

} // namespace adppg
