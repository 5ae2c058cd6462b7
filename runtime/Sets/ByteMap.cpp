#include "ByteMap.h"

#include <algorithm>
#include <numeric>

namespace adppg::runtime {

/// At least two segments, which cover [0, period).
struct LabelPattern {
  ShortVector<LabelSegment> Segments;

  Integer getPeriod() const { return Segments.back().End; }
};

static bool haveSameLabels(const LabelSegment &Left,
                           const LabelSegment &Right) {
  return Left.Value == Right.Value &&
         (Left.Pattern == Right.Pattern ||
          (Left.Pattern && Right.Pattern &&
           Left.Pattern->Segments == Right.Pattern->Segments));
}

bool LabelSegment::operator==(const LabelSegment &Other) const {
  return End == Other.End && haveSameLabels(*this, Other);
}

namespace {

using SegmentList = ShortVector<LabelSegment>;

const LabelSegment UnlabelledSegment{ByteMap::AddressLimit};

Integer ProducedSegmentCount = 0;

Integer getSegmentPeriod(const LabelSegment &Segment) {
  return Segment.Pattern ? Segment.Pattern->getPeriod() : 1;
}

/// The segment that contains \p Byte, or the end iterator.
SegmentList::const_iterator findSegment(const SegmentList &Segments,
                                        Address Byte) {
  return std::ranges::upper_bound(Segments, Byte, {}, &LabelSegment::End);
}

/// Whether \p Segment, extended in both directions, has label \p Value on all
/// of [Begin, End).
bool extendsWithLabel(const LabelSegment &Segment, Address Begin, Address End,
                      Label Value) {
  if (!Segment.Pattern)
    return Segment.Value == Value;
  Integer Period = Segment.Pattern->getPeriod(), Length = End - Begin;
  if (Length >= Period)
    return false;
  Integer BeginOffset = floorMod(Begin, Period),
          EndOffset = BeginOffset + Length;
  if (EndOffset > Period)
    return extendsWithLabel(Segment, BeginOffset, Period, Value) &&
           extendsWithLabel(Segment, 0, EndOffset - Period, Value);
  const LabelSegment &InnerSegment =
      *findSegment(Segment.Pattern->Segments, BeginOffset);
  return EndOffset <= InnerSegment.End &&
         extendsWithLabel(InnerSegment, BeginOffset, EndOffset, Value);
}

/// Appends segments, coalescing neighbours where one extends the other.
class SegmentBuilder {
public:
  explicit SegmentBuilder(Address Start) : Start(Start) {
    Segments.reserve(PoolAllocator<LabelSegment>::BlockCapacity);
  }

  void appendSegment(LabelSegment Segment) {
    ++ProducedSegmentCount;
    if (Segment.Pattern)
      while (!Segments.empty() && !Segments.back().Pattern &&
             extendsWithLabel(Segment, getLastBegin(), Segments.back().End,
                              Segments.back().Value))
        Segments.pop_back();
    if (!Segments.empty() &&
        (Segment.Pattern
             ? haveSameLabels(Segments.back(), Segment)
             : extendsWithLabel(Segments.back(), Segments.back().End,
                                Segment.End, Segment.Value)))
      Segments.back().End = Segment.End;
    else
      Segments.push_back(std::move(Segment));
  }

  /// Appends repetitions of \p PeriodSegments, which start at 0, up to \p End.
  void appendPeriodic(Address End, SegmentList PeriodSegments) {
    LabelSegment &First = PeriodSegments.front();
    if (PeriodSegments.size() == 1 && First.End % getSegmentPeriod(First) == 0)
      appendSegment({End, First.Value, std::move(First.Pattern)});
    else
      appendSegment({End, 0,
                     std::make_shared<LabelPattern>(
                         LabelPattern{std::move(PeriodSegments)})});
  }

  SegmentList Segments;

private:
  Address getLastBegin() const {
    return Segments.size() > 1 ? Segments[Segments.size() - 2].End : Start;
  }

