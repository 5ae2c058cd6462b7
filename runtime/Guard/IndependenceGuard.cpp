// Collects the accesses that generated code describes, and tests them.
#include "ConflictTest.h"
#include "Control/Root.h"
#include "TableScan.h"

#include <deque>

namespace adppg {
using namespace runtime;

class detail::GuardState {
public:
  /// How to compute a row set: the rows of Base, or 0, plus Scale times each of
  /// Entries.
  struct RowSource {
    TableEntries Entries;
    EntryType Type = {};
    std::optional<RowSetId> Base = {};
    Interval Scale = 1;
  };
  struct LazyRowSet {
    RowSet Rows;
    /// Set if the rows are many, and so are loaded only when needed.
    std::optional<RowSource> Source;
    bool IsLoaded = true;
  };

  IndexSequence LoopIndices;
  /// Those whose accesses are being described.
  IndexSequence Indices;
  /// Unset while the whole loop is being described.
  std::optional<Integer> SelectedIteration;
  bool HasDeferredLoad = false, ScansDeferredLoads = false;
  std::optional<bool> Result;
  ObjectBounds Objects{getObjectTable()};
  std::vector<GuardedAccess> Accesses;
  /// The numbers of accesses and row sets that describe the whole loop, and the
  /// next access of the selected iteration.
  size_t LoopAccessCount = 0, LoopRowSetCount = 0, NextAccess = 0;
  /// The first RowSetCount are in use; the others keep their capacity.
  std::deque<LazyRowSet> RowSets;
  size_t RowSetCount = 0;

  void discardAccesses() {
    Indices = LoopIndices;
    SelectedIteration.reset();
    HasDeferredLoad = false;
    Result.reset();
    Accesses.clear();
    RowSetCount = 0;
    Description = {Indices.First, Indices.Step, Indices.Count};
  }

  /// Adds \p Values to the key under which the result is cached.
  void recordArguments(std::initializer_list<Interval> Values) {
    if (SelectedIteration)
      return;
    Description.push_back(std::ssize(Values));
    for (const Interval Value : Values)
      Description.insert(Description.end(), {Value.Low, Value.High});
  }

  RowSetId addPointer(Address Pointer, bool IsArrayStart,
                      Interval KnownObject = {}) {
    const RowSetId Id = createRowSet();
    RowSet &Rows = getEntry(Id).Rows;
    Rows.addRow({Pointer, Row::AnyIndex});
    Rows.IsArrayStart = IsArrayStart;
    Rows.KnownObject = KnownObject;
    recordArguments({Pointer, IsArrayStart, KnownObject});
    return Id;
  }

  RowSetId addLoadedRows(const RowSource &Source) {
    const RowSetId Id = createRowSet();
    const auto &[Table, Offset, IndexStride, Stride, Positions] =
        Source.Entries;
    const bool IsSingleLoad = !getEntry(Table).Source && !Source.Base &&
                              Interval(0).contains(IndexStride.join(Stride));
    if (SelectedIteration || IsSingleLoad) {
      loadRows(Source, getEntry(Id).Rows);
      recordArguments({getEntry(Id).Rows.getHull()});
      return Id;
    }
    getEntry(Id).Source = Source;
    getEntry(Id).IsLoaded = false;
    recordArguments({Table, Offset, IndexStride, Stride, Positions,
                     Source.Type.Size, Source.Type.IsSigned,
                     Source.Base.value_or(RowSetId(-1)), Source.Scale});
    return Id;
  }

  LazyRowSet &getEntry(RowSetId Id) { return RowSets[size_t(Id)]; }
  RowSet &getLoadedRows(RowSetId Id) {
    LazyRowSet &Entry = getEntry(Id);
    if (!std::exchange(Entry.IsLoaded, true))
      loadRows(*Entry.Source, Entry.Rows);
    return Entry.Rows;
  }
  void loadAllRows() {
    for (size_t Number = 0; Number < RowSetCount; ++Number)
      getLoadedRows(RowSetId(Number));
  }

