// How a translation is compiled.
#ifndef ADPPG_LIB_DRIVER_CXXCOMPILER_H
#define ADPPG_LIB_DRIVER_CXXCOMPILER_H

#include "Job.h"
#include "Translate.h"

namespace adppg::driver {

/// The options that select the last stage of a compilation for \p Line.
Command getStageOptions(const CommandLine &Line);

/// Makes a C++ compiler generate from \p Translated the code that the C
/// compiler would have generated for \p Line.
Command getCxxOptions(const CommandLine &Line, const Translation &Translated);

/// Warns that the file runs sequentially, as \p Failed could not compile it.
void warnOfRejectedCxx(const CommandLine &Line, const Translation &Translated,
                       Job &Failed);

} // namespace adppg::driver

#endif
