# Asks of our package what DBCSR's 2026 versions ask under USE_ACCEL=opencl. The earlier ones use two variables, and the
# later ones a function.
cmake_minimum_required(VERSION 3.22)
project(dbcsr C Fortran)
option(USE_OPENMP "" ON)
set(USE_ACCEL "" CACHE STRING "")
set(INTERFACE "" CACHE STRING "variables or function")
find_package(libxstream CONFIG REQUIRED)
if(NOT EXISTS "${LIBXSTREAM_INCLUDE_DIRS}/libxstream_dbcsr.h")
  message(FATAL_ERROR "LIBXSTREAM_INCLUDE_DIRS is '${LIBXSTREAM_INCLUDE_DIRS}'")
endif()

add_library(dbcsr ../dbcsr_mock/backend.F90)
target_compile_definitions(dbcsr PRIVATE __DBCSR_ACC __OPENCL __LIBXSTREAM)
target_compile_options(dbcsr PRIVATE "$<$<COMPILE_LANGUAGE:C>:-pedantic;-Wall;-Wmissing-prototypes;-Werror>")
target_link_libraries(dbcsr PRIVATE libxstream::libxstream)
add_executable(start ../dbcsr_mock/client/main.f90)
target_link_libraries(start dbcsr)
set_target_properties(start PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS dbcsr DESTINATION lib)
install(TARGETS start)

if(INTERFACE STREQUAL "function")
  libxstream_add_smm(dbcsr)
  return()
endif()
set(smm ${LIBXSTREAM_SMM_DIR})
file(GLOB parameters ${smm}/params/tune_multiply_*.csv)
set(inputs ${smm}/kernels/multiply.cl ${smm}/kernels/transpose.cl ${parameters})
add_custom_command(
  OUTPUT ${smm}/smm_kernels.h
  COMMAND ${LIBXSTREAM_OPENCL_SCRIPT} -I ${LIBXSTREAM_INCLUDE_DIRS} ${inputs} ${smm}/smm_kernels.h
  COMMAND test -f ${smm}/smm_kernels.h
  DEPENDS ${LIBXSTREAM_OPENCL_SCRIPT} ${inputs}
  VERBATIM)
target_sources(dbcsr PRIVATE ${smm}/smm_kernels.h ${smm}/smm_acc.c ${smm}/smm_trans.c ${smm}/smm_params.c ${smm}/smm_kernel.c)
