#pragma once

#include <string>

#include "results/store.hpp"

namespace xs::apps {

// One self-contained page, with charts for each recorded device that has `device_filter` in its name.
std::string html_report(Store& store, const std::string& device_filter);

}  // namespace xs::apps
