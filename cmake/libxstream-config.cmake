# Defines the targets libxstream::libxstream and libxstream::libxstream_static.
include("${CMAKE_CURRENT_LIST_DIR}/libxstream-targets.cmake")
set(LIBXSTREAM_DBCSR_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/dbcsr.cmake")
