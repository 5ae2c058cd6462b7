cmake_minimum_required(VERSION 3.25)
project(adppg VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

option(BUILD_TESTING "Configure the tests" ON)
option(ADPPG_RUNTIME_ONLY "Build only the runtime, which needs no Clang" OFF)

set(ADPPG_SANITIZE "" CACHE STRING
  "Sanitizers, as for -fsanitize=, for this build and all that it compiles")
if(ADPPG_SANITIZE)
  set(ADPPG_SANITIZER_OPTIONS
    -fsanitize=${ADPPG_SANITIZE} -fno-sanitize-recover=all)
  list(JOIN ADPPG_SANITIZER_OPTIONS " " ADPPG_SANITIZER_WORDS)
  # The assertions in Clang's headers check how they are called.
  add_compile_options(${ADPPG_SANITIZER_OPTIONS} -O1 -UNDEBUG)
  add_link_options(${ADPPG_SANITIZER_OPTIONS})
endif()

# adppg-cc finds the runtime at these places under its prefix, which is the
# build tree until it is installed.
set(ADPPG_RUNTIME_HEADERS include/adppg)
set(ADPPG_RUNTIME_LIBRARY lib/libadppg-runtime.a)
set(ADPPG_TRANSPORT_SOURCE share/adppg/Transport.cpp)

# Parsing the headers takes longer than compiling or linting most source files,
# so the sources of TARGET in each directory are built as one translation unit.
function(adppg_build_by_directory target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(runtime)
if(ADPPG_RUNTIME_ONLY)
  return()
endif()

find_package(Clang REQUIRED CONFIG HINTS /usr/lib/llvm-19/lib/cmake/clang
  /usr/lib/llvm-20/lib/cmake/clang /usr/lib/llvm-21/lib/cmake/clang)
if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 21)
  message(FATAL_ERROR
    "adppg-cc needs Clang 19, 20 or 21, but found ${LLVM_VERSION}")
endif()

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(examples/volume-rendering)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
