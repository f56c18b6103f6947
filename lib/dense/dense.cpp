#include "dense/dense.hpp"

namespace xs::dense {

void run(Stream& stream, const blas::Call& call, cl_event* done) { blas::run(stream, call, done); }

}  // namespace xs::dense
