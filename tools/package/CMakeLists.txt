# What other build systems find. Each file names paths relative to itself, so
# it works in the build tree and wherever an installation is moved.
include(CMakePackageConfigHelpers)
configure_file(adppg.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/adppg.pc @ONLY)
set(config ${PROJECT_BINARY_DIR}/lib/cmake/adppg)
configure_file(adppg-config.cmake.in ${config}/adppg-config.cmake @ONLY)
write_basic_package_version_file(${config}/adppg-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake
                  ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ ${PROJECT_SOURCE_DIR}/examples
  DESTINATION share/doc/adppg)

set(CPACK_GENERATOR DEB)
# Without the benchmarks, which would tie the package to one MPI and to SimGrid.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} adppg Unspecified /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The adppg project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "compiler from C with DOALL directives to MPI programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "adppg-cc takes the place of cc, and splits marked loops among MPI ranks.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond its libraries, adppg-cc needs compilers, Clang's headers and an MPI.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "gcc, g++, libclang-common-${LLVM_VERSION_MAJOR}-dev,\
 libopenmpi-dev | libmpich-dev")
include(CPack)
