// The fast path of parallel loops that may be very short.
#ifndef ADPPG_INLINE_LOOP_H
#define ADPPG_INLINE_LOOP_H

#include "loop.h"

namespace adppg {

/// A Loop that is expanded at its call site, with a copy of its body. Its
/// address never escapes to the runtime, so the C++ compiler eliminates most of
/// a small execution. It takes several times as long to compile.
class InlineLoop : public Loop {
public:
  template <class SiteTag>
  ADPPG_INLINE InlineLoop(SiteTag, Schedule LoopSchedule)
      : Loop(InlineTag(), getSite<SiteTag>(), LoopSchedule) {}

  template <class Type, class ComparisonType = Type>
  ADPPG_INLINE void setIterationSpace(Type First, Comparison Relation,
                                      decltype(ComparisonType()) Bound,
                                      Integer Step = 1) {
    beginExecution<Type, ComparisonType>(First, Relation, Bound, Step);
  }

  template <class Lambda, class... Arguments>
  ADPPG_INLINE void run(Lambda Body, Arguments &&...Values) {
    using BodySignature = decltype(detail::deduceSignature(+Body));
    if (__builtin_expect(!entersRuntime(), 1)) {
      LoopChunk Chunk;
      const detail::ThreadState SavedState = beginSequentialExecution(Chunk);
      BodySignature::invokeInline(Body, Chunk, Values...);
      detail::Thread = SavedState;
      return saveResults(Chunk.Results);
    }
    char PackedArguments[BodySignature::PackedSize + 1];
    BodySignature::packArguments(PackedArguments, Values...);
    SpilledResults = detail::runLoop(
        Descriptor, Prepared.EntersRuntime, detail::LoopHeader(Header),
        {&Site, BodySignature::invokeBody, reinterpret_cast<Integer>(+Body),
         BodySignature::Parameters, PackedArguments});
  }

  template <class... Types>
  ADPPG_INLINE void storeResults(Types &...Variables) {
    (storeResult(Variables), ...);
  }

private:
  ADPPG_INLINE void saveResults(const detail::ResultStack &Results) {
    InlineResultSize = Results.size();
    if (InlineResultSize > Integer(sizeof InlineResults))
      SpilledResults = detail::copyResults(Results.data(), InlineResultSize);
    else if (InlineResultSize)
      __builtin_memcpy(InlineResults, Results.data(), InlineResultSize);
  }
  template <class Type> ADPPG_INLINE void storeResult(Type &Variable) {
    if (SpilledResults)
      return Loop::storeResult(Variable);
    char Copy[sizeof(Type)];
    detail::popResult(InlineResults, InlineResultSize, Copy, sizeof Copy);
    assignBytes(Variable, Copy);
  }

  /// The results, unless SpilledResults is set.
  char InlineResults[256];
  Integer InlineResultSize = 0;
};

} // namespace adppg

#endif
