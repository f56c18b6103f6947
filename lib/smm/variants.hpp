// The rows of the stacks' table, and what they share.
#pragma once

#include "smm/stacks.hpp"

namespace xs::smm {

extern const Variant<Stacks> kTensorVariant, kPortableVariant, kCpuVariant;

// The preludes, and the problem and the parameters as macros in capitals.
ProgramSource begin_source(const Problem& problem, const Parameters& parameters, std::string_view launch_parameter);

// Whether parts of this size cut `total` evenly. A larger size gives as many parts, with more waste.
constexpr bool is_even_part(int total, int size) { return even_part(total, size) == size; }

// How both GPU variants divide a stack. A tile of C, tile_m by tile_n elements, takes `items_per_tile`
// work-items, and `resident` work-items are meant to run on each compute unit at once.
Schedule gpu_schedule(const DeviceInfo& device, const Problem& problem, const Parameters& parameters, int tile_m,
                      int tile_n, int items_per_tile);

}  // namespace xs::smm
