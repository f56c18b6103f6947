#pragma once

namespace xs {

inline constexpr const char* kProfileFormat = "libxstream-profile";
inline constexpr int kProfileVersion = 2;

// Each does nothing unless LIBXSTREAM_PROFILE or LIBXSTREAM_TRACE asks for it. A failure is a warning.
void print_profile();
// Saves the trace too.
void save_profile();
// For a job that leaves all calls to the host, and never opens a device. Any other process without a device, such as a
// tool that lists them, must not replace the job's files.
void report_profile_at_exit();

}  // namespace xs
