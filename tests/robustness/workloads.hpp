// A short job through each interface, written as a careful user would: a refused call is made again, and after lost
// work the job is given up. Each job adds to its output and checks it, so a refused call that had touched it shows, as
// does lost work that nobody reports.
#pragma once

#include <map>
#include <string>

namespace xs::test {

// Returns false if it gave up.
using Workload = bool (*)();

const std::map<std::string, Workload>& workloads();

}  // namespace xs::test
