adppg_add_stage(Program
  SOURCES CallGraph.cpp Link.cpp Printer.cpp Summary.cpp Walk.cpp)
