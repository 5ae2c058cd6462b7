#ifndef ADPPG_PROGRAM_PRINTER_H
#define ADPPG_PROGRAM_PRINTER_H

#include "adppg/Program/Program.h"

#include "llvm/Support/raw_ostream.h"

namespace adppg {

/// Prints each function that \p Code defines, one statement to a line, with
/// every load and conversion explicit.
void printProgram(const Program &Code, llvm::raw_ostream &Out);

} // namespace adppg

#endif
