// The packed arguments of a loop body.
#ifndef ADPPG_BODY_ARGUMENTS_H
#define ADPPG_BODY_ARGUMENTS_H

#include "Support/Address.h"
#include "Support/FunctionRef.h"
#include "adppg/call.h"

namespace adppg::runtime {

/// Returns the total size of the packed arguments.
Integer getArgumentBytes(const detail::BodyCall &Invocation);
/// Calls \p Visit with each argument that holds a pointer or stream.
void forEachPointerArgument(
    const detail::ParameterInfo *Parameters, char *Arguments,
    FunctionRef<void(detail::ValueKind, Address &)> Visit);

} // namespace adppg::runtime

#endif
