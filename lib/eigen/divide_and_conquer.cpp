#include "eigen/divide_and_conquer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "eigen/deflation.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::eigen {
namespace {

// The columns of the tables in kernels/eigen/merge.cl. The host fills those before kWeights, and all IntColumns.
enum RealColumn {
  kPoles,
  kZ,
  kShares,
  kOwnParts,
  kSpreads,
  kWeights,
  kScales,
  kOrigins,
  kOffsets,
  kEdges,
  kRealColumns
};
enum IntColumn { kCounts, kChains, kRoots, kRanks, kIntColumns };

class Tree {
 public:
  Tree(Workspace& work, const Tridiagonal& matrix, std::array<Matrix, 3>& squares)
      : work_(work),
        n_(matrix.diagonal.size()),
        couplings_(matrix.subdiagonal),
        values_(matrix.diagonal),
        edges_(n_, 1.0),
        units_(n_),
        reals_(kWeights * n_),
        ints_(kIntColumns * n_),
        q_(squares[0]),
        u_(squares[1]),
        spare_(squares[2]),
        table_(work.packed(as_real(work.take(Index{kRealColumns} + kIntColumns)), work.n, kRealColumns)),
        int_table_(table_.data.advanced(table_.packed_bytes())) {
    // Each subdiagonal element, or coupling, is split off as a term of rank one. That leaves a diagonal matrix, and a
    // merge adds one term back.
    for (std::size_t i = 1; i < couplings_.size(); ++i) {
      values_[i] -= std::abs(couplings_[i]);
      values_[i + 1] -= std::abs(couplings_[i]);
    }
    if (n_ > 1) tear_first_coupling();
  }

  std::vector<double> solve() {
    for (int width = 2; width == 2 || width / 2 < work_.n; width *= 2) {
      deflate_level(static_cast<std::size_t>(width));
      find_vectors(width);
      multiply(width);
      collect_roots(width);
    }
    return sort();
  }

 private:
  // No reflector touches the first diagonal element, so it can be accurate although it is far smaller than its
  // coupling, as when B is nearly of rank one. Subtracting the coupling would destroy it. The term of rank one is then
  // split unevenly, with the larger part taken from the second element.
  void tear_first_coupling() {
    const double coupling = std::abs(couplings_[0]), larger = std::abs(values_[1]);
    const bool is_uneven = std::abs(values_[0]) < coupling && coupling < larger;
    const double second = is_uneven ? larger : coupling, first = is_uneven ? coupling / larger * coupling : coupling;
    values_[0] -= first;
    values_[1] -= second;
    if (!is_uneven) return;
    const double mean = (first + second) / 2;
    couplings_[0] = std::copysign(mean, couplings_[0]);
    edges_[0] = std::sqrt(first / mean);
    edges_[1] = std::sqrt(second / mean);
  }

  void deflate_level(std::size_t width) {
    for (std::size_t start = 0; start < n_; start += width) {
      const std::size_t size = std::min(width, n_ - start), middle = start + width / 2;
      const auto part = [&](auto& table, int column) {
        return std::span(table).subspan(static_cast<std::size_t>(column) * n_ + start, size);
      };
      const double coupling = middle < n_ ? couplings_[middle - 1] : 0;
      for (std::size_t i = middle; coupling < 0 && i < start + size; ++i) edges_[i] = -edges_[i];
      const SecularSize secular =
          deflate(part(values_, 0), part(edges_, 0), std::abs(coupling), work_.epsilon(),
                  {part(reals_, kPoles), part(reals_, kZ), part(reals_, kShares), part(reals_, kOwnParts),
                   part(reals_, kSpreads), part(ints_, kChains), part(ints_, kRoots), part(ints_, kRanks)});
      part(ints_, kCounts).front() = secular.poles;
      units_[start] = secular.unit;
    }
    work_.send(reals_, table_);
    upload(work_.stream, ints_.data(), int_table_, ints_.size() * sizeof(int));
  }

  [[nodiscard]] Index elements(int width) const { return Index{work_.n} * std::min(width, work_.n); }

  void find_vectors(int width) {
    const auto launch = [&](Kernel& kernel, Index items, const auto&... more) {
      work_.launch(kernel, items, array_of(table_), Array(int_table_, sizeof(int)), work_.n, width, more...);
    };
    launch(work_.kernels.find_roots, work_.n, work_.tuning.most_iterations);
    launch(work_.kernels.find_weights, work_.n);
    launch(work_.kernels.find_scales, work_.n);
    launch(work_.kernels.form_vectors, elements(width), array_of(u_), work_.ld);
  }

  void multiply(int width) {
    if (width == 2) return std::swap(q_, u_);  // Q was the identity
    if (width <= work_.tuning.small_merge) {
      work_.launch(work_.kernels.multiply_merges, elements(width), array_of(q_), array_of(u_), array_of(spare_),
                   work_.ld, work_.n, width);
    } else {
      const Index n = work_.n;
      for (Index top = 0; top < n; top += width / 2) {
        const Index height = std::min<Index>(width / 2, n - top), start = top / width * width;
        const Index size = std::min<Index>(width, n - start);
        blas::gemm(work_.stream, 1, q_.block(top, top, height, height), u_.block(top, start, height, size), 0,
                   spare_.block(top, start, height, size));
      }
    }
    std::swap(q_, spare_);
  }

  void collect_roots(int width) {
    work_.launch(work_.kernels.gather_edges, work_.n, array_of(q_), work_.ld, work_.n, width,
                 array_of(table_.column_block(kEdges, 1)));
    const std::vector<double> found = work_.fetch(table_.column_block(kOrigins, 3));
    for (std::size_t i = 0; i < n_; ++i) {
      edges_[i] = found[2 * n_ + i];
      if (const int root = ints_[kRoots * n_ + i]; root >= 0) {
        const std::size_t start = i - i % static_cast<std::size_t>(width), at = start + static_cast<std::size_t>(root);
        values_[i] = units_[start] * (found[at] + found[n_ + at]);
      }
      if (!std::isfinite(values_[i]) || !std::isfinite(edges_[i])) {
        fail(Status::unsupported, "the eigenvalues did not converge within {} iterations",
             work_.tuning.most_iterations);
      }
    }
  }

  std::vector<double> sort() {
    std::vector<int> order(n_);
    const auto value_of = [&](int index) { return values_[static_cast<std::size_t>(index)]; };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return value_of(a) < value_of(b); });
    upload(work_.stream, order.data(), int_table_, n_ * sizeof(int));
    work_.launch(work_.kernels.gather_columns, elements(work_.n), array_of(q_), array_of(spare_), work_.ld, work_.n,
                 Array(int_table_, sizeof(int)));
    std::swap(q_, spare_);
    std::vector<double> sorted(n_);
    std::transform(order.begin(), order.end(), sorted.begin(), value_of);
    return sorted;
  }

  Workspace& work_;
  std::size_t n_;
  std::vector<double> couplings_;
  std::vector<double> values_;  // of the columns of Q, in no order
  std::vector<double> edges_;   // the rows of Q next to each tear
  std::vector<double> units_;   // at the start of each merge
  std::vector<double> reals_;
  std::vector<int> ints_;
  Matrix &q_, &u_, &spare_;
  Matrix table_;
  BufferView int_table_;
};

}  // namespace

std::vector<double> solve_tridiagonal(Workspace& work, const Tridiagonal& matrix, std::array<Matrix, 3>& squares) {
  return Tree(work, matrix, squares).solve();
}

}  // namespace xs::eigen
