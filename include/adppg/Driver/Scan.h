#ifndef ADPPG_DRIVER_SCAN_H
#define ADPPG_DRIVER_SCAN_H

#include "llvm/ADT/StringRef.h"

namespace adppg::driver {

/// Whether C may hold a directive. It is far quicker than parsing, and errs
/// only toward true if the text is preprocessed, with its comments kept.
bool mayHoldDirective(llvm::StringRef Text);
/// The same for OpenMP's directives.
bool mayHoldOpenMp(llvm::StringRef Text);

/// Whether \p Text may hold a directive in a comment, DISTANCE included.
bool mayHoldCommentDirective(llvm::StringRef Text);

} // namespace adppg::driver

#endif
