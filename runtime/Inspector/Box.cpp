// The counters of a box, and its subdivision.
#include "Box.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

namespace adppg::runtime {

void Box::reset(const BoxBounds &NewBounds) {
  Bounds = &NewBounds;
  Counters.clear();
  UndecidedPredicates.clear();
  IsEmpty = false;
  IsExact = true;
}

const LoopAxis *Box::findAxis(Integer LoopId) const {
  auto Existing = std::ranges::find(*Bounds, LoopId, &LoopAxis::LoopId);
  return Existing == Bounds->end() ? nullptr : &*Existing;
}

LinearForm Box::addCounter(const LoopAxis &Axis) {
  if (Axis.Count == 1)
    return Axis.First;
  Counters.push_back({Axis});
  return LinearForm::makeProgression(
      Axis.First, {Axis.Step, Axis.Count, int(Counters.size()) - 1});
}

void Box::recordUndecided(const UndecidedPredicate &Predicate) {
  IsExact = false;
  if (std::ranges::any_of(
          Predicate.Form.getTerms(), [&](const LinearTerm &Term) {
            return Counters[Term.Counter].LoopId != LoopAxis::NoLoop;
          }))
    UndecidedPredicates.push_back(Predicate);
}

LinearForm Box::makeUnknown(const LinearForm &Cause) {
  recordUndecided({UndecidedPredicate::Value, Cause});
  return LinearForm::makeUnknown();
}

LinearForm Box::makeInterval(Wide Low, Wide High, const LinearForm &Cause) {
  constexpr Wide Limit = Wide(1) << 60;
  if (Low < -Limit || High > Limit)
    return makeUnknown(Cause);
  if (Low >= High)
    return Integer(Low);
  recordUndecided({UndecidedPredicate::Value, Cause});
  return addCounter(
      {LoopAxis::NoLoop, Integer(Low), 1, Integer(High - Low) + 1});
}

void Box::assumeCondition(const LinearForm &Condition) {
  LinearForm Truth = testNonZero(Condition);
  IsEmpty |= Truth.isBelow(1);
  IsExact &= Truth.isConstant();
}

LinearForm Box::getParallelCounter(Integer LoopId) {
  if (auto Existing = std::ranges::find(Counters, LoopId, &LoopAxis::LoopId);
      Existing != Counters.end())
    return LinearForm::makeProgression(
        Existing->First,
        {Existing->Step, Existing->Count, int(Existing - Counters.begin())});
  const LoopAxis *Axis = findAxis(LoopId);
  return Axis ? addCounter(*Axis) : makeUnknown(0);
}

LinearForm Box::getInnerIndex(Integer LoopId, const LinearForm &First,
                              const LinearForm &Last, const LinearForm &Step,
                              bool UseMidpoint) {
  if (UseMidpoint)
    return floorDivide(First + Last, 2).Quotient;
  bool IsAscending = Step.isAtLeast(1);
  if (!IsAscending && !Step.isBelow(0))
    return joinValues(First, Last).isBounded()
               ? makeInterval(std::min(First.getMin(), Last.getMin()),
                              std::max(First.getMax(), Last.getMax()), Step)
               : makeUnknown(Step);

  Integer Sign = IsAscending ? 1 : -1;
  LinearForm Distance = (Last - First) * Sign;
  if (Distance.isBelow(0)) {
    IsEmpty = true;
    return First;
  }
  if (!Distance.isBounded()) {
    // Larger than any object.
    LinearForm Displacement = makeInterval(0, Wide(1) << 40, Distance);
    return First.isBounded() ? First.addScaled(Displacement, Sign)
                             : Last.addScaled(Displacement, -Sign);
  }
  if (!Step.isConstant()) {
    recordUndecided({UndecidedPredicate::Value, Step});
    assumeCondition(testAtLeast(Distance, 0));
    return First.addScaled(makeInterval(0, Distance.getMax(), Distance), Sign);
  }

  // In a triangular nest, count index values so that the address stays
  // separable.
  Integer Stride = Step.getConstant() * Sign;
  const LoopAxis *NarrowedAxis = findAxis(LoopId);
  bool CountsValues = NarrowedAxis ? NarrowedAxis->CountsValues
                                   : Stride == 1 && !Distance.isConstant() &&
                                         !First.isConstant();
  Integer Low = !CountsValues ? 0
                : IsAscending ? First.getMin()
                              : Last.getMin();
  Integer High = !CountsValues ? Distance.getMax() / Stride
                 : IsAscending ? Last.getMax()
                               : First.getMax();
  LoopAxis Axis{LoopId, Low, 1, High - Low + 1, CountsValues};
  if (NarrowedAxis) {
    Axis = *NarrowedAxis;
    Integer SkippedCount =
        std::max<Integer>(0, ceilDiv(Low - Axis.First, Axis.Step));
    Axis.Count =
        std::min(Axis.Count, floorDiv(High - Axis.First, Axis.Step) + 1) -
        SkippedCount;
    Axis.First += SkippedCount * Axis.Step;
  }
  if (Axis.Count <= 0) {
    IsEmpty = true;
    return First;
  }

  LinearForm Counter = addCounter(Axis);
  LinearForm Index =
      CountsValues ? Counter : First.addScaled(Counter, Step.getConstant());
  if (CountsValues)
    assumeCondition(testAtLeast((Index - First) * Sign, 0));
  if (!Distance.isConstant() || CountsValues)
    assumeCondition(testAtLeast((Last - Index) * Sign, 0));
  return Index;
}

void Box::markObjectSelectors(const LinearForm &PointerOffset) {
  for (const LinearTerm &Term : PointerOffset.getTerms())
    Counters[Term.Counter].SelectsObject = true;
}

void Box::correlateOffsets(const LinearForm &PointerOffset,
                           const LinearForm &Offset) {
  for (const LinearTerm &Term : Offset.getTerms())
    if (PointerOffset.getCoefficient(Term.Counter))
      recordUndecided({UndecidedPredicate::Value,
                       LinearForm::makeProgression(0, Term), 0,
                       /*IsCheap=*/true});
}

BoxBounds Box::getNarrowedBounds(const LoopAxis &Axis) const {
  BoxBounds Result = *Bounds;
  auto Existing = std::ranges::find(Result, Axis.LoopId, &LoopAxis::LoopId);
  if (Existing == Result.end())
    Result.push_back(Axis);
  else
    *Existing = Axis;
  return Result;
}

namespace {

/// The values [Begin, End) of a term's counter for which a form may lie on
/// either side of a threshold. If it is empty, the side changes at Begin.
struct CounterRange {
  Integer Begin, End;
};

CounterRange findUndecidedRange(const LinearForm &Form, const LinearTerm &Term,
                                Integer Threshold) {
  Integer Stride = std::abs(Term.Coefficient),
          Extent = Stride * (Term.Count - 1);
  // Computed for a positive coefficient, then mirrored if necessary.
  CounterRange Result{
      std::clamp<Integer>(ceilDiv(Threshold - (Form.getMax() - Extent), Stride),
                          0, Term.Count),
      std::clamp<Integer>(ceilDiv(Threshold - Form.getMin(), Stride), 0,
                          Term.Count)};
  return Term.Coefficient > 0
             ? Result
             : CounterRange{Term.Count - Result.End, Term.Count - Result.Begin};
}

} // namespace

std::vector<BoxBounds> Box::refinePredicate(const UndecidedPredicate &Predicate,
                                            const LinearForm &Offset,
                                            bool IsExactMode,
                                            Integer BoxBudget) const {
  auto GetWeight = [&](const LinearTerm &Term) {
    return Counters[Term.Counter].SelectsObject
               ? Integer(1) << 62
               : std::abs(Offset.getCoefficient(Term.Counter));
  };
  auto GetUndecidedRange = [&](const LinearTerm &Term) {
    return Predicate.Kind == UndecidedPredicate::Threshold
               ? findUndecidedRange(Predicate.Form, Term, Predicate.Operand)
               : CounterRange{0, Term.Count};
  };
  auto GetCost = [&](const LinearTerm &Term) {
    CounterRange Undecided = GetUndecidedRange(Term);
    return Predicate.Kind == UndecidedPredicate::Residue
               ? Predicate.Operand
               : Undecided.End - Undecided.Begin + 1;
  };

  std::span<const LinearTerm> Terms = Predicate.Form.getTerms();
  auto IsLoopCounter = [&](const LinearTerm &Term) {
    return Counters[Term.Counter].LoopId != LoopAxis::NoLoop;
  };
  if (!IsExactMode) {
    if (!Predicate.IsCheap || !std::ranges::all_of(Terms, IsLoopCounter))
      return {};
    // With one counter in the address, the others only decide whether the
    // access executes.
    if (Predicate.Kind == UndecidedPredicate::Threshold && Terms.size() > 1 &&
        std::ranges::count_if(Terms, GetWeight) < 2 &&
        std::ranges::none_of(Terms, [&](const LinearTerm &Term) {
          return GetCost(Term) <= 4 && Term.Count > 4;
        }))
      return {};
  }

  // Fixing the counter with the longest stride leaves contiguous bytes.
  const LinearTerm *BestTerm = nullptr;
  auto GetPriority = [&](const LinearTerm &Term) {
    return std::tuple(GetCost(Term) <= 2, GetWeight(Term), Term.Count);
  };
  for (const LinearTerm &Term : Terms)
    if (IsLoopCounter(Term) &&
        (IsExactMode || GetCost(Term) <= BoxBudget / 3) &&
        (!BestTerm || GetPriority(Term) > GetPriority(*BestTerm)))
      BestTerm = &Term;
  if (!BestTerm)
    return {};

  LoopAxis ParentAxis = Counters[BestTerm->Counter];
  std::vector<BoxBounds> SubBoxes;
  auto AddSubBox = [&](Integer First, Integer Step, Integer Count) {
    if (Count > 0)
      SubBoxes.push_back(getNarrowedBounds(
          {ParentAxis.LoopId, ParentAxis.First + First * ParentAxis.Step,
           ParentAxis.Step * Step, Count, ParentAxis.CountsValues}));
  };
  if (Predicate.Kind == UndecidedPredicate::Residue) {
    Integer Period =
        Predicate.Operand / std::gcd(Predicate.Operand, BestTerm->Coefficient);
    for (Integer First = 0; First < Period; ++First)
      AddSubBox(First, Period, ceilDiv(ParentAxis.Count - First, Period));
    return SubBoxes;
  }
  auto [Begin, End] = GetUndecidedRange(*BestTerm);
  if (End - Begin == ParentAxis.Count)
    Begin = End = ParentAxis.Count / 2;
  AddSubBox(0, 1, Begin);
  AddSubBox(Begin, 1, End - Begin);
  AddSubBox(End, 1, ParentAxis.Count - End);
  return SubBoxes;
}

std::vector<BoxBounds> Box::subdivide(const LinearForm &Offset,
                                      bool IsExactMode,
                                      Integer BoxBudget) const {
  if (BoxBudget <= 0)
    return {};
  for (bool UseExactMode : {false, IsExactMode})
    for (const UndecidedPredicate &Predicate : UndecidedPredicates)
      if (auto SubBoxes =
              refinePredicate(Predicate, Offset, UseExactMode, BoxBudget);
          SubBoxes.size() > 1)
        return SubBoxes;
  return {};
}

} // namespace adppg::runtime
