// Reuses the result of a guard while its tables are unchanged. Comparing their
// bytes is many times faster than comparing their rows.
#ifndef ADPPG_GUARD_RESULTCACHE_H
#define ADPPG_GUARD_RESULTCACHE_H

#include "ObjectBounds.h"

#include <map>
#include <optional>

namespace adppg::runtime {

/// The memory on which one evaluation of a guard depends.
class MemorySnapshot {
public:
  std::vector<ObjectLookup> Lookups;

  /// Copies \p Range, of which \p LoadedSize bytes matter. The objects of
  /// Lookups must show that it is readable.
  void addBytes(Interval Range, Integer LoadedSize);
  /// False if a range was too sparse or too large to copy.
  bool isComplete() const { return IsComplete; }
  size_t getSize() const { return Bytes.size(); }
  bool isCurrent(ObjectBounds &Objects) const;

  static constexpr size_t MaxSize = size_t(1) << 28;

private:
  std::vector<Interval> Ranges;
  std::vector<char> Bytes;
  bool IsComplete = true;
};

class ResultCache {
public:
  /// The arguments of all calls that described the accesses.
  using Description = std::vector<Integer>;

  std::optional<bool> findResult(const Description &Key,
                                 ObjectBounds &Objects) const;
  void addResult(const Description &Key, MemorySnapshot Snapshot, bool Holds);

private:
  struct Entry {
    MemorySnapshot Snapshot;
    bool Holds = false;
  };
  std::map<Description, Entry> Entries;
  /// Of all snapshots that were added since Entries was empty.
  size_t AddedSize = 0;
};

} // namespace adppg::runtime

#endif
