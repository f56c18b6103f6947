// A peer is loaded at run time, so that the benchmarks build without it.
#pragma once

#include <dlfcn.h>

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace xs::bench {

// Functions that return 0 on success. The arguments must have the very types of the prototype.
class PeerLibrary {
 public:
  explicit PeerLibrary(std::initializer_list<const char*> files) {
    for (const char* file : files) {
      if (handle_ == nullptr) handle_ = ::dlopen(file, RTLD_NOW | RTLD_LOCAL);
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  // Null if it is missing.
  template <class... Arguments>
  [[nodiscard]] auto function(const std::string& name) const {
    return reinterpret_cast<int (*)(Arguments...)>(handle_ == nullptr ? nullptr : ::dlsym(handle_, name.c_str()));
  }

  template <class... Arguments>
  int status_of(const std::string& name, Arguments... arguments) const {
    const auto found = function<Arguments...>(name);
    return found == nullptr ? -1 : found(arguments...);
  }

  // A call that can be repeated without looking its function up again.
  template <class... Arguments>
  [[nodiscard]] std::function<int()> bind(const std::string& name, Arguments... arguments) const {
    const auto found = function<Arguments...>(name);
    if (found == nullptr) throw std::runtime_error(name + " is missing");
    return [=] { return found(arguments...); };
  }

  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    if (const int status = status_of(name, arguments...); status != 0)
      throw std::runtime_error(name + " gave " + std::to_string(status));
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace xs::bench
