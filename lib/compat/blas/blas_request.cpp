#include <algorithm>

#include "blas/arguments.hpp"
#include "compat/blas/requests.hpp"

namespace xs::compat::blas {

using xs::blas::Arguments;
using xs::blas::Index;
using xs::blas::Routine;

Routine blas_routine_of(const FortranCall& call) {
  constexpr std::array kRoutines = {Routine::gemm,  Routine::symm,  Routine::hemm, Routine::syrk, Routine::herk,
                                    Routine::syr2k, Routine::her2k, Routine::trmm, Routine::trsm};
  return kRoutines.at(call.routine);
}

std::optional<xs::blas::HostCall> blas_request(const FortranCall& call) {
  // The letters are in the order of the enumerators, the layout's in reverse.
  const std::array indices = {index_of(call.side, "LR"),     index_of(call.triangle, "UL"),
                              index_of(call.trans_a, "NTC"), index_of(call.diagonal, "NU"),
                              index_of(call.trans_b, "NTC"), index_of(call.layout, "CR")};
  if (std::count(indices.begin(), indices.end(), -1) > 0) return std::nullopt;

  const auto values_of = [&](const void* const* integers) {
    std::array<Index, 3> values{};
    std::transform(integers, integers + 3, values.begin(),
                   [&](const void* integer) { return integer != nullptr ? integer_of(&call, integer) : 1; });
    return values;
  };
  Arguments arguments = xs::blas::arguments_for(
      blas_routine_of(call), type_of(call),
      {LIBXSTREAM_COLUMN_MAJOR - indices[5], LIBXSTREAM_LEFT + indices[0], LIBXSTREAM_UPPER + indices[1],
       LIBXSTREAM_NO_TRANSPOSE + indices[2], LIBXSTREAM_NON_UNIT + indices[3], LIBXSTREAM_NO_TRANSPOSE + indices[4]},
      values_of(call.extents), values_of(call.strides));
  arguments.read_scalars(call.alpha, call.beta);
  if (!validate(arguments).empty()) return std::nullopt;
  for (const xs::blas::Storage& storage : storage_of(arguments)) {
    if (storage.name != 0 && (storage.stride < 1 || storage.bytes(arguments.type) == SIZE_MAX)) return std::nullopt;
  }
  return normal_form(arguments, std::array{operand_of(call, 0), operand_of(call, 1), operand_of(call, 2)});
}

}  // namespace xs::compat::blas
