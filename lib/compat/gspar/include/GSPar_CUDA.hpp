// There is no separate CUDA driver: programs that name it run through OpenCL.
#ifndef LIBXSTREAM_GSPAR_CUDA_HPP
#define LIBXSTREAM_GSPAR_CUDA_HPP

#include "GSPar_OpenCL.hpp"

namespace GSPar {
namespace Driver {
namespace CUDA = OpenCL;
}  // namespace Driver
}  // namespace GSPar

#endif
