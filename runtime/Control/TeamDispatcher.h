// Runs each call of a parallel loop on the root's team, or alone if that is
// faster or the only correct way. All of the loop's data must be on the root.
#ifndef ADPPG_CONTROL_TEAMDISPATCHER_H
#define ADPPG_CONTROL_TEAMDISPATCHER_H

#include "PlanProvider.h"
#include "Policy/ExecutionPolicy.h"
#include "Team/TeamExecution.h"
#include "Team/WorkspaceLayout.h"

namespace adppg::runtime {

class TeamDispatcher {
public:
  TeamDispatcher(const JobConfiguration &Job, CoherenceManager &Coherence)
      : Job(Job), Coherence(Coherence), Policy(Job), Plans(Job, Coherence) {}

  enum class NextStep : char {
    RunInline, ///< The caller may run the body itself, and not call runCall().
    RunAlone,  ///< runCall(), without a descriptor.
    Test,      ///< runCall(), with a descriptor.
  };
  /// Starts a call. The arguments are those of detail::beginLoop().
  NextStep beginCall(SiteState &State, double Work, bool HasCostEstimate);
  /// Replaces beginCall() if it returns true: runCall() then needs the call's
  /// footprint, and tries to defer it. Deferred loops may be pending.
  bool beginDeferredCall(SiteState &State, double Work, bool HasCostEstimate);
  /// Completes the call that beginCall() started, with the results in \p Chunk.
  /// \p Descriptor is needed only after NextStep::Test. Unless \p MayUseTasks,
  /// the call runs sequentially.
  void runCall(const AccessDescriptor *Descriptor, bool MayUseTasks,
               const LoopHeader &Loop, const detail::BodyCall &Body,
               LoopChunk &Chunk);

  /// For a call that may be distributed instead: returns its sequential time,
  /// if that is known. May run the first iterations, and
  /// remove them from \p Chunk.
  std::optional<Nanoseconds>
  measureCall(const LoopCall &Call, const LoopHeader &Loop, LoopChunk &Chunk);

private:
  /// What runCall() knows about the current call.
  struct CallState {
    SizeClass Size;
    bool HasCostEstimate = false;
    MeasuredPolicy::Action Action = MeasuredPolicy::Action::TryParallel;
    NextStep Step = NextStep::Test;
    Nanoseconds StartTime = 0;
    std::optional<Nanoseconds> ExpectedTime;
    ParallelTimes Times;
    /// Empty unless the tasks ran concurrently.
    std::span<const MemberReport> Reports;
    double Work = 0;
    bool TriesDeferral = false;
  };

  /// If it returns false, the call continues as if after beginCall().
  bool tryDefer(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                const detail::BodyCall &Body);
  /// Returns false if iterations remain in \p Chunk.
  bool tryTasks(const LoopCall &Call, const LoopHeader &Requested,
                LoopChunk &Chunk);
  /// Returns the loop as the team must run it, unless it cannot.
  std::optional<LoopHeader> screenLoop(const LoopCall &Call,
                                       const LoopHeader &Loop);
  /// Runs the first iterations, removes them from \p Chunk, and extrapolates
  /// their time to the whole loop.
  void runProbe(const LoopCall &Call, int ParticipantCount, LoopChunk &Chunk);
  /// Returns the layout of the call's regions, unless copying them is
  /// impossible or too slow. May run the first iteration, and remove it from \p
  /// Chunk.
  std::optional<WorkspaceLayout> prepareWorkspace(const LoopCall &Call,
                                                  const LoopHeader &Loop,
                                                  LoopChunk &Chunk) const;
  /// Returns whether the tasks of \p Team may run concurrently, and adds what
  /// they need from the plan.
  bool inspectTasks(const LoopCall &Call, const LoopHeader &Loop,
                    std::optional<Nanoseconds> ExpectedTime, ThreadTeam &Team,
                    LoopChunk &Chunk);
  Nanoseconds selectBudget(TeamHistory &History,
                           std::optional<Nanoseconds> ExpectedTime) const;
  /// Runs the remaining iterations on the calling thread.
  void runAlone(SiteState &State, const LoopHeader &Loop, bool MayRegroup,
                const detail::BodyCall &Body, LoopChunk &Chunk);
  std::optional<Nanoseconds> getEstimatedTime() const;
  void recordCall(TeamHistory &History, const detail::BodyCall &Body,
                  Integer TripCount);

  const JobConfiguration &Job;
  CoherenceManager &Coherence;
  const ExecutionPolicy Policy;
  PlanProvider Plans;
  CallState Current;
};

} // namespace adppg::runtime

#endif
