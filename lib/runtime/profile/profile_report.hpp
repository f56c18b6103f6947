#pragma once

namespace xs {

inline constexpr const char* kProfileFormat = "libxstream-profile";
inline constexpr int kProfileVersion = 2;

// Each does nothing unless LIBXSTREAM_PROFILE or LIBXSTREAM_TRACE asks for it. A failure is a warning.
void print_profile();
// Saves the trace too.
void save_profile();
// Saves and prints at exit, unless the profile has been printed by then. A job may never open a device.
void report_profile_at_exit();

}  // namespace xs
