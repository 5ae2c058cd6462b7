#include "ProcessGrid.h"

namespace adppg::runtime {

std::optional<ProcessGrid>
ProcessGrid::create(const AccessDescriptor &Descriptor, GridShape Shape) {
  ProcessGrid Grid;
  Grid.Shape = Shape;
  for (int Dimension = 0; Dimension < MaxInnerGridAxisCount; ++Dimension) {
    if (Shape[Dimension] == 1)
      continue;
    if (Dimension >= std::ssize(Descriptor.GridIndices) ||
        Descriptor.GridIndices[Dimension].NodeIndex < 0)
      return std::nullopt;
    Integer NodeIndex = Descriptor.GridIndices[Dimension].NodeIndex;
    const ExprNode &IndexNode = Descriptor.Nodes[NodeIndex];
    Wide TripCount = Wide(IndexNode.Second.Value) - IndexNode.First.Value + 1;
    if (IndexNode.Operation != ExprKind::InnerIndex ||
        !isConstant(IndexNode.First) || !isConstant(IndexNode.Second) ||
        TripCount < Shape[Dimension] || TripCount > ByteMap::AddressLimit ||
        IndexNode.Second.Value > ByteMap::AddressLimit)
      return std::nullopt;
    Grid.InnerLoops[Dimension] = {NodeIndex, IndexNode.First.Value,
                                  Integer(TripCount)};
  }
  return Grid;
}

IterationSet ProcessGrid::getInnerIterations(int Rank, int Dimension) const {
  int Coordinate = Dimension ? Rank % Shape[1] : Rank / Shape[1] % Shape[0];
  return getStaticIterations(
      {makeBlockSchedule(), 0, 1, InnerLoops[Dimension].TripCount}, Coordinate,
      Shape[Dimension]);
}

detail::GridCell ProcessGrid::getCell(int Rank) const {
  detail::GridCell Result{.IsFirst = Rank % getRanksPerRow() == 0};
  for (int Dimension = 0; Dimension < MaxInnerGridAxisCount; ++Dimension)
    if (IterationSet Iterations = getInnerIterations(Rank, Dimension);
        Shape[Dimension] > 1)
      Result.InnerRanges[Dimension] = {
          InnerLoops[Dimension].FirstIndex + Iterations.Begin,
          InnerLoops[Dimension].FirstIndex + Iterations.End,
          /*IsSequential=*/false};
  return Result;
}

BoxBounds ProcessGrid::getInnerBounds(int Rank) const {
  BoxBounds Result;
  for (int Dimension = 0; Dimension < MaxInnerGridAxisCount; ++Dimension)
    if (Shape[Dimension] > 1) {
      IterationSet Iterations = getInnerIterations(Rank, Dimension);
      Result.push_back({InnerLoops[Dimension].NodeIndex, Iterations.Begin, 1,
                        countIterations(Iterations)});
    }
  return Result;
}

double ProcessGrid::getWorkFraction(int Rank) const {
  double Fraction = 1;
  for (int Dimension = 0; Dimension < MaxInnerGridAxisCount; ++Dimension)
    Fraction *= double(countIterations(getInnerIterations(Rank, Dimension))) /
                double(InnerLoops[Dimension].TripCount);
  return Fraction;
}

} // namespace adppg::runtime
