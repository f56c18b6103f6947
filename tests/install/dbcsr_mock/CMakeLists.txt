# Has the parts of DBCSR's build that cmake/dbcsr.cmake relies on: its project, target and option names, and its macro.
cmake_minimum_required(VERSION 3.22)
project(dbcsr Fortran)
option(USE_OPENMP "" ON)
# The strictest that a version could be.
set(USE_ACCEL none CACHE STRING "")
if(NOT USE_ACCEL MATCHES "^(none|cuda|hip|opencl)$")
  message(FATAL_ERROR "Unknown USE_ACCEL")
endif()
add_library(dbcsr backend.F90)
install(TARGETS dbcsr EXPORT targets DESTINATION lib)
install(EXPORT targets NAMESPACE DBCSR:: DESTINATION lib/cmake/dbcsr FILE DBCSRConfig.cmake)
