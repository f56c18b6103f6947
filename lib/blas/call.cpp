#include "blas/call.hpp"

#include <array>

namespace xs::blas {

std::string_view name_of(Routine routine) {
  constexpr std::array kNames = {"axpy", "gemv",  "gemm",  "symm", "hemm", "syrk",
                                 "herk", "syr2k", "her2k", "trmm", "trsm"};
  return kNames.at(static_cast<std::size_t>(routine));
}

}  // namespace xs::blas
