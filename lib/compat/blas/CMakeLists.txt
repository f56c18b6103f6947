xs_add_module(blas_loader lib/compat/blas C USES loading)
xs_add_layer(xstream_blas STANDALONE MODULES blas_loader)

xs_add_module(blas_backend lib/compat/blas USES dense eigen)
xs_add_layer(xstream_blas_backend MODULES blas_backend)
target_link_libraries(xstream_blas_backend PRIVATE xstream_eigen)
add_dependencies(xstream_blas xstream_blas_backend)
