#pragma once

#include <atomic>

namespace xs::compat::blas {

// The routine of the same name in the BLAS that we are preloaded over.
class NextRoutine {
 public:
  explicit constexpr NextRoutine(const char* name) : name_(name) {}

  // Null if the process has no other BLAS.
  void* find();
  // Without one the call can neither be done nor fail, so the process is aborted.
  template <class Function>
  Function* as() {
    return reinterpret_cast<Function*>(require());
  }

 private:
  void* require();

  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace xs::compat::blas
