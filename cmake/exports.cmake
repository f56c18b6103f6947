# What the shared libraries export. The layers and tools call C++ functions of namespace xs, which may change in any
# release. Their version names the release, so that the loader refuses a layer or tool of another.
set(xs_private_version LIBXSTREAM_PRIVATE_${PROJECT_VERSION})

function(xs_use_version_script target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()

# Tests and benchmarks call more of a library than it exports. They link <target>_testing, which lies in lib/testing/ and
# has the same objects and soname.
#   xs_add_testing_library(<target> <version script> <module>...)
function(xs_add_testing_library target script)
  if(NOT LIBXSTREAM_TESTS AND NOT LIBXSTREAM_BENCHMARKS)
    return()
  endif()
  xs_objects_of(objects ${ARGN})
  add_library(${target}_testing SHARED ${objects})
  xs_use_version_script(${target}_testing ${script})
  target_link_options(${target}_testing PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  target_link_libraries(${target}_testing PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${target}_testing INTERFACE $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
  if(NOT target STREQUAL "xstream")
    target_link_libraries(${target}_testing PUBLIC xstream_testing)
  endif()
  set_target_properties(${target}_testing PROPERTIES OUTPUT_NAME ${target} SOVERSION ${PROJECT_VERSION_MAJOR}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/testing)
endfunction()

# The library exports the public symbols of `map`, and those private ones of its modules that other modules use. Its
# testing library exports all of namespace xs.
#   xs_export_private_symbols(<target> <map> <module>...)
function(xs_export_private_symbols target map)
  set(complete ${CMAKE_CURRENT_BINARY_DIR}/${target}_complete.map)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map})
  file(READ ${map} public)
  file(CONFIGURE OUTPUT ${complete} CONTENT
       "${public}${xs_private_version} { _ZN2xs*; _ZNK2xs*; _ZT?N2xs*; _ZZN2xs*; _ZZNK2xs*; _ZGVZN2xs*; _ZGVZNK2xs*; };\n")
  if(LIBXSTREAM_EXPORT_ALL)
    xs_use_version_script(${target} ${complete})
  else()
    set_target_properties(${target} PROPERTIES xs_map ${map} xs_modules "${ARGN}")
    set_property(GLOBAL APPEND PROPERTY xs_exporters ${target})
  endif()
  xs_add_testing_library(${target} ${complete} ${ARGN})
endfunction()

# To be called last, when all modules are known.
function(xs_generate_version_scripts)
  get_property(exporters GLOBAL PROPERTY xs_exporters)
  get_property(all_modules GLOBAL PROPERTY xs_modules)
  set(generator ${PROJECT_SOURCE_DIR}/cmake/version_script.sh)
  foreach(target IN LISTS exporters)
    get_target_property(map ${target} xs_map)
    get_target_property(own ${target} xs_modules)
    list(TRANSFORM all_modules REPLACE "^xs_" "" OUTPUT_VARIABLE others)
    list(REMOVE_ITEM others ${own})
    xs_objects_of(own_objects ${own})
    xs_objects_of(other_objects ${others})
    # The script is rewritten only if it changes, so that most edits of a tool do not relink the libraries.
    set(script ${PROJECT_BINARY_DIR}/lib/${target}.map)
    add_custom_command(
      OUTPUT ${script}.stamp BYPRODUCTS ${script}
      COMMAND sh ${generator} ${CMAKE_NM} ${map} ${xs_private_version} ${script} ${own_objects} -- ${other_objects}
      COMMAND ${CMAKE_COMMAND} -E touch ${script}.stamp
      DEPENDS ${generator} ${map} ${own_objects} ${other_objects}
      COMMENT "Listing the private exports of lib${target}.so"
      COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${target}_exports DEPENDS ${script}.stamp)
    add_dependencies(${target}_exports ${all_modules})
    add_dependencies(${target} ${target}_exports)
    xs_use_version_script(${target} ${script})
  endforeach()
endfunction()
