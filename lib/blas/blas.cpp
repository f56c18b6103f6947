#include "blas/blas.hpp"

#include <bit>

#include "blas/sequence.hpp"
#include "blas/split.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::blas {
namespace {

void compose(Sequence& sequence, const Call& given);

void compose_all(Sequence& sequence, const std::vector<Call>& calls) {
  for (const Call& call : calls) compose(sequence, call);
}

void scale_result(Sequence& sequence, const Call& call) {
  if (call.beta != 1.0) combine(sequence, {0, call.c, 0, call.beta, call.c, call.triangle, is_hermitian(call.routine)});
}

// A's blocks on the diagonal are written out in full. The others serve as they are.
void multiply_symmetric(Sequence& sequence, const Call& call) {
  constexpr Index kAlwaysAffordable = 16;
  const Matrix& a = call.a;
  if (a.packed_bytes() > sequence.scratch_room && a.rows > kAlwaysAffordable)
    return compose_all(sequence, split_rows(call, a.rows / 2));
  const Scratch scratch(sequence.stream(), a.packed_bytes());
  const Matrix whole = Matrix::column_major(scratch.view(), a.type, a.rows, a.rows, a.rows);
  launch_mirror(sequence, *sequence.helper(Helper::mirror, a.type),
                call.triangle == kLower ? a : reflected(call.routine, a), whole, is_hermitian(call.routine));
  const std::size_t room = sequence.scratch_room;
  sequence.scratch_room -= std::min(room, a.packed_bytes());
  multiply(sequence, {call.alpha, whole, call.b, call.beta, call.c});
  sequence.scratch_room = room;
}

void update_triangle(Sequence& sequence, const Call& call) {
  const Routine routine = call.routine;
  const bool hermitian = is_hermitian(routine);
  multiply(sequence, {call.alpha, call.a, reflected(routine, has_b(routine) ? call.b : call.a), call.beta, call.c,
                      call.triangle, hermitian});
  if (!has_b(routine)) return;
  multiply(sequence, {hermitian ? std::conj(call.alpha) : call.alpha, call.b, reflected(routine, call.a), 1, call.c,
                      call.triangle, hermitian});
}

void compose(Sequence& sequence, const Call& given) {
  if (given.c.is_empty()) return;
  const Call call = given.reads_operands() ? given : without_operands(given);
  if (largest_extent(call) > kLargestExtent) return compose_all(sequence, halves(call));
  if (!call.reads_operands()) return scale_result(sequence, call);
  if (call.routine == Routine::axpy)
    return combine(sequence, {call.alpha, call.a, 1, call.beta, call.c, call.triangle});
  if (is_symmetric_product(call.routine)) return multiply_symmetric(sequence, call);
  if (is_rank_update(call.routine)) return update_triangle(sequence, call);
  if (!is_triangular(call.routine))
    return multiply(sequence, {call.alpha, call.a, call.b, call.beta, call.c, call.triangle});
  const auto triangular = sequence.helper(Helper::triangular, call.c.type);
  const Index order = triangular->shape.order;
  if (call.c.rows <= order) return launch_triangular(sequence, *triangular, call);
  compose_all(sequence, split_rows(call, ceil_div(call.c.rows, order) / 2 * order));
}

void check(const Stream& stream, const Call& call) {
  require_type(stream.device().info(), call.c.type);
  stream.throw_if_failed();
  if (call.c.is_empty()) return;
  require_same_device(stream, call.c.data, "the result");
  if (!call.reads_operands()) return;
  require_same_device(stream, call.a.data, "the first operand");
  if (has_b(call.routine)) require_same_device(stream, call.b.data, "the second operand");
}

}  // namespace

// Sizes are rounded up to powers of two, so that the profile stays short.
Usage* usage_of(const DeviceInfo& device, const Call& call, std::string_view variant,
                const std::optional<Gemm::Problem>& product) {
  if (!is_profiling() || UnprofiledScope::is_active()) return nullptr;
  const auto rounded = [](Index extent) { return std::bit_ceil(static_cast<std::size_t>(extent)); };
  return profile().usage({std::string(name_of(call.routine)), device.name, std::string(name_of(call.c.type)),
                          formatted("<= {}x{}x{}{}", rounded(call.c.rows), rounded(call.c.columns),
                                    rounded(call.a.columns), product ? ", " + Gemm::describe(*product) : ""),
                          std::string(variant)});
}

std::vector<Choice> choices_for(Stream& stream, Kernels& kernels, const Call& call) {
  std::vector<Choice> of_gemm, of_helpers, distinct;
  Sequence sequence(stream, kernels);
  sequence.gemm_choices = &of_gemm, sequence.helper_choices = &of_helpers;
  compose(sequence, call);
  for (const Choice& choice : of_gemm.empty() ? of_helpers : of_gemm) {
    const auto is_same = [&](const Choice& one) {
      return one.variant == choice.variant && one.parameters == choice.parameters;
    };
    if (std::ranges::none_of(distinct, is_same)) distinct.push_back(choice);
  }
  return distinct;
}

void run(Stream& stream, const Call& call, cl_event* done) {
  run(stream, stream.device().state<Kernels>(), call, done);
}

void run(Stream& stream, Kernels& kernels, const Call& call, cl_event* done) {
  check(stream, call);
  Sequence sequence(stream, kernels);
  compose(sequence, call);
  if (sequence.planned() == 0) {
    if (done != nullptr) *done = std::exchange(stream.mark()(), nullptr);
    return;
  }
  CountedCall counted(usage_of(sequence.device(), call, sequence.variant, sequence.largest_product()));
  cl::Event last;
  sequence.perform(done != nullptr ? &last() : nullptr);
  try {
    compose(sequence, call);
  } catch (const std::exception&) {
    if (sequence.launched() == 0) throw;
    stream.lose_work(formatted("{} broke off: {}", name_of(call.routine), current_error().what()));
  }
  if (done != nullptr) *done = std::exchange(last(), nullptr);
  counted.commit({call.flops(), call.bytes()});
}

}  // namespace xs::blas
