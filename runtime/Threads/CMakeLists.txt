# Runs a rank's iterations on its threads.
adppg_add_runtime_module(Threads
  MemberGroup.cpp
  Privatization.cpp
  Team.cpp
  ThreadPool.cpp
  ThreadTeam.cpp)
