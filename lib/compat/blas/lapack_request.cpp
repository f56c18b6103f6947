#include <algorithm>
#include <cmath>
#include <cstring>

#include "compat/blas/requests.hpp"

namespace xs::compat::blas {
namespace {

using xs::blas::Index;

Index order_of(const FortranCall& call) { return integer_of(&call, call.extents[1]); }

// Of WORK, RWORK and IWORK, as LAPACK documents them. We use none, but a call that LAPACK refuses is refused here too.
std::array<Index, 3> least_lengths(const FortranCall& call) {
  const Index n = order_of(call);
  const bool is_real = !is_complex(type_of(call));
  if (call.routine == kHeev) return {std::max<Index>(1, (is_real ? 3 : 2) * n - 1)};
  if (n == 0 || (n == 1 && call.routine != kHeevr)) return {1, 1, 1};
  if (call.routine == kHeevr) return {(is_real ? 26 : 2) * n, 24 * n, 10 * n};
  if (wants_values_only(&call)) return {(is_real ? 2 * n : n) + 1, n, 1};
  return {is_real ? 1 + 6 * n + 2 * n * n : 2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
}

bool has_enough_workspace(const FortranCall& call) {
  const std::array<Index, 3> least = least_lengths(call);
  for (std::size_t which = 0; which < least.size(); ++which) {
    const void* length = call.lapack->lengths[which];
    if (length != nullptr && integer_of(&call, length) < least.at(which)) return false;
  }
  return true;
}

void set_integer(const FortranCall& call, void* integers, Index at, Index value) {
  if (call.has_64_bit_integers) static_cast<std::int64_t*>(integers)[at] = value;
  if (!call.has_64_bit_integers) static_cast<std::int32_t*>(integers)[at] = static_cast<std::int32_t>(value);
}

// Rounded up, so that it is long enough once it has become an integer again.
void set_length(void* element, ElementType type, Index length) {
  const std::array wide = {static_cast<double>(length), 0.0};
  std::array narrow = {static_cast<float>(length), 0.0F};
  if (static_cast<Index>(narrow[0]) < length) narrow[0] = std::nextafter(narrow[0], INFINITY);
  std::memcpy(element, is_double(type) ? static_cast<const void*>(wide.data()) : narrow.data(), size_of(type));
}

}  // namespace

eigen::Task task_of(const FortranCall& call) {
  using eigen::Task;
  if (call.routine < kPotrf) return wants_values_only(&call) ? Task::values : Task::vectors;
  return call.routine == kPotrf ? Task::potrf : call.routine == kPotri ? Task::potri : Task::trtri;
}

bool is_workspace_query(const FortranCall& call) {
  return std::ranges::any_of(call.lapack->lengths,
                             [&](const void* length) { return length != nullptr && integer_of(&call, length) == -1; });
}

bool is_supported(const FortranCall& call) {
  const void* problem_type = call.lapack->problem_type;
  return (problem_type == nullptr || integer_of(&call, problem_type) == 1) && index_of(call.lapack->range, "A") == 0;
}

std::optional<eigen::HostProblem> lapack_request(const FortranCall& call) {
  constexpr Index kLargestOrder = Index{1} << 30U;  // so that the lengths do not overflow
  const Index n = order_of(call);
  const int triangle = index_of(call.triangle, "LU"), diagonal = index_of(call.diagonal, "NU");
  if (n < 0 || n > kLargestOrder || triangle < 0 || diagonal < 0 || index_of(call.lapack->job, "NV") < 0)
    return std::nullopt;
  const auto square = [&](std::size_t operand) {
    return xs::blas::HostMatrix::column_major(operand_of(call, operand), type_of(call), n, n,
                                              integer_of(&call, call.strides[operand]));
  };
  eigen::HostProblem problem{.a = square(0),
                             .w = operand_of(call, 2),
                             .task = task_of(call),
                             .triangle = triangle == 0 ? xs::blas::kLower : xs::blas::kUpper,
                             .has_unit_diagonal = diagonal == 1};
  if (call.routine == kHegvd) problem.b = square(1);
  if (call.routine == kHeevr && problem.task == eigen::Task::vectors) problem.vectors = square(1);
  for (const auto& matrix : {std::optional(problem.a), problem.b, problem.vectors}) {
    if (matrix && matrix->column_stride < std::max<Index>(1, n)) return std::nullopt;
  }
  if (call.routine == kHeevr && square(1).column_stride < 1) return std::nullopt;
  return is_workspace_query(call) || has_enough_workspace(call) ? std::optional(problem) : std::nullopt;
}

void answer(const FortranCall& call, Index info) {
  const LapackArguments& lapack = *call.lapack;
  set_integer(call, lapack.info, 0, info);
  if (lapack.workspaces[0] == nullptr) return;
  const std::array<Index, 3> least = least_lengths(call);
  set_length(lapack.workspaces[0], type_of(call), least[0]);
  if (lapack.workspaces[1] != nullptr) set_length(lapack.workspaces[1], eigen::real_type_of(type_of(call)), least[1]);
  if (lapack.workspaces[2] != nullptr) set_integer(call, lapack.workspaces[2], 0, least[2]);
}

void complete(const FortranCall& call) {
  answer(call, 0);
  if (call.routine != kHeevr) return;
  const Index n = order_of(call);
  set_integer(call, call.lapack->found, 0, n);
  // Every element of every eigenvector may be nonzero.
  for (Index at = 0; !wants_values_only(&call) && at < 2 * n; ++at)
    set_integer(call, call.lapack->support, at, at % 2 == 0 ? 1 : n);
}

}  // namespace xs::compat::blas
