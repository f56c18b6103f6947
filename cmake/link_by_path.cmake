# Installing strips the run path that CMake adds, from a target and from the programs that link it. This sets <result> to
# the linker option that keeps it, or to nothing if the loader searches the library's folder anyway.
function(libxstream_run_path_option result)
  get_target_property(library libxstream::libxstream LOCATION)
  cmake_path(GET library PARENT_PATH folder)
  set(${result} "" PARENT_SCOPE)
  if(NOT folder MATCHES "^(/usr)?/lib(64|/[^/]+-linux-[^/]+)?$")
    set(${result} "LINKER:-rpath,${folder}" PARENT_SCOPE)
  endif()
endfunction()

# Links a target of another project to libxstream. By path, so that the package which that project installs links on
# without finding ours.
function(libxstream_link_by_path target)
  get_target_property(library libxstream::libxstream LOCATION)
  target_link_libraries(${target} PUBLIC "${library}")
  libxstream_run_path_option(option)
  target_link_options(${target} PUBLIC ${option})
endfunction()
