xs_add_layer(xstream_eigen
  SOURCES ../api/eigen.cpp check.cpp deflation.cpp divide_and_conquer.cpp family.cpp generalized.cpp householder.cpp
          solver.cpp steps.cpp workspace.cpp
  PACKAGE libxstream-eigen DESCRIPTION "A symmetric eigensolver on OpenCL devices" REQUIRES libxstream)
