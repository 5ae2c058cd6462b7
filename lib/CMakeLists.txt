# Clang's headers make -O2 slow to build, for no gain: the time goes in Clang and
# isl themselves. With sanitizers, so is -O1.
set(stage_optimization -O1)
if(ADPPG_SANITIZE)
  set(stage_optimization -O0)
endif()

# One stage of the compiler.
function(adppg_add_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 stage "" "" "SOURCES;USES")
  add_library(adppg${name} STATIC ${stage_SOURCES})
  target_include_directories(adppg${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  adppg_build_by_directory(adppg${name})
  target_include_directories(adppg${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(adppg${name} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_options(adppg${name} PRIVATE $<$<CONFIG:Release>:${stage_optimization}>)
  target_link_libraries(adppg${name} PUBLIC ${stage_USES} LLVM)
endfunction()

# Lets a stage include FILE.inc, a string literal of the text of FILE.
function(adppg_embed name)
  foreach(path ${ARGN})
    cmake_path(GET path FILENAME file)
    file(READ ${path} text)
    file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(adppg${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Each stage uses only those before it.
add_subdirectory(Source)
add_subdirectory(Dialect)
add_subdirectory(Program)
add_subdirectory(Frontend)
add_subdirectory(Analysis)
add_subdirectory(Plan)
add_subdirectory(CodeGen)
add_subdirectory(Report)
add_subdirectory(Driver)
