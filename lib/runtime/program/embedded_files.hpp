#pragma once

#include <map>
#include <string_view>

namespace xs {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;

// The text of kernels/ and params/ by path, as cmake/embed_files.cmake puts it into the library.
const EmbeddedFiles& embedded_files();

}  // namespace xs