  TableScan describeScan(const TableEntries &Entries, EntryType Type) {
    return {Entries, getLoadedRows(Entries.Rows), Indices, Type, Objects,
            Snapshot};
  }

  bool computeResult() {
    const bool HasTables = std::any_of(
        RowSets.begin(), RowSets.begin() + std::ptrdiff_t(RowSetCount),
        [](const LazyRowSet &Entry) { return Entry.Source.has_value(); });
    if (SelectedIteration || !HasTables)
      return compareAccesses();
    if (const std::optional<bool> Cached =
            Cache.findResult(Description, Objects))
      return *Cached;
    // The snapshot must include the tables that were already loaded.
    for (size_t Number = 0; Number < RowSetCount; ++Number)
      if (LazyRowSet &Entry = RowSets[Number]; Entry.Source) {
        Entry.Rows.clear();
        Entry.IsLoaded = false;
      }
    MemorySnapshot Inputs;
    Snapshot = &Inputs;
    Objects.setLog(&Inputs.Lookups);
    const bool Holds = compareAccesses();
    Snapshot = nullptr;
    Objects.setLog(nullptr);
    Cache.addResult(Description, std::move(Inputs), Holds);
    return Holds;
  }

private:
  RowSetId createRowSet() {
    if (RowSetCount == RowSets.size())
      RowSets.emplace_back();
    LazyRowSet &Entry = RowSets[RowSetCount];
    Entry.Rows.clear();
    Entry.Source.reset();
    Entry.IsLoaded = true;
    return RowSetId(RowSetCount++);
  }

  void loadRows(const RowSource &Source, RowSet &Rows) {
    const Interval Bases =
        Source.Base ? getLoadedRows(*Source.Base).getHull() : Interval(0);
    if (Result || Bases.isEmpty())
      return;
    Rows.IsIndexed = Source.Base.has_value();
    Rows.Alignment = std::max<Integer>(std::abs(Source.Scale.Low), 1);
    if (!Bases.isPoint() || !Source.Scale.isPoint() ||
        !collectRows(describeScan(Source.Entries, Source.Type), Bases.Low,
                     Source.Scale.Low, Rows))
      Result = false;
  }

  bool compareAccesses() {
    loadAllRows();
    return !Result && !mayHaveConflict(Accesses, LoopIndices.Step, Objects);
  }

