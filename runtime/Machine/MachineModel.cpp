#include "MachineModel.h"

#include <algorithm>

namespace adppg::runtime {

MachineModel MachineModel::createForNetwork(double MicrosecondsPerMessage,
                                            double MicrosecondsPerByte,
                                            int PortCount, int RankCount) {
  constexpr double NanosecondsPerMicrosecond = 1000;
  MachineModel Model;
  Model.IsSingleNode = false;
  Model.PortCount = PortCount;
  Model.TimePerMessage = MicrosecondsPerMessage * NanosecondsPerMicrosecond;
  Model.TimePerLinkByte = MicrosecondsPerByte * NanosecondsPerMicrosecond;
  Model.TimePerHop = std::max(Model.TimePerHop, 2 * Model.TimePerMessage);
  // The workers take their page faults concurrently.
  Model.TimePerMigratedByte = Model.TimePerLinkByte / PortCount +
                              Model.TimePerMappedByte / (RankCount - 1);
  return Model;
}

} // namespace adppg::runtime
