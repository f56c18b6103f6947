// A preloaded call in the library's own terms.
#pragma once

#include <optional>
#include <string_view>

#include "blas/call.hpp"
#include "compat/blas/backend.h"
#include "eigen/solver.hpp"

namespace xs::compat::blas {

inline ElementType type_of(const FortranCall& call) { return parse_type({&call.type, 1}).value(); }

// Its position among `letters` in either case, or -1. One that the routine lacks counts as the first.
inline int index_of(const char* letter, std::string_view letters) {
  return letter == nullptr ? 0 : static_cast<int>(letters.find(static_cast<char>(*letter & ~' ')));
}

inline xs::blas::HostView operand_of(const FortranCall& call, std::size_t operand) {
  return {static_cast<std::byte*>(const_cast<void*>(call.operands[operand]))};
}

// Both are empty for what the reference library rejects, which the next library then reports in its own way.
std::optional<xs::blas::HostCall> blas_request(const FortranCall& call);
// A query for the workspaces' lengths is valid.
std::optional<eigen::HostProblem> lapack_request(const FortranCall& call);

xs::blas::Routine blas_routine_of(const FortranCall& call);
eigen::Task task_of(const FortranCall& call);

bool is_workspace_query(const FortranCall& call);
// Whether the eigensolver has what a valid call asks for: A x = w B x, and the whole spectrum.
bool is_supported(const FortranCall& call);
// Sets `info`, and the first element of each workspace to its least length.
void answer(const FortranCall& call, xs::blas::Index info);
// The results beside the matrices and W.
void complete(const FortranCall& call);

}  // namespace xs::compat::blas
