# The names and the order of steps that cp2k.cmake meets in CP2K's build.
cmake_minimum_required(VERSION 3.24)
project(cp2k VERSION 2026.2 LANGUAGES C)
add_library(DBCSR::dbcsr INTERFACE IMPORTED)
target_link_libraries(DBCSR::dbcsr INTERFACE xstream)
if(CP2K_USE_ACCEL MATCHES "OPENCL")
  find_package(libxstream REQUIRED)
endif()
add_subdirectory(src)
