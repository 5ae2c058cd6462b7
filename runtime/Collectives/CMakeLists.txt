# Schedules/ decides what to send and needs no MPI. Messages/ sends it and knows
# no algorithm. The files here join the two behind the public header.
add_library(adppgCollectives OBJECT
  Backend.cpp
  Calibration.cpp
  Communicator.cpp
  Cores.cpp
  Engine.cpp
  Exchange.cpp
  Group.cpp
  Job.cpp
  Launcher.cpp
  Operations.cpp
  Placement.cpp
  ResourceLimits.cpp
  Settings.cpp
  Messages/Commands.cpp
  Messages/Courier.cpp
  Messages/Failure.cpp
  Messages/Filling.cpp
  Messages/NodeMemory.cpp
  Messages/Pages.cpp
  Messages/SharedMemory.cpp
  Messages/Waiting.cpp
  Schedules/Algorithms.cpp
  Schedules/Composition.cpp
  Schedules/Cost.cpp
  Schedules/Graph.cpp
  Schedules/Mesh.cpp
  Schedules/Planner.cpp
  Schedules/Program.cpp
  Schedules/Schedule.cpp)
set_target_properties(adppgCollectives PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(adppgCollectives PUBLIC ../include)
target_link_libraries(adppgCollectives PUBLIC ${CMAKE_DL_LIBS})
# Otherwise position-independent code inlines no function that a header declares.
target_compile_options(adppgCollectives PRIVATE -fno-semantic-interposition)

# For programs that want the collectives without the rest of the runtime.
add_library(adppg-collectives STATIC)
target_link_libraries(adppg-collectives PUBLIC adppgCollectives)
install(TARGETS adppg-collectives DESTINATION lib)

# adppg_add_collectives_program(NAME source...)
#
# Builds NAME with the default MPI and, where SimGrid is installed, NAME-smpi.
find_program(ADPPG_SMPICXX smpicxx)
function(adppg_add_collectives_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE adppg-collectives adppgTransport)
  if(NOT ADPPG_SMPICXX OR ADPPG_SANITIZE)
    return()
  endif()

  set(runtime ${PROJECT_SOURCE_DIR}/runtime)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}-smpi)
  # Without -fno-gnu-unique, simulated ranks would share inline statics.
  add_custom_command(OUTPUT ${program}
    COMMAND ${ADPPG_SMPICXX} -std=c++20 -O2 -ftree-vectorize -fno-gnu-unique
            -I${runtime}/include ${ARGN} ${runtime}/Transport/Transport.cpp
            $<TARGET_FILE:adppg-collectives> -o ${program}
    DEPENDS ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_custom_target(${name}-smpi ALL DEPENDS ${program})
endfunction()
