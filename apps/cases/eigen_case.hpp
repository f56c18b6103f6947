// Like reduce_case.hpp, this is for a layer's family. It is all inline, so a build without the layers leaves it out.
#pragma once

#include <algorithm>

#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "eigen/solver.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {

// All eigenvalues and eigenvectors of a random symmetric matrix.
class EigenCase : public CaseOn<Selector<eigen::Solver>> {
 public:
  EigenCase(Stream& stream, ElementType type, std::size_t n, const eigen::Tuning& tuning = {})
      : CaseOn(stream, {"syevd", std::string(name_of(type)), formatted("syevd {}", n), static_cast<long>(n)}),
        type_(type),
        n_(n),
        tuning_(tuning),
        values_(random_values(type, n * n, 1)),
        initial_a_(stream, type, values_),
        a_(stream, type, values_),
        w_(stream, type, std::vector<double>(n)) {}

  void run() override {
    copy(stream_, initial_a_.view(), a_.view(), a_.bytes());
    const auto a = blas::Matrix::column_major(a_.view(), type_, work_.size, work_.size, work_.size);
    eigen::solve(stream_, kernels(), eigen::Problem{a, {}, w_.view()}, tuning_);
  }

  // The error is the larger of |A V - V W| / |A| and |V^T V - I|, element by element.
  Check check() override {
    w_.poison(stream_);
    run();
    const std::vector<double> v = a_.download(stream_), w = w_.download(stream_);
    const double norm = std::max(std::abs(w.front()), std::abs(w.back()));
    std::vector<double> deviations;
    for (std::size_t j = 0; j < n_; ++j) {
      for (std::size_t i = 0; i < n_; ++i) {
        double residual = -w[j] * v[i + j * n_], overlap = i == j ? -1 : 0;
        for (std::size_t p = 0; p < n_; ++p) {
          residual += values_[std::max(i, p) + std::min(i, p) * n_] * v[p + j * n_];
          overlap += v[p + i * n_] * v[p + j * n_];
        }
        deviations.insert(deviations.end(), {residual / norm, overlap});
      }
    }
    double error = 0;
    for (const double deviation : deviations)
      error = std::isnan(deviation) ? INFINITY : std::max(error, std::abs(deviation));
    // A backward stable solver is within a small multiple of n roundings.
    return {error, error <= 2 * static_cast<double>(n_) * unit_roundoff(type_) && std::ranges::is_sorted(w)};
  }

  static constexpr std::array kTypes = {ElementType::real4, ElementType::real8};
  // With this tuning, a small matrix has merges of both kinds.
  static Cases self_tests(Stream& stream, ElementType type) {
    return cases_of(std::make_unique<EigenCase>(stream, type, 97, eigen::Tuning{.small_merge = 32}));
  }

 private:
  ElementType type_;
  std::size_t n_;
  eigen::Tuning tuning_;
  std::vector<double> values_;  // of A, in the lower triangle
  DeviceValues initial_a_, a_, w_;
};

}  // namespace xs::apps
