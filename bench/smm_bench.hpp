#pragma once

#include <string>
#include <vector>

namespace xs::bench {

// Stacks of CP2K's usual shapes, and those of `stack_files`.
void register_stacks(const std::vector<std::string>& stack_files);
// The one-shape stacks among them beside LIBXSMM. Defined only where LIBXSMM was found.
void register_libxsmm(const std::vector<std::string>& stack_files);

}  // namespace xs::bench
