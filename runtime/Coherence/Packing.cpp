#include "Packing.h"

#include "Sets/RankSet.h"
#include "adppg/collectives.h"

namespace adppg::runtime {

namespace {

/// A FixedLength of 0 selects the run-time length, Shape.Length.
template <Integer FixedLength>
void copyFixedLength(std::byte *Destination, Integer DestinationStride,
                     const std::byte *Source, Integer SourceStride,
                     const StridedRange &Shape) {
  for (Integer Remaining = Shape.Count, Size = Shape.Length; Remaining;
       --Remaining, Destination += DestinationStride, Source += SourceStride)
    std::memcpy(Destination, Source, FixedLength ? FixedLength : Size);
}

void copyStrided(std::byte *Destination, Integer DestinationStride,
                 const std::byte *Source, Integer SourceStride,
                 const StridedRange &Shape) {
  auto *Copy = Shape.Length == 8    ? copyFixedLength<8>
               : Shape.Length == 4  ? copyFixedLength<4>
               : Shape.Length == 1  ? copyFixedLength<1>
               : Shape.Length == 16 ? copyFixedLength<16>
                                    : copyFixedLength<0>;
  Copy(Destination, DestinationStride, Source, SourceStride, Shape);
}

} // namespace

ScatterList::ScatterList(const ByteMap &Set, const ReplicaTable &Replicas) {
  Set.forEachRange(
      [&](Label, const StridedRange &Bytes) { add(Bytes, Replicas); });
}

ScatterList::ScatterList(const ByteMap &Set) : ByteCount(Set.getByteCount()) {
  Set.forEachRange(
      [&](Label, const StridedRange &Bytes) { LocalRuns.push_back(Bytes); });
}

void ScatterList::add(const StridedRange &Bytes, const ReplicaTable &Replicas) {
  Replicas.translateRuns(Bytes, LocalRuns);
  ByteCount += Bytes.getByteCount();
}

std::vector<StridedRange> ScatterList::extractLongRuns(Integer MinLength) {
  std::vector<StridedRange> LongRuns;
  std::erase_if(LocalRuns, [&](const StridedRange &Run) {
    if (Run.Length < MinLength)
      return false;
    LongRuns.push_back(Run);
    ByteCount -= Run.getByteCount();
    return true;
  });
  return LongRuns;
}

void ScatterList::pack(std::byte *Buffer) const {
  for (const StridedRange &Run : LocalRuns) {
    copyStrided(Buffer, Run.Length, toPointer<std::byte>(Run.Begin), Run.Stride,
                Run);
    Buffer += Run.getByteCount();
  }
}

void ScatterList::unpack(const std::byte *Buffer) const {
  for (const StridedRange &Run : LocalRuns) {
    copyStrided(toPointer<std::byte>(Run.Begin), Run.Stride, Buffer, Run.Length,
                Run);
    Buffer += Run.getByteCount();
  }
}

std::vector<std::byte> ScatterList::packToVector() const {
  std::vector<std::byte> Buffer(ByteCount);
  pack(Buffer.data());
  return Buffer;
}

void ScatterList::transformWords(
    FunctionRef<Address(Address)> Transform) const {
  std::vector<Address> Values(ByteCount / sizeof(Address));
  auto *Bytes = reinterpret_cast<std::byte *>(Values.data());
  pack(Bytes);
  for (Address &Value : Values)
    Value = Transform(Value);
  unpack(Bytes);
}

void ScatterList::translatePointers(const ReplicaTable &Replicas) const {
  transformWords([&](Address Word) { return Replicas.translate(Word); });
}

ScatterList findLocalBytes(const ByteMap &Owners,
                           const ReplicaTable &Replicas) {
  ScatterList LocalBytes;
  const int LocalRank = collectives::rank();
  Owners.forEachRange([&](Label OwnerLabel, const StridedRange &Bytes) {
    if (RankSet(OwnerLabel).contains(LocalRank))
      LocalBytes.add(Bytes, Replicas);
  });
  return LocalBytes;
}

ScatterList findPointersToTranslate(const ByteMap &Pointers,
                                    const ReplicaTable &Replicas) {
  return collectives::rank() ? findLocalBytes(Pointers, Replicas)
                             : ScatterList();
}

} // namespace adppg::runtime
