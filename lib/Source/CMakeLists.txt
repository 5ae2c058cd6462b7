adppg_add_stage(Source
  SOURCES CCompiler.cpp CompilerMacros.cpp Directives.cpp Enumerators.cpp
          Fidelity.cpp Flatten.cpp Layout.cpp Lexing.cpp MacroChecks.cpp
          Options.cpp Reader.cpp Render.cpp Size.cpp Source.cpp
          ThirdPartyHeaders.cpp Tokens.cpp WarningOptions.cpp WideCharacters.cpp
          Writer.cpp
  USES clang-cpp)
target_compile_definitions(adppgSource PRIVATE
  ADPPG_CLANG_DRIVER="${LLVM_TOOLS_BINARY_DIR}/clang")
