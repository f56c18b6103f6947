#include "eigen/operands.hpp"

namespace xs::eigen {
namespace {

using blas::Band;

bool is_upper(Band band) { return band.highest <= 0; }

void copy(Workspace& work, const Matrix& from, const Matrix& to, Band band) {
  blas::run(work.stream, {blas::Routine::axpy, 1, from, {}, 0, to, band});
}

}  // namespace

void load(Workspace& work, const Matrix& from, const Matrix& to, Band band) {
  copy(work, from, is_upper(band) ? to.transposed() : to, band);
}

void load(Workspace& work, const blas::HostMatrix& from, const Matrix& to, Band band) {
  blas::upload(work.stream, from, to, band);
  if (is_upper(band)) copy(work, to.transposed(), to, blas::kLower.without_diagonal());
}

void store(Workspace& work, const std::vector<Result<BufferView>>& results) {
  for (const Result<BufferView>& result : results) {
    try {
      copy(work, is_upper(result.band) ? result.from.transposed() : result.from, result.to, result.band);
    } catch (const std::exception&) {
      if (&result == results.data()) throw;
      work.stream.lose_work(current_error().what());
    }
  }
  work.stream.synchronize();
}

void store(Workspace& work, const std::vector<Result<blas::HostView>>& results) {
  std::vector<blas::Download> downloads;
  for (const auto& [from, to, band] : results) {
    if (is_upper(band)) copy(work, from.transposed(), from, blas::kUpper.without_diagonal());
    if (from.is_conjugated) copy(work, from, from.conjugated(), band);
    downloads.push_back({from, to, band});
  }
  work.stream.synchronize();
  blas::download(work.stream, downloads);
}

}  // namespace xs::eigen
