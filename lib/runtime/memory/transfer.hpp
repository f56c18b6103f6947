// Copies and fills. The views have been checked for `bytes`.
#pragma once

#include <cstddef>

#include "runtime/stream/stream.hpp"

namespace xs {

// Asynchronous where the host memory is pinned for the stream's device, and complete on return otherwise.
void upload(Stream& stream, const void* host, const BufferView& to, std::size_t bytes);
void download(Stream& stream, const BufferView& from, void* host, std::size_t bytes);
// Either of them without a wait, whatever the host memory is. `event` may be null.
void start_transfer(Stream& stream, bool is_upload, void* host, const BufferView& view, std::size_t bytes,
                    cl_event* event);
void start_pageable_transfer(Stream& stream, bool is_upload, void* host, const BufferView& view, std::size_t bytes);

// A copy between two devices goes through the host and is complete on return.
void copy(Stream& stream, const BufferView& from, const BufferView& to, std::size_t bytes);
void fill(Stream& stream, const BufferView& to, std::size_t bytes, unsigned char value);
inline void fill_zero(Stream& stream, const BufferView& to, std::size_t bytes) { fill(stream, to, bytes, 0); }

void require_same_device(const Stream& stream, const BufferView& view, const char* role);

}  // namespace xs
