#include "dense/dense.hpp"

#include "ozaki/ozaki.hpp"

namespace xs::dense {

void run(Stream& stream, const blas::Call& call, cl_event* done) {
  if (!ozaki::is_fp64_gemm(call)) return blas::run(stream, call, done);
  ozaki::gemm(stream, call, ozaki::default_options(), done);
}

}  // namespace xs::dense
