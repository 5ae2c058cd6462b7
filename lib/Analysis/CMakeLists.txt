# libLLVM exports Polly's own isl. The static library keeps ours apart from it.
find_library(ISL_LIBRARY libisl.a REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

adppg_add_stage(Analysis
  SOURCES
    Dependence/AccessPattern.cpp
    Dependence/Allocations.cpp
    Dependence/DefUse.cpp
    Dependence/Dependences.cpp
    Dependence/Distances.cpp
    Dependence/ElementSpace.cpp
    Dependence/Formula.cpp
    Dependence/Interchange.cpp
    Dependence/Model.cpp
    Dependence/Scratch.cpp
    Dependence/Stencil.cpp
    Effects/CallTargets.cpp
    Effects/CollectCall.cpp
    Effects/CollectCells.cpp
    Effects/CollectExpr.cpp
    Effects/CollectHidden.cpp
    Effects/CollectInduction.cpp
    Effects/CollectLibrary.cpp
    Effects/CollectLoads.cpp
    Effects/CollectLoop.cpp
    Effects/CollectMemory.cpp
    Effects/CollectPointerBytes.cpp
    Effects/CollectStmt.cpp
    Effects/Effects.cpp
    Effects/Format.cpp
    Effects/Library.cpp
    Effects/Pointers.cpp
    Interprocedural/ArrayStarts.cpp
    Interprocedural/Facts.cpp
    Normalization/CountedLoops.cpp
    Normalization/LoopRewriter.cpp
    Normalization/Normalization.cpp
    Normalization/ScalarPromotion.cpp
    PointsTo/PointerFlow.cpp
    PointsTo/PointerFlowCalls.cpp
    PointsTo/PointsToGraph.cpp
    Scalar/Liveness.cpp
    Scalar/LoopForm.cpp
    Scalar/Speculation.cpp
    Scalar/Uniformity.cpp
    Scalar/Updates.cpp
    Terms/Polynomial.cpp
    Terms/Term.cpp
    Terms/TermPrinter.cpp
  USES adppgDialect adppgProgram adppgSource ${ISL_LIBRARY} ${GMP_LIBRARY})
target_link_options(adppgAnalysis INTERFACE LINKER:--exclude-libs,libisl.a)
