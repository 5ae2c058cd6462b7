#include "Pipelining.h"

#include "LoopPlan.h"
#include "Sets/Route.h"

#include <cmath>
#include <cstdlib>
#include <set>
#include <tuple>

namespace adppg::runtime {
namespace {

/// With fewer tiles, the ranks would be idle most of the time.
constexpr Integer MinTileCount = 4;
/// A tile interleaves its rows, so their chains of dependent operations
/// overlap.
constexpr double InterleavingSpeedup = 2.5;
/// The cells that fit in a core's private cache, at one double each.
constexpr double MaxCachedCellCount =
    double(MachineModel::PrivateCacheBytes) / sizeof(double);

/// Returns the indices of the accesses that touch written bytes. Returns
/// nullopt if an access is not a plain read, write or update, or conflicts with
/// a scalar.
std::optional<std::vector<std::size_t>>
findDependentAccesses(const AccessDescriptor &Descriptor,
                      const LoopHeader &Loop, const LoopPlan &Plan,
                      AddressSpace &Memory) {
  Inspector AccessInspector(Descriptor, Loop, Memory, Plan.AnalysisEffort,
                            Plan.UnstableBytes);
  std::vector<std::size_t> DependentAccesses;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex) {
    AccessKind Kind = Descriptor.Accesses[AccessIndex].Kind;
    bool TouchesWrites = false;
    bool IsUnsupported = Kind != AccessKind::Read &&
                         Kind != AccessKind::Write &&
                         Kind != AccessKind::Update;
    AccessInspector.computeFootprint(
        AccessIndex, makeChunk(0, Loop.TripCount),
        [&](ByteMap &Set, const MemoryObject &, bool) {
          TouchesWrites = TouchesWrites || Plan.Writers.intersects(Set);
          for (const ScalarVariable &Variable : Descriptor.Scalars)
            IsUnsupported |=
                (Variable.IsAssigned || Kind != AccessKind::Read) &&
                Set.intersects(
                    {Variable.Begin, Variable.Begin + Variable.Size});
        });
    if (IsUnsupported)
      return std::nullopt;
    if (TouchesWrites)
      DependentAccesses.push_back(AccessIndex);
  }
  return DependentAccesses;
}

/// Returns the maximum of EarlierColumn - LaterColumn over the columns in which
/// \p Earlier and \p Later may touch the same byte, or nullopt if there are
/// none.
std::optional<Integer> findMaxColumnDistance(RowAccess Earlier,
                                             RowAccess Later) {
  // The slope of a single-column access is arbitrary, so adopt the other's.
  for (auto [Adjusted, Other] :
       {std::pair(&Earlier, &Later), {&Later, &Earlier}})
    if (Adjusted->Columns.size() == 1) {
      Integer Shift =
          (Adjusted->Slope - Other->Slope) * Adjusted->Columns.First;
      Adjusted->Begin += Shift;
      Adjusted->End += Shift;
      Adjusted->Slope = Other->Slope;
    }
  if (Earlier.getUpperBound() <= Later.getLowerBound() ||
      Later.getUpperBound() <= Earlier.getLowerBound())
    return std::nullopt;
  ColumnRange Distances{Earlier.Columns.First - Later.Columns.Last,
                        Earlier.Columns.Last - Later.Columns.First};
  if (Integer Slope = Earlier.Slope; Slope && Slope == Later.Slope) {
    Integer MinOffset = Later.Begin - Earlier.End + 1;
    Integer MaxOffset = Later.End - Earlier.Begin - 1;
    if (Slope < 0)
      std::tie(MinOffset, MaxOffset, Slope) =
          std::tuple(-MaxOffset, -MinOffset, -Slope);
    Distances = Distances & ColumnRange{ceilDiv(MinOffset, Slope),
                                        floorDiv(MaxOffset, Slope)};
  }
  return Distances.empty() ? std::nullopt : std::optional(Distances.Last);
}

/// If rows interleave in memory, as the columns of a C array do, returns the
/// byte stride between the elements of a row. Otherwise returns 0.
Integer findInterleavingStride(std::span<const RowAccess> Accesses) {
  const RowAccess *FirstWrite = nullptr;
  for (const RowAccess &Current : Accesses) {
    if (!Current.IsWrite || Current.Columns.size() < 2)
      continue;
    if (!FirstWrite)
      FirstWrite = &Current;
    if (Current.Row == FirstWrite->Row)
      continue;
    Integer Stride = std::abs(FirstWrite->Slope);
    bool IsInterleaved = std::abs(Current.Begin - FirstWrite->Begin) < Stride &&
                         std::ranges::all_of(
                             Accesses,
                             [&](const RowAccess &Candidate) {
                               return Candidate.Columns.size() < 2 ||
                                      Candidate.Slope % Stride == 0;
                             });
    return IsInterleaved ? Stride : 0;
  }
  return 0;
}

/// Calls \p Visit on a superset of the pairs of \p Accesses that share a byte.
/// Returns false if \p Visit does, or after more than \p PairBudget pairs.
template <class Visitor>
bool forEachOverlappingPair(std::span<const RowAccess> Accesses,
                            Integer PairBudget, const Visitor &Visit) {
  struct Extent {
    Address Begin, End;
    const RowAccess *Source;
  };
  std::vector<Extent> Extents;
  Extents.reserve(Accesses.size());
  Integer Stride = findInterleavingStride(Accesses);
  for (const RowAccess &Current : Accesses) {
    if (!Stride) {
      Extents.push_back(
          {Current.getLowerBound(), Current.getUpperBound(), &Current});
      continue;
    }
    Address Begin = floorMod(Current.getLowerBound(), Stride);
    Address End = Begin + Current.End - Current.Begin;
    Extents.push_back({Begin, End, &Current});
    if (End > Stride)
      Extents.push_back({0, End - Stride, &Current});
  }
  std::ranges::stable_sort(Extents, {}, &Extent::Begin);
  for (auto Left = Extents.begin(); Left != Extents.end(); ++Left)
    for (auto Right = Left + 1;
         Right != Extents.end() && Right->Begin < Left->End; ++Right)
      if (--PairBudget < 0 || !Visit(*Left->Source, *Right->Source))
        return false;
  return true;
}

/// Computes the skew and the transfers that preserve the dependences.
class DependenceAnalyzer {
public:
  DependenceAnalyzer(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                     int RankCount)
      : HasAntiDependence(Descriptor.Accesses.size()),
        RowOwners(Loop.TripCount) {
    for (int Rank = 0; Rank < RankCount; ++Rank) {
      IterationSet Rows = getStaticIterations(Loop, Rank, RankCount);
      std::fill(RowOwners.begin() + Rows.Begin, RowOwners.begin() + Rows.End,
                Rank);
    }
  }

