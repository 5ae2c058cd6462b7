// Chunked gathers, for sequential code that reads more data than rank 0 should
// hold at once.
#ifndef ADPPG_CHUNKED_GATHER_H
#define ADPPG_CHUNKED_GATHER_H

#include "call.h"
#include "sequential.h"

namespace adppg {
namespace detail {

class ChunkedGatherState;

/// Takes ownership of \p Descriptor, which describes a loop with step 1.
/// Returns null if everything that the loop reads is now on the root.
ChunkedGatherState *beginChunkedGather(AccessDescriptor &Descriptor, Wide First,
                                       Wide TripCount) noexcept;
/// Releases the previous chunk and gathers the next. Returns its iteration
/// count, or 0 for all remaining iterations.
Integer gatherNextChunk(ChunkedGatherState &) noexcept;
void endChunkedGather(ChunkedGatherState &) noexcept;

} // namespace detail

/// Gathers to the root what `for (i = First; i < Limit; i++)` reads, or `i <=
/// Limit` if \p IsInclusive. After the reads are described, the loop runs as
/// `while (gather.gatherNextChunk())`
/// `for (i = gather.begin; i < gather.end; i++)`.
template <class Index, class Bound, bool IsInclusive = false>
class ChunkedGather : public Footprint {
public:
  ADPPG_INLINE ChunkedGather(Index First, Bound Limit)
      : Footprint(hasRemoteData() ? detail::openDescriptor() : nullptr),
        begin(First), Limit(Limit) {}
  ADPPG_INLINE ~ChunkedGather() {
    if (State)
      detail::endChunkedGather(*State);
  }

  Expr getIndex() {
    return detail::makeExpr(detail::ExprKind::ParallelIndex, 0, 0);
  }

  /// Returns true at least once.
  ADPPG_INLINE bool gatherNextChunk() {
    if (Descriptor)
      State = detail::beginChunkedGather(
          *Descriptor, begin, detail::Wide(Limit) - begin + IsInclusive);
    Descriptor = nullptr;
    if (IsLast)
      return false;
    begin += Index(ChunkLength);
    ChunkLength = State ? detail::gatherNextChunk(*State) : 0;
    IsLast = !ChunkLength;
    end = IsLast ? Limit : Bound(begin + ChunkLength - IsInclusive);
    return true;
  }

  Index begin;
  Bound end = 0;

private:
  Bound Limit;
  detail::ChunkedGatherState *State = nullptr;
  Integer ChunkLength = 0;
  bool IsLast = false;
};

/// fwrite, for data that may be distributed.
decltype(sizeof 0) writeDistributedData(const void *Data,
                                        decltype(sizeof 0) Size,
                                        decltype(sizeof 0) Count,
                                        _IO_FILE *Stream);

} // namespace adppg

#endif
