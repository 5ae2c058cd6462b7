#include "GridSelection.h"

#include "CostModel.h"
#include "Inspector/Inspector.h"
#include "Sets/Route.h"

#include <algorithm>

namespace adppg::runtime {
namespace {

/// A smaller speedup does not justify a distribution that differs from other
/// loops'.
constexpr double MinSpeedup = 1.1;

struct FootprintSize {
  double ReadBytes = 0, AccessedBytes = 0, RunCount = 0;
};

FootprintSize measureFootprint(const AccessDescriptor &Descriptor,
                               Inspector &FootprintInspector,
                               const IterationSet &Iterations) {
  ByteMapMerger ReadSet, AccessSet;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex)
    FootprintInspector.computeFootprint(
        AccessIndex, Iterations,
        [&](ByteMap &Accessed, const MemoryObject &, bool) {
          if (Descriptor.Accesses[AccessIndex].Kind != AccessKind::Write)
            ReadSet.addMap(Accessed);
          AccessSet.addMap(std::move(Accessed));
        });
  FootprintSize Size{double(ReadSet.takeResult().getByteCount())};
  AccessSet.takeResult().forEachRange([&](Label, const StridedRange &Bytes) {
    Size.AccessedBytes += double(Bytes.getByteCount());
    Size.RunCount += double(Bytes.Count);
  });
  return Size;
}

struct TimeEstimate {
  double ComputeTime, HaloTime;

  double getTotal() const { return ComputeTime + HaloTime; }
};

class GridEstimator {
public:
  GridEstimator(const MachineModel &Machine, const AccessDescriptor &Descriptor,
                const LoopHeader &Loop, int RankCount, double OperationCount,
                AddressSpace &Memory)
      : Machine(Machine), Descriptor(Descriptor), Loop(Loop),
        RankCount(RankCount), OperationCount(OperationCount),
        FootprintInspector(Descriptor, Loop, Memory),
        LoopFootprint(measureFootprint(Descriptor, FootprintInspector,
                                       makeChunk(0, Loop.TripCount))) {}

  TimeEstimate estimateTime(const ProcessGrid &Layout) {
    // Rank 0 has the most work, and an interior rank the most neighbours.
    int RowCount = RankCount / Layout.getRanksPerRow();
    int InteriorRank = int(std::min<Integer>(RowCount, Loop.TripCount) / 2);
    int NeighbourCount = std::min(RowCount - 1, 2);
    for (int Side : Layout.getShape()) {
      InteriorRank = InteriorRank * Side + Side / 2;
      NeighbourCount += std::min(Side - 1, 2);
    }
    FootprintInspector.restrictInnerLoops(Layout.getInnerBounds(InteriorRank));
    FootprintSize RankFootprint = measureFootprint(
        Descriptor, FootprintInspector,
        Layout.getOuterIterations(Loop, InteriorRank, RankCount));
    double WorkFraction = getWorkFraction(Layout, InteriorRank);
    double HaloBytes = std::max(
        0.0, RankFootprint.ReadBytes - LoopFootprint.ReadBytes * WorkFraction);
    return {CostModel(Machine, RankCount)
                        .addMemoryStalls(OperationCount * WorkFraction,
                                         Integer(RankFootprint.AccessedBytes)) *
                    (getWorkFraction(Layout, 0) / WorkFraction) *
                    Machine.TimePerOperation +
                RankFootprint.RunCount * Machine.TimePerRun,
            HaloBytes < 1
                ? 0
                : NeighbourCount * Machine.TimePerMessage / Machine.PortCount +
                      HaloBytes * Machine.TimePerLinkByte /
                          std::min(NeighbourCount, Machine.PortCount)};
  }

private:
  double getWorkFraction(const ProcessGrid &Layout, int Rank) const {
    return double(countIterations(
               Layout.getOuterIterations(Loop, Rank, RankCount))) /
           double(Loop.TripCount) * Layout.getWorkFraction(Rank);
  }

  const MachineModel &Machine;
  const AccessDescriptor &Descriptor;
  const LoopHeader &Loop;
  const int RankCount;
  const double OperationCount;
  Inspector FootprintInspector;
  const FootprintSize LoopFootprint;
};

} // namespace

bool mayBenefitFromGrid(const MachineModel &Machine, const LoopHeader &Loop,
                        int RankCount) {
  return (!Machine.IsSingleNode && RankCount >= 4) ||
         double(ceilDiv(Loop.TripCount, RankCount) * RankCount) >
             MinSpeedup * double(Loop.TripCount);
}

std::optional<GridChoice>
selectGrid(const MachineModel &Machine, const AccessDescriptor &Descriptor,
           const LoopHeader &Loop, std::span<const int> RowSizes,
           double OperationCount, AddressSpace &Memory) {
  int RankCount = RowSizes.back();
  GridEstimator Estimator(Machine, Descriptor, Loop, RankCount, OperationCount,
                          Memory);
  const TimeEstimate BlockEstimate = Estimator.estimateTime(ProcessGrid());
  double BestTime = BlockEstimate.getTotal() / MinSpeedup;
  std::optional<GridChoice> BestChoice;
  for (int RowSize : RowSizes)
    for (int InnermostSide : RowSizes) {
      if (RowSize == 1 || RowSize % InnermostSide ||
          RankCount / RowSize > Loop.TripCount)
        continue;
      std::optional<ProcessGrid> Layout = ProcessGrid::create(
          Descriptor, {RowSize / InnermostSide, InnermostSide});
      if (!Layout)
        continue;
      if (TimeEstimate GridEstimate = Estimator.estimateTime(*Layout);
          GridEstimate.getTotal() < BestTime) {
        BestTime = GridEstimate.getTotal();
        BestChoice = {Layout->getShape(),
                      BlockEstimate.ComputeTime - GridEstimate.ComputeTime,
                      BlockEstimate.HaloTime - GridEstimate.HaloTime};
      }
    }
  return BestChoice;
}

double estimateTransferTime(const MachineModel &Machine,
                            const ByteMap &Transfers, int RankCount) {
  double TimePerByte = Machine.TimePerLinkByte / Machine.PortCount,
         TotalReceiveTime = 0;
  std::vector<double> SendTimes(RankCount);
  Transfers.forEachRange([&](Label RouteLabel, const StridedRange &Bytes) {
    auto [Source, Destinations] = Route::fromLabel(RouteLabel);
    auto ByteCount = double(Bytes.getByteCount());
    // A broadcast is forwarded by its receivers.
    SendTimes[Source] +=
        ByteCount * TimePerByte *
        (Destinations.size() == RankCount - 1 ? 1 : Destinations.size());
    if (Bytes.Count > 1)
      SendTimes[Source] += ByteCount * Machine.TimePerPackedByte +
                           double(Bytes.Count) * Machine.TimePerRun;
    TotalReceiveTime += ByteCount * TimePerByte * Destinations.size();
  });
  return std::max(std::ranges::max(SendTimes),
                  TotalReceiveTime / (RankCount - 1));
}

} // namespace adppg::runtime
