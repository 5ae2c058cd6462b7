adppg_add_stage(Dialect
  SOURCES Atomics.cpp C23.cpp Calls.cpp Conversions.cpp Declarations.cpp
          Dialect.cpp Expressions.cpp Functions.cpp Initializers.cpp
          LayoutChecks.cpp Names.cpp Operators.cpp Order.cpp Statements.cpp
          Survey.cpp Tags.cpp Translation.cpp Types.cpp
  USES adppgSource)
# gcc 12 sees a null pointer in RecursiveASTVisitor's walk of C++ classes.
target_compile_options(adppgDialect PRIVATE -Wno-nonnull)