  /// Records the dependence between two accesses. Returns false if no pipeline
  /// can preserve it.
  bool addDependence(const RowAccess &Left, const RowAccess &Right) {
    if (Left.Row > Right.Row)
      return addDependence(Right, Left);
    if (!Left.IsWrite && !Right.IsWrite)
      return true;
    if (Left.Row == Right.Row)
      return addIntraRowDependence(Left, Right) &&
             addIntraRowDependence(Right, Left);
    std::optional<Integer> Distance = findMaxColumnDistance(Left, Right);
    if (!Distance)
      return true;
    if (Left.IsRead && Right.IsWrite)
      HasAntiDependence[Right.AccessIndex] = true;
    if (*Distance > 0)
      Skew = std::max(Skew, ceilDiv(*Distance, Right.Row - Left.Row));
    if (Left.IsWrite && RowOwners[Left.Row] != RowOwners[Right.Row])
      RemoteWrites.emplace(&Left, RowOwners[Right.Row]);
    return Skew <= MaxSkew;
  }

  std::vector<PipelineTransfer> buildTransfers(bool IsDescending) const {
    std::vector<PipelineTransfer> Transfers;
    Transfers.reserve(RemoteWrites.size());
    for (auto [WriteAccess, DestinationRank] : RemoteWrites)
      Transfers.push_back(
          {RowOwners[WriteAccess->Row], DestinationRank, *WriteAccess});
    std::ranges::stable_sort(
        Transfers, {}, [&](const PipelineTransfer &Transfer) {
          return IsDescending
                     ? std::pair(-Transfer.SourceRank,
                                 -Transfer.DestinationRank)
                     : std::pair(Transfer.SourceRank, Transfer.DestinationRank);
        });
    return Transfers;
  }

