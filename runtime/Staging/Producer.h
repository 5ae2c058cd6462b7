// The stage that predicts a batch of iterations, and then undoes its effects.
#ifndef ADPPG_STAGING_PRODUCER_H
#define ADPPG_STAGING_PRODUCER_H

#include "EntryLog.h"
#include "adppg/stages.h"

#include <array>
#include <cstdio>
#include <optional>

namespace adppg::detail {

class Producer {
public:
  /// Logs up to \p MaxCount records. If the slice faults or takes \p Timeout,
  /// the records so far remain.
  void produceRecords(const Batch &Stages, Integer MaxCount,
                      runtime::Nanoseconds Timeout);
  Integer getRecordCount() const { return std::ssize(RecordOffsets); }
  std::span<const char> getEntries(Integer Record) const;

  // For the functions of adppg/stages.h.
  const char *getInitialState() const { return InitialState; }
  bool beginRecord();
  char *appendEntry(int Id, Integer Size);
  void preserveBytes(void *Address, Integer Size);
  void preserveGenerators();
  std::FILE *peekStream(std::FILE *Source);

private:
  struct SavedBytes {
    void *Address;
    std::vector<char> Bytes;
  };
  struct PeekedStream {
    std::FILE *Source, *Stream;
  };

  void restoreState();

  const char *InitialState = nullptr;
  Integer MaxRecordCount = 0;
  runtime::EntryLog Log;
  std::vector<Integer> RecordOffsets;
  std::vector<SavedBytes> SavedObjects;
  /// Set if the generators are preserved; that of random() is a saved object.
  std::optional<std::array<unsigned short, 3>> Rand48State;
  std::vector<PeekedStream> Streams;
};

} // namespace adppg::detail

#endif