  ResultCache::Description Description;
  ResultCache Cache;
  MemorySnapshot *Snapshot = nullptr;
};

detail::GuardState &IndependenceGuard::resetState(Wide FirstIndex, Integer Step,
                                                  Integer TripCount) noexcept {
  // Never destroyed, as exit handlers may run loops.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): it ends the job.
  static auto &State = *new detail::GuardState;
  const Interval First = Interval::fromBounds(FirstIndex, FirstIndex);
  const bool IsRepresentable =
      TripCount > 0 &&
      !First.add(Interval(Step).multiply(TripCount)).isUnknown();
  State.LoopIndices = IsRepresentable
                          ? IndexSequence{First.Low, Step, TripCount}
                          : IndexSequence();
  State.ScansDeferredLoads = !IsRepresentable;
  State.Objects = ObjectBounds(getObjectTable());
  State.discardAccesses();
  if (!IsRepresentable)
    State.Result = TripCount == 0;
  return State;
}

Interval IndependenceGuard::getIndex() const noexcept {
  return State.Indices.getRange();
}

RowSetId IndependenceGuard::addPointer(const volatile void *Pointer) noexcept {
  return State.addPointer(toAddress(Pointer), /*IsArrayStart=*/false);
}

RowSetId
IndependenceGuard::addArrayStart(const volatile void *Pointer) noexcept {
  return State.addPointer(toAddress(Pointer), /*IsArrayStart=*/true);
}

RowSetId IndependenceGuard::addVariable(const volatile void *Address,
                                        Integer Size) noexcept {
  return State.addPointer(toAddress(Address), /*IsArrayStart=*/true,
                          getByteOffsets(Size).add(toAddress(Address)));
}

RowSetId IndependenceGuard::loadRows(const TableEntries &Entries) noexcept {
  return State.addLoadedRows({Entries});
}

RowSetId IndependenceGuard::loadIndexedRows(RowSetId Base, Interval Scale,
                                            const TableEntries &Entries,
                                            int Size, bool IsSigned) noexcept {
  return State.addLoadedRows({Entries, {Size, IsSigned}, Base, Scale});
}

Interval IndependenceGuard::loadRange(const TableEntries &Entries,
                                      bool IsDeferred, int Size,
                                      bool IsSigned) noexcept {
  State.HasDeferredLoad |= IsDeferred;
  if (State.Result || (IsDeferred && !State.ScansDeferredLoads))
    return {};
  return computeEntryRange(State.describeScan(Entries, {Size, IsSigned}));
}

IndependenceGuard &IndependenceGuard::addAccess(AccessMode Mode, int Group,
                                                RowSetId Rows, Interval Offset,
                                                Interval Size,
                                                Interval IndexStride) noexcept {
  State.recordArguments({Mode, Group, Rows, Offset, Size, IndexStride});
  const size_t Number =
      State.SelectedIteration ? State.NextAccess++ : State.Accesses.size();
  if (Number == State.Accesses.size())
    State.Accesses.push_back(
        {.Writes = Mode == WriteMode || Mode == ExclusiveWriteMode,
         .IsExclusive = Mode == ExclusiveReadMode || Mode == ExclusiveWriteMode,
         .Group = Group});
  GuardedAccess &Access = State.Accesses[Number];
  const Interval Offsets = Offset.add(getByteOffsets(Size));
  if (!State.SelectedIteration) {
    Access.Rows = &State.getEntry(Rows).Rows;
    Access.Pattern.Offsets = Offsets;
    Access.Pattern.Indices = getIndex();
    Access.Pattern.setIndexStride(IndexStride);
  } else if (!Offsets.isEmpty()) {
    for (const Row Next : State.getLoadedRows(Rows).getRows())
      Access.Ranges.push_back(
          {Offsets.add(Next.Start), {Next.Start, State.Indices.First}});
  }
  return *this;
}

IndependenceGuard &
IndependenceGuard::addDimension(Interval Stride, Interval Positions) noexcept {
  State.recordArguments({Stride, Positions});
  State.Accesses.back().Pattern.addDimension(Stride, Positions);
  return *this;
}

void IndependenceGuard::requireNoWrap(Interval Values, int Size,
                                      bool IsSigned) noexcept {
  if (!Values.fitsInType(Size, IsSigned) && !State.Result)
    State.Result = false;
}

bool IndependenceGuard::selectNextIteration() noexcept {
  if (!State.SelectedIteration) {
    State.loadAllRows();
    State.LoopAccessCount = State.Accesses.size();
    State.LoopRowSetCount = State.RowSetCount;
  }
  const Integer Iteration = State.SelectedIteration.value_or(-1) + 1;
  State.SelectedIteration = Iteration;
  State.Indices = {State.LoopIndices.First +
                   Iteration * State.LoopIndices.Step};
  State.NextAccess = State.LoopAccessCount;
  State.RowSetCount = State.LoopRowSetCount;
  constexpr size_t MaxRangeCount = size_t(1) << 22;
  if (State.NextAccess < State.Accesses.size() &&
      State.Accesses[State.NextAccess].Ranges.size() > MaxRangeCount)
    State.Result = false;
  return !State.Result && Iteration < State.LoopIndices.Count;
}

bool IndependenceGuard::needsRetry() noexcept {
  if (holds() || !State.HasDeferredLoad ||
      std::exchange(State.ScansDeferredLoads, true))
    return false;
  State.discardAccesses();
  return true;
}

bool IndependenceGuard::holds() noexcept {
  if (!State.Result)
    State.Result = State.computeResult();
  return *State.Result;
}

} // namespace adppg
