// Merges the results of a loop's chunks. A chunk's results are a stack of
// values, each followed by its metadata.
#ifndef ADPPG_REDUCTIONS_RESULTS_H
#define ADPPG_REDUCTIONS_RESULTS_H

#include "Support/Address.h"
#include "Support/FunctionRef.h"
#include "adppg/chunk.h"

#include <span>

namespace adppg::runtime {

/// Merges \p Source into \p Destination. If order matters, \p Source must come
/// from the later chunk.
void foldResults(detail::ResultStack &Destination,
                 std::span<const char> Source);

/// Whether chunks with these results may be folded only if each consists of
/// consecutive iterations.
bool needsContiguousChunks(std::span<const char> Results);

/// Multiplies the timestamps of \p Results by \p Scale and adds \p Offset,
/// which orders them relative to other tiles or to earlier iterations.
void refineTimestamps(std::span<char> Results, Integer Offset, Integer Scale);

/// Applies \p Translate to each function address in \p Results.
void translateFunctions(std::span<char> Results,
                        FunctionRef<Address(Address)> Translate);

inline std::span<char> getResultBytes(const detail::ResultStack &Stack) {
  return {Stack.data(), std::size_t(Stack.size())};
}

} // namespace adppg::runtime

#endif
