# Verifies directives at run time in a --check build.
adppg_add_runtime_module(Check
  Check.cpp
  PipelineTags.cpp
  Precheck.cpp
  ShadowMemory.cpp)
