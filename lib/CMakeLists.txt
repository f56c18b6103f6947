file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/params/*.json)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  VERBATIM)

# The modules of libxstream, from the bottom up.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
list(FILTER api_sources EXCLUDE REGEX "/eigen\\.cpp$")  # the C interface of libxstream_eigen
xs_add_module(support lib/support)
xs_add_module(runtime lib/runtime USES support)
xs_add_module(select lib/select USES runtime)
xs_add_module(smm lib/smm USES select)
xs_add_module(blas lib/blas USES select)
xs_add_module(grid lib/grid USES select)
xs_add_module(user_kernels lib/user_kernels USES runtime)
xs_add_module(ozaki lib/ozaki USES blas)
xs_add_module(dense lib/dense USES ozaki)
xs_add_module(api lib/api SOURCES ${api_sources} USES smm grid dense user_kernels)
xs_add_module(dbcsr lib/compat/dbcsr USES api)
xs_add_module(upstream lib/compat/upstream USES dbcsr)
set(core_modules support runtime select smm blas grid user_kernels ozaki dense api dbcsr upstream)

target_link_libraries(xs_support PUBLIC xs_dependencies)
# OpenCL's headers usually lie in the compiler's own search path, so these hide them.
file(GLOB opencl_headers RELATIVE ${OpenCL_INCLUDE_DIR} ${OpenCL_INCLUDE_DIR}/CL/*.h*)
foreach(header IN LISTS opencl_headers)
  file(CONFIGURE OUTPUT no_opencl/${header} CONTENT "#error \"lib/support must not use OpenCL\"\n")
endforeach()
target_include_directories(xs_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/no_opencl)

target_sources(xs_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
target_include_directories(xs_runtime PUBLIC include)
target_link_libraries(xs_runtime PUBLIC OpenCL::OpenCL)
target_precompile_headers(xs_runtime PRIVATE ${xs_precompiled_headers})
set_source_files_properties(api/status.cpp PROPERTIES COMPILE_DEFINITIONS LIBXSTREAM_VERSION="${PROJECT_VERSION}")

# The standard that a library's headers need. A user's folder without a C++ compiler would refuse any.
function(xs_require_cxx target standard)
  target_compile_features(${target} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_${standard}>)
endfunction()

xs_objects_of(objects ${core_modules})
add_library(xstream SHARED ${objects})
add_library(xstream_static STATIC ${objects})
foreach(library xstream xstream_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  xs_require_cxx(${library} 20)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME xstream)
endforeach()

target_link_libraries(xstream PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# nodelete: after dlclose, the driver's threads and our exit handler still need the code.
# Bsymbolic: our own calls of DBCSR's interface must not reach another backend in the same program.
target_link_options(xstream PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(xstream PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME libxstream)
xs_export_private_symbols(xstream ${CMAKE_CURRENT_SOURCE_DIR}/exports.map ${core_modules})

# Named by flag, so that a C or Fortran project needs neither a C++ compiler nor OpenCL's headers.
target_link_libraries(xstream_static INTERFACE OpenCL stdc++ m pthread ${CMAKE_DL_LIBS})
set_target_properties(xstream_static PROPERTIES EXPORT_NAME libxstream_static)

add_library(libxstream::libxstream ALIAS xstream)
add_library(libxstream::libxstream_static ALIAS xstream_static)

if(LIBXSTREAM_LAYERS)
  include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
  xs_add_module(loading lib/compat/loading C)
  # A folder with a CMakeLists.txt is a library of its own.
  file(GLOB layers CONFIGURE_DEPENDS */CMakeLists.txt compat/*/CMakeLists.txt)
  list(TRANSFORM layers REPLACE "/CMakeLists.txt$" "")
  foreach(layer IN LISTS layers)
    add_subdirectory(${layer})
  endforeach()
endif()
