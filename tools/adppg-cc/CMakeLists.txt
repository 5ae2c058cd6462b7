add_executable(adppg-cc Main.cpp)
target_link_libraries(adppg-cc PRIVATE adppgDriver)
add_dependencies(adppg-cc adppg-runtime)
set_target_properties(adppg-cc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# For link-time optimization, CMake derives these names from the compiler's.
foreach(tool ar ranlib)
  set(script ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/adppg-gcc-${tool})
  configure_file(adppg-gcc-tool.in ${script} @ONLY)
  install(PROGRAMS ${script} DESTINATION bin)
endforeach()

install(TARGETS adppg-cc DESTINATION bin)
install(FILES adppg-cc.1 DESTINATION share/man/man1)
