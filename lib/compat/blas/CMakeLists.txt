xs_add_layer(xstream_blas SOURCES dispatch.cpp next_routine.cpp symbols.cpp)
target_link_libraries(xstream_blas PRIVATE ${CMAKE_DL_LIBS})
