#include "compat/clblast/queues.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <set>

#include "runtime/profile/profile.hpp"
#include "runtime/runtime.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"

namespace xs::compat::clblast {
namespace {

// We keep these alive, and a device holds compiled programs, so their numbers need a bound.
constexpr std::size_t kMaxQueues = 128, kMaxDevices = 16;

class Loan {
 public:
  Loan(std::shared_ptr<Device> device, const cl::CommandQueue& queue)
      : device_(std::move(device)), queue_(queue()), stream_(device_->create_stream("the caller's queue", queue)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    try {
      device_->detach_stream(stream_);
    } catch (const std::exception& error) {
      report_error_once(error.what());
    }
  }

  [[nodiscard]] const std::shared_ptr<Device>& device() const { return device_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_; }
  [[nodiscard]] Stream* stream() const { return stream_.get(); }
  [[nodiscard]] bool is_abandoned() const {
    cl_uint references = 0;
    clGetCommandQueueInfo(queue_, CL_QUEUE_REFERENCE_COUNT, sizeof references, &references, nullptr);
    return references == 1;
  }

 private:
  std::shared_ptr<Device> device_;
  cl_command_queue queue_;
  std::shared_ptr<Stream> stream_;
};

using Loans = std::list<std::shared_ptr<Loan>>;

class Registry {
 public:
  std::shared_ptr<Loan> loan_of(cl_command_queue queue) {
    Loans ended;  // destroyed after the lock is released
    const std::lock_guard lock(mutex_);
    const auto found =
        std::find_if(loans_.begin(), loans_.end(), [&](const auto& loan) { return loan->queue() == queue; });
    if (found != loans_.end()) {
      loans_.splice(loans_.begin(), loans_, found);
      return loans_.front();
    }
    const cl::CommandQueue retained(queue, true);
    auto loan = std::make_shared<Loan>(device_of(retained), retained);
    loans_.push_front(loan);
    ended = take_stale();
    return loan;
  }

  Loans take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(loans_, {});
  }

 private:
  std::shared_ptr<Device> device_of(const cl::CommandQueue& queue) {
    const auto context = queue.getInfo<CL_QUEUE_CONTEXT>();
    const auto handle = queue.getInfo<CL_QUEUE_DEVICE>();
    for (const auto& loan : loans_) {
      if (loan->device()->context()() == context() && loan->device()->info().handle() == handle())
        return loan->device();
    }
    if (is_profiling()) {
      runtime();  // the exit handler needs it, and must not start the drivers
      finish_at_exit();
    }
    return std::make_shared<Device>(describe_device(handle), context);
  }

  Loans take_stale() {
    Loans stale;
    std::set<Device*> all;
    for (const auto& loan : loans_) all.insert(loan->device().get());
    for (Device* device : all) device->drop_passed_fences();
    std::set<const Device*> devices = {loans_.front()->device().get()};
    std::size_t kept = 1;
    for (auto next = std::next(loans_.begin()); next != loans_.end();) {
      const auto loan = next++;
      const Device* device = (*loan)->device().get();
      if ((*loan)->is_abandoned() || kept == kMaxQueues ||
          (devices.size() == kMaxDevices && !devices.contains(device))) {
        stale.splice(stale.end(), loans_, loan);
      } else {
        devices.insert(device);
        ++kept;
      }
    }
    return stale;
  }

  std::mutex mutex_;
  Loans loans_;  // the most recently used first
};

}  // namespace

std::shared_ptr<Stream> borrow(cl_command_queue queue) {
  const std::shared_ptr<Loan> loan = immortal<Registry>().loan_of(queue);
  return {loan, loan->stream()};
}

void return_all_queues() { immortal<Registry>().take_all(); }

}  // namespace xs::compat::clblast
