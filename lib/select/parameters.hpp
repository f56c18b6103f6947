#pragma once

#include <map>
#include <string>
#include <vector>

namespace xs {

using Parameters = std::map<std::string, int>;
// The values that each parameter may take. Every combination gives right results; some may not compile.
using ParameterSpace = std::map<std::string, std::vector<int>>;

// What a kernel was built as, and why.
struct Choice {
  std::string variant;
  Parameters parameters;
  std::string origin;
};

// "depth=2 group=512"
std::string describe(const Parameters& parameters);

// The reverse.
Parameters parse_parameter_list(std::string_view text);

// Why the parameters are not a point of the space; empty if they are.
std::string violation(const ParameterSpace& space, const Parameters& parameters);

// An entry from before a parameter existed takes that one's default.
Parameters completed(Parameters parameters, Parameters defaults);

// "tile_m" as TILE_M.
std::string macro_for(std::string name);

// 1, 2, ..., last
std::vector<int> values_up_to(int last);

}  // namespace xs
