#include "runtime/memory/transfer.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/profile/profile.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

template <class Enqueue>
void submit_counted(Stream& stream, const char* routine, std::size_t bytes, const char* call, const Enqueue& enqueue,
                    bool blocks = false) {
  Usage* usage = nullptr;
  if (is_profiling() && !UnprofiledScope::is_active()) {
    usage =
        profile().usage({routine, stream.device().info().name, "", "<= " + describe_bytes(std::bit_ceil(bytes)), ""});
  }
  CountedCall counted(usage);
  cl_event* event = counted.event();
  stream.submit(
      call, [&](cl_command_queue queue) { return enqueue(queue, event); }, blocks);
  counted.commit({.bytes = static_cast<double>(bytes)});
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
  submit_counted(
      stream, "h2d", bytes, "clEnqueueWriteBuffer",
      [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueWriteBuffer(queue, to.buffer, blocking, to.offset, bytes, host, 0, nullptr, event);
      },
      blocking == CL_TRUE);
}

void download(Stream& stream, const BufferView& from, void* host, std::size_t bytes) {
  require_same_device(stream, from, "the source");
  const cl_bool blocking = must_block(stream, host, bytes, "the destination");
  submit_counted(
      stream, "d2h", bytes, "clEnqueueReadBuffer",
      [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueReadBuffer(queue, from.buffer, blocking, from.offset, bytes, host, 0, nullptr, event);
      },
      blocking == CL_TRUE);
}

void start_transfer(Stream& stream, bool is_upload, void* host, const BufferView& view, std::size_t bytes,
                    cl_event* event) {
  stream.submit(is_upload ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", [&](cl_command_queue queue) {
    return is_upload ? clEnqueueWriteBuffer(queue, view.buffer, CL_FALSE, view.offset, bytes, host, 0, nullptr, event)
                     : clEnqueueReadBuffer(queue, view.buffer, CL_FALSE, view.offset, bytes, host, 0, nullptr, event);
  });
}

void copy(Stream& stream, const BufferView& from, const BufferView& to, std::size_t bytes) {
  if (from.device != to.device) return copy_through_host(stream, from, to, bytes);
  require_same_device(stream, from, "the source");
  if (from.buffer == to.buffer && from.offset == to.offset) return stream.throw_if_failed();
  if (from.buffer == to.buffer && from.offset < to.offset + bytes && to.offset < from.offset + bytes) {
    fail(Status::argument, "source and destination overlap: {} bytes at offsets {} and {} of one allocation", bytes,
         from.offset, to.offset);
  }
  submit_counted(stream, "d2d", bytes, "clEnqueueCopyBuffer", [&](cl_command_queue queue, cl_event* event) {
    return clEnqueueCopyBuffer(queue, from.buffer, to.buffer, from.offset, to.offset, bytes, 0, nullptr, event);
  });
}

void fill(Stream& stream, const BufferView& to, std::size_t bytes, unsigned char value) {
  require_same_device(stream, to, "the destination");
  // Drivers write one pattern at a time, so take the widest that divides offset and length.
  const cl_uint word = 0x01010101U * value;
  const std::size_t pattern = std::size_t{1} << std::countr_zero(to.offset | bytes | sizeof word);
  submit_counted(stream, value == 0 ? "zero" : "fill", bytes, "clEnqueueFillBuffer",
                 [&](cl_command_queue queue, cl_event* event) {
                   return clEnqueueFillBuffer(queue, to.buffer, &word, pattern, to.offset, bytes, 0, nullptr, event);
                 });
}

}  // namespace xs
