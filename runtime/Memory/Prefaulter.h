// A page fault in the shared file costs more than one in anonymous memory.
// While sequential code fills new memory, an otherwise idle core takes most of
// those faults for it. Memory that is accessed sparsely stays sparse.
#ifndef ADPPG_MEMORY_PREFAULTER_H
#define ADPPG_MEMORY_PREFAULTER_H

#include "Heap.h"

#include <map>

namespace adppg::runtime {

/// Finds the runs of allocated pages in the shared file whose end advances, and
/// populates a window after each, as the kernel reads ahead in a file.
class Prefaulter {
public:
  /// Populates a window for each run that has advanced since the last call.
  /// Returns false if the file has not grown since then.
  bool populateAhead();

private:
  /// Offsets are those in the file.
  struct PageRun {
    /// Includes what has been populated.
    Integer End = 0;
    Integer WindowBytes = 0;
  };
  void updateRun(PageRun &Run);
  /// Visits the next run at or after ScanOffset. Returns false at the end of
  /// the file.
  bool scanNextRun();

  /// The long runs, by the offset of their first page.
  std::map<Integer, PageRun> Runs;
  Integer ScanOffset = 0, AllocatedBytes = 0;
};

} // namespace adppg::runtime

#endif
