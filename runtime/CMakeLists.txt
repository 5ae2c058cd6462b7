set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# All but Transport, which adppg-cc compiles with the user's own MPI.
add_library(adppg-runtime STATIC OpenMp.cpp)

# adppg_add_runtime_module(NAME source...) defines adppgRuntimeNAME. As one
# translation unit, a module builds faster and is linked whole.
function(adppg_add_runtime_module name)
  add_library(adppgRuntime${name} OBJECT ${ARGN})
  set_target_properties(adppgRuntime${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(adppgRuntime${name} PUBLIC .. ../include)
  target_compile_options(adppgRuntime${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(adppg-runtime PRIVATE adppgRuntime${name})
endfunction()

# A module includes only those before it; tools/check-dependencies enforces this.
add_subdirectory(Support)
add_subdirectory(System)
add_subdirectory(Machine)
add_subdirectory(Sets)
add_subdirectory(Inspector)
add_subdirectory(Planner)
add_subdirectory(Policy)
add_subdirectory(Transport)
add_subdirectory(Collectives)
add_subdirectory(Memory)
add_subdirectory(Coherence)
add_subdirectory(Statistics)
add_subdirectory(Body)
add_subdirectory(FloatingPoint)
add_subdirectory(Reductions)
add_subdirectory(Threads)
add_subdirectory(Team)
add_subdirectory(Executor)
add_subdirectory(Control)
add_subdirectory(Guard)
add_subdirectory(Staging)
add_subdirectory(Process)
add_subdirectory(Check)
add_subdirectory(Kernels)

function(adppg_provide source destination)
  cmake_path(GET destination PARENT_PATH directory)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
endfunction()
adppg_provide(include ${ADPPG_RUNTIME_HEADERS})
adppg_provide(Transport/Transport.cpp ${ADPPG_TRANSPORT_SOURCE})
adppg_provide(Transport/EmbeddedTransport.cpp share/adppg/EmbeddedTransport.cpp)

target_link_libraries(adppg-runtime PRIVATE adppgCollectives)
target_include_directories(adppg-runtime PUBLIC include)
add_custom_command(TARGET adppg-runtime POST_BUILD VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/Process/redirect-imports
          $<TARGET_FILE:adppg-runtime> ${CMAKE_CXX_COMPILER}
          ${CMAKE_NM} ${CMAKE_OBJCOPY} ${CMAKE_AR})

install(TARGETS adppg-runtime DESTINATION lib)
install(DIRECTORY include/ DESTINATION ${ADPPG_RUNTIME_HEADERS})
install(FILES Transport/Transport.cpp Transport/EmbeddedTransport.cpp
  DESTINATION share/adppg)
