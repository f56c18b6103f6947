#pragma once

#include <string_view>

namespace xs {

// The text of a file of kernels/, which cmake/embed_kernels.cmake puts into the library.
std::string_view kernel_file(std::string_view path);

}  // namespace xs
