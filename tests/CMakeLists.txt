find_package(GTest CONFIG REQUIRED)
find_path(RAPIDCHECK_INCLUDE rapidcheck.h REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(unit_tests SYSTEM PRIVATE ${RAPIDCHECK_INCLUDE})
target_link_libraries(unit_tests PRIVATE xs_apps GTest::gmock ${RAPIDCHECK_LIBRARY})
target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <complex> <random> <thread>)
# The tests spend their time in kernels and in the kernel compiler, so a quick build wins.
target_compile_options(unit_tests PRIVATE -O0)
add_dependencies(unit_tests xsinfo xssmm)
file(COPY data DESTINATION .)

include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 900)
add_test(NAME Install.OtherProjectsLinkAMovedTree COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR})
