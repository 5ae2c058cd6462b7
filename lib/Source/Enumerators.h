#ifndef ADPPG_LIB_SOURCE_ENUMERATORS_H
#define ADPPG_LIB_SOURCE_ENUMERATORS_H

#include "clang/AST/ASTConsumer.h"

#include <memory>

namespace adppg {

/// Retypes the enumerators of each enumeration that has a value outside `int`,
/// before the parser reads their uses. With \p WidensAll they all take the
/// enumeration's type, as in C23; otherwise those that fit remain `int`.
std::unique_ptr<clang::ASTConsumer> createEnumeratorRetyper(bool WidensAll);

} // namespace adppg

#endif
