// The receiver of the calls in adppg/access_log.h.
#ifndef ADPPG_TEAM_ACCESSLOGGER_H
#define ADPPG_TEAM_ACCESSLOGGER_H

#include "Support/Address.h"

namespace adppg::runtime {

class AccessLogger {
public:
  /// Makes this the calling thread's logger, with no shadow bytes.
  void startLogging();
  static void stopLogging();

  /// These may abandon the loop body by throwTermination().
  virtual void logAccess(Address Begin, Integer Size, bool IsWrite) = 0;
  virtual void checkProgress() {}

  virtual void logIterationStart() {}

protected:
  ~AccessLogger() = default;
};

} // namespace adppg::runtime

#endif
