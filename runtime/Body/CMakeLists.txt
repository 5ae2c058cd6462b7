# Calls a loop body, captures its output, and leaves or interrupts it.
adppg_add_runtime_module(Body
  Arguments.cpp
  BodyScope.cpp
  OutputFunctions.cpp
  OutputLog.cpp
  TaskSupervisor.cpp
  Watchdog.cpp)
# Fortified headers would define printf() and fprintf().
target_compile_options(adppgRuntimeBody PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(adppgRuntimeBody PUBLIC rt)
