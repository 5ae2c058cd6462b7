#include "Arguments.h"

#include <cstring>

namespace adppg::runtime {

Integer getArgumentBytes(const detail::BodyCall &Invocation) {
  Integer Size = 0;
  for (const auto *Parameter = Invocation.Parameters; Parameter->Size;
       ++Parameter)
    Size += Parameter->Size;
  return Size;
}

void forEachPointerArgument(
    const detail::ParameterInfo *Parameters, char *Arguments,
    FunctionRef<void(detail::ValueKind, Address &)> Visit) {
  for (; Parameters->Size; Arguments += Parameters++->Size) {
    if (Parameters->Kind == detail::ValueKind::Bytes)
      continue;
    auto Pointer = detail::loadUnaligned<Address>(Arguments);
    Visit(Parameters->Kind, Pointer);
    std::memcpy(Arguments, &Pointer, sizeof Pointer);
  }
}

} // namespace adppg::runtime
