cmake_minimum_required(VERSION 3.22)
project(gspar_consumer CXX)
find_package(libxstream 0.1 CONFIG REQUIRED)
# The targets raise it to what their headers need.
set(CMAKE_CXX_STANDARD 11)
add_library(native OBJECT native.cpp)
target_link_libraries(native PRIVATE libxstream::libxstream-eigen)
add_executable(vector_sum ../../../examples/gspar/vector_sum.cpp)
target_link_libraries(vector_sum PRIVATE libxstream::libxstream-gspar)
