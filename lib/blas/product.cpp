// Which kernel a product gets, and how its k is cut.
#include <algorithm>
#include <bit>

#include "blas/sequence.hpp"
#include "runtime/error.hpp"

namespace xs::blas {
namespace {

Product transposed(const Product& p) {
  return {p.alpha,          p.b.transposed(),    p.a.transposed(),   p.beta,
          p.c.transposed(), p.band.transposed(), p.has_real_diagonal};
}

// a conj(b) is conj(conj(a) b), so the kernels need not conjugate B.
int flags_of(const Product& p) {
  return (p.a.is_conjugated != p.b.is_conjugated ? kConjugateA : 0) | (p.b.is_conjugated ? kConjugateSum : 0) |
         (p.has_real_diagonal ? kRealDiagonal : 0);
}

bool has_aligned_lines(const Matrix& matrix) {
  const bool by_rows = matrix.row_stride != 1;
  const Index lines = (by_rows ? matrix.row_stride | matrix.columns : matrix.column_stride | matrix.rows);
  return ((static_cast<std::size_t>(lines) * size_of(matrix.type)) | matrix.data.offset) % 16 == 0;
}

OperandForm form_of(const Product& p) {
  const Matrix b = p.b.transposed();
  for (const Matrix* matrix : {&p.a, &b, &p.c}) {
    if (matrix->row_stride != 1 && matrix->column_stride != 1) fail(Status::argument, "a matrix has no stride of 1");
  }
  return {p.a.row_stride != 1, b.row_stride != 1, (flags_of(p) & kConjugateA) != 0,
          has_aligned_lines(p.a) && has_aligned_lines(b)};
}

// Where C has too few tiles to fill the device, k is split into slices that run side by side. Their sums are added in a
// fixed order, so that results are the same from run to run. `launch` takes a product, the depth of a slice, and flags.
template <class LaunchSlices>
void split_k(Sequence& sequence, const Product& p, Index wanted, Index least_depth, const LaunchSlices& launch) {
  const Index k = p.a.columns;
  const auto affordable = static_cast<Index>(sequence.scratch_room / p.c.packed_bytes());
  const Index most = std::min({wanted, k / least_depth, affordable});
  if (most < 2) return launch(p, k, flags_of(p));
  const Index depth = ceil_div(ceil_div(k, most), 32) * 32, slices = ceil_div(k, depth);
  const Scratch scratch(sequence.stream(), static_cast<std::size_t>(slices) * p.c.packed_bytes());
  const Matrix sums = Matrix::column_major(scratch.view(), p.c.type, p.c.rows, p.c.columns, p.c.rows);
  launch(Product{1, p.a, p.b, 0, sums, p.band}, depth, flags_of(p) & kConjugateA);
  combine(sequence, {p.alpha, p.b.is_conjugated ? sums.conjugated() : sums, static_cast<int>(slices), p.beta, p.c,
                     p.band, p.has_real_diagonal});
}

Index power_of_two_for(Index count) { return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(count))); }

// The rows of y that one work-group computes. On a GPU, the work-items that share a row take eight terms each or more,
// and a column-major A is read 64 adjacent rows at a time.
Index rows_per_group(const Helpers::Plan& plan, const Matrix& a) {
  if (plan.is_for_cpu()) return 256;
  const Index rows = plan.shape.group / std::clamp<Index>(power_of_two_for(ceil_div(a.columns, 8)), 1, 64);
  return std::min(power_of_two_for(a.rows), a.row_stride == 1 ? std::max<Index>(64, rows) : rows);
}

// A GPU needs some 32 work-groups on each compute unit to reach the rate of its memory.
void multiply_vector(Sequence& sequence, const Product& product) {
  const auto plan = sequence.helper(Helper::gemv, product.c.type);
  const Index rows = rows_per_group(*plan, product.a);
  const Index wanted = (plan->is_for_cpu() ? 1 : 32) * Index{sequence.device().compute_units};
  split_k(sequence, product, std::min<Index>(wanted / ceil_div(product.a.rows, rows), 256),
          std::max<Index>(512, 32 * plan->shape.group / rows),
          [&](const Product& p, Index depth, int flags) { launch_gemv(sequence, *plan, p, depth, flags); });
}

}  // namespace

void launch_gemv(Sequence& sequence, Helpers::Plan& plan, const Product& p, Index slice_depth, int flags) {
  const Index m = p.a.rows, k = p.a.columns, rows = rows_per_group(plan, p.a);
  sequence.launch(plan.kernel, p.c.type, ceil_div(m, rows) * ceil_div(k, slice_depth), plan.shape.group, p.a, p.b, p.c,
                  static_cast<int>(m), static_cast<int>(k), static_cast<int>(slice_depth), static_cast<int>(rows),
                  p.alpha, p.beta, flags);
}

void launch_gemm(Sequence& sequence, Gemm::Plan& plan, const Product& p, Index slice_depth, int flags) {
  const Index m = p.c.rows, n = p.c.columns, k = p.a.columns;
  const Index groups = ceil_div(m, plan.tile.rows) * ceil_div(n, plan.tile.columns) * ceil_div(k, slice_depth);
  sequence.variant = plan.choice.variant;
  if (sequence.gemm_choices != nullptr) sequence.gemm_choices->push_back(plan.choice);
  sequence.launch(plan.kernel, p.c.type, groups, plan.tile.group, p.a, p.b.transposed(),
                  Array(p.c.data, size_of(p.c.type)), p.c.column_stride, static_cast<int>(m), static_cast<int>(n),
                  static_cast<int>(k), static_cast<int>(slice_depth), p.alpha, p.beta, p.band, flags);
}

void multiply(Sequence& sequence, Product product) {
  if (product.band == kWhole && (product.c.columns == 1 || product.c.rows == 1)) {
    return multiply_vector(sequence, product.c.columns == 1 ? product : transposed(product));
  }
  if (product.c.row_stride != 1) product = transposed(product);
  const DeviceInfo& device = sequence.device();
  const OperandForm form = form_of(product);
  const ElementType type = product.c.type;
  const GemmShape shape = {product.c.rows, product.c.columns, product.a.columns};
  const bool is_whole = product.band == kWhole,
             is_tuned = is_whole && sequence.kernels().shapes.contains({type, shape});
  const auto plan =
      sequence.kernels().gemm.get({type, size_class(device, type, shape, !is_whole),
                                   device.nvidia_sm > 0 ? form : OperandForm(), is_tuned ? shape : GemmShape()});
  const GemmTile tile = plan->tile;
  const Index tiles = ceil_div(product.c.rows, tile.rows) * ceil_div(product.c.columns, tile.columns);
  sequence.note_product(
      plan->problem, static_cast<double>(product.c.rows * product.c.columns) * static_cast<double>(product.a.columns));
  // About 8192 sums fit the registers of a compute unit beside their operands.
  const Index resident = device.kind == DeviceKind::cpu ? 1 : std::clamp(8192 / (tile.rows * tile.columns), 1, 6);
  split_k(sequence, product, std::min<Index>(resident * device.compute_units / tiles, 128), 256,
          [&](const Product& p, Index depth, int flags) { launch_gemm(sequence, *plan, p, depth, flags); });
}

}  // namespace xs::blas
