// The inspector's evaluation of loads from index arrays.
#include "Inspector.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace adppg::runtime {
namespace {

template <class Type, class Visitor>
void scanAsType(const StridedRange &Elements, const Visitor &Visit) {
  const char *Data = toPointer(Elements.Begin);
  if (Elements.Stride == sizeof(Type)) // Separate, so it vectorizes.
    for (Integer I = 0; I < Elements.Count; ++I)
      Visit(detail::loadUnaligned<Type>(Data + I * sizeof(Type)));
  else
    for (Integer I = 0; I < Elements.Count; ++I)
      Visit(detail::loadUnaligned<Type>(Data + I * Elements.Stride));
}

template <class Type, class Visitor>
void scanWithSignedness(const StridedRange &Elements, bool IsSigned,
                        const Visitor &Visit) {
  if (IsSigned)
    scanAsType<Type>(Elements, Visit);
  else
    scanAsType<std::make_unsigned_t<Type>>(Elements, Visit);
}

/// Calls \p Visit with each element, in its own type.
template <class Visitor>
void scanElements(const StridedRange &Elements, bool IsSigned,
                  const Visitor &Visit) {
  switch (Elements.Length) {
  case 1:
    return scanWithSignedness<std::int8_t>(Elements, IsSigned, Visit);
  case 2:
    return scanWithSignedness<std::int16_t>(Elements, IsSigned, Visit);
  case 4:
    return scanWithSignedness<std::int32_t>(Elements, IsSigned, Visit);
  default:
    // An unsigned value of 2^63 or more appears negative.
    return scanAsType<std::int64_t>(Elements, Visit);
  }
}

using ValueVisitor = FunctionRef<void(Integer First, Integer Count)>;

/// Coalesces ascending values into runs, across gaps of up to \p MaxGap values.
class RunCoalescer {
public:
  RunCoalescer(Integer MaxGap, ValueVisitor Visit)
      : MaxGap(MaxGap), Visit(Visit) {}
  RunCoalescer(const RunCoalescer &) = delete;
  ~RunCoalescer() { flushRun(); }

  void addValue(Integer Value) {
    if (Begin == End || Value > End + MaxGap) {
      flushRun();
      Begin = Value;
    }
    End = Value + 1;
  }

private:
  void flushRun() const {
    if (Begin < End)
      Visit(Begin, End - Begin);
  }

  Integer MaxGap, Begin = 0, End = 0;
  ValueVisitor Visit;
};

} // namespace

Lattice Inspector::makeLattice(const PointerTarget &Target,
                               const LinearForm &Offset, Integer Size) {
  return {Target.Pointer,
          Target.Modulus
              ? Offset.addScaled(LinearForm::makeUnknown(), Target.Modulus)
              : Offset,
          Size, Target.Object};
}

bool Inspector::fetchElements(const Lattice &Elements, bool MustBeStable) {
  ByteMap RequiredBytes = Elements.getBytes();
  if (!chargeSteps(Elements.estimateElementCount() /
                   StepBudget::IndicesPerStep))
    return false;
  if (MustBeStable && UnstableBytes.intersects(RequiredBytes))
    return false;
  if (BulkFetchedBytes.isKnownToContain(RequiredBytes.getBegin(),
                                        RequiredBytes.getEnd()))
    return true;
  // The directory's work depends on the data's location, which may depend on
  // timing.
  auto FetchBytes = [&] { Memory.fetchBytes(RequiredBytes); };
  Budget ? Budget->runUncharged(FetchBytes) : FetchBytes();
  if (RequiredBytes.getEnd() - RequiredBytes.getBegin() > MaxSmallObjectSize)
    BulkFetchedBytes.insertAll(RequiredBytes);
  LoadedBytes.addMap(std::move(RequiredBytes));
  return true;
}

