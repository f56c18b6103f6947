// The C++20 interface: owning handles and exceptions over libxstream.h and libxstream_smm.h.
#ifndef LIBXSTREAM_HPP
#define LIBXSTREAM_HPP

#include <complex>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "libxstream.h"
#include "libxstream_smm.h"

namespace libxstream {

class Error : public std::runtime_error {
 public:
  Error(int status, const char* text) : std::runtime_error(text), status_(status) {}
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  int status_;
};

inline void check(int status) {
  if (status != LIBXSTREAM_SUCCESS) throw Error(status, libxstream_last_error());
}

namespace detail {

struct Release {
  void operator()(libxstream_stream_t* stream) const noexcept { libxstream_stream_destroy(stream); }
  void operator()(libxstream_event_t* event) const noexcept { libxstream_event_destroy(event); }
  void operator()(void* memory) const noexcept { libxstream_memdev_deallocate(memory); }
};

struct ReleasePinned {
  void operator()(void* memory) const noexcept { libxstream_memhst_deallocate(memory, nullptr); }
};

template <class T>
std::size_t bytes_of(std::size_t count) {
  if (count > std::numeric_limits<std::size_t>::max() / sizeof(T)) {
    throw Error(LIBXSTREAM_ERROR_OUT_OF_MEMORY, "the array's size in bytes overflows");
  }
  return count * sizeof(T);
}

inline int stack_size(std::size_t count) {
  if (count > std::numeric_limits<int>::max()) throw Error(LIBXSTREAM_ERROR_ARGUMENT, "the stack is too long");
  return static_cast<int>(count);
}

}  // namespace detail

class Stream {
 public:
  explicit Stream(const char* name = nullptr, int priority = -1) {
    libxstream_stream_t* created = nullptr;
    check(libxstream_stream_create(&created, name, priority));
    handle_.reset(created);
  }
  [[nodiscard]] libxstream_stream_t* get() const noexcept { return handle_.get(); }
  void sync() const { check(libxstream_stream_sync(get())); }

 private:
  std::unique_ptr<libxstream_stream_t, detail::Release> handle_;
};

class Event {
 public:
  Event() : Event(libxstream_event_create) {}
  [[nodiscard]] libxstream_event_t* get() const noexcept { return handle_.get(); }
  void record(const Stream& stream) const { check(libxstream_event_record(get(), stream.get())); }
  void hold_back(const Stream& stream) const { check(libxstream_stream_wait_event(stream.get(), get())); }
  void sync() const { check(libxstream_event_synchronize(get())); }
  [[nodiscard]] bool has_occurred() const {
    libxstream_bool_t occurred = 0;
    check(libxstream_event_query(get(), &occurred));
    return occurred != 0;
  }

 protected:
  explicit Event(int (*create)(libxstream_event_t**)) {
    libxstream_event_t* created = nullptr;
    check(create(&created));
    handle_.reset(created);
  }

 private:
  std::unique_ptr<libxstream_event_t, detail::Release> handle_;
};

// An event that also takes the device's time when it occurs.
class TimedEvent : public Event {
 public:
  TimedEvent() : Event(libxstream_event_create_timed) {}
  // Waits for both.
  [[nodiscard]] double seconds_since(const TimedEvent& start) const {
    double seconds = 0;
    check(libxstream_event_elapsed(start.get(), get(), &seconds));
    return seconds;
  }
};

// Pinned host memory for the stream's device, with undefined content. Copies from and to it are asynchronous, so wait
// for the stream before using what they touch. It converts to std::span.
template <class T>
class PinnedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedArray(std::size_t size, const Stream& stream) : size_(size) {
    void* allocated = nullptr;
    check(libxstream_memhst_allocate(&allocated, detail::bytes_of<T>(size), stream.get()));
    memory_.reset(allocated);
  }

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t index) const noexcept { return data()[index]; }

 private:
  std::unique_ptr<void, detail::ReleasePinned> memory_;
  std::size_t size_;
};

// An array on the active device. data() is a device pointer.
template <class T>
class DeviceArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit DeviceArray(std::size_t size) : memory_(libxstream_memdev_allocate(detail::bytes_of<T>(size))), size_(size) {
    if (size > 0 && !memory_) {
      throw Error(has_device() ? LIBXSTREAM_ERROR_OUT_OF_MEMORY : LIBXSTREAM_ERROR_NO_DEVICE, libxstream_last_error());
    }
  }
  DeviceArray(std::span<const T> values, const Stream& stream) : DeviceArray(values.size()) { upload(values, stream); }

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }

  void upload(std::span<const T> from, const Stream& stream) const {
    check(libxstream_memcpy_h2d(from.data(), data(), from.size_bytes(), stream.get()));
  }
  void download(std::span<T> to, const Stream& stream) const {
    check(libxstream_memcpy_d2h(data(), to.data(), to.size_bytes(), stream.get()));
  }
  void zero(const Stream& stream) const { check(libxstream_memset_zero(data(), 0, size() * sizeof(T), stream.get())); }

 private:
  static bool has_device() {
    int count = 0;
    return libxstream_get_ndevices(&count) == LIBXSTREAM_SUCCESS && count > 0;
  }

  std::unique_ptr<void, detail::Release> memory_;
  std::size_t size_;
};

namespace smm {

using Product = libxstream_smm_product_t;
struct Shape {
  int m, n, k;
};
struct Offsets {
  int a, b, c;
};

template <class T>
constexpr libxstream_type_t type_of() {
  if constexpr (std::is_same_v<T, float>) {
    return LIBXSTREAM_REAL4;
  } else if constexpr (std::is_same_v<T, double>) {
    return LIBXSTREAM_REAL8;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return LIBXSTREAM_COMPLEX4;
  } else {
    static_assert(std::is_same_v<T, std::complex<double>>, "elements are float, double or their std::complex");
    return LIBXSTREAM_COMPLEX8;
  }
}

// Products of one shape; a, b and c are device pointers.
template <class T>
void multiply(Shape shape, libxstream_smm_layout_t layout, const DeviceArray<Offsets>& stack, const T* a, const T* b,
              T* c, const Stream& stream) {
  check(libxstream_smm_multiply(type_of<T>(), shape.m, shape.n, shape.k, layout,
                                reinterpret_cast<const int*>(stack.data()), detail::stack_size(stack.size()), a, b, c,
                                stream.get()));
}

// C += alpha A B for products of any shapes, listed in host memory.
template <class T>
void multiply(std::span<const Product> products, libxstream_smm_layout_t layout, const T* a, const T* b, T* c,
              const Stream& stream, std::type_identity_t<T> alpha = 1) {
  check(libxstream_smm_multiply_products(type_of<T>(), layout, &alpha, products.data(), nullptr,
                                         detail::stack_size(products.size()), a, b, c, stream.get()));
}

// The same, listed in device memory, where they are not checked.
template <class T>
void multiply(const DeviceArray<Product>& products, libxstream_smm_layout_t layout, const T* a, const T* b, T* c,
              const Stream& stream, std::type_identity_t<T> alpha = 1) {
  check(libxstream_smm_multiply_products(type_of<T>(), layout, &alpha, nullptr, products.data(),
                                         detail::stack_size(products.size()), a, b, c, stream.get()));
}

template <class T>
void transpose(int m, int n, const DeviceArray<int>& offsets, T* data, const Stream& stream) {
  check(libxstream_smm_transpose(type_of<T>(), m, n, offsets.data(), detail::stack_size(offsets.size()), data,
                                 stream.get()));
}

}  // namespace smm
}  // namespace libxstream

#endif
