#include "runtime/runtime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>

#include "runtime/background.hpp"
#include "runtime/error.hpp"
#include "runtime/fork.hpp"
#include "runtime/profile/profile_report.hpp"
#include "runtime/profile/span.hpp"
#include "runtime/profile/stack_samples.hpp"
#include "runtime/quirks/driver_calls.hpp"
#include "runtime/settings.hpp"
#include "support/guest.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

thread_local int thread_device_id = -1;

// Waits for all queued work when the main thread exits. Our exit handler can be too late for that: static objects that
// the driver made after it was registered are destroyed before it runs, while the driver may still compile a queued
// kernel. Thread-local objects such as this are destroyed before all static ones.
struct MainThreadEnd {
  ~MainThreadEnd() {
    if (!is_in_use || is_forked_child || ::gettid() != ::getpid()) return;
    stop_background_work(true);
    for (std::size_t index = 0; index < runtime().inventory().devices.size(); ++index) {
      try {
        if (Device* device = runtime().find_open(index)) as_guest([&] { device->synchronize(); });
      } catch (const std::exception&) {
        // The stream keeps the failure, and the exit handler reports it.
      }
    }
  }
  static inline std::atomic<bool> is_in_use = false;
};

void watch_this_thread() { [[maybe_unused]] thread_local const MainThreadEnd end; }

// The thread that loads the library is most likely the main one, which itself may never call us.
[[maybe_unused]] const bool is_watching = (watch_this_thread(), true);

void finish() {
  stop_background_work(true);
  try {
    runtime().finalize();
  } catch (const std::exception& error) {
    report_error_once(error.what());
  }
  print_profile();
}

Inventory start_platforms() {
  const Span span(Activity::start, "drivers");
  Inventory inventory;
  start_driver([&] { inventory = take_inventory(); });
  return inventory;
}

}  // namespace

std::atomic<bool> is_forked_child = false;

Runtime::Runtime() : inventory_(start_platforms()), slots_(inventory_.devices.size()) {
  ::pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  rank_devices(inventory_.devices);
  selection_ = select_devices(inventory_.devices, settings());
  active_id_ = id_of_rank();
}

int Runtime::id_of_rank() const { return settings().local_rank % std::max(1, device_count()); }

int Runtime::id_meant_by(int id) {
  const std::optional<Rank>& rank = settings().rank;
  if (!rank || device_count() == 0 || names_its_devices_) return id;
  if (id == rank->index % device_count()) return id_of_rank();
  names_its_devices_ = true;
  return id;
}

void Runtime::require_device() const {
  if (selection_.visible.empty()) throw Error(Status::no_device, selection_.why_none);
}

void Runtime::check_id(int id) const {
  require_device();
  if (id < 0 || id >= device_count()) {
    fail(Status::argument, "there is no device {}: the ids run from 0 to {}", id, device_count() - 1);
  }
}

const DeviceInfo& Runtime::info_of(int id) const {
  check_id(id);
  return inventory_.devices[selection_.visible[static_cast<std::size_t>(id)]];
}

void Runtime::set_active_device(int id) {
  check_id(id);
  // DBCSR repeats this call from all threads at once, and a store would bounce the cache line.
  if (active_id_.load(std::memory_order_relaxed) != id) active_id_ = id;
}

void Runtime::set_thread_device(int id) const {
  if (id != -1) check_id(id);
  thread_device_id = id;
}

int Runtime::active_id() const {
  require_device();
  return thread_device_id >= 0 ? thread_device_id : active_id_.load();
}

std::size_t Runtime::active_index() const { return selection_.visible[static_cast<std::size_t>(active_id())]; }

Device& Runtime::open(std::size_t index) {
  if (is_forked_child) throw Error(Status::unsupported, kForkedChild);
  if (Device* device = find_open(index)) return *device;
  const auto lock = lock_as_wait(slots_[index].mutex, "context");
  if (find_open(index) == nullptr) {
    const Span span(Activity::start, "context");
    const DeviceInfo& info = inventory_.devices[index];
    start_driver([&] { slots_[index].device = new Device(info); });
    finish_at_exit();
    // Handlers run in reverse order, and that one may be older than the static objects that the driver has just made.
    std::atexit([] { stop_background_work(true); });
    if (is_verbose(Verbosity::device)) {
      log_line(formatted("using {} ({}, {}, {} driver {})", info.name, name_of(info.kind), describe_bytes(info.memory),
                         info.platform, info.driver));
    }
  }
  return *find_open(index);
}

void Runtime::finalize() {
  if (is_forked_child) return;
  stop_background_work(false);
  std::exception_ptr failure;
  for (const Slot& slot : slots_) {
    Device* device = slot.device;
    if (device == nullptr) continue;
    try {
      device->synchronize();
    } catch (const Error&) {
      failure = std::current_exception();
    }
    device->trim_pools();
  }
  save_profile();
  save_stack_samples();
  if (failure) std::rethrow_exception(failure);
}

Runtime& runtime() {
  static std::atomic<Runtime*> started = nullptr;
  if (Runtime* ready = started.load(std::memory_order_acquire)) return *ready;
  const Span span(Activity::wait, "drivers");  // another thread may be starting them
  return *(started = &immortal<Runtime>());
}

void warn_if_on_unasked_cpu(const char* what) {
  if (!runtime().selection().is_unasked_cpu) return;
  warn_once(formatted(
      "no GPU was found, so {} on the CPU ({}). xsinfo says why; LIBXSTREAM_DEVTYPE=cpu says that this is intended",
      what, runtime().inventory().devices[runtime().active_index()].name));
}

// Queued work would otherwise run on in the driver's threads while the process tears the driver down.
void finish_at_exit() {
  watch_this_thread();
  MainThreadEnd::is_in_use = true;
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (!is_forked_child) as_guest(finish);
  });
}

}  // namespace xs
