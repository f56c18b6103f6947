# Makes an unpatched DBCSR use libxstream. Add this to DBCSR's own cmake command:
#   -DCMAKE_PROJECT_dbcsr_INCLUDE=<prefix>/lib/cmake/libxstream/dbcsr.cmake
if(USE_ACCEL MATCHES "cuda|hip|opencl")
  message(FATAL_ERROR "USE_ACCEL=${USE_ACCEL} builds DBCSR's own backend. To use libxstream, leave USE_ACCEL out.")
endif()
# DBCSR offloads for any true value, and adds backend sources only for the three above.
set(USE_ACCEL xstream CACHE STRING "DBCSR's accelerator backend" FORCE)

include("${CMAKE_CURRENT_LIST_DIR}/libxstream-config.cmake")

function(libxstream_attach_to_dbcsr)
  # By path, so that the package that DBCSR installs links on without finding ours.
  get_target_property(library libxstream::libxstream LOCATION)
  target_link_libraries(dbcsr PUBLIC "${library}")
  if(NOT USE_OPENMP)
    target_sources(dbcsr PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dbcsr_without_openmp.f90")
  endif()
  message(STATUS "DBCSR's accelerator backend: ${library}")
endfunction()

# The target and the options exist only at the end of DBCSR's configuration.
cmake_language(DEFER CALL libxstream_attach_to_dbcsr)
