#include "cases/dense_case.hpp"

#include <algorithm>
#include <cmath>

#include "blas/blas.hpp"
#include "blas/split.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {
namespace {

using blas::HostCall;
using blas::HostMatrix;
using blas::Index;
using blas::Routine;

Probe result_times(const HostCall& call, const HostMatrix& c, const Probe& x) {
  return is_rank_update(call.routine) ? symmetric_times(c, x, call.triangle, is_hermitian(call.routine)) : times(c, x);
}

// What alpha and beta multiply, times x.
Probe operands_times(const HostCall& call, const Probe& x) {
  const Routine routine = call.routine;
  const HostMatrix &a = call.a, &b = has_b(routine) ? call.b : call.a;
  if (routine == Routine::axpy) return combined(call.alpha, times(a, x));
  if (routine == Routine::trmm) return combined(call.alpha, times(a, times(call.c, x), call.triangle));
  if (is_symmetric_product(routine))
    return combined(call.alpha, symmetric_times(a, times(b, x), call.triangle, is_hermitian(routine)));
  if (!is_rank_update(routine)) return combined(call.alpha, times(a, times(b, x)));
  const Probe first = times(a, times(reflected(routine, b), x));
  if (!has_b(routine)) return combined(call.alpha, first);
  return combined(call.alpha, first, is_hermitian(routine) ? std::conj(call.alpha) : call.alpha,
                  times(b, times(reflected(routine, a), x)));
}

double error_of(const HostCall& call, const HostMatrix& result) {
  const Probe x = random_probe(result.columns), found = result_times(call, result, x);
  // The standard deviation of a sum of that many random products.
  const auto usual = [&](Index depth) { return std::sqrt(static_cast<double>(depth * result.columns)) / 4; };
  if (call.routine == Routine::trsm)
    return relative_error(times(call.a, found, call.triangle), combined(call.alpha, times(call.c, x)), usual(1));
  if (is_rank_update(call.routine) && !is_poisoned_outside(result, call.triangle)) return INFINITY;
  const bool adds_to_c = call.routine != Routine::trmm && call.beta != 0.0;
  const Probe product = operands_times(call, x);
  return relative_error(found, adds_to_c ? combined(1, product, call.beta, result_times(call, call.c, x)) : product,
                        usual(call.a.columns));
}

}  // namespace

DenseCase::DenseCase(Stream& stream, const blas::Arguments& arguments, const std::string& problem)
    : CaseOn(stream, {std::string(name_of(arguments.routine)), std::string(name_of(arguments.type)), problem}),
      arguments_(arguments) {
  const ElementType type = arguments.type;
  const std::array<blas::Storage, 3> storage = storage_of(arguments);
  for (unsigned operand = 0; operand < 3; ++operand) {
    const std::size_t elements = storage.at(operand).bytes(type) / size_of(type);
    arrays_.at(operand) = random_values(type, std::max<std::size_t>(elements, 1), operand + 1);
  }
  const HostCall call = on_host(arrays_[2]);
  poison_outside(is_rank_update(call.routine) ? call.c : call.a, call.triangle);
  // A heavy diagonal keeps the system well conditioned. Whole numbers are exact in every type.
  for (Index i = 0; call.routine == Routine::trsm && i < call.a.rows; ++i)
    set_element(call.a, i, i, {std::ceil(2 * std::sqrt(call.a.rows)) + static_cast<double>(i % 7), 1});
  for (const std::size_t operand : {0U, 1U, 2U, 2U}) on_device_.emplace_back(stream, type, arrays_.at(operand));
  call_ = normal_form(arguments, std::array{on_device_[0].view(), on_device_[1].view(), on_device_[2].view()});
  work_.size = call_.c.rows, work_.flops = call_.flops(), work_.bytes = call_.bytes();
}

HostCall DenseCase::on_host(std::vector<double>& result) {
  blas::Arguments wide = arguments_;
  wide.type = widened(wide.type);
  return normal_form(wide, std::array{host_view(arrays_[0]), host_view(arrays_[1]), host_view(result)});
}

void DenseCase::reset_result() { copy(stream_, on_device_[3].view(), on_device_[2].view(), on_device_[2].bytes()); }

void DenseCase::run() { blas::run(stream_, kernels(), call_); }

double DenseCase::time(int calls) {
  // Repeated on its own result, a triangular routine would end in infinities or subnormal numbers.
  return is_triangular(call_.routine) ? time_singly([&] { reset_result(); }, calls) : Case::time(calls);
}

Check DenseCase::check() {
  call_.beta == 0.0 && !is_triangular(call_.routine) ? on_device_[2].poison(stream_) : reset_result();
  run();
  std::vector<double> result = on_device_[2].download(stream_);
  const double error = error_of(on_host(arrays_[2]), on_host(result).c);
  // The probe's own sums are rounded in double precision.
  const double tolerance = sum_tolerance(call_.c.type, static_cast<double>(call_.a.columns)) +
                           sum_tolerance(ElementType::real8, static_cast<double>(call_.c.columns));
  return {error, error <= tolerance, blas::choices_for(stream_, kernels(), call_)};
}

}  // namespace xs::apps
