// Selects the process grid with the lowest estimated time. Times are in
// nanoseconds.
#ifndef ADPPG_POLICY_GRIDSELECTION_H
#define ADPPG_POLICY_GRIDSELECTION_H

#include "Machine/MachineModel.h"
#include "Planner/ProcessGrid.h"
#include "Sets/AddressSpace.h"

#include <span>

namespace adppg::runtime {

struct GridChoice {
  GridShape Shape;
  /// The time that one call saves over a one-dimensional block distribution: in
  /// computation, and in receiving halos, assuming that they change in each
  /// call.
  double ComputeTimeSaved, HaloTimeSaved;
};

/// A cheap precondition of selectGrid(). On a single node, a one-dimensional
/// distribution is best unless its blocks are uneven.
bool mayBenefitFromGrid(const MachineModel &Machine, const LoopHeader &Loop,
                        int RankCount);
/// Returns nothing unless a grid is clearly faster. \p RowSizes has the numbers
/// of ranks in a grid row that suit the topology, from 1 to the rank count.
std::optional<GridChoice>
selectGrid(const MachineModel &Machine, const AccessDescriptor &Descriptor,
           const LoopHeader &Loop, std::span<const int> RowSizes,
           double OperationCount, AddressSpace &Memory);

/// Returns the time that the busiest rank spends on \p Transfers, { byte ->
/// Route }.
double estimateTransferTime(const MachineModel &Machine,
                            const ByteMap &Transfers, int RankCount);

} // namespace adppg::runtime

#endif
