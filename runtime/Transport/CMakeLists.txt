# For the tools and tests. Users' programs compile the source with their own MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)

add_library(adppgTransport STATIC Transport.cpp)
target_include_directories(adppgTransport PUBLIC ../include)
target_link_libraries(adppgTransport PUBLIC MPI::MPI_CXX ${CMAKE_DL_LIBS})
