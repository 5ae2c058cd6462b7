#ifndef ADPPG_LIB_SOURCE_RENDER_H
#define ADPPG_LIB_SOURCE_RENDER_H

#include "Directives.h"
#include "Writer.h"
#include "adppg/Source/Edits.h"
#include "adppg/Source/Tokens.h"

#include <string>

namespace adppg {

/// See Source::render.
std::string renderEdits(const Tokens &All, const Directives &Seen,
                        const Edits &Changes, LineNumbering Numbering);

} // namespace adppg

#endif
