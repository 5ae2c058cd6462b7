#ifndef ADPPG_SOURCE_WIDECHARACTERS_H
#define ADPPG_SOURCE_WIDECHARACTERS_H

#include "clang/AST/ASTContext.h"

namespace adppg {

/// Whether \p Type is wchar_t, char16_t or char32_t, which are typedefs in C
/// and distinct types in C++.
bool isWideCharacter(clang::ASTContext &Context, clang::QualType Type);

} // namespace adppg

#endif
