#include "blas/arguments.hpp"

#include <cstdint>

#include "runtime/error.hpp"
#include "runtime/scalar.hpp"

namespace xs::blas {
namespace {

template <class Place>
MatrixIn<Place> applied(Operation operation, const MatrixIn<Place>& matrix) {
  if (operation == Operation::none) return matrix;
  return operation == Operation::adjoint ? matrix.adjoint() : matrix.transposed();
}

template <class Place>
MatrixIn<Place> view_of(const Arguments& arguments, const Storage& storage, const Place& place) {
  const auto stored =
      MatrixIn<Place>::column_major(place, arguments.type, storage.length, storage.lines, storage.stride);
  if (!storage.is_vector()) return arguments.is_row_major ? stored.transposed() : stored;
  MatrixIn<Place> vector = stored.transposed();
  // With a negative increment, the first element has the highest address.
  if (storage.stride < 0 && storage.lines > 0) vector.data = vector.block(1 - storage.lines, 0, 0, 0).data;
  return vector;
}

// Whether `value` is `yes`. Fails unless it is one of the two.
bool is_flag(int value, int yes, int no, const char* what) {
  if (value != yes && value != no) fail(Status::argument, "{} is no {}", value, what);
  return value == yes;
}

Operation operation_of_flag(int value) {
  if (value == LIBXSTREAM_NO_TRANSPOSE) return Operation::none;
  return is_flag(value, LIBXSTREAM_TRANSPOSE, LIBXSTREAM_CONJUGATE_TRANSPOSE, "transpose") ? Operation::transpose
                                                                                           : Operation::adjoint;
}

}  // namespace

void Arguments::read_scalars(const void* alpha_value, const void* beta_value) {
  alpha = read_scalar(type, alpha_value, "alpha", routine == Routine::herk);
  if (routine == Routine::axpy || is_triangular(routine)) return;
  beta = read_scalar(type, beta_value, "beta", routine == Routine::herk || routine == Routine::her2k);
}

Arguments arguments_for(Routine routine, ElementType type, const CblasFlags& flags, const std::array<Index, 3>& extents,
                        const std::array<Index, 3>& strides) {
  if (is_hermitian(routine) && !is_complex(type))
    fail(Status::argument, "{} is for complex types only", name_of(routine));
  const Band triangle = is_flag(flags.triangle, LIBXSTREAM_UPPER, LIBXSTREAM_LOWER, "triangle") ? kUpper : kLower;
  return {.routine = routine,
          .type = type,
          .is_row_major = is_flag(flags.layout, LIBXSTREAM_ROW_MAJOR, LIBXSTREAM_COLUMN_MAJOR, "layout"),
          .is_on_right = is_flag(flags.side, LIBXSTREAM_RIGHT, LIBXSTREAM_LEFT, "side"),
          .triangle = routine > Routine::gemm ? triangle : kWhole,
          .on_a = operation_of_flag(flags.trans_a),
          .on_b = operation_of_flag(flags.trans_b),
          .has_unit_diagonal = is_flag(flags.diagonal, LIBXSTREAM_UNIT, LIBXSTREAM_NON_UNIT, "diagonal"),
          .m = extents[0],
          .n = extents[1],
          .k = extents[2],
          .strides = strides};
}

std::optional<Operation> operation_of(char letter) {
  if (letter == 'N' || letter == 'n') return Operation::none;
  if (letter == 'T' || letter == 't') return Operation::transpose;
  if (letter == 'C' || letter == 'c') return Operation::adjoint;
  return std::nullopt;
}

std::size_t Storage::bytes(ElementType type) const {
  if (length == 0 || lines == 0) return 0;
  const std::size_t distance = stride < 0 ? 0 - static_cast<std::size_t>(stride) : static_cast<std::size_t>(stride);
  std::size_t size = 0;
  const bool overflows = __builtin_mul_overflow(lines - 1, distance, &size) ||
                         __builtin_add_overflow(size, length, &size) ||
                         __builtin_mul_overflow(size, size_of(type), &size);
  return overflows ? SIZE_MAX : size;
}

std::array<Storage, 3> storage_of(const Arguments& arguments) {
  const auto matrix = [&](char name, std::size_t operand, Index rows, Index columns,
                          Operation operation = Operation::none) {
    const bool is_turned = (operation != Operation::none) != arguments.is_row_major;
    return Storage{name, is_turned ? columns : rows, is_turned ? rows : columns, arguments.strides.at(operand)};
  };
  const auto vector = [&](char name, std::size_t operand, Index count) {
    return Storage{name, 1, count, arguments.strides.at(operand)};
  };
  const Routine routine = arguments.routine;
  const Index m = arguments.m, n = arguments.n, k = arguments.k, order = arguments.is_on_right ? n : m;
  const bool is_plain = arguments.on_a == Operation::none;
  if (routine == Routine::axpy) return {vector('x', 0, n), {}, vector('y', 2, n)};
  if (routine == Routine::gemv)
    return {matrix('A', 0, m, n), vector('x', 1, is_plain ? n : m), vector('y', 2, is_plain ? m : n)};
  if (routine == Routine::gemm)
    return {matrix('A', 0, m, k, arguments.on_a), matrix('B', 1, k, n, arguments.on_b), matrix('C', 2, m, n)};
  if (is_symmetric_product(routine)) return {matrix('A', 0, order, order), matrix('B', 1, m, n), matrix('C', 2, m, n)};
  if (is_triangular(routine)) return {matrix('A', 0, order, order), {}, matrix('B', 2, m, n)};
  return {matrix('A', 0, n, k, arguments.on_a), has_b(routine) ? matrix('B', 1, n, k, arguments.on_a) : Storage{},
          matrix('C', 2, n, n)};
}

std::string validate(const Arguments& arguments) {
  for (const auto& [name, extent] : {std::pair{'m', arguments.m}, {'n', arguments.n}, {'k', arguments.k}}) {
    if (extent < 0) return formatted("{} is negative: {}", name, extent);
  }
  const bool is_hermitian_update = is_hermitian(arguments.routine);
  if (is_rank_update(arguments.routine) && is_complex(arguments.type) &&
      arguments.on_a == (is_hermitian_update ? Operation::transpose : Operation::adjoint)) {
    return formatted("{} takes no {}", name_of(arguments.routine),
                     is_hermitian_update ? "plain transpose" : "conjugate transpose");
  }
  for (const Storage& storage : storage_of(arguments)) {
    if (storage.has_valid_stride()) continue;
    if (storage.is_vector()) return formatted("the increment of {} is 0", storage.name);
    return formatted("the leading dimension of {} is {}, but it is stored with {} {}", storage.name, storage.stride,
                     storage.length, arguments.is_row_major ? "columns" : "rows");
  }
  return "";
}

template <class Place>
CallIn<Place> normal_form(const Arguments& arguments, const std::array<Place, 3>& places) {
  const Routine routine = arguments.routine;
  const std::array<Storage, 3> storage = storage_of(arguments);
  const auto view = [&](std::size_t operand) { return view_of(arguments, storage.at(operand), places.at(operand)); };
  Operation on_a = arguments.on_a;
  if (is_rank_update(routine) && on_a != Operation::none)
    on_a = is_hermitian(routine) ? Operation::adjoint : Operation::transpose;
  CallIn<Place> call{routine,
                     arguments.alpha,
                     applied(on_a, view(0)),
                     applied(is_rank_update(routine) ? on_a : arguments.on_b, view(1)),
                     arguments.beta,
                     view(2),
                     arguments.triangle,
                     arguments.has_unit_diagonal};
  if (routine == Routine::gemv && call.a.is_empty()) call.beta = 1;  // reference BLAS leaves y alone then
  if (is_triangular(routine) && on_a != Operation::none) call.triangle = call.triangle.transposed();
  if (on_a == Operation::none) call.skipped_zeros = SkippedZeros::of_c;
  if (arguments.is_on_right) {
    call.skipped_zeros = SkippedZeros::of_a;
    call.a = call.a.transposed();
    call.b = call.b.transposed();
    call.c = call.c.transposed();
    call.triangle = call.triangle.transposed();
  }
  return call;
}

template Call normal_form(const Arguments&, const std::array<BufferView, 3>&);
template HostCall normal_form(const Arguments&, const std::array<HostView, 3>&);

}  // namespace xs::blas
