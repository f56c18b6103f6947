// A profile as an answer: where the time went, how busy the device was, and what tuning could gain at most.
#pragma once

#include <functional>
#include <string>

#include "cli/report.hpp"
#include "io/job_profile.hpp"

namespace xs::apps {

// A device's peak in flops per second for a type's letter; 0 if it is unknown.
using PeakOf = std::function<double(const std::string& device, const std::string& type)>;

// Each table has at most `most_rows` rows, and one for the rest.
void explain(const JobProfile& profile, const PeakOf& peak_of, std::size_t most_rows, Report& report);

}  // namespace xs::apps
