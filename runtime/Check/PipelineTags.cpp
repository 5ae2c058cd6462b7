#include "PipelineTags.h"

#include "Planner/Pipelining.h"

#include <algorithm>
#include <bit>

namespace adppg {

using detail::ShadowTags;
using detail::Unsigned;
using runtime::MaxSkew;

namespace {

/// The reads of one execution use at most MaxReadTagCount tags, so several
/// executions fit above ResetThreshold without overflow.
constexpr Unsigned MaxReadTagCount = Unsigned(1) << 59,
                   ResetThreshold = Unsigned(1) << 62;
constexpr Unsigned MaxColumnCount = Unsigned(1) << 32;

Unsigned getReadTagCount() { return ShadowTags.WriteOffset - 1; }
Unsigned getFirstPhase() {
  return check::getRow(ShadowTags.RowStart) * MaxSkew;
}

} // namespace

bool check::initializePipelineTags(Integer RowCount, ShadowMemory &Cells) {
  ShadowTags.PhaseStride = std::bit_ceil(2 * Unsigned(RowCount) + 1);
  const Unsigned MaxPhaseCount = MaxReadTagCount / ShadowTags.PhaseStride;
  if (MaxPhaseCount / MaxSkew <= Unsigned(RowCount))
    return false;
  if (ShadowTags.Current >= ResetThreshold) {
    Cells.clear();
    ShadowTags.Current = 0;
  }
  ShadowTags.WriteOffset =
      std::min(MaxPhaseCount, MaxColumnCount + RowCount * MaxSkew) *
          ShadowTags.PhaseStride +
      1;
  ShadowTags.FirstValid = ShadowTags.RowStart =
      (ShadowTags.Current | (ShadowTags.PhaseStride - 1)) + 1;
  // Makes the first column call computeColumnPhase().
  ShadowTags.PhaseCount = 0;
  ShadowTags.setPhase(0);
  return true;
}

void detail::advanceRow() noexcept {
  ShadowTags.RowStart += 2;
  ShadowTags.PhaseOffset += MaxSkew;
  // Statements before the inner loop count as part of the first column.
  ShadowTags.setPhase(getFirstPhase());
}

/// Clamping the phase may hide a conflict, but never causes a false one.
Unsigned detail::computeColumnPhase(Unsigned Column) noexcept {
  if (!ShadowTags.PhaseCount) {
    ShadowTags.PhaseCount = getReadTagCount() / ShadowTags.PhaseStride;
    ShadowTags.PhaseOffset = getFirstPhase() - Column;
  }
  return std::clamp<Integer>(Integer(Column + ShadowTags.PhaseOffset), 0,
                             Integer(ShadowTags.PhaseCount - 1));
}

void check::invalidatePipelineTags() {
  for (Unsigned *Tag : {&ShadowTags.FirstValid, &ShadowTags.RowStart,
                        &ShadowTags.Current, &ShadowTags.CurrentWrite})
    *Tag += 2 * getReadTagCount();
}

Integer check::getRow(Unsigned Cell) {
  return Integer(Cell % ShadowTags.PhaseStride / 2);
}

Integer check::getColumnDistance(Unsigned Cell) {
  auto GetColumn = [](Unsigned Tag) {
    return Integer((Tag - ShadowTags.FirstValid) % getReadTagCount() /
                   ShadowTags.PhaseStride) -
           MaxSkew * getRow(Tag);
  };
  return GetColumn(Cell) - GetColumn(ShadowTags.Current);
}

} // namespace adppg
