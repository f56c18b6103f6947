// The timeline of LIBXSTREAM_TRACE, in the Trace Event format. Slices are collected in buffers of a fixed size, and a
// full one is appended to the file. Times are those of nanoseconds_now(). Nothing here fails: a trace that cannot be
// written ends with a warning.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/device/device_info.hpp"
#include "runtime/profile/profile.hpp"

namespace xs {

extern std::atomic<bool> trace_is_open;
inline bool is_tracing() { return trace_is_open.load(std::memory_order_relaxed); }

// If one is wanted.
void start_trace();
// Writes all buffers.
void save_trace() noexcept;

// "smm d 23x23x23 (tensor)", escaped for JSON.
std::string trace_label(const UsageKey& key);

void trace_on_this_thread(const Usage& usage, std::int64_t start, std::int64_t end, bool is_background) noexcept;

// Programs make and destroy streams by the thousand, so a later stream of the same name gets a released track. 0 on
// failure.
int take_stream_track(const DeviceInfo& device, const std::string& stream_name) noexcept;
void release_stream_track(int track) noexcept;
// `routine` may be null.
void trace_on_stream(int track, const Usage* routine, const Usage& command, std::size_t bytes, std::int64_t start,
                     std::int64_t end) noexcept;

}  // namespace xs
