#pragma once

#include <string>

#include "results/device_results.hpp"

namespace xs::apps {

// One self-contained page, with charts for each device.
std::string html_report(const std::vector<DeviceResults>& devices);

}  // namespace xs::apps
