xs_add_module(accel_loader lib/compat/accel C USES loading)
xs_add_layer(accel STANDALONE MODULES accel_loader HEADERS include
             PACKAGE libaccel DESCRIPTION "Offloads gemm and symmetric eigenproblems from host arrays")

xs_add_module(accel_backend lib/compat/accel USES api eigen)
target_include_directories(xs_accel_backend PRIVATE include)
xs_add_layer(accel_xstream MODULES accel_backend)
target_link_libraries(accel_xstream PRIVATE xstream_eigen)
add_dependencies(accel accel_xstream)

# The module's source is installed with the headers, for every other compiler.
if(NOT CMAKE_Fortran_COMPILER_LOADED)
  message(STATUS "No Fortran compiler: libaccel's module is installed as source only")
  return()
endif()
set(module_folder ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_library(accel_fortran STATIC include/accel_lib.f90)
set_target_properties(accel_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${module_folder} POSITION_INDEPENDENT_CODE ON
                      EXPORT_NAME libaccel-fortran)
target_include_directories(accel_fortran INTERFACE $<BUILD_INTERFACE:${module_folder}>)
target_link_libraries(accel_fortran PUBLIC accel)
add_library(libxstream::libaccel-fortran ALIAS accel_fortran)
install(TARGETS accel_fortran EXPORT libxstream-targets)
install(FILES ${module_folder}/accel_lib.mod DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/libaccel)
xs_install_pkg_config(accel_fortran libaccel-fortran "libaccel's Fortran module" /libaccel libaccel)
