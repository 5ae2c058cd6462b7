// Packs non-contiguous bytes of this rank's memory into a buffer, and unpacks
// them.
#ifndef ADPPG_COHERENCE_PACKING_H
#define ADPPG_COHERENCE_PACKING_H

#include "Memory/ReplicaTable.h"

namespace adppg::runtime {

/// A sequence of strided runs of bytes, in local addresses.
class ScatterList {
public:
  ScatterList() = default;
  /// The local replicas of all bytes that \p Set labels.
  ScatterList(const ByteMap &Set, const ReplicaTable &Replicas);
  /// For rank 0, whose addresses need no translation.
  explicit ScatterList(const ByteMap &Set);

  /// Appends the local replicas of \p Bytes, which are in rank 0's addresses.
  void add(const StridedRange &Bytes, const ReplicaTable &Replicas);
  /// Removes and returns the runs of at least \p MinLength bytes.
  std::vector<StridedRange> extractLongRuns(Integer MinLength);

  Integer size() const { return ByteCount; }
  const std::vector<StridedRange> &getRuns() const { return LocalRuns; }
  void pack(std::byte *Buffer) const;
  void unpack(const std::byte *Buffer) const;
  std::vector<std::byte> packToVector() const;
  /// Replaces each pointer-sized word W with Transform(W).
  void transformWords(FunctionRef<Address(Address)> Transform) const;
  /// Translates each word from rank 0's address to the local address.
  void translatePointers(const ReplicaTable &Replicas) const;

private:
  std::vector<StridedRange> LocalRuns;
  Integer ByteCount = 0;
};

/// Saves bytes of this rank's memory, and restores them on destruction.
class SavedBytesGuard {
public:
  explicit SavedBytesGuard(const ScatterList &Locations)
      : Locations(Locations), SavedBytes(Locations.packToVector()) {}
  SavedBytesGuard(const SavedBytesGuard &) = delete;
  ~SavedBytesGuard() { Locations.unpack(SavedBytes.data()); }

  bool hasChanged() const { return Locations.packToVector() != SavedBytes; }

private:
  const ScatterList &Locations;
  std::vector<std::byte> SavedBytes;
};

/// Returns the local replicas of the bytes that \p Owners, { byte -> RankSet },
/// maps to this rank.
ScatterList findLocalBytes(const ByteMap &Owners, const ReplicaTable &Replicas);

/// Returns the words that \p Pointers, { pointer -> RankSet }, maps to this
/// rank. The result is empty on rank 0.
ScatterList findPointersToTranslate(const ByteMap &Pointers,
                                    const ReplicaTable &Replicas);

} // namespace adppg::runtime

#endif
