// Matrix Market files. docs/formats.md says what is read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "blas/matrix.hpp"

namespace xs::apps {

// Column-major. A complex element is two values.
struct DenseMatrix {
  blas::Index rows = 0, columns = 0;
  bool is_complex = false;
  std::vector<double> values{};
};

// Throws UsageError with the file and line, also for a matrix of more than `room` bytes.
DenseMatrix parse_matrix_market(const std::string& name, std::string_view text, std::size_t room);

// Only the sizes and the field: `values` stays empty.
DenseMatrix matrix_market_header(const std::string& name, std::string_view text, std::size_t room);

// In the array format, with enough digits to read back the same bits.
std::string matrix_market_text(const DenseMatrix& matrix);

}  // namespace xs::apps
