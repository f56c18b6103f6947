#pragma once

#include <string>
#include <vector>

#include "runtime/element_type.hpp"

namespace xs::apps {

// The host's own BLAS and LAPACK, with any prefix and width of integers that the preloaded library knows. It stays
// loaded, since such libraries keep threads.
class HostLibrary {
 public:
  // Throws UsageError.
  explicit HostLibrary(const std::string& file);

  // Such as "gemm". Null if the library lacks it.
  [[nodiscard]] void* find(ElementType type, const std::string& routine) const;

  // Fortran takes every argument by address. An integer of 64 bits serves as one of 32 too. `letters` is the number of
  // arguments that are strings.
  static void call(void* routine, std::vector<const void*> arguments, int letters);

 private:
  void* handle_;
};

}  // namespace xs::apps