  Address Start;
};

/// A segment extended in both directions and translated by \p Shift bytes.
struct SegmentView {
  const LabelSegment &Segment;
  Integer Shift = 0;
};

/// Visits the slices of a periodic segment's pattern within [Begin, End).
template <class Visitor>
void unrollPattern(SegmentView View, Address Begin, Address End,
                   const Visitor &Visit) {
  const LabelPattern &Pattern = *View.Segment.Pattern;
  Address Origin = Begin - floorMod(Begin - View.Shift, Pattern.getPeriod());
  auto InnerSegment = findSegment(Pattern.Segments, Begin - Origin);
  while (Begin < End) {
    Address SliceEnd = std::min(End, Origin + InnerSegment->End);
    Visit(SegmentView{*InnerSegment, Origin}, Begin, SliceEnd);
    Begin = SliceEnd;
    if (++InnerSegment == Pattern.Segments.end()) {
      InnerSegment = Pattern.Segments.begin();
      Origin += Pattern.getPeriod();
    }
  }
}

/// Appends Combiner(Left, Right) over [Begin, End).
template <class CombinerType>
void combineSegments(SegmentView Left, SegmentView Right, Address Begin,
                     Address End, const CombinerType &Combiner,
                     SegmentBuilder &Builder) {
  if (!Left.Segment.Pattern && !Right.Segment.Pattern)
    return Builder.appendSegment(
        {End, Combiner(Left.Segment.Value, Right.Segment.Value)});

  Integer LeftPeriod = getSegmentPeriod(Left.Segment),
          RightPeriod = getSegmentPeriod(Right.Segment);
  auto UnrollLongerPeriod = [&](Address SubrangeBegin, Address SubrangeEnd,
                                SegmentBuilder &Destination) {
    bool IsLeftLonger = LeftPeriod >= RightPeriod;
    unrollPattern(
        IsLeftLonger ? Left : Right, SubrangeBegin, SubrangeEnd,
        [&](SegmentView InnerView, Address SliceBegin, Address SliceEnd) {
          combineSegments(IsLeftLonger ? InnerView : Left,
                          IsLeftLonger ? Right : InnerView, SliceBegin,
                          SliceEnd, Combiner, Destination);
        });
  };
  Wide CommonPeriod =
      LeftPeriod == RightPeriod || LeftPeriod == 1 || RightPeriod == 1
          ? std::max(LeftPeriod, RightPeriod)
          : Wide(LeftPeriod / std::gcd(LeftPeriod, RightPeriod)) * RightPeriod;
  if (2 * CommonPeriod > End - Begin)
    return UnrollLongerPeriod(Begin, End, Builder);
  SegmentBuilder PeriodBuilder(0);
  UnrollLongerPeriod(0, Integer(CommonPeriod), PeriodBuilder);
  Builder.appendPeriodic(End, std::move(PeriodBuilder.Segments));
}

/// Visits the slices of the segments of \p Map within [Begin, End).
template <class Visitor>
void forEachSlice(const SegmentList &Map, Address Begin, Address End,
                  const Visitor &Visit) {
  for (auto Iterator = findSegment(Map, Begin); Begin < End;) {
    const LabelSegment &Segment =
        Iterator == Map.end() ? UnlabelledSegment : *Iterator++;
    Address SliceEnd = std::min(End, Segment.End);
    Visit(Segment, Begin, SliceEnd);
    Begin = SliceEnd;
  }
}

/// Appends [Begin, End) of \p Map, translated by \p Shift bytes.
void copyRange(const SegmentList &Map, Address Begin, Address End,
               Integer Shift, SegmentBuilder &Builder) {
  forEachSlice(
      Map, Begin, End,
      [&](const LabelSegment &Segment, Address SubrangeBegin,
          Address SubrangeEnd) {
        Integer Period = getSegmentPeriod(Segment);
        if (!Segment.Pattern ||
            (Shift % Period == 0 && SubrangeEnd - SubrangeBegin >= 2 * Period))
          Builder.appendSegment(
              {SubrangeEnd + Shift, Segment.Value, Segment.Pattern});
        else
          combineSegments(
              {Segment, Shift}, {UnlabelledSegment}, SubrangeBegin + Shift,
              SubrangeEnd + Shift, [](Label Value, Label) { return Value; },
              Builder);
      });
}

bool isUnlabelled(const LabelSegment &Segment) {
  return !Segment.Pattern && !Segment.Value;
}

/// Appends Combiner(Map, Mask) over [Begin, End). Labels outside \p Mask are
/// copied if \p KeepsUnmasked, and otherwise dropped without being read.
void combineMaps(const SegmentList &Map, const SegmentList &Mask, Address Begin,
                 Address End, ByteMap::LabelCombiner Combiner,
                 bool KeepsUnmasked, SegmentBuilder &Builder) {
  auto CombineLabels = [&](Label OldLabel, Label MaskLabel) {
    return MaskLabel       ? Combiner(OldLabel, MaskLabel)
           : KeepsUnmasked ? OldLabel
                           : 0;
  };
  forEachSlice(Mask, Begin, End,
               [&](const LabelSegment &Right, Address SubrangeBegin,
                   Address SubrangeEnd) {
                 if (!isUnlabelled(Right))
                   forEachSlice(Map, SubrangeBegin, SubrangeEnd,
                                [&](const LabelSegment &Left,
                                    Address SliceBegin, Address SliceEnd) {
                                  combineSegments({Left}, {Right}, SliceBegin,
                                                  SliceEnd, CombineLabels,
                                                  Builder);
                                });
                 else if (KeepsUnmasked)
                   copyRange(Map, SubrangeBegin, SubrangeEnd, 0, Builder);
                 else
                   Builder.appendSegment({SubrangeEnd});
               });
}

using RangeVisitor = FunctionRef<void(Label, const StridedRange &)>;

void visitRanges(SegmentView View, Address Begin, Address End,
                 RangeVisitor Visit) {
  if (!View.Segment.Pattern) {
    if (View.Segment.Value)
      Visit(View.Segment.Value, {Begin, End - Begin});
    return;
  }
  auto VisitSlice = [&](SegmentView InnerView, Address SliceBegin,
                        Address SliceEnd) {
    visitRanges(InnerView, SliceBegin, SliceEnd, Visit);
  };
  // Start the periods at a label change, so that no run is split.
  const SegmentList &PatternSegments = View.Segment.Pattern->Segments;
  Integer Period = View.Segment.Pattern->getPeriod();
  Address FirstBoundary = std::min(
      End, Begin + floorMod(View.Shift + PatternSegments.front().End - Begin,
                            Period));
  Integer PeriodCount = (End - FirstBoundary) / Period;
  unrollPattern(View, Begin, FirstBoundary, VisitSlice);
  if (PeriodCount) {
    StridedRange CurrentRange{FirstBoundary, 0, Period, PeriodCount};
    Label CurrentLabel = 0;
    auto FlushRange = [&](Address Boundary, Label NextLabel) {
      CurrentRange.Length = Boundary - CurrentRange.Begin;
      if (CurrentLabel)
        Visit(CurrentLabel, CurrentRange);
      CurrentRange.Begin = Boundary;
      CurrentLabel = NextLabel;
    };
    unrollPattern(
        View, FirstBoundary, FirstBoundary + Period,
        [&](SegmentView Slice, Address SliceBegin, Address SliceEnd) {
          if (Slice.Segment.Value != CurrentLabel)
            FlushRange(SliceBegin, Slice.Segment.Value);
          for (Integer I = 0; Slice.Segment.Pattern && I < PeriodCount; ++I)
            visitRanges({Slice.Segment, Slice.Shift + I * Period},
                        SliceBegin + I * Period, SliceEnd + I * Period, Visit);
        });
    FlushRange(FirstBoundary + Period, 0);
  }
  unrollPattern(View, FirstBoundary + PeriodCount * Period, End, VisitSlice);
}

void writeSegments(const SegmentList &Segments, ByteWriter &Writer) {
  Writer.writeValue(Segments.size());
  for (const LabelSegment &Segment : Segments) {
    Writer.writeValue(Segment.End);
    // No combiner produces the all-ones label.
    Writer.writeValue(Segment.Pattern ? ~Label() : Segment.Value);
    if (Segment.Pattern)
      writeSegments(Segment.Pattern->Segments, Writer);
  }
}

SegmentList readSegments(ByteReader &Reader) {
  SegmentList Segments(Reader.readValue<std::size_t>());
  for (LabelSegment &Segment : Segments) {
    Segment.End = Reader.readValue<Address>();
    if (auto Value = Reader.readValue<Label>(); Value != ~Label())
      Segment.Value = Value;
    else
      Segment.Pattern =
          std::make_shared<LabelPattern>(LabelPattern{readSegments(Reader)});
  }
  return Segments;
}

void replaceLabels(SegmentList &Map, Label Value) {
  for (LabelSegment &Segment : Map)
    if (Segment.Pattern) {
      auto Copy = std::make_shared<LabelPattern>(*Segment.Pattern);
      replaceLabels(Copy->Segments, Value);
      Segment.Pattern = std::move(Copy);
    } else if (Segment.Value) {
      Segment.Value = Value;
    }
}

void trimUnlabelled(SegmentList &Map) {
  while (!Map.empty() && isUnlabelled(Map.back()))
    Map.pop_back();
}

} // namespace

ByteMap::ByteMap(Address Begin, Address End, Label Value) {
  if (Begin < End && Value)
    Segments = {{Begin}, {End, Value}};
}

ByteMap::ByteMap(ShortVector<LabelSegment> InitialSegments)
    : Segments(std::move(InitialSegments)) {
  trimUnlabelled(Segments);
}

Integer ByteMap::getProducedSegmentCount() { return ProducedSegmentCount; }

void ByteMap::updateLabels(const ByteMap &Mask, LabelCombiner Combiner) {
  if (Mask.empty())
    return;
  // Include one more segment on each side, which may coalesce with the new
  // ones.
  auto FirstSegment = findSegment(Segments, Mask.getBegin() - 1);
  auto EndSegment = findSegment(Segments, Mask.getEnd());
  FirstSegment -= FirstSegment != Segments.begin();
  EndSegment += EndSegment != Segments.end();
  Address Begin =
      FirstSegment == Segments.begin() ? -AddressLimit : FirstSegment[-1].End;
  Address End =
      empty() ? Mask.getEnd() : std::max(EndSegment[-1].End, Mask.getEnd());

  SegmentBuilder Builder(Begin);
  combineMaps(Segments, Mask.Segments, Begin, End, Combiner,
              /*KeepsUnmasked=*/true, Builder);
  if (FirstSegment == Segments.begin() && EndSegment == Segments.end())
    Segments = std::move(Builder.Segments);
  else
    Segments.insert(Segments.erase(FirstSegment, EndSegment),
                    std::move_iterator(Builder.Segments.begin()),
                    std::move_iterator(Builder.Segments.end()));
  trimUnlabelled(Segments);
}

ByteMap ByteMap::selectLabels(const ByteMap &Mask,
                              LabelCombiner Combiner) const {
  if (Mask.empty())
    return {};
  SegmentBuilder Builder(-AddressLimit);
  combineMaps(Segments, Mask.Segments, -AddressLimit, Mask.getEnd(), Combiner,
              /*KeepsUnmasked=*/false, Builder);
  return ByteMap(std::move(Builder.Segments));
}

ByteMap ByteMap::withLabel(Label Value) && {
  replaceLabels(Segments, Value);
  return std::move(*this);
}

void ByteMap::insertAll(const ByteMap &Other) {
  if (empty())
    *this = Other;
  else
    updateLabels(Other, [](Label, Label NewLabel) { return NewLabel; });
}

bool ByteMap::tryAppendRange(const ByteMap &Range) {
  if (empty() || Range.Segments.size() != 2 || getEnd() >= Range.getBegin() ||
      Segments.back().Pattern || Range.Segments.back().Pattern)
    return false;
  Segments.insert(Segments.end(), Range.Segments.begin(), Range.Segments.end());
  ProducedSegmentCount += 2;
  return true;
}

void ByteMap::removeAll(const ByteMap &Other) {
  if (!empty())
    updateLabels(Other, [](Label, Label) { return 0; });
}

ByteMap ByteMap::getIntersection(const ByteMap &Other) const {
  if (empty() || getEnd() <= Other.getBegin() || Other.getEnd() <= getBegin())
    return {};
  return selectLabels(Other, [](Label Value, Label) { return Value; });
}

bool ByteMap::isKnownToContain(Address Begin, Address End) const {
  auto Segment = findSegment(Segments, Begin);
  return Segment != Segments.end() && End <= Segment->End &&
         extendsWithLabel(*Segment, Begin, End, 1);
}

bool ByteMap::intersects(const ByteMap &Other) const {
  return (getSegmentCount() < Other.getSegmentCount()
              ? Other.getIntersection(*this)
              : getIntersection(Other))
      .getSegmentCount();
}

ByteMap ByteMap::clipToRange(Address Begin, Address End) const {
  return getIntersection({Begin, End});
}

ByteMap ByteMap::shiftBy(Integer Distance) const {
  if (empty())
    return {};
  SegmentBuilder Builder(-AddressLimit);
  Builder.appendSegment({getBegin() + Distance});
  copyRange(Segments, getBegin(), getEnd(), Distance, Builder);
  return ByteMap(std::move(Builder.Segments));
}

ByteMap ByteMap::repeatWithStride(Integer Stride, Integer Count) const {
  if (empty() || Count <= 1)
    return Count == 1 ? *this : ByteMap();
  Address RepeatedEnd = getEnd() + (Count - 1) * Stride;
  Integer Span = getEnd() - getBegin();
  if (Span >= Stride && Segments.size() == 2 && !Segments.back().Pattern)
    return {getBegin(), RepeatedEnd, Segments.back().Value};

  if (Span > Stride) {
    // The copies interleave.
    ByteMap Result = repeatWithStride(Stride, Count - Count / 2);
    Result.insertAll(Result.shiftBy(Count / 2 * Stride));
    return Result;
  }

  Address Origin = getBegin() - floorMod(getBegin(), Stride);
  SegmentBuilder PeriodBuilder(0);
  copyRange(Segments, Origin + Stride, getBegin() + Stride, -Origin - Stride,
            PeriodBuilder);
  copyRange(Segments, getBegin(), Origin + Stride, -Origin, PeriodBuilder);
  SegmentBuilder UnboundedBuilder(-AddressLimit), Builder(-AddressLimit);
  UnboundedBuilder.appendPeriodic(AddressLimit,
                                  std::move(PeriodBuilder.Segments));
  Builder.appendSegment({getBegin()});
  copyRange(UnboundedBuilder.Segments, getBegin(), RepeatedEnd, 0, Builder);
  return ByteMap(std::move(Builder.Segments));
}

void ByteMap::forEachRange(
    FunctionRef<void(Label, const StridedRange &)> Visit) const {
  for (std::size_t I = 1; I < Segments.size(); ++I)
    visitRanges({Segments[I]}, Segments[I - 1].End, Segments[I].End, Visit);
}

Integer ByteMap::getByteCount() const {
  Integer ByteCount = 0;
  forEachRange([&](Label, const StridedRange &ByteRange) {
    ByteCount += ByteRange.getByteCount();
  });
  return ByteCount;
}

void ByteMap::serialize(ByteWriter &Writer) const {
  writeSegments(Segments, Writer);
}

ByteMap ByteMap::deserialize(ByteReader &Reader) {
  return ByteMap(readSegments(Reader));
}

void ByteMapMerger::mergeLastTwo() {
  ByteMap LastMap = std::move(PendingMaps.back());
  PendingMaps.pop_back();
  PendingMaps.back().updateLabels(LastMap, Combiner);
}

void ByteMapMerger::addMap(ByteMap Map) {
  if (Map.empty())
    return;
  PendingMaps.reserve(PoolAllocator<ByteMap>::BlockCapacity);
  if (PendingMaps.empty() || PendingMaps.back().getEnd() > Map.getBegin())
    PendingMaps.push_back(std::move(Map));
  else if (!PendingMaps.back().tryAppendRange(Map))
    PendingMaps.back().updateLabels(Map, Combiner);
  while (PendingMaps.size() > 1 &&
         PendingMaps[PendingMaps.size() - 2].getSegmentCount() <=
             2 * PendingMaps.back().getSegmentCount())
    mergeLastTwo();
}

ByteMap ByteMapMerger::takeResult() {
  while (PendingMaps.size() > 1)
    mergeLastTwo();
  ByteMap Result =
      PendingMaps.empty() ? ByteMap() : std::move(PendingMaps.back());
  PendingMaps.clear();
  return Result;
}

} // namespace adppg::runtime
