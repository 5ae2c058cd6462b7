# Test programs are not part of the default build: `adppg-tests` builds them
# all, and ctest builds each one before it runs it.
add_custom_target(adppg-tests)

find_package(GTest CONFIG)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(openmpi IMPORTED_TARGET ompi-c)
  pkg_check_modules(mpich IMPORTED_TARGET mpich)
endif()
if(NOT (GTest_FOUND AND openmpi_FOUND AND mpich_FOUND))
  # The compiler builds without them, but the tests must not seem to pass.
  set(advice "The tests need GoogleTest, Open MPI and MPICH: run tools/test")
  message(STATUS ${advice})
  add_test(NAME packages COMMAND ${CMAKE_COMMAND} -E echo ${advice})
  set_tests_properties(packages PROPERTIES WILL_FAIL ON)
  return()
endif()

file(STRINGS ${PROJECT_SOURCE_DIR}/tools/local-mpi.env mpi_environment
  REGEX "^[A-Z]")
# No test may depend on the machine's cores.
list(APPEND mpi_environment OMP_NUM_THREADS=1)
# Open MPI jobs race to make and remove their common directory, unless it is there
# and never empty.
set(sessions ${CMAKE_CURRENT_BINARY_DIR}/sessions)
file(MAKE_DIRECTORY ${sessions}/kept)
list(APPEND mpi_environment OMPI_MCA_orte_top_session_dir=${sessions})

# The test programs leak, and some crash or run out of memory on purpose. LLVM's
# library would trip over the poison that its headers lay in its allocator.
set(sanitizer_environment ASAN_OPTIONS=detect_leaks=0:allow_user_poisoning=0:allocator_may_return_null=1)
if(ADPPG_SANITIZE)
  list(APPEND mpi_environment ${sanitizer_environment})
endif()

function(adppg_add_test_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  adppg_build_quickly(${name})
  add_dependencies(adppg-tests ${name})
  add_test(NAME build.${name}
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${name})
  set_tests_properties(build.${name} PROPERTIES
    FIXTURES_SETUP ${name} RUN_SERIAL ON)
endfunction()

# Optimizing GoogleTest's macros, or parsing its headers for each file, takes
# longer than running the tests.
function(adppg_build_quickly target)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
endfunction()

# adppg_add_test(NAME SOURCES file... USES library...)
function(adppg_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  adppg_add_test_program(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_USES})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    FIXTURES_REQUIRED ${name} ENVIRONMENT ${sanitizer_environment} TIMEOUT 300)
endfunction()

# adppg_add_mpi_test(NAME RANKS n... [MPICH_RANKS n...] SOURCES file...
#                    [MPI_SOURCES file...] USES library...)
#
# Builds NAME-openmpi and NAME-mpich, each with its own Transport.cpp, and runs
# them under mpirun. SOURCES, which may define main(), are compiled once, so
# files that include mpi.h go in MPI_SOURCES. MPICH_RANKS defaults to 2, because
# MPICH spins when ranks outnumber cores.
function(adppg_add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" ""
    "RANKS;MPICH_RANKS;SOURCES;MPI_SOURCES;USES")
  if(NOT test_MPICH_RANKS)
    set(test_MPICH_RANKS 2)
  endif()
  set(openmpi_ranks ${test_RANKS})
  set(mpich_ranks ${test_MPICH_RANKS})

  if(test_SOURCES)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${test_SOURCES})
    target_link_libraries(${name} PRIVATE ${test_USES})
    adppg_build_quickly(${name})
    list(PREPEND test_USES ${name})
  endif()

  foreach(mpi openmpi mpich)
    set(program ${name}-${mpi})
    adppg_add_test_program(${program} ${test_MPI_SOURCES}
      ${PROJECT_SOURCE_DIR}/runtime/Transport/Transport.cpp)
    set_target_properties(${program} PROPERTIES UNITY_BUILD OFF)
    target_include_directories(${program} PRIVATE
      ${PROJECT_SOURCE_DIR}/runtime/include)
    target_compile_definitions(${program} PRIVATE
      OMPI_SKIP_MPICXX=1 MPICH_SKIP_MPICXX=1)
    target_link_libraries(${program} PRIVATE ${test_USES} PkgConfig::${mpi})
    foreach(ranks ${${mpi}_ranks})
      add_test(NAME ${program}.${ranks}
        COMMAND mpirun.${mpi} -n ${ranks} $<TARGET_FILE:${program}>
                --gtest_brief=1)
      # Sharing memory needs the archive, whose imports are redirected.
      set_tests_properties(${program}.${ranks} PROPERTIES
        FIXTURES_REQUIRED ${program}
        ENVIRONMENT "${mpi_environment};ADPPG_MEMORY=distributed"
        PROCESSORS ${ranks} TIMEOUT 300)
    endforeach()
  endforeach()
  # Linters need see each file only once.
  set_target_properties(${name}-mpich PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()

list(JOIN mpi_environment "' '" mpi_environment)
configure_file(adppg-lit.in ${PROJECT_BINARY_DIR}/bin/adppg-lit @ONLY)
add_test(NAME lit
  COMMAND ${PROJECT_BINARY_DIR}/bin/adppg-lit -sv ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(lit PROPERTIES RUN_SERIAL ON)
