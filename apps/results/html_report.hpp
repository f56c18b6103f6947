#pragma once

#include <string>

#include "results/store.hpp"

namespace xs::apps {

// One self-contained page, with an overview, and charts for each kind of device with `part_of_name` in its name.
std::string html_report(Store& store, const std::string& part_of_name);

}  // namespace xs::apps
