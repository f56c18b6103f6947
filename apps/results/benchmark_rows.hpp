#pragma once

#include "cases/limits.hpp"
#include "cases/measurement.hpp"
#include "cli/report.hpp"

namespace xs::apps {

// A row in the tables of xssmm and xsblas.
Record benchmark_row(const Measurement& result, const Limits& limits);

}  // namespace xs::apps
