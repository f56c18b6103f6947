#pragma once

#include <string>

#include "results/overview.hpp"

namespace xs::apps {

// The report's first sections: failed checks, the devices side by side, and history.
std::string overview_html(const Overview& overview);

}  // namespace xs::apps
