#pragma once

namespace xs::smm {

// Opens the active device in the background, and builds what the first FP64 stacks will need. Only for a GPU: on a CPU,
// this would take a core from the program, and hold up its exit for seconds.
void warm_up_active_gpu();

}  // namespace xs::smm
