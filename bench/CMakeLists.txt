find_package(benchmark REQUIRED)
add_executable(xsbench main.cpp accel_bench.cpp blas_bench.cpp lapack_bench.cpp ozaki_bench.cpp patterns_bench.cpp
               preload_bench.cpp runtime_bench.cpp scaling_bench.cpp smm_bench.cpp)
target_include_directories(xsbench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(xsbench PRIVATE xs_apps accel xstream_eigen_testing xstream_gspar_testing xs_all_headers xs_warnings
                      benchmark::benchmark)
add_dependencies(xsbench xstream_blas)

add_executable(xsgrid grid_driver.cpp)
target_link_libraries(xsgrid PRIVATE xs_apps xstream_eigen_testing xstream_gspar_testing xs_all_headers xs_warnings)

add_executable(xsbackend backend_driver.cpp)
target_include_directories(xsbackend PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(xsbackend PRIVATE xs_warnings ${CMAKE_DL_LIBS})
set_target_properties(xsbackend PROPERTIES ENABLE_EXPORTS ON)

# An optional peer.
find_path(LIBXSMM_INCLUDE libxsmm.h)
find_library(LIBXSMM_LIBRARY xsmm)
find_library(LIBXSMM_NOBLAS_LIBRARY xsmmnoblas)
find_package(OpenMP COMPONENTS CXX)
if(LIBXSMM_INCLUDE)
  # CMake finds the system's header even for a compiler that does not see it, such as conda's.
  include(CheckIncludeFileCXX)
  set(CMAKE_REQUIRED_INCLUDES ${LIBXSMM_INCLUDE})
  check_include_file_cxx(libxsmm.h LIBXSMM_COMPILES)
endif()
if(LIBXSMM_COMPILES AND LIBXSMM_LIBRARY AND LIBXSMM_NOBLAS_LIBRARY AND OpenMP_CXX_FOUND)
  target_sources(xsbench PRIVATE libxsmm_bench.cpp)
  target_compile_definitions(xsbench PRIVATE HAVE_LIBXSMM)
  target_include_directories(xsbench SYSTEM PRIVATE ${LIBXSMM_INCLUDE})
  target_link_libraries(xsbench PRIVATE ${LIBXSMM_LIBRARY} ${LIBXSMM_NOBLAS_LIBRARY} OpenMP::OpenMP_CXX)
endif()
