// Constants that the compiler and the runtime must agree on.
#ifndef ADPPG_CONSTANTS_H
#define ADPPG_CONSTANTS_H

namespace adppg {

/// No static object of up to this many bytes stays distributed after a loop.
constexpr long long MaxSmallObjectSize = 64;
/// A process grid distributes at most this many inner loops.
constexpr int MaxInnerGridAxisCount = 2;
/// The offsets of a byte pattern have at most this many dimensions.
constexpr int MaxPatternDimensionCount = 6;

} // namespace adppg

#endif
