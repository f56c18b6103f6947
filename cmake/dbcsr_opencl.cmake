# What DBCSR's 2026 versions ask of this package under USE_ACCEL=opencl: a folder of sources to compile, and a script
# that makes a header from the kernels there. The library holds all of that already, so these are placeholders.
# DBCSR writes the header into the folder, which is why it lies in DBCSR's build tree and not in the installed one.
set(LIBXSTREAM_SMM_DIR "${CMAKE_BINARY_DIR}/libxstream-smm" CACHE INTERNAL "")
set(LIBXSTREAM_OPENCL_SCRIPT "${CMAKE_CURRENT_LIST_DIR}/no_kernels.sh" CACHE INTERNAL "")

function(libxstream_write_smm_folder)
  foreach(name smm_acc smm_kernel smm_params smm_trans)
    set(code "typedef int libxstream_${name}_is_in_the_library;\n")
    if(name STREQUAL "smm_acc" AND DEFINED USE_OPENMP AND NOT USE_OPENMP)
      # As dbcsr_without_openmp.f90.
      set(code "int libsmm_acc_is_thread_safe(void);\nint libsmm_acc_is_thread_safe(void) { return 0; }\n")
    endif()
    file(CONFIGURE OUTPUT "${LIBXSTREAM_SMM_DIR}/${name}.c" CONTENT "${code}")
  endforeach()
  foreach(name multiply transpose)
    file(CONFIGURE OUTPUT "${LIBXSTREAM_SMM_DIR}/kernels/${name}.cl" CONTENT "/* The kernels are in libxstream. */\n")
  endforeach()
  file(MAKE_DIRECTORY "${LIBXSTREAM_SMM_DIR}/params")
endfunction()
libxstream_write_smm_folder()

include("${CMAKE_CURRENT_LIST_DIR}/link_by_path.cmake")
libxstream_run_path_option(libxstream_run_path)
set_property(TARGET libxstream::libxstream APPEND PROPERTY INTERFACE_LINK_OPTIONS ${libxstream_run_path})
unset(libxstream_run_path)

function(libxstream_add_smm target)
  file(GLOB sources "${LIBXSTREAM_SMM_DIR}/*.c")
  target_sources(${target} PRIVATE ${sources})
endfunction()
