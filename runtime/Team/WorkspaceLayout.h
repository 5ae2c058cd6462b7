// Where a task's copies of private data lie, and which bytes need what.
//
// A workspace is one allocation that holds a copy of every redirected region.
// Regions that overlap in the program overlap likewise in the workspace, so
// aliases among them keep their meaning.
#ifndef ADPPG_TEAM_WORKSPACELAYOUT_H
#define ADPPG_TEAM_WORKSPACELAYOUT_H

#include "CopiedRanges.h"
#include "Machine/MachineModel.h"
#include "RegionTable.h"
#include "Threads/ThreadTeam.h"

namespace adppg::runtime {

struct WorkspaceLayout {
  /// A workspace has this alignment, and each copy that of its original.
  static constexpr Integer Alignment = MachineModel::FalseSharingBytes;

  /// Each of these is a pointer that must be displaced by Shift plus the
  /// address of the workspace.
  struct RedirectedArgument {
    Integer PackedOffset, Shift;
  };
  struct RedirectedStatic {
    detail::StaticBinder Binder;
    Integer Shift;
  };
  struct RedirectedLink {
    Integer WorkspaceOffset;
    Address Pointer;
    Integer Shift;
  };
  struct Accumulator {
    ArrayReducer Reducer;
    CopiedRanges Elements;
  };
  struct NamedExtent : Extent {
    const char *Name;
  };

  Integer Size = 0;
  /// The copies of logged bytes lie below this offset.
  Integer LoggedSize = 0;
  std::vector<RedirectedArgument> Arguments;
  std::vector<RedirectedStatic> Statics;
  std::vector<RedirectedLink> Links;

  /// By ByteUse. Scratch bytes need no initial value, and are not listed.
  CopiedRanges Read, Written, LastPrivate, Scalars, Logged;
  std::vector<Accumulator> Accumulators;
  std::vector<NamedExtent> LoggedNames;
  bool ForbidsInitialization = false;

  /// The shared bytes that the loop may write, with offsets in a snapshot of
  /// SnapshotSize bytes.
  CopiedRanges Saved;
  Integer SnapshotSize = 0;

  /// Whether the result depends on which tasks share a workspace.
  bool needsWorkspacePerTask() const;
  /// Whether a commit or a rollback may store bytes that the loop does not.
  bool mayStoreOtherBytes() const {
    return Saved || Written || Logged || !Accumulators.empty();
  }
  /// The number of bytes that are initialized, compared or merged for \p
  /// WorkspaceCount workspaces.
  Integer estimateMovedBytes(Integer WorkspaceCount) const;
};

/// Returns nullopt if the object of a region is unknown, if bytes have uses
/// that one copy cannot serve, or if there are over \p MaxLinkCount pointers
/// to follow. All of the regions' data must be on the root.
std::optional<WorkspaceLayout> layOutWorkspace(const RecordedRegions &Regions,
                                               bool NeedsRollback,
                                               const detail::BodyCall &Body,
                                               AddressSpace &Memory,
                                               Integer MaxLinkCount);

/// For the threads of a rank, whose \p Regions come from the loop's plan.
WorkspaceLayout layOutWorkspace(std::span<const PrivateRegion> Regions,
                                const detail::BodyCall &Body);

} // namespace adppg::runtime

#endif
