// Code for distributing the inner loops of a parallel loop over a process grid.
#ifndef ADPPG_LIB_CODEGEN_COMMON_GRID_H
#define ADPPG_LIB_CODEGEN_COMMON_GRID_H

#include "FootprintWriter.h"

namespace adppg {

/// Declares the axes of \p Nest to the adppg::Loop named \p LoopName, as part
/// of its access descriptor.
void emitGridAxes(const NamePrinter &Names, const ProcessGrid &Nest,
                  const std::string &LoopName, FootprintWriter &Footprint,
                  LineBuffer &Out);
/// Restricts the inner loops of \p Nest to the ranges of the chunk named \p
/// ChunkName. Must precede any loop transformation that quotes those loops.
void restrictLoopsToGrid(const NamePrinter &Names, const ProcessGrid &Nest,
                         const std::string &ChunkName, LineBuffer &Out,
                         Edits &Changes);
/// The name of the adppg::InnerLoopRange of \p Index; empty if \p Index is not
/// a grid axis.
std::string getGridRangeName(const NamePrinter &Names, const ProcessGrid &Nest,
                             const Variable &Index);

} // namespace adppg

#endif
