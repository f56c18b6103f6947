#pragma once

namespace xs {

inline constexpr const char* kProfileFormat = "libxstream-profile";
inline constexpr int kProfileVersion = 1;

// Each does nothing unless LIBXSTREAM_PROFILE asks for it. A failure is a warning.
void print_profile();
void save_profile();

}  // namespace xs
