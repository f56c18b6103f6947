# Defines the targets libxstream::libxstream and libxstream::libxstream_static, and those of the installed layers.

# The targets' paths are relative to this folder, and /lib may be a link to /usr/lib.
get_filename_component(libxstream_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${libxstream_folder}/libxstream-targets.cmake")
unset(libxstream_folder)

get_target_property(LIBXSTREAM_INCLUDE_DIRS libxstream::libxstream INTERFACE_INCLUDE_DIRECTORIES)
set(LIBXSTREAM_DBCSR_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/dbcsr.cmake")
if("${USE_ACCEL}" MATCHES "opencl")
  include("${CMAKE_CURRENT_LIST_DIR}/dbcsr_opencl.cmake")
endif()
if(cp2k_SOURCE_DIR AND "${CP2K_USE_ACCEL}" MATCHES "OPENCL")
  include("${CMAKE_CURRENT_LIST_DIR}/cp2k.cmake")
endif()