  Integer Skew = 0;
  /// For each access, whether it may overwrite a byte that was read earlier.
  std::vector<bool> HasAntiDependence;

private:
  bool addIntraRowDependence(const RowAccess &Write, const RowAccess &Read) {
    std::optional<Integer> Distance = Write.IsWrite && Read.IsRead
                                          ? findMaxColumnDistance(Write, Read)
                                          : std::nullopt;
    if (Distance && *Distance >= 0)
      HasAntiDependence[Write.AccessIndex] = true;
    // A read that precedes the inner loop is repeated in every tile.
    return !Distance || Read.IsWrite || Read.Slope || Read.Columns.size() == 1;
  }

  std::vector<int> RowOwners;
  std::set<std::pair<const RowAccess *, int>> RemoteWrites;
};

/// Returns the set of bytes that are always written before they are read.
ByteMap findKilledBytes(const AccessDescriptor &Descriptor,
                        const LoopHeader &Loop, const LoopPlan &Plan,
                        const std::vector<bool> &HasAntiDependence,
                        AddressSpace &Memory) {
  Inspector AccessInspector(Descriptor, Loop, Memory, Plan.AnalysisEffort,
                            Plan.UnstableBytes);
  ByteMapMerger KilledBytes;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex)
    if (Descriptor.Accesses[AccessIndex].Kind == AccessKind::Write &&
        !HasAntiDependence[AccessIndex])
      AccessInspector.computeFootprint(
          AccessIndex, makeChunk(0, Loop.TripCount),
          [&](ByteMap &Set, const MemoryObject &, bool IsExact) {
            if (IsExact)
              KilledBytes.addMap(std::move(Set));
          });
  return KilledBytes.takeResult();
}

/// Chooses the tile width. Narrow tiles fill the pipeline sooner, and wide
/// tiles have less startup overhead.
PipelinePlan::Tiling chooseTiling(ColumnRange ColumnSpan, Integer Skew,
                                  Integer RowCount, int RankCount,
                                  double OperationsPerRow, double TimePerTile,
                                  const MachineModel &Machine) {
  auto ColumnCount = double(ColumnSpan.size());
  auto RowsPerRank = double(ceilDiv(RowCount, RankCount));
  double CellTime = std::max(1.0, OperationsPerRow / ColumnCount) *
                    (Machine.TimePerOperation / InterleavingSpeedup);
  double StartupTime =
      TimePerTile +
      RowsPerRank * (RowsPerRank * ColumnCount > MaxCachedCellCount
                         ? Machine.TimePerUncachedRow
                         : Machine.TimePerCachedRow);
  double OptimalWidth = std::sqrt(ColumnCount * StartupTime /
                                  ((RankCount - 1) * RowsPerRank * CellTime));
  auto TileWidth = Integer(
      std::max(1.0, std::min(OptimalWidth, ColumnCount / MinTileCount)));
  Integer TileCount =
      ceilDiv(ColumnSpan.size() + Skew * (RowCount - 1), TileWidth);

  // In the largest tiles, a rank has as many rows as one phase intersects.
  double RowsPerTile =
      Skew ? std::min(RowsPerRank, ColumnCount / double(Skew)) : RowsPerRank;
  double SequentialTime = double(RowCount) * ColumnCount * CellTime;
  double FillTime = (RankCount - 1) *
                    (double(TileWidth) + double(Skew) * RowsPerRank / 2) *
                    RowsPerTile * CellTime;
  double PipelinedTime =
      SequentialTime / RankCount + FillTime +
      (ColumnCount / double(TileWidth) + RankCount - 1) * StartupTime;
  return {ColumnSpan, Skew, TileWidth, TileCount,
          PipelinedTime < SequentialTime};
}

} // namespace

ColumnRange PipelinePlan::getTileColumns(Integer TileIndex, Integer Row) const {
  Integer FirstColumn =
      Shape.ColumnSpan.First + TileIndex * Shape.TileWidth - Shape.Skew * Row;
  return {FirstColumn, FirstColumn + Shape.TileWidth - 1};
}

