// The tune_multiply_*.csv files of upstream LIBXSTREAM, as far as they mean anything for our kernels.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "smm/problem.hpp"

namespace xs::smm {

struct UpstreamRow {
  int batch = 0;   // BS
  int tile_m = 0;  // BM
  int tile_n = 0;  // BN
};

using UpstreamRows = std::map<Problem, UpstreamRow>;

// Of rows for one problem, the one with the higher GFLOPS stays. Throws UsageError with file and line.
UpstreamRows parse_upstream_rows(const std::string& name, std::string_view text);

// Those of OPENCL_LIBSMM_SMM_PARAMS, read once.
const UpstreamRows& upstream_rows();

}  // namespace xs::smm
