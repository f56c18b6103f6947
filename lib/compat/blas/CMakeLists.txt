xs_add_layer(xstream_blas STANDALONE SOURCES binding.c call_site.c dispatch.c next_routine.c objects.c symbols.c)

xs_add_layer(xstream_blas_backend SOURCES backend.cpp)
add_dependencies(xstream_blas xstream_blas_backend)
