#include "eigen/bisection.hpp"

#include <algorithm>
#include <cmath>

namespace xs::eigen {

std::vector<double> bisect(Workspace& work, const Tridiagonal& matrix) {
  std::vector<double> columns = matrix.diagonal;
  columns.push_back(0);
  double diagonal = 0, coupling = 0;
  for (const double element : matrix.diagonal) diagonal = std::max(diagonal, std::abs(element));
  for (const double element : matrix.subdiagonal) {
    columns.push_back(element * element);
    coupling = std::max(coupling, std::abs(element));
  }
  // Above Gershgorin's bound, with room for rounding.
  const double radius = std::ldexp(2, std::ilogb(1 + 1.01 * (diagonal + 2 * coupling)));
  // The radius may be seven times the norm. The last step is then below half a unit in the norm's last place.
  const int bits = 5 - std::ilogb(work.epsilon()), rounds = static_cast<int>(ceil_div(bits, std::ilogb(kLanes)));

  const Matrix table = work.packed(as_real(work.take(3)), work.n, 3);
  work.send(columns, table);
  work.launch(work.kernels.bisect, Index{work.n} * kLanes, array_of(table), work.n, Real{radius, is_double(work.type)},
              rounds);
  std::vector<double> values = work.fetch(table.column_block(2, 1));
  std::ranges::sort(values);
  return values;
}

}  // namespace xs::eigen
