#pragma once

namespace xs {

// Each does nothing unless LIBXSTREAM_PROFILE asks for it. A failure is a warning.
void print_profile();
void save_profile();

}  // namespace xs
