// GSParLib's Driver API. The caller deletes what the factories return, except the Instance and its Devices.
#ifndef LIBXSTREAM_GSPAR_OPENCL_HPP
#define LIBXSTREAM_GSPAR_OPENCL_HPP

#include <initializer_list>

#include "GSPar_Base.hpp"

// Pointers to these are OpenCL's cl_context and cl_mem.
struct _cl_context;
struct _cl_mem;

namespace GSPar {

namespace detail {
struct Access;
struct DeviceState;
struct FlowState;
struct KernelState;
struct MemoryState;
struct PendingWork;
}  // namespace detail

namespace Driver {

class AsyncExecutionSupport {
 public:
  AsyncExecutionSupport(const AsyncExecutionSupport&) = delete;
  AsyncExecutionSupport& operator=(const AsyncExecutionSupport&) = delete;
  virtual ~AsyncExecutionSupport();

  // For all that this object has started, on any flow.
  void waitAsync();
  bool isRunningAsync() const;
  static void waitAllAsync(std::initializer_list<AsyncExecutionSupport*> all);

 protected:
  AsyncExecutionSupport();
  std::unique_ptr<detail::PendingWork> pending_;
};

namespace OpenCL {

using Driver::AsyncExecutionSupport;
using Driver::Dimensions;
using Driver::SingleDimension;
class Device;

// All that the library throws. The details name the function that failed.
class Exception : public GSParException {
 public:
  explicit Exception(std::string message, std::string details = "")
      : Exception(-1, std::move(message), std::move(details)) {}
  Exception(int code, std::string message, std::string details = "")
      : GSParException(std::move(message), std::move(details)), code_(code) {}

  // One of the LIBXSTREAM_ERROR codes of libxstream.h.
  int getCode() const { return code_; }

 private:
  int code_;
};

// A stream. It starts on first use at the latest, and deleting it waits for its work.
class ExecutionFlow {
 public:
  explicit ExecutionFlow(Device* device);
  virtual ~ExecutionFlow();

  void start();
  void synchronize();

 private:
  friend struct detail::Access;
  std::unique_ptr<detail::FlowState> state_;
};

class StreamElement : public ExecutionFlow {
 public:
  explicit StreamElement(Device* device) : ExecutionFlow(device) { start(); }
};

// Device memory, zeroed at first, that is bound to host memory. A null flow is the device's default flow.
class BaseMemoryObject : public AsyncExecutionSupport {
 public:
  ~BaseMemoryObject() override;

  void copyIn() { copy(true, kAllChunks, nullptr, true); }
  void copyOut() { copy(false, kAllChunks, nullptr, true); }
  void copyInAsync(ExecutionFlow* flow = nullptr) { copy(true, kAllChunks, flow, false); }
  void copyOutAsync(ExecutionFlow* flow = nullptr) { copy(false, kAllChunks, flow, false); }
  // Promises that the host memory is left alone until each copy has been waited for. Without this, the asynchronous
  // copies are complete when they return.
  void pinHostMemory();

  std::size_t getSize() const;
  bool isReadOnly() const;
  bool isWriteOnly() const;
  _cl_mem* getBaseMemoryObject() const;

 protected:
  static constexpr std::size_t kAllChunks = ~std::size_t{0};

  explicit BaseMemoryObject(std::unique_ptr<detail::MemoryState> state);
  void copy(bool is_in, std::size_t chunk, ExecutionFlow* flow, bool waits);

  friend struct detail::Access;
  std::unique_ptr<detail::MemoryState> state_;
};

class MemoryObject : public BaseMemoryObject {
 public:
  void* getHostPointer() const;
  // `bytes` may not exceed what was allocated.
  void bindTo(void* host) { bind(host, getSize(), false); }
  void bindTo(void* host, std::size_t bytes) { bind(host, bytes, false); }
  template <class T, detail::When<std::is_const<T>::value> = 0>
  void bindTo(T* host) {
    bind(host, getSize(), true);
  }
  template <class T, detail::When<std::is_const<T>::value> = 0>
  void bindTo(T* host, std::size_t bytes) {
    bind(host, bytes, true);
  }

 private:
  friend class Device;
  explicit MemoryObject(std::unique_ptr<detail::MemoryState> state);
  void bind(const void* host, std::size_t bytes, bool is_const);
};

// Separate host arrays of one size, end to end in one buffer. The table of their addresses is read at each copy.
class ChunkedMemoryObject : public BaseMemoryObject {
 public:
  using BaseMemoryObject::copyIn;
  using BaseMemoryObject::copyInAsync;
  using BaseMemoryObject::copyOut;
  using BaseMemoryObject::copyOutAsync;
  void copyIn(std::size_t chunk) { copy(true, checked(chunk), nullptr, true); }
  void copyOut(std::size_t chunk) { copy(false, checked(chunk), nullptr, true); }
  void copyInAsync(std::size_t chunk, ExecutionFlow* flow = nullptr) { copy(true, checked(chunk), flow, false); }
  void copyOutAsync(std::size_t chunk, ExecutionFlow* flow = nullptr) { copy(false, checked(chunk), flow, false); }
  // A plain 0 could be a null flow as well.
  template <class Int, detail::When<std::is_same<Int, int>::value> = 0>
  void copyInAsync(Int chunk) {
    copyInAsync(static_cast<std::size_t>(chunk), nullptr);
  }
  template <class Int, detail::When<std::is_same<Int, int>::value> = 0>
  void copyOutAsync(Int chunk) {
    copyOutAsync(static_cast<std::size_t>(chunk), nullptr);
  }

