// Checks a loop's accesses in shadow memory, and reports the first conflict.
#include "adppg/check.h"

#include "PipelineTags.h"
#include "Planner/Pipelining.h"
#include "Precheck.h"
#include "ShadowMemory.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <map>
#include <memory>
#include <string>
#include <unistd.h>

namespace adppg {

detail::ShadowTagState detail::ShadowTags;

namespace check {
namespace {

using detail::CheckedAccess;
using detail::ShadowTags;

/// A write by the pivot iteration, and the bytes that it overwrote.
struct PivotWrite {
  Probe *AccessProbe;
  Unsigned Address;
  std::string OldBytes;
};

/// The state of the running check. Only rank 0's main thread runs checks, and
/// never inside another loop.
struct CheckState {
  Probe *LoopProbe = nullptr;
  AccessLabel IndexLabel{};
  std::vector<std::pair<Probe *, AccessLabel>> Probes;
  detail::LoopHeader Header{};
  DependenceCheck::LoopForm Form = DependenceCheck::Plain;
  int CellShift = 0; ///< A cell covers 1 << CellShift bytes.
  bool IsRefined =
      false; ///< Cells are smaller than the generated code assumes.
  Unsigned FrameAddress =
      0; ///< The stack below it is private to the iterations.
  std::vector<PivotWrite> PivotWrites;
  bool SavedMustEnterRuntime = false; ///< Restored after the check.

