#ifndef ADPPG_STAGING_TASKTIMEOUT_H
#define ADPPG_STAGING_TASKTIMEOUT_H

#include "Support/Clock.h"

namespace adppg::runtime {

/// During its lifetime, the calling thread's supervised tasks fail once the
/// thread has used \p Timeout of CPU time.
class TaskTimeout {
public:
  explicit TaskTimeout(Nanoseconds Timeout);
  TaskTimeout(const TaskTimeout &) = delete;
  ~TaskTimeout();

  /// False if the process may create no more timers.
  bool isArmed() const { return IsArmed; }

private:
  bool IsArmed;
};

} // namespace adppg::runtime

#endif
