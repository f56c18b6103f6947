// The names of the families and variants in this process, so that a mistyped one does not pass in silence. Each
// Selector adds its family's when its library is loaded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace xs {

// `tunable_family` is empty for one that takes no parameters.
void make_known(std::string_view tunable_family, const std::vector<std::string>& variants);

bool is_tunable_family(std::string_view name);
// An empty name is no mistake.
void warn_if_no_family_has(const std::string& variant);

}  // namespace xs
