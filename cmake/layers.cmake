# <package>.pc for a library. `pc_subfolder` of the include folder is empty, or starts with a slash.
function(xs_install_pkg_config target layer_PACKAGE layer_DESCRIPTION pc_subfolder layer_REQUIRES)
  file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/layer.pc.in ${layer_PACKAGE}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${layer_PACKAGE}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# A shared library of its own over the one runtime, such as a compatible layer.
#   xs_add_layer(<target> SOURCES <file>... [HEADERS <folder>] [PACKAGE <name> DESCRIPTION <text> [REQUIRES <package>]]
#                [STANDALONE])
# HEADERS is installed as include/<package>/, so that it overwrites no peer's files. PACKAGE is the name for pkg-config,
# and of the CMake target libxstream::<package>. Its users also link the package that it REQUIRES. A STANDALONE library
# is plain C: it does not link the runtime, and loads a backend with lib/compat/loading/.
function(xs_add_layer target)
  cmake_parse_arguments(PARSE_ARGV 1 layer STANDALONE "HEADERS;PACKAGE;DESCRIPTION;REQUIRES" SOURCES)
  add_library(${target} SHARED ${layer_SOURCES})
  target_link_libraries(${target} PRIVATE xs_warnings)
  if(layer_STANDALONE)
    set(lib ${PROJECT_SOURCE_DIR}/lib)
    target_sources(${target} PRIVATE ${lib}/compat/loading/loader.c ${lib}/compat/loading/stack.c)
    target_include_directories(${target} PRIVATE ${lib})
    target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    # Binding a symbol at its first call takes kilobytes of the caller's stack.
    target_link_options(${target} PRIVATE LINKER:-z,now)
  else()
    target_link_libraries(${target} PRIVATE xstream xs_build)
  endif()
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    INSTALL_RPATH "$ORIGIN" DISABLE_PRECOMPILE_HEADERS ON)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${target}.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${target}.map)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${target}.map)
  endif()
  if(NOT layer_PACKAGE)
    install(TARGETS ${target})
    return()
  endif()

  set(pc_subfolder "")
  if(layer_HEADERS)
    set(pc_subfolder /${layer_PACKAGE})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${layer_HEADERS}>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${layer_PACKAGE}>)
    install(DIRECTORY ${layer_HEADERS}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${layer_PACKAGE})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${layer_PACKAGE})
  add_library(libxstream::${layer_PACKAGE} ALIAS ${target})
  install(TARGETS ${target} EXPORT libxstream-targets)
  if(layer_REQUIRES)
    target_link_libraries(${target} PUBLIC libxstream::${layer_REQUIRES})
  endif()
  xs_install_pkg_config(${target} ${layer_PACKAGE} "${layer_DESCRIPTION}" "${pc_subfolder}" "${layer_REQUIRES}")
  set_property(GLOBAL APPEND PROPERTY xs_layers ${target})
endfunction()
