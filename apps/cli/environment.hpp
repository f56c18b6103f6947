#pragma once

#include <string>
#include <vector>

namespace xs::apps {

// The NAME=value entries that the process started with. Child processes need these: OpenCL loaders and drivers
// change the live environment, after which a child may see other devices than its parent.
const std::vector<std::string>& original_environment();

// For exec: pointers into `words`, and a null one.
std::vector<char*> pointers_to(std::vector<std::string>& words);

}  // namespace xs::apps
