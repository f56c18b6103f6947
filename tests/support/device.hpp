#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "api/handles.hpp"
#include "libxstream.hpp"
#include "runtime/runtime.hpp"

// The call fails with `code`, and the last error holds `text`.
#define EXPECT_REFUSED(call, code, text)                            \
  do {                                                              \
    libxstream_clear_error();                                       \
    EXPECT_EQ(call, code);                                          \
    EXPECT_THAT(libxstream_last_error(), testing::HasSubstr(text)); \
  } while (false)

namespace xs::test {

inline Device& device() { return runtime().active_device(); }

template <class T>
std::vector<T> contents(const libxstream::DeviceArray<T>& array, const libxstream::Stream& stream) {
  std::vector<T> values(array.size());
  array.download(values, stream);
  return values;
}

// Holds back all later work on a stream until it is opened, so that tests of order need no luck.
class Gate {
 public:
  // One that is not announced stands for a long kernel: the library may wait for it whenever it likes.
  explicit Gate(libxstream_stream_t* handle, bool is_announced = true)
      : event_(api::stream_of(handle)->device().context()) {
    if (is_announced) api::stream_of(handle)->mark_external_dependencies();
    api::stream_of(handle)->submit(
        "gate", [&](cl_command_queue queue) { return clEnqueueBarrierWithWaitList(queue, 1, &event_(), nullptr); });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() {
    if (!is_open_.exchange(true)) clSetUserEventStatus(event_(), CL_COMPLETE);
  }

 private:
  cl::UserEvent event_;
  std::atomic<bool> is_open_ = false;
};

// Pinned memory, filled with one value.
template <class T>
class Pinned {
 public:
  Pinned(std::size_t size, T value) : size_(size) {
    libxstream::check(libxstream_memhst_allocate(&memory_, size * sizeof(T), nullptr));
    std::fill_n(data(), size, value);
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() { libxstream_memhst_deallocate(memory_, nullptr); }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_); }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  [[nodiscard]] std::vector<T> values() const { return {data(), data() + size_}; }

 private:
  void* memory_ = nullptr;
  std::size_t size_;
};

}  // namespace xs::test
