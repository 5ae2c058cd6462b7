// The instrumentation of a --check build, which verifies directives at run
// time.
//
// A loop whose footprint proves all iterations independent runs as usual. Any
// other runs sequentially on rank 0, and each instrumented access tags its
// cells of shadow memory with the current iteration.
#ifndef ADPPG_CHECK_H
#define ADPPG_CHECK_H

#pragma GCC system_header

#include "loop.h"

namespace adppg {

/// The state of one instrumented loop or access. It is thread-local and
/// zero-initialized, so it is enabled only for the thread that runs a check.
struct Probe {
  bool IsEnabled;
  /// The address of cell 0, valid for addresses whose getChunkKey() is
  /// ChunkKey. No address has the key 0.
  detail::Unsigned CellBase, ChunkKey;
  /// The last subscript, where it cannot be derived from the address.
  Integer Subscript;
};

/// Identifies an access in a diagnostic.
struct AccessLabel {
  const char *File;
  int Line;
  const char *Array;
  /// The address of the array; null if the subscript is in Probe::Subscript.
  const volatile void *Origin = nullptr;
  /// The stride in bytes of each dimension, padded with zeros.
  Integer Strides[8] = {};
};

namespace detail {

enum class CheckedAccess { Read, Write, PrivateWrite };

/// A shadow cell holds the even tag of the first iteration that read its bytes,
/// or 1 plus the tag of the last that wrote them. Tags below FirstValid are
/// stale.
struct ShadowTagState {
  Unsigned FirstValid, Current;
  /// The tags of the iterations that may be the pivot.
  Unsigned FirstPivot, LastPivot;
  /// In a pipeline, Current is RowStart plus a phase times PhaseStride, a power
  /// of two above twice any row. The phase is the column plus PhaseOffset, and
  /// is below PhaseCount.
  Unsigned RowStart, PhaseStride, PhaseOffset, PhaseCount;
  /// In a pipeline, CurrentWrite is Current plus WriteOffset, which is odd and
  /// puts the tags of writes above those of all reads.
  Unsigned WriteOffset, CurrentWrite;

