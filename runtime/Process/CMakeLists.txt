# Starts and ends a rank, and hides MPI from the program's process.
adppg_add_runtime_module(Process
  Descriptors.cpp
  EmergencyHeap.cpp
  Exec.cpp
  ExitObservers.cpp
  Input.cpp
  LibcState.cpp
  LibraryConstructors.cpp
  Lifecycle.cpp
  LoadedObject.cpp
  MpiExitHandlers.cpp
  PrivateStack.cpp
  ProgramMappings.cpp
  RootImage.cpp
  RootLayout.cpp
  Signals.cpp
  SingleProcess.cpp
  Startup.cpp
  Symbols.cpp
  TeamStartup.cpp
  Termination.cpp
  Trampolines.cpp
  TransportLoader.cpp)
# Some of it runs before AddressSanitizer has set itself up.
target_compile_options(adppgRuntimeProcess PRIVATE -fno-sanitize=address)
