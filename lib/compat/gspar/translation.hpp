// What lies behind GSParLib's classes, and where our errors become its exceptions.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "GSPar_BaseParallelPattern.hpp"
#include "compat/gspar/patterns/mirror.hpp"
#include "compat/gspar/patterns/pattern.hpp"
#include "runtime/error.hpp"
#include "runtime/profile/span.hpp"
#include "runtime/stream/event.hpp"
#include "support/guest.hpp"

namespace GSPar::detail {

struct MemoryState {
  std::shared_ptr<xs::patterns::Mirror> mirror;  // kernels and patterns hold it weakly
  bool is_host_const = false;
  bool is_read_only = false;
  bool is_write_only = false;
  bool is_pinned = false;
  std::size_t gpu = 0;
};

struct FlowState {
  xs::Stream& stream();

  const Driver::OpenCL::Device* device = nullptr;
  bool is_default = false;
  std::mutex mutex;
  std::optional<xs::ScopedStream> own;
};

// The last thing that an object has started on each stream.
struct PendingWork {
  void record(xs::Stream& stream);

  std::mutex mutex;
  std::map<const xs::Stream*, xs::Event> events;
};

struct Access {
  // Makes the context on first use.
  static xs::Device& open(const Driver::OpenCL::Device* device);
  static std::size_t id_of(const Driver::OpenCL::Device& device);
  // A null flow is the default stream of `device`.
  static xs::Stream& stream_of(Driver::OpenCL::ExecutionFlow* flow, xs::Device& device);
  static FlowState& state_of(Driver::OpenCL::ExecutionFlow& flow) { return *flow.state_; }
  static const MemoryState& state_of(const Driver::OpenCL::BaseMemoryObject& memory) { return *memory.state_; }
  static PatternState& state_of(Pattern::BaseParallelPattern& pattern) { return *pattern.state_; }
};

// By libxstream's id. Warns if that is a CPU which nobody asked for.
xs::Device& open_device(std::size_t id);

xs::patterns::Indices indices_of(const Driver::Dimensions& dimensions);
// Fails unless it is 0, 1 or 2.
std::size_t checked_dimension(int dimension);

// OpenCL C's name for the C++ type that typeid calls `mangled`. Empty if it has none.
std::string opencl_type_of(const char* mangled, bool is_array);

// Inside a catch block.
[[noreturn]] void throw_translated(const char* function);

template <class Body>
auto translated(const char* function, const Body& body) {
  return xs::as_guest([&] {
    const xs::Span span(xs::Activity::call, function);
    try {
      return body();
    } catch (const std::exception&) {
      throw_translated(function);
    }
  });
}

// Inside the catch block of `error`: rethrows it, with the user's own text after a compiler's message.
[[noreturn]] void rethrow_with_source(const xs::Error& error, const std::string& users_text);

}  // namespace GSPar::detail
