// When a staged loop runs batches, and how large they are. It cannot change the
// program's result, so it may depend on measured times.
#ifndef ADPPG_STAGING_STAGINGPOLICY_H
#define ADPPG_STAGING_STAGINGPOLICY_H

#include "Support/Clock.h"
#include "adppg/stages.h"

namespace adppg::runtime {

/// For one execution of a loop. What batches save, and a fraction of the
/// sequential time, go into a budget from which their costs are paid.
class StagingPolicy {
public:
  /// \p IsForced skips every profitability test.
  StagingPolicy(detail::StagingHistory &History, detail::StagingOptions Options,
                int MemberCount, bool IsForced)
      : History(History), Options(Options), MemberCount(MemberCount),
        IsForced(IsForced) {}

  void recordSequentialIterations(Integer Count, Nanoseconds Elapsed);
  /// The consumer used \p Count records of a batch that took \p Elapsed, and
  /// skipped kernels that had taken \p SavedTime.
  void recordBatch(Integer Count, Nanoseconds Elapsed, Nanoseconds SavedTime);
  /// Returns the iterations that later executions run unmeasured.
  int recordEnd();

  /// 0 if the next iterations are to run sequentially.
  Integer getBatchSize() const;
  /// The iterations to run sequentially before the next decision.
  int getSequentialCount() const;
  /// The consecutive iterations that a member takes at a time.
  Integer getTaskSize(Integer BatchSize) const;
  /// The CPU time after which a member gives up a batch.
  Nanoseconds getTimeout(Integer BatchSize) const;

private:
  void addWork(Integer Count, Nanoseconds Work);
  Nanoseconds getIterationTime() const;

  detail::StagingHistory &History;
  const detail::StagingOptions Options;
  const int MemberCount;
  const bool IsForced;
  /// The iterations so far, and the time that they take sequentially.
  Integer TotalCount = 0;
  Nanoseconds TotalWork = 0;
  /// The same, with the earlier ones decaying.
  Integer RecentCount = 0;
  Nanoseconds RecentWork = 0;
};

} // namespace adppg::runtime

#endif
