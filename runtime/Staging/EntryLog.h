// The logs through which the stages of a loop pass values.
#ifndef ADPPG_STAGING_ENTRYLOG_H
#define ADPPG_STAGING_ENTRYLOG_H

#include "Support/Clock.h"

#include <span>
#include <vector>

namespace adppg::runtime {

/// Followed by Size bytes.
struct EntryHeader {
  int Id = 0; ///< Of a kernel, or of a call that the producer performs.
  int Errno = 0;
  Integer Size = 0;
  Integer OutputSize = 0; ///< The bytes at the end that are an OutputLog.
  Nanoseconds Elapsed = 0;
};

/// A sequence of entries that one thread writes. An entry is visible only when
/// it is closed, so the thread may be interrupted between any two calls.
class EntryLog {
public:
  /// A stage ends its batch at this size.
  static constexpr Integer MaxBytes = 4 << 20;

  /// Discards an entry that is still open.
  void openEntry() { End = ClosedSize + Integer(sizeof(EntryHeader)); }
  /// Extends the open entry. The result is valid until the next call.
  char *append(Integer Size);
  /// Sets the Size of \p Header.
  void closeEntry(EntryHeader Header);
  void clear() { ClosedSize = 0; }

  Integer size() const { return ClosedSize; }
  std::span<const char> getBytes(Integer Begin, Integer Limit) const {
    return {Bytes.data() + Begin, std::size_t(Limit - Begin)};
  }

private:
  std::vector<char> Bytes;
  Integer ClosedSize = 0, End = 0;
};

/// Reads the entries of each Id in order, independently of those of other Ids.
class EntryReader {
public:
  void reset(std::span<const char> NewEntries);
  /// Returns the bytes of the next entry with \p Id, or null.
  const char *readEntry(int Id, EntryHeader &Header);

private:
  std::span<const char> Entries;
  std::vector<std::size_t> Offsets; ///< Indexed by Id.
};

} // namespace adppg::runtime

#endif
