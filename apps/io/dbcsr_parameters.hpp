// The shapes of DBCSR's parameters_*.json: a list of objects with "m", "n" and "k". Their other keys describe DBCSR's
// own kernels.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/shapes.hpp"

namespace xs::apps {

// Whether the file is named or begins like one.
bool is_dbcsr_parameters(const std::string& name, std::string_view text);

// Throws UsageError, naming the file and the entry.
void for_each_dbcsr_shape(const std::string& name, std::string_view text, const std::function<void(Shape)>& visit);

}  // namespace xs::apps
