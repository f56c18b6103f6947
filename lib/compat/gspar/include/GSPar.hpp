// GSParLib's Driver and Pattern APIs, over libxstream.
#ifndef LIBXSTREAM_GSPAR_HPP
#define LIBXSTREAM_GSPAR_HPP

#include "GSPar_CUDA.hpp"
#include "GSPar_OpenCL.hpp"
#include "GSPar_PatternComposition.hpp"
#include "GSPar_PatternMap.hpp"
#include "GSPar_PatternReduce.hpp"

#endif
