# Optimized, unlike the tests, as it runs some ten thousand schedules.
add_library(CollectivesSimulator STATIC EXCLUDE_FROM_ALL Simulator.cpp)
target_include_directories(CollectivesSimulator PUBLIC
  ${PROJECT_SOURCE_DIR}/runtime/Collectives)
target_link_libraries(CollectivesSimulator PUBLIC adppg-collectives adppgTransport)

adppg_add_test(CollectivesSchedules
  SOURCES PortsTest.cpp ResourceLimitsTest.cpp SchedulesTest.cpp SettingsTest.cpp
  USES CollectivesSimulator)

adppg_add_mpi_test(CollectivesOnRanks RANKS 1 2 7
  SOURCES Main.cpp MessagesTest.cpp
  MPI_SOURCES OperationsTest.cpp
  USES adppgCollectives)

# The same tests as if on a cluster, so that MPI carries the messages.
function(adppg_test_on_cluster name mpi ranks)
  set(program CollectivesOnRanks-${mpi})
  add_test(NAME ${program}.${name}
    COMMAND mpirun.${mpi} -n ${ranks} $<TARGET_FILE:${program}> --gtest_brief=1)
  set_tests_properties(${program}.${name} PROPERTIES
    FIXTURES_REQUIRED ${program} ENVIRONMENT "${mpi_environment};${ARGN}"
    PROCESSORS ${ranks} TIMEOUT 300)
endfunction()
adppg_test_on_cluster(synchronous mpich 2
  ADPPG_RANKS_PER_NODE=1 ADPPG_CHECK_COLLECTIVES=1)
adppg_test_on_cluster(two-levels openmpi 6
  ADPPG_RANKS_PER_NODE=2 ADPPG_CHECK_COLLECTIVES=1)
adppg_test_on_cluster(torus-without-windows openmpi 9
  ADPPG_RANKS_PER_NODE=1 ADPPG_TOPOLOGY=torus:3x3 OMPI_MCA_osc=^sm,rdma,pt2pt,ucx)