  ShadowMemory Cells;
  std::map<const Probe *, FootprintPrecheck> Prechecks;
};

/// Created by the first check and never destroyed, since exit handlers may run
/// loops.
CheckState *GlobalState = nullptr;
CheckState &getState() { return *GlobalState; }

/// Terminates the job without running exit handlers on the loop's partial
/// results.
[[noreturn]] void exitWithError(const std::string &Message) {
  std::fflush(nullptr);
  std::fputs(Message.c_str(), stderr);
  std::fflush(stderr);
  _exit(EXIT_FAILURE);
}

std::string formatDiagnostic(const AccessLabel &Label,
                             const std::string &Text) {
  return std::string(Label.File) + ":" + std::to_string(Label.Line) + ": " +
         Text + "\n";
}

bool isPipelined() { return getState().Form == DependenceCheck::Pipelined; }

Integer getIterationNumber(Unsigned Cell) {
  return isPipelined() ? getRow(Cell)
                       : Integer((Cell - ShadowTags.FirstValid) / 2);
}

std::string formatIteration(Unsigned Cell) {
  const CheckState &State = getState();
  const runtime::Wide Value =
      State.Header.FirstIndex +
      runtime::Wide(getIterationNumber(Cell) +
                    (State.Form == DependenceCheck::IncrementInCondition)) *
          State.Header.Step;
  return std::string(State.IndexLabel.Array) + " = " +
         (Value < 0 ? std::to_string(Integer(Value))
                    : std::to_string(Unsigned(Value)));
}

std::string formatSubscript(Integer Subscript) {
  return '[' + std::to_string(Subscript) + ']';
}

std::string formatElement(const Probe &AccessProbe, const AccessLabel &Label,
                          Unsigned Address) {
  std::string Text = Label.Array;
  if (!Label.Origin)
    return Label.Strides[0] ? Text + formatSubscript(AccessProbe.Subscript)
                            : Text;
  Integer Offset = Integer(Address) - runtime::toAddress(Label.Origin);
  for (const Integer Stride : Label.Strides)
    if (Stride > 0) {
      Text += formatSubscript(runtime::floorDiv(Offset, Stride));
      Offset = runtime::floorMod(Offset, Stride);
    }
  return Text;
}

[[noreturn]] void reportConflict(const Probe &AccessProbe, Unsigned Address,
                                 Unsigned Cell, CheckedAccess Kind) {
  const CheckState &State = getState();
  const AccessLabel &Label =
      std::ranges::find(State.Probes, &AccessProbe, [](auto &Entry) {
        return Entry.first;
      })->second;
  const std::string Element =
      '\'' + formatElement(AccessProbe, Label, Address) + '\'';
  std::string SkewNote;
  if (isPipelined() && (Kind == CheckedAccess::Read || !(Cell & 1)))
    SkewNote = ' ' + std::to_string(getColumnDistance(Cell)) +
               " columns further on; a pipeline allows " +
               std::to_string(runtime::MaxSkew) + " for each row between them";
  exitWithError(
      formatDiagnostic(State.IndexLabel,
                       "error: iterations " + formatIteration(Cell) + " and " +
                           formatIteration(ShadowTags.Current) +
                           " conflict on " + Element) +
      formatDiagnostic(
          Label, "note: " + formatIteration(ShadowTags.Current) +
                     (Kind == CheckedAccess::Read ? " reads" : " writes") +
                     " it here, after " + formatIteration(Cell) +
                     (Cell & 1 ? " wrote it" : " read it") + SkewNote));
}

Unsigned *getCell(Unsigned Address) {
  CheckState &State = getState();
  Unsigned *Cell = State.Cells.getCell(Address >> State.CellShift);
  if (!Cell)
    exitWithError(formatDiagnostic(
        State.IndexLabel, "error: out of memory while checking this loop"));
  return Cell;
}

/// Shrinks the cells to 1 << \p CellShift bytes, which invalidates the tags of
/// earlier iterations.
void refineCells(int CellShift) {
  CheckState &State = getState();
  State.CellShift = CellShift;
  State.IsRefined = true;
  for (const auto &Entry : State.Probes)
    Entry.first->ChunkKey = 0;
  if (isPipelined())
    return invalidatePipelineTags();
  State.Header.FirstIndex +=
      runtime::Wide(getIterationNumber(ShadowTags.Current)) * State.Header.Step;
  ShadowTags.FirstValid = ShadowTags.Current += 2;
  ShadowTags.FirstPivot += 2;
  ShadowTags.LastPivot += 2;
}

/// Whether \p Address is in a stack frame of the current iteration.
bool isPrivate(Unsigned Address) {
  return Address < getState().FrameAddress &&
         Address > reinterpret_cast<Unsigned>(__builtin_frame_address(0));
}

/// Records which iterations may be the pivot of a loop that is about to start.
void findPivotIterations(const runtime::AccessDescriptor &Descriptor,
                         const detail::LoopHeader &Header) {
  ShadowTags.FirstPivot = ShadowTags.LastPivot = 0;
  if (!Descriptor.PivotIndex)
    return;
  if (runtime::isConstant(*Descriptor.PivotIndex))
    ShadowTags.FirstPivot = ShadowTags.LastPivot =
        ShadowTags.FirstValid +
        2 * Unsigned((Descriptor.PivotIndex->Value - Header.FirstIndex) /
                     Header.Step);
  else
    ShadowTags.LastPivot =
        ShadowTags.FirstValid + 4 * Unsigned(Header.TripCount);
}

} // namespace
} // namespace check

using namespace check;

void detail::checkAccessSlow(Probe &AccessProbe, Unsigned Address,
                             Unsigned Size, CheckedAccess Kind) noexcept {
  CheckState &State = getState();
  if (isPrivate(Address))
    return;
  // Structs, and the members of packed ones, may be written across cells.
  if (const int AlignmentLog = std::countr_zero(Address | Size);
      Kind != CheckedAccess::Read && AlignmentLog < State.CellShift)
    refineCells(AlignmentLog);
  const Unsigned CellSize = Unsigned(1) << State.CellShift;
  for (Unsigned CellAddress = Address; CellAddress < Address + Size;
       CellAddress = (CellAddress | (CellSize - 1)) + 1)
    if (Unsigned &Cell = *getCell(CellAddress);
        !(isPipelined() ? updatePipelineCell(Cell, Kind)
                        : updateCell(Cell, Kind)))
      reportConflict(AccessProbe, CellAddress, Cell, Kind);
  if (!State.IsRefined && std::has_single_bit(Size) && Address % Size == 0) {
    AccessProbe.ChunkKey = getChunkKey(Address, Size, CellSize);
    AccessProbe.CellBase = reinterpret_cast<Unsigned>(getCell(Address)) -
                           (Address >> State.CellShift) * sizeof(Unsigned);
  }
}

void detail::recordPivotWrite(Probe &AccessProbe, Unsigned Address,
                              Unsigned Size) noexcept {
  if (!isPrivate(Address))
    getState().PivotWrites.push_back(
        {&AccessProbe, Address, {runtime::toPointer(Integer(Address)), Size}});
}

void detail::checkPivotWrites() noexcept {
  CheckState &State = getState();
  for (const auto &[AccessProbe, Address, OldBytes] : State.PivotWrites)
    if (std::memcmp(runtime::toPointer(Integer(Address)), OldBytes.data(),
                    OldBytes.size()) != 0)
      checkAccessSlow(*AccessProbe, Address, OldBytes.size(),
                      CheckedAccess::Write);
  State.PivotWrites.clear();
}

void detail::clearShadowCells(const void *Block) noexcept {
  const auto Begin = reinterpret_cast<Unsigned>(Block);
  const Unsigned End = Begin + malloc_usable_size(const_cast<void *>(Block));
  for (Unsigned CellAddress = Begin; CellAddress < End;
       CellAddress += Unsigned(1) << getState().CellShift)
    *getCell(CellAddress) = 0;
  std::erase_if(getState().PivotWrites, [&](const PivotWrite &Write) {
    return Begin <= Write.Address && Write.Address < End;
  });
}

void detail::reportDistanceViolation(const AccessLabel &Label, int Dimension,
                                     Integer Subscript, Integer Index,
                                     Integer Low, Integer High) noexcept {
  using std::to_string;
  std::string Element = Label.Array;
  for (int Outer = 0; Outer < Dimension; ++Outer)
    Element += "[]";
  exitWithError(formatDiagnostic(
      Label, "error: iteration " + to_string(Index) + " reads '" + Element +
                 "[" + to_string(Subscript) + "]', the element of iteration " +
                 to_string(Subscript) + ": DISTANCE allows offsets " +
                 to_string(Low) + " to " + to_string(High) + ", not " +
                 to_string(Subscript - Index)));
}

DependenceCheck::DependenceCheck(Loop &CheckedLoop, Probe &LoopProbe,
                                 const AccessLabel &IndexLabel, int CellSize,
                                 LoopForm Form) noexcept
    : CheckedLoop(CheckedLoop), IsActive(detail::Thread.IsRootThread),
      OwnsDescriptor(IsActive && !CheckedLoop.Descriptor) {
  if (!IsActive)
    return;
  if (OwnsDescriptor)
    CheckedLoop.Descriptor = &runtime::AccessDescriptor::open();
  CheckedLoop.Prepared.KeepsFootprint = true;
  if (!GlobalState)
    GlobalState = std::make_unique<CheckState>().release();
  CheckState &State = getState();
  State.LoopProbe = &LoopProbe;
  State.IndexLabel = IndexLabel;
  State.Form = Form;
  State.CellShift = std::countr_zero(unsigned(CellSize));
  State.IsRefined = false;
  State.Probes.clear();
}

void DependenceCheck::addProbe(Probe &AccessProbe,
                               const AccessLabel &Label) noexcept {
  if (IsActive)
    getState().Probes.emplace_back(&AccessProbe, Label);
}

void DependenceCheck::startChecking(bool CanPrecheck) noexcept {
  if (!IsActive)
    return;
  CheckState &State = getState();
  const runtime::AccessDescriptor &Descriptor = *CheckedLoop.Descriptor;
  State.Header = CheckedLoop.Header;
  IsActive =
      State.Header.TripCount > 1 && !State.Header.IsSequential &&
      !State.Probes.empty() &&
      !(CanPrecheck && State.Prechecks[State.LoopProbe].provesIndependence(
                           Descriptor, State.Header));
  if (IsActive && isPipelined()) {
    IsActive = initializePipelineTags(State.Header.TripCount, State.Cells);
  } else if (IsActive) {
    detail::ShadowTags.FirstValid = detail::ShadowTags.Current += 2;
    findPivotIterations(Descriptor, State.Header);
  }
  if (OwnsDescriptor)
    std::exchange(CheckedLoop.Descriptor, nullptr)->close();
  if (!IsActive)
    return;

  CheckedLoop.addPrecondition(false);
  // The body is then not inlined, and so has its own stack frame.
  State.SavedMustEnterRuntime = std::exchange(detail::MustEnterRuntime, true);
  State.FrameAddress =
      reinterpret_cast<detail::Unsigned>(__builtin_frame_address(0));
  State.LoopProbe->IsEnabled = true;
  for (const auto &Entry : State.Probes)
    Entry.first->IsEnabled = true;
}

DependenceCheck::~DependenceCheck() {
  if (!IsActive)
    return;
  if (isPipelined())
    invalidatePipelineTags();
  detail::MustEnterRuntime = getState().SavedMustEnterRuntime;
  getState().LoopProbe->IsEnabled = false;
  for (const auto &Entry : getState().Probes)
    *Entry.first = {};
}

} // namespace adppg
