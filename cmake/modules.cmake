# A module is a folder of lib/ or apps/, compiled as the object library xs_<name>.
#   xs_add_module(<name> <folder> [C] [SOURCES <file>...] [USES <module>...])
# Its include path holds a link to its own folder, and the include paths of the modules that it USES. Any other module's
# header is therefore not found. The sources default to all C++ files in the folder, or with C to all C files.
function(xs_add_module name folder)
  cmake_parse_arguments(PARSE_ARGV 2 module C "" "SOURCES;USES")
  set(target xs_${name})
  if(module_C)
    file(GLOB_RECURSE module_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  elseif(NOT module_SOURCES)
    file(GLOB_RECURSE module_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  endif()
  add_library(${target} OBJECT ${module_SOURCES})
  # In a unity build: a main must have an object of its own, and all variants name their functions alike.
  list(FILTER module_SOURCES INCLUDE REGEX "(/main|_variant)\\.cpp$")
  set_source_files_properties(${module_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(TRANSFORM module_USES PREPEND xs_)
  target_link_libraries(${target} PUBLIC ${module_USES} PRIVATE xs_warnings)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>)
  # With OPTIMIZE_DEPENDENCIES, a module need not wait until those that it uses are compiled.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON OPTIMIZE_DEPENDENCIES ON)

  set(include_root ${PROJECT_BINARY_DIR}/modules/${name})
  string(REGEX REPLACE "^(lib|apps)/" "${include_root}/" link ${folder})
  cmake_path(GET link PARENT_PATH link_folder)
  file(MAKE_DIRECTORY ${link_folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${link} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${include_root})

  if(module_C)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)  # C compiles quickly as it is
  else()
    set_property(GLOBAL APPEND PROPERTY xs_modules ${target})
    # The precompiled headers include OpenCL's, which lib/support must not see.
    if(NOT name MATCHES "^(support|runtime)$")
      target_precompile_headers(${target} REUSE_FROM xs_runtime)
    endif()
  endif()
endfunction()

# Sets <result> to the object files of the modules.
function(xs_objects_of result)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:xs_\\0>" OUTPUT_VARIABLE objects)
  set(${result} ${objects} PARENT_SCOPE)
endfunction()