  ADPPG_INLINE void setPhase(Unsigned Phase) {
    Current = RowStart + Phase * PhaseStride;
    CurrentWrite = Current + WriteOffset;
  }
  ADPPG_INLINE bool mayBePivot() const {
    return Current <= LastPivot && Current >= FirstPivot;
  }
};
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern ShadowTagState ShadowTags;

/// Shadow memory is contiguous in aligned chunks of this many cells.
constexpr Unsigned CellsPerChunk = 1 << 23;

/// Equal for addresses in one chunk that are congruent modulo \p Size, a power
/// of two.
ADPPG_INLINE Unsigned getChunkKey(Unsigned Address, Unsigned Size,
                                  Unsigned CellSize) {
  return Address | (CellsPerChunk * CellSize - Size);
}

/// Tags \p Cell with the current iteration, or returns false on a conflict.
ADPPG_INLINE bool updateCell(Unsigned &Cell, CheckedAccess Kind) {
  if (Kind == CheckedAccess::Read) {
    if (Cell >= ShadowTags.FirstValid)
      return !(Cell & 1) || Cell > ShadowTags.Current;
    Cell = ShadowTags.Current;
    return true;
  }
  if (Kind == CheckedAccess::Write && Cell >= ShadowTags.FirstValid &&
      Cell < ShadowTags.Current)
    return false;
  Cell = ShadowTags.Current + 1;
  return true;
}

/// updateCell() for a pipeline. A cell keeps its write, or else its read of the
/// latest phase. No other row may need that at an earlier phase, or write it
/// again.
ADPPG_INLINE bool updatePipelineCell(Unsigned &Cell, CheckedAccess Kind) {
  const bool IsEarlier = __builtin_expect(Cell <= ShadowTags.Current, 1);
  if (!IsEarlier &&
      (Kind != CheckedAccess::Read || Cell > ShadowTags.CurrentWrite) &&
      (Cell ^ ShadowTags.Current) & (ShadowTags.PhaseStride - 2))
    return false;
  if (Kind != CheckedAccess::Read)
    Cell = ShadowTags.CurrentWrite;
  else if (IsEarlier)
    Cell = ShadowTags.Current;
  return true;
}

void checkAccessSlow(Probe &, Unsigned Address, Unsigned Size,
                     CheckedAccess Kind) noexcept;
void recordPivotWrite(Probe &, Unsigned Address, Unsigned Size) noexcept;
void checkPivotWrites() noexcept;
void advanceRow() noexcept;
Unsigned computeColumnPhase(Unsigned Column) noexcept;
void clearShadowCells(const void *Block) noexcept;
[[noreturn]] void reportDistanceViolation(const AccessLabel &, int Dimension,
                                          Integer Subscript, Integer Index,
                                          Integer Low, Integer High) noexcept;

template <CheckedAccess Kind, Unsigned CellSize, bool IsPipelined, class Type>
ADPPG_INLINE Type *checkAccess(Probe &AccessProbe, Type *Pointer) {
  constexpr Unsigned Size = sizeof(Type);
  constexpr bool IsScalar = Size <= 16 && (Size & (Size - 1)) == 0;
  auto Address = reinterpret_cast<Unsigned>(Pointer);
  if (IsScalar &&
      getChunkKey(Address, Size, CellSize) == AccessProbe.ChunkKey) {
    // The key proves the address aligned, so a small cell needs no division.
    auto *Cells = reinterpret_cast<Unsigned *>(
        AccessProbe.CellBase + (CellSize <= Size && CellSize <= sizeof(Unsigned)
                                    ? Address * (sizeof(Unsigned) / CellSize)
                                    : Address / CellSize * sizeof(Unsigned)));
    bool IsConflictFree = true;
#pragma GCC unroll 16
    for (Unsigned CellIndex = 0; CellIndex * CellSize < Size; ++CellIndex)
      IsConflictFree &= IsPipelined ? updatePipelineCell(Cells[CellIndex], Kind)
                                    : updateCell(Cells[CellIndex], Kind);
    if (__builtin_expect(IsConflictFree, 1))
      return Pointer;
  }
  if (__builtin_expect(AccessProbe.IsEnabled, 0))
    checkAccessSlow(AccessProbe, Address, Size, Kind);
  return Pointer;
}

} // namespace detail

/// \p CellSize is that of the access's DependenceCheck.
template <int CellSize, bool IsPipelined = false, class Type>
ADPPG_INLINE Unaligned<Type> *checkRead(Probe &AccessProbe, Type *Pointer) {
  return detail::checkAccess<detail::CheckedAccess::Read, CellSize,
                             IsPipelined>(AccessProbe, Pointer);
}
template <int CellSize, bool IsPipelined = false, class Type>
ADPPG_INLINE Unaligned<Type> *checkWrite(Probe &AccessProbe, Type *Pointer) {
  return detail::checkAccess<detail::CheckedAccess::Write, CellSize,
                             IsPipelined>(AccessProbe, Pointer);
}
/// A write to presumably private data, which may overwrite other iterations'
/// values.
template <int CellSize, class Type>
ADPPG_INLINE Unaligned<Type> *checkPrivateWrite(Probe &AccessProbe,
                                                Type *Pointer) {
  return detail::checkAccess<detail::CheckedAccess::PrivateWrite, CellSize,
                             false>(AccessProbe, Pointer);
}
/// A write in a loop with a pivot iteration, in which it counts only if it
/// changes the value.
template <int CellSize, class Type>
ADPPG_INLINE Unaligned<Type> *checkPivotWrite(Probe &AccessProbe,
                                              Type *Pointer) {
  if (!AccessProbe.IsEnabled || !detail::ShadowTags.mayBePivot())
    return checkWrite<CellSize>(AccessProbe, Pointer);
  detail::recordPivotWrite(
      AccessProbe, reinterpret_cast<detail::Unsigned>(Pointer), sizeof(Type));
  return Pointer;
}
/// A library function's access to \p Size bytes.
template <class Type>
Type *checkByteRange(Probe &AccessProbe, bool IsWrite, detail::Unsigned Size,
                     Type *Pointer) {
  if (AccessProbe.IsEnabled && Size)
    detail::checkAccessSlow(
        AccessProbe, reinterpret_cast<detail::Unsigned>(Pointer), Size,
        IsWrite ? detail::CheckedAccess::Write : detail::CheckedAccess::Read);
  return Pointer;
}
template <class Type>
ADPPG_INLINE Type recordSubscript(Probe &AccessProbe, Type Value) {
  AccessProbe.Subscript = Integer(Value);
  return Value;
}
/// Called before freeing \p Block, which another iteration may allocate next.
template <class Type> Type recordFree(const Probe &LoopProbe, Type Block) {
  if (LoopProbe.IsEnabled)
    detail::clearShadowCells((const void *)Block);
  return Block;
}
ADPPG_INLINE void beginIteration(const Probe &LoopProbe) {
  if (LoopProbe.IsEnabled) {
    if (detail::ShadowTags.mayBePivot())
      detail::checkPivotWrites();
    detail::ShadowTags.Current += 2;
  }
}
ADPPG_INLINE void beginRow(const Probe &LoopProbe) {
  if (LoopProbe.IsEnabled)
    detail::advanceRow();
}
/// \p Column is the inner index of a pipeline, negated if that descends.
ADPPG_INLINE void beginColumn(const Probe &LoopProbe, detail::Unsigned Column) {
  using detail::ShadowTags;
  if (!LoopProbe.IsEnabled)
    return;
  detail::Unsigned Phase = Column + ShadowTags.PhaseOffset;
  if (__builtin_expect(Phase >= ShadowTags.PhaseCount, 0))
    Phase = detail::computeColumnPhase(Column);
  ShadowTags.setPhase(Phase);
}

/// Whether \p Subscript minus \p Index is in [Low, High], modulo \p Modulus if
/// that is positive.
ADPPG_INLINE bool isWithinDistance(Integer Subscript, Integer Index,
                                   Integer Low, Integer High, Integer Modulus) {
  Integer Offset = Subscript - Index - Low;
  if (Modulus > 0)
    Offset = (Offset % Modulus + Modulus) % Modulus;
  return Offset >= 0 && Offset <= High - Low;
}

/// Checks a subscript that a DISTANCE directive bounds.
template <class Type>
ADPPG_INLINE Type checkDistance(const char *File, int Line, const char *Array,
                                int Dimension, Integer Index, Integer Low,
                                Integer High, Integer Modulus, Type Subscript) {
  if (!isWithinDistance(Integer(Subscript), Index, Low, High, Modulus))
    detail::reportDistanceViolation({File, Line, Array}, Dimension,
                                    Integer(Subscript), Index, Low, High);
  return Subscript;
}

/// The dependence check of one loop execution. It terminates the program at a
/// conflict.
class DependenceCheck {
public:
  enum LoopForm { Plain, IncrementInCondition, Pipelined };

  /// Constructed just after Loop::setIterationSpace(). All instrumented writes
  /// cover whole cells of \p CellSize bytes, a power of two.
  DependenceCheck(Loop &CheckedLoop, Probe &LoopProbe,
                  const AccessLabel &IndexLabel, int CellSize,
                  LoopForm Form = Plain) noexcept;
  DependenceCheck(const DependenceCheck &) = delete;
  ~DependenceCheck();

  void addProbe(Probe &AccessProbe, const AccessLabel &Label) noexcept;
  /// Called after the loop is described, and before it runs. \p CanPrecheck is
  /// set if the footprint can show whether the instrumented accesses conflict.
  void startChecking(bool CanPrecheck) noexcept;

private:
  Loop &CheckedLoop;
  bool IsActive, OwnsDescriptor;
};

} // namespace adppg

#endif
