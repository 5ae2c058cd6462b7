// A map from byte addresses to labels, stored as constant or periodic segments.
// A cyclic partition, a column, a field of an array of structs and the interior
// of a grid all take constant space.
#ifndef ADPPG_SETS_BYTEMAP_H
#define ADPPG_SETS_BYTEMAP_H

#include "Support/Address.h"
#include "Support/FunctionRef.h"
#include "Support/IntegerMath.h"
#include "Support/PoolAllocator.h"
#include "Support/Serialization.h"

#include <cstdint>
#include <memory>

namespace adppg::runtime {

/// All but finitely many bytes have label 0. A set labels its members 1.
using Label = std::uint64_t;

/// \p Count runs of \p Length bytes whose starts are \p Stride bytes apart.
struct StridedRange {
  Address Begin;
  Integer Length, Stride = 0, Count = 1;

  Address getEnd() const { return Begin + (Count - 1) * Stride + Length; }
  Integer getByteCount() const { return Length * Count; }
};

struct LabelPattern;

/// An address range that starts at the End of the previous segment.
struct LabelSegment {
  Address End;
  Label Value = 0;
  /// If set, the label of address X is the pattern's label at X modulo its
  /// period.
  std::shared_ptr<const LabelPattern> Pattern;

  bool operator==(const LabelSegment &Other) const;
};

class ByteMap {
public:
  /// Labelled addresses lie strictly between -AddressLimit and AddressLimit.
  static constexpr Address AddressLimit = Address(1) << 61;
  /// Computes a byte's new label from its labels in two maps. Called only where
  /// the second label is nonzero, and an unspecified number of times.
  using LabelCombiner = FunctionRef<Label(Label, Label)>;

  ByteMap() = default;
  ByteMap(Address Begin, Address End, Label Value = 1);
  /// The first segment must be unlabelled, and adjacent segments must differ.
  explicit ByteMap(ShortVector<LabelSegment> InitialSegments);

  bool empty() const { return Segments.empty(); }
  /// Bounds on the labelled addresses, tight to within one period.
  Address getBegin() const { return empty() ? 0 : Segments.front().End; }
  Address getEnd() const { return empty() ? 0 : Segments.back().End; }
  /// A measure of the cost of operations on the map.
  std::size_t getSegmentCount() const { return Segments.size(); }
  /// The number of segments that the operations on all maps have produced so
  /// far: a measure of their time.
  static Integer getProducedSegmentCount();
  /// Equal maps may compare unequal if they were built in different ways.
  bool operator==(const ByteMap &) const = default;

  /// Sets each byte labelled in \p Mask to Combiner(its label, Mask's label).
  void updateLabels(const ByteMap &Mask, LabelCombiner Combiner);
  /// Like updateLabels, but returns a new map that is 0 outside \p Mask.
  ByteMap selectLabels(const ByteMap &Mask, LabelCombiner Combiner) const;
  /// Replaces the label of a set, or of any single-label map, with \p Value.
  ByteMap withLabel(Label Value) &&;
  ByteMap withLabel(Label Value) const & {
    return ByteMap(*this).withLabel(Value);
  }

  /// Copies the nonzero labels of \p Other into this map.
  void insertAll(const ByteMap &Other);
  /// Like insertAll(), in constant time, if \p Range is one range after a gap
  /// and no period can include it. Otherwise returns false.
  bool tryAppendRange(const ByteMap &Range);
  void removeAll(const ByteMap &Other);
  /// This map restricted to the bytes labelled in \p Other.
  ByteMap getIntersection(const ByteMap &Other) const;
  /// True only if this set contains all of [Begin, End). May return a false
  /// negative.
  bool isKnownToContain(Address Begin, Address End) const;
  bool intersects(const ByteMap &Other) const;
  ByteMap clipToRange(Address Begin, Address End) const;
  ByteMap shiftBy(Integer Distance) const;
  /// The union of \p Count copies, each \p Stride > 0 bytes after the previous
  /// one.
  ByteMap repeatWithStride(Integer Stride, Integer Count) const;

  /// Visits each labelled byte once, in an order determined by the segments.
  void forEachRange(FunctionRef<void(Label, const StridedRange &)> Visit) const;
  /// The number of labelled bytes.
  Integer getByteCount() const;

  void serialize(ByteWriter &Writer) const;
  static ByteMap deserialize(ByteReader &Reader);

private:
  /// If not empty, the first segment is unlabelled and the last is labelled.
  ShortVector<LabelSegment> Segments;
};

/// Merges many maps in near-linear time, in any input order.
class ByteMapMerger {
public:
  /// \p Combiner must be associative, and commutative on the labels that can
  /// overlap.
  explicit ByteMapMerger(Label (*Combiner)(Label, Label) =
                             [](Label Left, Label Right) {
                               return Left | Right;
                             })
      : Combiner(Combiner) {}

  void addMap(ByteMap Map);
  ByteMap takeResult();

private:
  void mergeLastTwo();

  Label (*Combiner)(Label, Label);
  /// Each map has more than twice as many segments as the next.
  ShortVector<ByteMap> PendingMaps;
};

} // namespace adppg::runtime

#endif
