# Links a target of another project to libxstream. By path, so that the package which that project installs links on
# without finding ours.
function(libxstream_link_by_path target)
  get_target_property(library libxstream::libxstream LOCATION)
  target_link_libraries(${target} PUBLIC "${library}")
  # Installing strips the run path that CMake adds, from the target and from the programs that link it.
  cmake_path(GET library PARENT_PATH folder)
  if(NOT folder MATCHES "^(/usr)?/lib(64|/[^/]+-linux-[^/]+)?$")
    target_link_options(${target} PUBLIC "LINKER:-rpath,${folder}")
  endif()
endfunction()
