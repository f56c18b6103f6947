file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/params/*.json)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  VERBATIM)

# A folder with a CMakeLists.txt is a library of its own; all the rest is libxstream.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt compat/*/CMakeLists.txt)
list(TRANSFORM layers REPLACE "/CMakeLists.txt" "")
foreach(layer IN LISTS layers)
  list(FILTER sources EXCLUDE REGEX "^${layer}/")
endforeach()
list(REMOVE_ITEM sources api/eigen.cpp)  # the C interface of libxstream_eigen
add_library(xs_objects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
target_link_libraries(xs_objects PRIVATE xs_build xs_warnings)
target_compile_options(xs_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
set_target_properties(xs_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(api/status.cpp PROPERTIES COMPILE_DEFINITIONS LIBXSTREAM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(support/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# The standard that a library's headers need. A user's folder without a C++ compiler would refuse any.
function(xs_require_cxx target standard)
  target_compile_features(${target} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_${standard}>)
endfunction()

add_library(xstream SHARED $<TARGET_OBJECTS:xs_objects>)
add_library(xstream_static STATIC $<TARGET_OBJECTS:xs_objects>)
foreach(library xstream xstream_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  xs_require_cxx(${library} 20)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME xstream)
endforeach()

target_link_libraries(xstream PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# nodelete: after dlclose, the driver's threads and our exit handler still need the code.
target_link_options(xstream PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(xstream PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      EXPORT_NAME libxstream LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Named by flag, so that a C or Fortran project needs neither a C++ compiler nor OpenCL's headers.
target_link_libraries(xstream_static INTERFACE OpenCL stdc++ m pthread ${CMAKE_DL_LIBS})
set_target_properties(xstream_static PROPERTIES EXPORT_NAME libxstream_static)

add_library(libxstream::libxstream ALIAS xstream)
add_library(libxstream::libxstream_static ALIAS xstream_static)

if(LIBXSTREAM_LAYERS)
  include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
  foreach(layer IN LISTS layers)
    add_subdirectory(${layer})
  endforeach()
endif()
