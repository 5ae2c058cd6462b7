// Addresses as integers.
#ifndef ADPPG_SUPPORT_ADDRESS_H
#define ADPPG_SUPPORT_ADDRESS_H

#include "adppg/expr.h"

namespace adppg::runtime {

/// An address in the root's address space. It identifies the same program byte
/// on every rank.
using Address = Integer;

template <class T = char> T *toPointer(Address Value) {
  return reinterpret_cast<T *>(Value);
}
template <class T> Address toAddress(T *Pointer) {
  return reinterpret_cast<Address>(Pointer);
}

} // namespace adppg::runtime

#endif
