#include "Directory.h"

namespace adppg::runtime {
namespace {

RankSet getRootSet() { return RankSet::fromRank(0); }
RankSet decodeHolders(Label Holders) {
  return Holders ? RankSet(Holders) : getRootSet();
}
Label encodeHolders(RankSet Holders) {
  return Holders == getRootSet() ? 0 : Holders.getLabel();
}

/// Returns the Route to the \p Readers that are not holders, or 0 if there are
/// none.
Label computeRoute(Label Holders, RankSet Readers) {
  RankSet Receivers = Readers - decodeHolders(Holders);
  return Receivers.empty()
             ? 0
             : Route{decodeHolders(Holders).getLowestRank(), Receivers}
                   .getLabel();
}

Label addReceivers(Label Holders, Label RouteLabel) {
  return encodeHolders(decodeHolders(Holders) |
                       Route::fromLabel(RouteLabel).Destinations);
}

Label replaceWithWriter(Label, Label WriterLabel) {
  return encodeHolders(RankSet(WriterLabel));
}

} // namespace

ByteMap &Directory::getMutableHolders() {
  if (Holders.use_count() > 1)
    Holders = std::make_shared<ByteMap>(*Holders);
  // The map is not shared, and was not constructed const.
  return const_cast<ByteMap &>(*Holders);
}

void Directory::invalidateWatchpoints(const ByteMap &WrittenBytes) {
  std::erase_if(Watchpoints, [&](const std::shared_ptr<Watchpoint> &Entry) {
    Entry->IsValid =
        Entry.use_count() > 1 && !Entry->Bytes.intersects(WrittenBytes);
    return !Entry->IsValid;
  });
}

ByteMap Directory::planReadTransfers(const ByteMap &Readers) const {
  return Holders->selectLabels(
      Readers, [](Label HolderLabel, Label ReaderLabel) {
        return computeRoute(HolderLabel, RankSet(ReaderLabel));
      });
}

ByteMap Directory::planGatherToRoot(const ByteMap &Set) const {
  if (Holders->empty())
    return {};
  return Holders->selectLabels(Set, [](Label HolderLabel, Label) {
    return computeRoute(HolderLabel, getRootSet());
  });
}

Integer Directory::countInvalidatedRootBytes(const ByteMap &Writers) const {
  auto InvalidatesRoot = [](Label HolderLabel, Label WriterLabel) {
    return decodeHolders(HolderLabel).contains(0) &&
           RankSet(WriterLabel) != getRootSet();
  };
  return Holders->selectLabels(Writers, InvalidatesRoot).getByteCount();
}

void Directory::recordTransfers(const ByteMap &Transfers) {
  if (!Transfers.empty())
    getMutableHolders().updateLabels(Transfers, &addReceivers);
}

void Directory::recordWrites(const ByteMap &Writers) {
  invalidateWatchpoints(Writers);
  if (!Writers.empty())
    getMutableHolders().updateLabels(Writers, &replaceWithWriter);
}

void Directory::resetToRoot(const ByteMap &Set) {
  invalidateWatchpoints(Set);
  if (Holders->intersects(Set))
    getMutableHolders().removeAll(Set);
}

void Directory::resetAllToRoot() {
  for (const std::shared_ptr<Watchpoint> &Entry : Watchpoints)
    Entry->IsValid = false;
  Watchpoints.clear();
  Holders = std::make_shared<ByteMap>();
}

Directory::Transition Directory::prepareTransition(const LoopPlan &Plan,
                                                   bool ShouldCache) const {
  return {ShouldCache ? Holders : nullptr, nullptr,
          planReadTransfers(Plan.Readers)};
}

bool Directory::isApplicable(Transition &Cached) const {
  if (!Cached.Before ||
      (Cached.Before != Holders && *Cached.Before != *Holders))
    return false;
  // Share the map, so that the next comparison only compares pointers.
  Cached.Before = Holders;
  return true;
}

void Directory::commitTransition(const LoopPlan &Plan, Transition &Prepared) {
  if (Prepared.After) {
    invalidateWatchpoints(Plan.Writers);
    Holders = Prepared.After;
    return;
  }
  if (Plan.Transient.empty()) {
    recordTransfers(Prepared.Transfers);
    recordWrites(Plan.Writers);
  } else {
    ByteMap ResidentTransfers = Prepared.Transfers;
    ResidentTransfers.removeAll(Plan.Transient);
    recordTransfers(ResidentTransfers);
    recordWrites(Plan.Writers);
    resetToRoot(Plan.Writers.getIntersection(Plan.Transient));
  }
  if (Prepared.Before)
    Prepared.After = Holders;
}

std::shared_ptr<const Watchpoint> Directory::addWatchpoint(ByteMap Set) {
  return Watchpoints.emplace_back(
      std::make_shared<Watchpoint>(Watchpoint{std::move(Set)}));
}

ByteMap planTransientGather(const ByteMap &Writers, const ByteMap &Transient) {
  return Writers.selectLabels(Transient, [](Label WriterLabel, Label) {
    return computeRoute(WriterLabel, getRootSet());
  });
}

} // namespace adppg::runtime
