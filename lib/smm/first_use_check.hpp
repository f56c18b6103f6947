#pragma once

#include <string>

#include "smm/plan.hpp"

namespace xs::smm {

// Runs the plan on a few products of small integers, whose sums are exact in every type and order.
// Returns what is wrong, or nothing.
std::string check_on_first_use(Device& device, Plan& plan);

}  // namespace xs::smm
