# A program of its own, since it stands in front of OpenCL. It needs none of the tools, so that the sanitizers' quick run
# builds little.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(robustness_tests ${sources} ../support/process.cpp ${PROJECT_SOURCE_DIR}/apps/cli/environment.cpp
               ${PROJECT_SOURCE_DIR}/apps/tuning/spawn.cpp)
target_include_directories(robustness_tests PRIVATE ..)
target_link_libraries(robustness_tests PRIVATE ${layers} xs_all_headers GTest::gmock ${CMAKE_DL_LIBS})
target_precompile_headers(robustness_tests PRIVATE <gmock/gmock.h>)
target_compile_options(robustness_tests PRIVATE -O0)
set_target_properties(robustness_tests PROPERTIES ENABLE_EXPORTS ON)
gtest_discover_tests(robustness_tests ${discovery} LABELS robustness)

add_executable(teardown_client teardown_client.c)
target_include_directories(teardown_client PRIVATE ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(teardown_client PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(robustness_tests teardown_client xstream xstream_blas)
