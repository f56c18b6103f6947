# Each example checks its own result. They are C++14, as GSParLib's programs are.
foreach(example histogram mandelbrot_stream map_reduce vector_sum)
  add_executable(gspar_${example} ${example}.cpp)
  target_link_libraries(gspar_${example} PRIVATE libxstream::libxstream-gspar Threads::Threads xs_warnings)
  target_compile_options(gspar_${example} PRIVATE -O0 -pedantic)
  set_target_properties(gspar_${example} PROPERTIES CXX_STANDARD 14)
  add_test(NAME Examples.gspar_${example} COMMAND gspar_${example})
  set_tests_properties(Examples.gspar_${example} PROPERTIES
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-home/cache)
endforeach()
