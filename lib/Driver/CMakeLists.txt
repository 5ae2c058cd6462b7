adppg_add_stage(Driver
  SOURCES Cache.cpp CommandLine.cpp Compile.cpp CxxCompiler.cpp Diff.cpp
          Driver.cpp ForeignCode.cpp Forward.cpp Inspect.cpp Job.cpp Link.cpp
          LinkInputs.cpp LinkTimeTranslation.cpp ObjectFile.cpp Scan.cpp SimGrid.cpp
          StaleInputs.cpp SymbolResolution.cpp Translate.cpp TransportObject.cpp
          Unit.cpp UnitFormat.cpp Workspace.cpp
  USES adppgCodeGen adppgFrontend adppgReport clang-cpp)
target_compile_definitions(adppgDriver PRIVATE
  ADPPG_SANITIZER_OPTIONS="${ADPPG_SANITIZER_WORDS}"
  ADPPG_VERSION="${PROJECT_VERSION}"
  ADPPG_RUNTIME_HEADERS="${ADPPG_RUNTIME_HEADERS}"
  ADPPG_RUNTIME_LIBRARY="${ADPPG_RUNTIME_LIBRARY}"
  ADPPG_TRANSPORT_SOURCE="${ADPPG_TRANSPORT_SOURCE}")
