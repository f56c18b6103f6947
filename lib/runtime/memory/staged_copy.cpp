#include "runtime/memory/staged_copy.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <future>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/integers.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

// A chunk must be large beside the fixed cost of a transfer. With two chunks for each thread, a copy pins 32 MiB at
// most.
constexpr std::size_t kChunkBytes = std::size_t{2} << 20U;
constexpr int kMaxThreads = 8;

std::size_t end_of_chunk(const StagedRange& range, std::size_t first) {
  return std::min(first + kChunkBytes, range.bytes);
}

// Pinned memory for one chunk, with the copy that last used it.
class StagingBuffer {
 public:
  explicit StagingBuffer(Device& device) : pool_(device.pinned_pool()), block_(pool_.acquire(kChunkBytes)) {}
  StagingBuffer(const StagingBuffer&) = delete;
  StagingBuffer& operator=(const StagingBuffer&) = delete;
  ~StagingBuffer() {
    try {
      std::vector<cl::Event> fences;
      if (copy_() != nullptr) fences.push_back(copy_);
      pool_.release(std::move(block_), std::move(fences));
    } catch (const std::exception& error) {
      report_error_once(error.what());
    }
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(block_.host.get()); }

  void start(Stream& stream, bool is_upload, const StagedRange& range, std::size_t first) {
    start_transfer(stream, is_upload, data(), range.device.advanced(first), end_of_chunk(range, first) - first,
                   &copy_());
    stream.flush();
  }

  void wait(Stream& stream) {
    if (copy_() == nullptr) return;
    const Span span = Span::for_wait();
    const cl_int code = clWaitForEvents(1, &copy_());
    copy_ = cl::Event();
    if (code != CL_SUCCESS) stream.health()->lose_work("a copy ended with " + describe_cl_code(code));
    stream.throw_if_failed();
  }

 private:
  BufferPool& pool_;
  Block block_;
  cl::Event copy_;
};

// Runs `copy(buffer, spare, take_chunk)` in each thread. take_chunk() gives the offset of a chunk that no thread has
// had. A thread works on one buffer while the other is in transfer; a thread that is left one chunk gets one buffer
// twice. All buffers are allocated before any transfer starts.
template <class Copy>
void copy_in_threads(Device& device, std::size_t bytes, const Copy& copy) {
  const Span span(Activity::stage, "pageable memory");
  const std::size_t chunks = ceil_div(bytes, kChunkBytes);
  const std::size_t threads =
      std::min(ceil_div(chunks, 2U), static_cast<std::size_t>(std::min(kMaxThreads, usable_cores())));
  std::deque<StagingBuffer> buffers;
  while (buffers.size() < std::min(2 * threads, chunks)) buffers.emplace_back(device);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t thread) {
    copy(&buffers[2 * thread], &buffers[std::min(2 * thread + 1, buffers.size() - 1)],
         [&] { return next.fetch_add(kChunkBytes); });
  };
  std::vector<std::future<void>> others;
  try {
    for (std::size_t thread = 1; thread < threads; ++thread) {
      others.push_back(std::async(std::launch::async, [&work, thread] {
        CoreSet::of_process().bind_this_thread();  // OpenMP may have bound the caller, and so this thread, to one core
        Span::mark_background_thread();
        as_guest([&] { work(thread); });
      }));
    }
  } catch (const std::system_error&) {
    // The threads that did start take all chunks.
  }
  if (threads > 0) work(0);
  for (std::future<void>& other : others) other.get();
}

void fetch(Stream& stream, const StagedRange& range, std::atomic<bool>& has_written) {
  copy_in_threads(stream.device(), range.bytes,
                  [&](StagingBuffer* buffer, StagingBuffer* spare, const auto& take_chunk) {
                    const auto request = [&](StagingBuffer& into) {
                      const std::size_t first = take_chunk();
                      if (first < range.bytes) into.start(stream, false, range, first);
                      return first;
                    };
                    const auto deliver = [&](std::size_t first) {
                      buffer->wait(stream);
                      has_written = true;
                      range.for_each_piece(first, end_of_chunk(range, first),
                                           [&](std::byte* host, std::size_t offset, std::size_t bytes) {
                                             std::memcpy(host, buffer->data() + (offset - first), bytes);
                                           });
                    };
                    for (std::size_t first = request(*buffer); first < range.bytes; std::swap(buffer, spare)) {
                      if (buffer == spare) {
                        deliver(first);
                        first = request(*buffer);
                      } else {
                        deliver(std::exchange(first, request(*spare)));
                      }
                    }
                  });
}

}  // namespace

StagedRange StagedRange::contiguous(void* host, const BufferView& device, std::size_t bytes) {
  return {device, bytes, [host](std::size_t first, std::size_t end, const CopyPiece& copy) {
            copy(static_cast<std::byte*>(host) + first, first, end - first);
          }};
}

void staged_upload(Stream& stream, const StagedRange& range) {
  copy_in_threads(stream.device(), range.bytes,
                  [&](StagingBuffer* buffer, StagingBuffer* spare, const auto& take_chunk) {
                    for (std::size_t first = take_chunk(); first < range.bytes; first = take_chunk()) {
                      buffer->wait(stream);
                      bool has_content = false;
                      range.for_each_piece(first, end_of_chunk(range, first),
                                           [&](const std::byte* host, std::size_t offset, std::size_t bytes) {
                                             std::memcpy(buffer->data() + (offset - first), host, bytes);
                                             has_content = true;
                                           });
                      if (has_content) buffer->start(stream, true, range, first);
                      std::swap(buffer, spare);
                    }
                  });
}

void staged_download(Stream& stream, const std::vector<StagedRange>& ranges) {
  stream.synchronize();
  std::atomic<bool> has_written = false;
  try {
    for (const StagedRange& range : ranges) fetch(stream, range, has_written);
    return;
  } catch (const std::exception&) {
    if (!has_written) throw;
  }
  // Some old values are overwritten, so a refusal is no longer possible. The new ones are still on the device.
  try {
    stream.drain();
    const ScopedStream fresh(stream.device(), "second attempt");
    for (const StagedRange& range : ranges) fetch(*fresh, range, has_written);
  } catch (const std::exception&) {
    throw SpoiledResult(formatted("the device failed while results were copied back: {}", current_error().what()));
  }
}

}  // namespace xs
