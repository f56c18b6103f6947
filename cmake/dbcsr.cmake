# Makes an unpatched DBCSR use libxstream. Add this to DBCSR's own cmake command:
#   -DCMAKE_PROJECT_dbcsr_INCLUDE=<prefix>/lib/cmake/libxstream/dbcsr.cmake
include("${CMAKE_CURRENT_LIST_DIR}/link_by_path.cmake")

function(libxstream_refuse_other_backend)
  string(TOLOWER "${USE_ACCEL}" backend)
  if(backend MATCHES "cuda|hip|opencl")
    message(FATAL_ERROR "USE_ACCEL=${USE_ACCEL} builds DBCSR's own backend. To use libxstream, leave USE_ACCEL out.")
  endif()
endfunction()

# Stops unless a source of the library calls the backend once __DBCSR_ACC is defined.
function(libxstream_require_offload_code)
  get_target_property(sources dbcsr SOURCES)
  get_target_property(source_folder dbcsr SOURCE_DIR)
  get_target_property(binary_folder dbcsr BINARY_DIR)
  foreach(source IN LISTS sources)
    # What fypp is yet to write has its template at the same place among the sources.
    cmake_path(IS_PREFIX binary_folder "${source}" is_generated)
    if(is_generated AND NOT EXISTS "${source}")
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${binary_folder}")
    endif()
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${source_folder}")
    if(NOT EXISTS "${source}")
      continue()
    endif()
    file(READ "${source}" code)
    if(code MATCHES "\"c_dbcsr_acc_[a-z_]+\"|(c_dbcsr|libsmm)_acc_[a-z_]+\\(void\\)"
       AND (code MATCHES "# *if[^\n]*__DBCSR_ACC[^_A-Z]" OR NOT code MATCHES "(^|\n) *# *if"))
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "libxstream cannot turn on this DBCSR's offload code: none of its library's sources calls the "
                      "c_dbcsr_acc functions under __DBCSR_ACC. DBCSR 2.7 and 2.8 are known to work.")
endfunction()

function(libxstream_attach_to_dbcsr)
  libxstream_refuse_other_backend()
  if(NOT TARGET dbcsr)
    message(FATAL_ERROR "libxstream cannot turn on this DBCSR's offload code: its build has no target named dbcsr.")
  endif()
  libxstream_require_offload_code()
  # Not through USE_ACCEL, which each version reads in its own way.
  target_compile_definitions(dbcsr PRIVATE __DBCSR_ACC)

  libxstream_link_by_path(dbcsr)
  if(NOT USE_OPENMP)
    target_sources(dbcsr PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dbcsr_without_openmp.f90")
  endif()
  get_target_property(library libxstream::libxstream LOCATION)
  message(STATUS "DBCSR's accelerator backend: ${library}")
endfunction()

libxstream_refuse_other_backend()
include("${CMAKE_CURRENT_LIST_DIR}/libxstream-config.cmake")

# The target and the options exist only at the end of DBCSR's configuration.
cmake_language(DEFER CALL libxstream_attach_to_dbcsr)
