// The rows of the stacks' table, and what they share.
#pragma once

#include "smm/stacks.hpp"

namespace xs::smm {

extern const Variant<Stacks> kTensorVariant, kPortableVariant, kCpuVariant;

// The preludes, and the problem and the parameters as macros in capitals.
ProgramSource begin_source(const Problem& problem, const Parameters& parameters, std::string_view launch_parameter);

// Whether parts of this size cut `total` evenly. A larger size gives as many parts, with more waste.
constexpr bool is_even_part(int total, int size) { return even_part(total, size) == size; }

// The fewest groups that hold so many work-items.
Grid grid_for(long items, int group);

// A mixed stack is dealt out to teams. A team's size is a power of two, which grows until each compute unit has about
// `resident` work-items to go through.
struct Teams {
  int entries;  // that one team shares
  int items_per_member;
  int fewest_members;
};
Schedule mixed_schedule(const DeviceInfo& device, const Parameters& parameters, Teams teams);

}  // namespace xs::smm
