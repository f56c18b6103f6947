// What opencl_layer.cpp puts in front of the real driver: one fault at a chosen call, and a count of all handles.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "runtime/opencl.hpp"

namespace xs::test {

enum class Fault {
  refusal,          // the call fails and does nothing. A build fails, and a wait reports an error
  late_allocation,  // the buffer is made, but fails at every use, as NVIDIA's do when memory is full
  lost_command,     // the command is accepted, but ends in error, as do all that depend on it
  broken_compiler,  // this build and all later ones fail
  failed_retain,    // of an event
  exclusive_card,   // a context is refused, as when another process has the card
};

class FaultyDriver {
 public:
  // The fault hits the n-th call, from 1, that it can hit.
  void arm(Fault fault, long n);
  // Returns whether the fault came.
  bool disarm();
  bool has_struck();
  // For a test's own calls.
  void without_faults(const std::function<void()>& calls);
  long live_references();
  // A compiler that is wrong: the next `programs` whose source holds `from` are compiled with `to` in its place.
  void miscompile(std::string from, std::string to, int programs);
  // How many of those programs have not come.
  int miscompilations_left();
  std::string as_compiled(std::string source);

  struct Command {
    cl_command_queue queue;
    std::array<const void*, 2> objects;  // buffers, or the kernel
    bool is_blocking;
    cl_uint wait_count;
    const cl_event* waits;
    cl_event* event;
  };

  std::atomic<cl_command_queue> last_flushed = nullptr;
  std::atomic<bool> hides_local_memory = false;  // as PoCL 6 does

  bool strikes(Fault fault);
  bool refuses() { return strikes(Fault::refusal); }
  bool refuses_to_build();
  void count(const void* handle, int change);
  template <class Create>
  auto create(bool is_buffer, cl_int* code, const Create& real) -> decltype(real()) {
    if (refuses()) {
      if (code != nullptr) *code = CL_OUT_OF_HOST_MEMORY;
      return nullptr;
    }
    const auto handle = real();
    if (handle != nullptr) adopt(handle, is_buffer && strikes(Fault::late_allocation));
    return handle;
  }
  void bind(cl_kernel kernel, const void* argument);
  cl_int enqueue(const Command& command, const std::function<cl_int()>& real);
  cl_int finish(cl_command_queue queue, cl_int real_code);
  cl_int wait(std::span<const cl_event> events, cl_int real_code);
  bool has_failed(const void* handle);

 private:
  void adopt(const void* handle, bool has_failed);

  std::recursive_mutex mutex_;
  Fault fault_ = Fault::refusal;
  long countdown_ = 0;
  std::string from_, to_;
  int miscompilations_ = 0;
  bool has_struck_ = false, is_paused_ = false;
  std::map<const void*, long> references_;
  std::set<const void*> failed_;          // buffers, events, and queues that have not yet said so
  std::set<const void*> doomed_kernels_;  // bound to a failed buffer
};

FaultyDriver& driver();

}  // namespace xs::test
