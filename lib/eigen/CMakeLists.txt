xs_add_module(eigen lib/eigen USES blas)
xs_add_module(eigen_api lib/api SOURCES ../api/eigen.cpp USES api eigen)
xs_add_layer(xstream_eigen MODULES eigen eigen_api PRIVATE_EXPORTS
             PACKAGE libxstream-eigen DESCRIPTION "Eigensolvers, Cholesky factors and inverses on OpenCL devices" REQUIRES libxstream)
