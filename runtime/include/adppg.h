// The runtime API of generated code. It is included before the user's first
// line, so it includes nothing from the C or C++ library, and uses no name that
// a command line is likely to define as a macro. It is C++17.
//
// Rank 0 runs the program. For each parallel loop it describes the footprint of
// the iterations. The runtime checks that the ranks' chunks are independent,
// transfers the bytes that each rank is missing, and runs the loop body on all
// ranks.
#ifndef ADPPG_H
#define ADPPG_H

// The user's warning options are for the user's code.
#pragma GCC system_header

#include "adppg/loop.h"
#include "adppg/recurrences.h"
#include "adppg/results.h"
#include "adppg/sequential.h"
#include "adppg/statics.h"

#endif
