cmake_minimum_required(VERSION 3.22)
project(libxstream VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Streams, events, device memory and small-matrix kernels over OpenCL")

option(LIBXSTREAM_TOOLS "Build the command-line tools" ON)
option(LIBXSTREAM_LAYERS "Build the compatible layers and the eigensolver" ON)
option(LIBXSTREAM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIBXSTREAM_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LIBXSTREAM_WERROR "Treat warnings in the sources as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Optional: libaccel's module is compiled where there is a compiler for it.
if(LIBXSTREAM_LAYERS OR LIBXSTREAM_TESTS)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# What every target of ours is compiled with.
add_library(xs_build INTERFACE)
target_include_directories(xs_build INTERFACE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(xs_build INTERFACE OpenCL::OpenCL Threads::Threads nlohmann_json::nlohmann_json)
target_include_directories(xs_build SYSTEM INTERFACE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_precompile_headers(xs_build INTERFACE <algorithm> <filesystem> <functional> <map> <shared_mutex>
                          lib/runtime/format.hpp lib/runtime/opencl.hpp)
add_library(xs_warnings INTERFACE)
target_compile_options(xs_warnings INTERFACE -Wall -Wextra -Wconversion $<$<BOOL:${LIBXSTREAM_WERROR}>:-Werror>)

add_subdirectory(lib)
if(LIBXSTREAM_TOOLS OR LIBXSTREAM_TESTS OR LIBXSTREAM_BENCHMARKS)
  add_subdirectory(apps)
endif()
if(LIBXSTREAM_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(LIBXSTREAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
