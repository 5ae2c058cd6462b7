# The hardware constants of every cost estimate.
adppg_add_runtime_module(Machine
  MachineModel.cpp)
