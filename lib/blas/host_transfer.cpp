#include "blas/host_transfer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <future>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/log.hpp"

namespace xs::blas {
namespace {

constexpr Index kChunkBytes = Index{2} << 20U;
constexpr int kMaxThreads = 8;

// The device's matrix is one range of elements, padding included, that travels in chunks.
class Route {
 public:
  Route(const HostMatrix& host, const Matrix& device, Band band) : host_(host), device_(device), band_(band) {
    if (host.row_stride != 1 || device.row_stride != 1 || (device.columns > 1 && device.column_stride < device.rows)) {
      host_ = host.transposed();
      device_ = device.transposed();
      band_ = band.transposed();
    }
    if (device_.columns == 1) device_.column_stride = device_.rows;
  }

  [[nodiscard]] Index chunks() const { return device_.is_empty() ? 0 : ceil_div(elements(), chunk_elements()); }
  [[nodiscard]] BufferView place(Index chunk) const {
    return device_.data.advanced(static_cast<std::size_t>(chunk * kChunkBytes));
  }
  [[nodiscard]] std::size_t bytes(Index chunk) const {
    return bytes_of(std::min(chunk_elements(), elements() - chunk * chunk_elements()));
  }

  // Calls `copy(host, offset in the chunk, bytes)` for each stretch of a column.
  template <class Copy>
  void for_each_stretch(Index chunk, const Copy& copy) const {
    const Index first = chunk * chunk_elements(), end = std::min(first + chunk_elements(), elements()),
                stride = device_.column_stride;
    const bool is_whole = band_ == kWhole;
    for (Index column = first / stride; column * stride < end; ++column) {
      const Index top = std::max({Index{0}, first - column * stride, is_whole ? 0 : column + band_.lowest});
      const Index bottom =
          std::min({device_.rows, end - column * stride, is_whole ? device_.rows : column + band_.highest + 1});
      if (top < bottom)
        copy(host_.block(top, column, 0, 0).data.pointer, bytes_of(column * stride + top - first),
             bytes_of(bottom - top));
    }
  }

 private:
  [[nodiscard]] std::size_t bytes_of(Index count) const {
    return static_cast<std::size_t>(count) * size_of(device_.type);
  }
  [[nodiscard]] Index elements() const { return (device_.columns - 1) * device_.column_stride + device_.rows; }
  [[nodiscard]] Index chunk_elements() const { return kChunkBytes / static_cast<Index>(size_of(device_.type)); }

  HostMatrix host_;
  Matrix device_;
  Band band_;
};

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

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(block_.host); }

  void start(Stream& stream, bool is_upload, const BufferView& place, std::size_t bytes) {
    start_transfer(stream, is_upload, data(), place, bytes, &copy_());
    stream.flush();
  }

  void wait(Stream& stream) {
    if (copy_() == nullptr) return;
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

// Each thread has two buffers, so that it fills one while the other travels. All are allocated before any copy starts.
template <class Carry>
void carry_in_threads(Device& device, Index chunks, const Carry& carry) {
  const auto threads =
      static_cast<std::size_t>(std::min<Index>(ceil_div(chunks, 2), std::min(kMaxThreads, usable_cores())));
  std::deque<StagingBuffer> buffers;
  while (buffers.size() < std::min(2 * threads, static_cast<std::size_t>(chunks))) buffers.emplace_back(device);
  std::atomic<Index> next = 0;
  const auto work = [&](std::size_t thread) {
    carry(std::array{&buffers[2 * thread], &buffers[std::min(2 * thread + 1, buffers.size() - 1)]},
          [&] { return next++; });
  };
  std::vector<std::future<void>> others;
  try {
    for (std::size_t thread = 1; thread < threads; ++thread) {
      others.push_back(std::async(std::launch::async, [&work, thread] {
        CoreSet::of_process().bind_this_thread();  // it has inherited the one core that OpenMP may have left the caller
        as_guest([&] { work(thread); });
      }));
    }
  } catch (const std::system_error&) {
    // The threads that did start take all chunks.
  }
  if (threads > 0) work(0);
  for (std::future<void>& other : others) other.get();
}

void fetch(Stream& stream, const Download& part, std::atomic<bool>& has_written) {
  const Route route(part.to, part.from, part.band);
  carry_in_threads(stream.device(), route.chunks(), [&](std::array<StagingBuffer*, 2> buffers, const auto& take_chunk) {
    const auto request = [&](StagingBuffer& buffer) {
      const Index chunk = take_chunk();
      if (chunk < route.chunks()) buffer.start(stream, false, route.place(chunk), route.bytes(chunk));
      return chunk;
    };
    const auto deliver = [&](StagingBuffer& buffer, Index chunk) {
      buffer.wait(stream);
      has_written = true;
      route.for_each_stretch(chunk, [&](std::byte* host, std::size_t offset, std::size_t bytes) {
        std::memcpy(host, buffer.data() + offset, bytes);
      });
    };
    for (Index chunk = request(*buffers[0]); chunk < route.chunks(); std::swap(buffers[0], buffers[1])) {
      if (buffers[0] == buffers[1]) {
        deliver(*buffers[0], chunk);
        chunk = request(*buffers[0]);
      } else {
        deliver(*buffers[0], std::exchange(chunk, request(*buffers[1])));
      }
    }
  });
}

}  // namespace

void upload(Stream& stream, const HostMatrix& from, const Matrix& to, Band band) {
  const Route route(from, to, band);
  carry_in_threads(stream.device(), route.chunks(), [&](std::array<StagingBuffer*, 2> buffers, const auto& take_chunk) {
    for (Index chunk = take_chunk(); chunk < route.chunks(); chunk = take_chunk()) {
      StagingBuffer& buffer = *buffers[0];
      buffer.wait(stream);
      bool has_content = false;
      route.for_each_stretch(chunk, [&](const std::byte* host, std::size_t offset, std::size_t bytes) {
        std::memcpy(buffer.data() + offset, host, bytes);
        has_content = true;
      });
      if (has_content) buffer.start(stream, true, route.place(chunk), route.bytes(chunk));
      std::swap(buffers[0], buffers[1]);
    }
  });
}

void download(Stream& stream, const std::vector<Download>& downloads) {
  stream.synchronize();
  std::atomic<bool> has_written = false;
  try {
    for (const Download& part : downloads) fetch(stream, part, has_written);
    return;
  } catch (const std::exception&) {
    if (!has_written) throw;
  }
  // The old values are gone, but the new ones still stand on the device.
  try {
    stream.drain();
    const ScopedStream fresh(stream.device(), "second attempt");
    for (const Download& part : downloads) fetch(*fresh, part, has_written);
  } catch (const std::exception&) {
    throw SpoiledResult(formatted("the device failed while results were copied back: {}", current_error().what()));
  }
}

}  // namespace xs::blas
