#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <typeindex>
#include <vector>

#include "runtime/buffer_pool.hpp"
#include "runtime/device_info.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/stream.hpp"

namespace xs {

// A device in use: its context, and all that lives in it.
class Device {
 public:
  explicit Device(DeviceInfo info);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  BufferPool& device_pool() { return device_pool_; }
  BufferPool& pinned_pool() { return pinned_pool_; }
  ProgramCache& programs() { return programs_; }

  std::shared_ptr<Stream> create_stream(std::string name);
  // Waits for the stream's work, since nothing tracks it afterwards.
  void retire_stream(const std::shared_ptr<Stream>& stream);
  [[nodiscard]] const std::shared_ptr<Stream>& default_stream() const { return default_stream_; }

  // Waits for every stream, even if one of them has failed.
  void synchronize();
  // Events that complete when all the work queued so far has.
  std::vector<cl::Event> fence_all_streams();

  // What a kernel family keeps for this device, made as T(device) on first use.
  template <class T>
  T& state() {
    {
      const std::shared_lock lock(states_mutex_);
      if (const auto found = states_.find(typeid(T)); found != states_.end())
        return *static_cast<T*>(found->second.get());
    }
    const std::lock_guard lock(states_mutex_);
    if (!states_.contains(typeid(T))) states_.emplace(typeid(T), std::make_shared<T>(*this));
    return *static_cast<T*>(states_.at(typeid(T)).get());
  }

 private:
  std::vector<std::shared_ptr<Stream>> streams();

  DeviceInfo info_;
  cl::Context context_;
  BufferPool device_pool_;
  BufferPool pinned_pool_;
  ProgramCache programs_;
  std::mutex streams_mutex_;
  std::vector<std::shared_ptr<Stream>> streams_;
  std::shared_ptr<Stream> default_stream_;
  std::shared_mutex states_mutex_;
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

// A stream that is retired with its owner.
class ScopedStream {
 public:
  ScopedStream(Device& device, std::string name) : stream_(device.create_stream(std::move(name))) {}
  ScopedStream(const ScopedStream&) = delete;
  ScopedStream& operator=(const ScopedStream&) = delete;
  ~ScopedStream();

  Stream& operator*() const { return *stream_; }
  Stream* operator->() const { return stream_.get(); }

 private:
  std::shared_ptr<Stream> stream_;
};

}  // namespace xs