IterationSet PipelinePlan::getTileRows(Integer TileIndex,
                                       const IterationSet &Rows) const {
  if (!Shape.Skew)
    return Rows;
  ColumnRange FirstRowColumns = getTileColumns(TileIndex, 0);
  return clipIterations(
      Rows, ceilDiv(FirstRowColumns.First - Shape.ColumnSpan.Last, Shape.Skew),
      floorDiv(FirstRowColumns.Last - Shape.ColumnSpan.First, Shape.Skew) + 1);
}

ByteMap PipelinePlan::getTransferBytes(const PipelineTransfer &Transfer,
                                       Integer TileIndex) const {
  return Routes.selectLabels(
      Transfer.WriteAccess.getBytes(
          getTileColumns(TileIndex, Transfer.WriteAccess.Row)),
      [&](Label RouteLabel, Label) {
        Route Decoded = Route::fromLabel(RouteLabel);
        return Decoded.Source == Transfer.SourceRank &&
               Decoded.Destinations.contains(Transfer.DestinationRank);
      });
}

void PipelinePlan::serialize(ByteWriter &Output) const {
  Output.writeValue(bool(*this));
  if (!*this)
    return;
  Output.writeValue(Shape);
  Output.writeSequence(Transfers);
  Routes.serialize(Output);
}

PipelinePlan PipelinePlan::deserialize(ByteReader &Input) {
  PipelinePlan Pipeline;
  if (!Input.readValue<bool>())
    return Pipeline;
  Pipeline.Shape = Input.readValue<Tiling>();
  Input.readSequence(Pipeline.Transfers);
  Pipeline.Routes = ByteMap::deserialize(Input);
  return Pipeline;
}

void planPipeline(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                  LoopPlan &Plan, int RankCount, AddressSpace &Memory,
                  const MachineModel &Machine, bool IsTeam) {
  bool HasSingleWriter = true;
  Plan.Writers.forEachRange([&](Label WriterLabel, const StridedRange &) {
    HasSingleWriter &= RankSet(WriterLabel).size() == 1;
  });
  auto DependentAccesses =
      findDependentAccesses(Descriptor, Loop, Plan, Memory);
  if (!HasSingleWriter || !DependentAccesses)
    return;
  std::optional<RowAccessTable> Table = computeRowAccesses(
      Descriptor, Loop, *DependentAccesses, Plan.ValidityKey.LoadedBytes);
  if (!Table)
    return;

  // In a stencil, each row access overlaps about one row of every other access.
  Integer PairBudget =
      4 * (std::ssize(*DependentAccesses) + 4) * std::ssize(Table->Accesses);
  DependenceAnalyzer Analyzer(Descriptor, Loop, RankCount);
  if (!forEachOverlappingPair(
          Table->Accesses, PairBudget,
          [&](const RowAccess &Left, const RowAccess &Right) {
            return Analyzer.addDependence(Left, Right);
          }))
    return;

  // Assume that a loop of unknown cost is expensive.
  constexpr double DefaultOperationsPerCell = 100;
  double OperationsPerRow = Inspector(Descriptor, Loop, Memory)
                                .estimateValue(Descriptor.Cost)
                                .value_or(DefaultOperationsPerCell *
                                          double(Table->ColumnSpan.size()));
  PipelinePlan::Tiling Shape = chooseTiling(
      Table->ColumnSpan, Analyzer.Skew, Loop.TripCount, RankCount,
      OperationsPerRow,
      IsTeam ? Machine.TimePerTeamTile : Machine.TimePerPipelineTile, Machine);
  Shape.ReducesByRow = Descriptor.ReducesByRow;
  if (IsTeam) {
    Plan.Pipeline = {Shape};
    return;
  }
  Plan.Pipeline = {Shape, Analyzer.buildTransfers(Loop.Step < 0),
                   Plan.Readers.selectLabels(
                       Plan.Writers, [](Label ReaderLabel, Label WriterLabel) {
                         RankSet WriterRanks(WriterLabel),
                             RemoteReaders = RankSet(ReaderLabel) - WriterRanks;
                         return RemoteReaders.empty()
                                    ? 0
                                    : Route{WriterRanks.getLowestRank(),
                                            RemoteReaders}
                                          .getLabel();
                       })};
  Plan.Readers.removeAll(findKilledBytes(Descriptor, Loop, Plan,
                                         Analyzer.HasAntiDependence, Memory));
}

} // namespace adppg::runtime