LinearForm Inspector::evaluateLoad(const ExprNode &Node,
                                   BoxEvaluation &Evaluation) {
  LinearForm Offset = evaluateExpr(Node.First, Evaluation);
  if (Evaluation.isEmpty())
    return 0;
  IndexLoad Load{0, std::numeric_limits<Integer>::max(), 0,
                 Node.Operation == ExprKind::LoadSigned};
  Integer MaxValue = std::numeric_limits<Integer>::min();
  // Pointers followed for this load do not select the object of the enclosing
  // access.
  std::size_t SavedOffsetCount = Evaluation.PointerOffsets.size();
  TargetList Targets = resolveTargets(Node.Base, Offset, Evaluation);
  LinearForm Cause = Offset;
  for (; Evaluation.PointerOffsets.size() > SavedOffsetCount;
       Evaluation.PointerOffsets.pop_back())
    if (!Evaluation.PointerOffsets.back().isConstant())
      Cause = Evaluation.PointerOffsets.back();

  for (const PointerTarget &Target : Targets) {
    Lattice Elements = makeLattice(Target, Offset, Node.Second.Value);
    if (!fetchElements(Elements, /*MustBeStable=*/true))
      return Evaluation.makeUnknown(0);
    Elements.forEachElement([&](const StridedRange &Row) {
      Integer RowMin = Load.MinValue, RowMax = MaxValue;
      scanElements(Row, Load.IsSigned, [&](Integer Value) {
        RowMin = std::min(RowMin, Value);
        RowMax = std::max(RowMax, Value);
      });
      Load.MinValue = RowMin;
      MaxValue = RowMax;
      Load.ElementCount += Row.Count;
    });
    Load.Sources.push_back(Elements);
  }
  if (!Load.ElementCount || (!Load.IsSigned && Load.MinValue < 0))
    return Evaluation.makeUnknown(Cause);
  LinearForm Value = Evaluation.makeInterval(Load.MinValue, MaxValue, Cause);
  if (!Value.getTerms().empty()) {
    Load.Counter = Value.getTerms().front().Counter;
    Evaluation.Loads.push_back(std::move(Load));
  }
  return Value;
}

/// If \p Offset has a loaded term, only the values present in the index array
/// contribute.
ByteMap Inspector::computeAccessedBytes(const BoxEvaluation &Evaluation,
                                        const PointerTarget &Target,
                                        const LinearForm &Offset, Integer Size,
                                        bool MayFillGaps) const {
  auto Load =
      std::ranges::find_if(Evaluation.Loads, [&](const IndexLoad &Candidate) {
        return Offset.getCoefficient(Candidate.Counter);
      });
  if (Load == Evaluation.Loads.end() || !Offset.isBounded())
    return makeLattice(Target, Offset, Size).getBytes();

  LinearTerm LoadedTerm = *std::ranges::find(Offset.getTerms(), Load->Counter,
                                             &LinearTerm::Counter);
  LinearForm Residual = Offset - LinearForm::makeProgression(0, LoadedTerm);
  ByteMapMerger AccessedBytes;
  auto AddRun = [&](Integer First, Integer Count) {
    if (!chargeSteps(StepBudget::StepsPerPointer))
      return;
    LinearForm Run = LinearForm::makeProgression(
        First * LoadedTerm.Coefficient,
        {LoadedTerm.Coefficient, Count, LoadedTerm.Counter});
    AccessedBytes.addMap(makeLattice(Target, Residual + Run, Size).getBytes());
  };
  auto ScanValues = [&](const auto &Visit) {
    for (const Lattice &Elements : Load->Sources)
      Elements.forEachElement([&](const StridedRange &Row) {
        scanElements(Row, Load->IsSigned, Visit);
      });
  };

  if (!chargeSteps(2 * Load->ElementCount / StepBudget::IndicesPerStep))
    return {};

  // Sending a short gap is faster than skipping it.
  constexpr Integer MaxGapBytes = 32;
  Integer MinValue = Load->MinValue;
  if (RunCoalescer Coalescer(
          MayFillGaps ? MaxGapBytes / std::abs(LoadedTerm.Coefficient) : 0,
          AddRun);
      LoadedTerm.Count / 8 <= Load->ElementCount) {
    std::vector<unsigned char> IsPresent(LoadedTerm.Count);
    ScanValues([MinValue, Flags = IsPresent.data()](Integer Value) {
      Flags[Value - MinValue] = 1;
    });
    for (Integer Value = 0; Value < LoadedTerm.Count; ++Value)
      if (IsPresent[Value])
        Coalescer.addValue(Value);
  } else {
    std::vector<Integer> LoadedValues;
    ScanValues(
        [&](Integer Value) { LoadedValues.push_back(Value - MinValue); });
    std::ranges::sort(LoadedValues);
    for (Integer Value : LoadedValues)
      Coalescer.addValue(Value);
  }
  return AccessedBytes.takeResult();
}

} // namespace adppg::runtime
