# Decides where a loop runs, and why. It uses neither MPI nor process state.
adppg_add_runtime_module(Policy
  BreakEvenPolicy.cpp
  CostHistory.cpp
  CostModel.cpp
  DecisionReason.cpp
  ExecutionPolicy.cpp
  GridSelection.cpp
  MeasuredPolicy.cpp
  PartitionPolicy.cpp
  PlanningPolicy.cpp
  Reassociation.cpp
  ScheduleSelection.cpp
  TeamPolicy.cpp
  TemporalBlocking.cpp
  ThreadPolicy.cpp)
