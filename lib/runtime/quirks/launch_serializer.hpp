// PoCL before version 6 aborts if a kernel starts on a larger grid than before while another queue still runs it. So
// there, each launch waits for the previous launch of the same kernel name, on any stream and in any context.
// Can go with Debian 12, which has PoCL 3.1, and all else that has a PoCL before 6.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/stream/launch.hpp"

namespace xs {

class LaunchSerializer {
 public:
  // There is one for the process, because PoCL's faulty table of kernels is shared by all contexts.
  static LaunchSerializer& instance();

  cl_int enqueue(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event);
  // Releases the events of finished launches, which would keep their queues and contexts alive.
  void forget_finished();

 private:
  struct LastLaunch {
    cl::Event event;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;

    [[nodiscard]] bool is_pending() const { return event() != nullptr && !has_ended(event); }
  };

  std::mutex mutex_;
  std::map<std::string, LastLaunch> last_;
};

}  // namespace xs
