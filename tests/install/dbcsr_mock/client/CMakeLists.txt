# As CP2K: built over an installed DBCSR, and installed itself.
cmake_minimum_required(VERSION 3.22)
project(client Fortran)
find_package(DBCSR CONFIG REQUIRED)
add_executable(start main.f90)
target_link_libraries(start DBCSR::dbcsr)
set_target_properties(start PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS start)
