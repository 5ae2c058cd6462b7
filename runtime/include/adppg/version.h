// Identifies the interface between generated code and the runtime.
#ifndef ADPPG_VERSION_H
#define ADPPG_VERSION_H

/// The checksum of the other headers in this directory, and of adppg.h.
/// test/Driver/interface-version.test prints the new value when they change.
// NOLINTNEXTLINE(modernize-macro-to-enum): the preprocessor compares it.
#define ADPPG_INTERFACE_VERSION 2465919195

#define ADPPG_STRINGIFY_TOKENS(Tokens) #Tokens
#define ADPPG_STRINGIFY(Macro) ADPPG_STRINGIFY_TOKENS(Macro)

/// Every object with a parallel loop refers to this symbol, which only the
/// matching runtime defines. Its name is also the dynamic loader's message.
#define ADPPG_INTERFACE_SYMBOL                                                 \
  "adppg_interface_" ADPPG_STRINGIFY(                                          \
      ADPPG_INTERFACE_VERSION) "_rebuild_if_undefined"

#endif