  std::size_t getChunkSize() const;
  unsigned getChunkCount() const;

 private:
  friend class Device;
  explicit ChunkedMemoryObject(std::unique_ptr<detail::MemoryState> state);
  std::size_t checked(std::size_t chunk) const;
};

// For one thread at a time. It may be deleted while it runs.
class Kernel : public AsyncExecutionSupport {
 public:
  Kernel(Device* device, const std::string& source, const std::string& name);
  ~Kernel() override;

  // Each call sets the next parameter. A value is copied at once.
  void setParameter(BaseMemoryObject* memory);
  void setParameter(std::size_t bytes, const void* value);
  void clearParameters();
  // For a last parameter in shared memory, or an `extern __shared__` array.
  void setSharedMemoryAllocation(std::size_t bytes);

  // 0 leaves the choice to the library.
  Kernel& setNumThreadsPerBlockFor(int dimension, unsigned long threads);
  Kernel& setNumThreadsPerBlockForX(unsigned long threads) { return setNumThreadsPerBlockFor(0, threads); }
  Kernel& setNumThreadsPerBlockForY(unsigned long threads) { return setNumThreadsPerBlockFor(1, threads); }
  Kernel& setNumThreadsPerBlockForZ(unsigned long threads) { return setNumThreadsPerBlockFor(2, threads); }
  Kernel& setNumThreadsPerBlock(unsigned long x, unsigned long y, unsigned long z) {
    return setNumThreadsPerBlockForX(x).setNumThreadsPerBlockForY(y).setNumThreadsPerBlockForZ(z);
  }
  // Gives the blocks in `min`, and the threads of each in `max`.
  Dimensions getNumBlocksAndThreadsFor(const Dimensions& threads) const;

  // Rounds the threads up to whole blocks, unless they fit into one.
  void runAsync(const Dimensions& threads, ExecutionFlow* flow = nullptr);

 private:
  std::unique_ptr<detail::KernelState> state_;
};

class Device {
 public:
  std::string getName() const;
  unsigned getComputeUnitsCount() const;
  unsigned getWarpSize() const;
  unsigned getMaxThreadsPerBlock() const;
  unsigned long getGlobalMemorySizeBytes() const;
  unsigned long getLocalMemorySizeBytes() const;
  unsigned long getSharedMemoryPerComputeUnitSizeBytes() const { return getLocalMemorySizeBytes(); }
  unsigned getClockRateMHz() const;
  bool isIntegratedMainMemory() const;
  ExecutionFlow* getDefaultExecutionFlow();
  _cl_context* getContext();

  // Nothing is copied. The flags say what kernels do with the memory; a const host array is read-only.
  MemoryObject* malloc(std::size_t bytes, void* host = nullptr, bool readOnly = false, bool writeOnly = false) {
    return allocate(bytes, host, false, readOnly, writeOnly);
  }
  template <class T, detail::When<std::is_const<T>::value> = 0>
  MemoryObject* malloc(std::size_t bytes, T* host, bool readOnly = true, bool writeOnly = false) {
    return allocate(bytes, host, true, readOnly, writeOnly);
  }
  // A std::vector or std::array.
  template <class Container, class = decltype(std::declval<Container&>().data())>
  MemoryObject* malloc(Container& host, bool readOnly = false, bool writeOnly = false) {
    return malloc(host.size() * sizeof *host.data(), host.data(), readOnly, writeOnly);
  }
  ChunkedMemoryObject* mallocChunked(std::size_t chunks, std::size_t chunkBytes, void* const* hosts = nullptr,
                                     bool readOnly = false, bool writeOnly = false) {
    return allocate_chunks(chunks, chunkBytes, hosts, false, readOnly, writeOnly);
  }
  template <class T, detail::When<std::is_same<T, const void>::value> = 0>
  ChunkedMemoryObject* mallocChunked(std::size_t chunks, std::size_t chunkBytes, T* const* hosts, bool readOnly = true,
                                     bool writeOnly = false) {
    return allocate_chunks(chunks, chunkBytes, hosts, true, readOnly, writeOnly);
  }

  Kernel* prepareKernel(const std::string& source, const std::string& name) { return new Kernel(this, source, name); }
  std::vector<Kernel*> prepareKernels(const std::string& source, const std::vector<std::string>& names);

 private:
  friend class Instance;
  friend struct detail::Access;
  explicit Device(int id);
  ~Device();
  MemoryObject* allocate(std::size_t bytes, const void* host, bool is_const, bool is_read_only, bool is_write_only);
  ChunkedMemoryObject* allocate_chunks(std::size_t chunks, std::size_t bytes, const void* const* hosts, bool is_const,
                                       bool is_read_only, bool is_write_only);

  std::unique_ptr<detail::DeviceState> state_;
};

// The devices are libxstream's: the GPUs, or the CPU if there are none.
class Instance {
 public:
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  static Instance* getInstance();
  // Optional. Says on stderr why, if there is no device.
  void init();
  unsigned getGpuCount() const { return static_cast<unsigned>(devices_.size()); }
  std::vector<Device*> getGpuList() const { return devices_; }
  Device* getGpu(std::size_t index) const { return index < devices_.size() ? devices_[index] : nullptr; }

 private:
  Instance();
  std::vector<Device*> devices_;
};

}  // namespace OpenCL
}  // namespace Driver
}  // namespace GSPar

#endif
