#include "runtime/memory/transfer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/profile/profile.hpp"
#include "support/immortal.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

struct Transfer {
  const char *routine, *call;
  std::size_t bytes;
  bool is_blocking = false;  // by request, or because the driver may do so for pageable memory
  cl_event* event = nullptr;
};

struct SizeClasses {
  SizeClasses() {
    for (std::size_t bit = 0; bit < names.size(); ++bit) names[bit] = "<= " + describe_bytes(std::size_t{1} << bit);
  }

  std::array<std::string, 64> names;
};

Usage* usage_of(const Stream& stream, const Transfer& transfer) {
  if (!is_profiling()) return nullptr;
  const auto bit = static_cast<std::size_t>(std::countr_zero(std::bit_ceil(transfer.bytes)));
  return profile().usage({transfer.routine, stream.device().info().name, "", immortal<SizeClasses>().names[bit]});
}

template <class Enqueue>
void submit_counted(Stream& stream, const Transfer& transfer, const Enqueue& enqueue) {
  CountedCall counted(usage_of(stream, transfer));
  TimedCommand timed(stream.times(), transfer.routine, transfer.event, transfer.bytes);
  const auto submit = [&] {
    stream.submit(
        transfer.call, [&](cl_command_queue queue) { return enqueue(queue, timed.event()); }, transfer.is_blocking);
  };
  if (transfer.is_blocking) {
    const Span span = Span::for_wait();
    submit();
  } else {
    submit();
  }
  timed.commit();
  counted.commit({.bytes = static_cast<double>(transfer.bytes)});
}

void transfer_with_host(Stream& stream, bool is_upload, cl_bool blocking, void* host, const BufferView& view,
                        std::size_t bytes, cl_event* own_event, bool is_pageable = false) {
  const Transfer transfer{is_upload ? "h2d" : "d2h", is_upload ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", bytes,
                          blocking == CL_TRUE || is_pageable, own_event};
  submit_counted(stream, transfer, [&](cl_command_queue queue, cl_event* event) {
    return is_upload ? clEnqueueWriteBuffer(queue, view.buffer, blocking, view.offset, bytes, host, 0, nullptr, event)
                     : clEnqueueReadBuffer(queue, view.buffer, blocking, view.offset, bytes, host, 0, nullptr, event);
  });
}

cl_bool must_block(const Stream& stream, const void* host, std::size_t bytes, const char* role) {
  return memory().pinned_for(host, bytes, role) == &stream.device() ? CL_FALSE : CL_TRUE;
}

void copy_through_host(Stream& stream, const BufferView& from, const BufferView& to, std::size_t bytes) {
  if (&stream.device() != from.device) require_same_device(stream, to, "the destination");
  const bool reads_here = &stream.device() == from.device;
  Stream& reader = reads_here ? stream : *from.device->default_stream();
  Stream& writer = reads_here ? *to.device->default_stream() : stream;
  // In chunks, so that a large copy does not need as much host memory.
  std::vector<std::byte> chunk(std::min(bytes, std::size_t{16} << 20U));
  stream.synchronize();
  for (std::size_t done = 0; done < bytes; done += chunk.size()) {
    const std::size_t count = std::min(chunk.size(), bytes - done);
    download(reader, from.advanced(done), chunk.data(), count);
    upload(writer, chunk.data(), to.advanced(done), count);
  }
  writer.synchronize();
}

}  // namespace

void require_same_device(const Stream& stream, const BufferView& view, const char* role) {
  if (view.device == &stream.device()) return;
  fail(Status::argument, "{} is on another device ({}) than stream '{}' ({})", role, view.device->info().name,
       stream.name(), stream.device().info().name);
}

void upload(Stream& stream, const void* host, const BufferView& to, std::size_t bytes) {
  require_same_device(stream, to, "the destination");
  const cl_bool blocking = must_block(stream, host, bytes, "the source");
  transfer_with_host(stream, true, blocking, const_cast<void*>(host), to, bytes, nullptr);
}

void download(Stream& stream, const BufferView& from, void* host, std::size_t bytes) {
  require_same_device(stream, from, "the source");
  const cl_bool blocking = must_block(stream, host, bytes, "the destination");
  transfer_with_host(stream, false, blocking, host, from, bytes, nullptr);
}

void start_transfer(Stream& stream, bool is_upload, void* host, const BufferView& view, std::size_t bytes,
                    cl_event* event) {
  transfer_with_host(stream, is_upload, CL_FALSE, host, view, bytes, event);
}

void start_pageable_transfer(Stream& stream, bool is_upload, void* host, const BufferView& view, std::size_t bytes) {
  transfer_with_host(stream, is_upload, CL_FALSE, host, view, bytes, nullptr, true);
}

void copy(Stream& stream, const BufferView& from, const BufferView& to, std::size_t bytes) {
  if (from.device != to.device) return copy_through_host(stream, from, to, bytes);
  require_same_device(stream, from, "the source");
  if (from.buffer == to.buffer && from.offset == to.offset) return stream.throw_if_failed();
  if (from.buffer == to.buffer && from.offset < to.offset + bytes && to.offset < from.offset + bytes) {
    fail(Status::argument, "source and destination overlap: {} bytes at offsets {} and {} of one allocation", bytes,
         from.offset, to.offset);
  }
  submit_counted(stream, {"d2d", "clEnqueueCopyBuffer", bytes}, [&](cl_command_queue queue, cl_event* event) {
    return clEnqueueCopyBuffer(queue, from.buffer, to.buffer, from.offset, to.offset, bytes, 0, nullptr, event);
  });
}

void fill(Stream& stream, const BufferView& to, std::size_t bytes, unsigned char value) {
  require_same_device(stream, to, "the destination");
  // Drivers write one pattern at a time, so take the widest that divides offset and length.
  const cl_uint word = 0x01010101U * value;
  const std::size_t pattern = std::size_t{1} << std::countr_zero(to.offset | bytes | sizeof word);
  submit_counted(stream, {value == 0 ? "zero" : "fill", "clEnqueueFillBuffer", bytes},
                 [&](cl_command_queue queue, cl_event* event) {
                   return clEnqueueFillBuffer(queue, to.buffer, &word, pattern, to.offset, bytes, 0, nullptr, event);
                 });
}

}  // namespace xs
