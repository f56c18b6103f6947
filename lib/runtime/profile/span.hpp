// Where the host's time inside the library goes. A span lasts as long as its scope, and its row in the profile gets
// the time that no inner span has taken.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace xs {

enum class Activity {
  routine,  // enqueues work on a stream
  call,     // a function of an interface
  start,    // of the drivers, a context or a queue
  select,   // finds a kernel's variant and parameters, and makes its source
  compile,
  load,      // a compiled program from the cache on disk
  store,     // and into it
  check,     // a program's first-use check
  allocate,  // from the driver, or back to it
  stage,     // copies between the program's memory and pinned memory
  wait,
  host,     // a call that was left to the host
  command,  // only names a command in the trace
};

std::string_view name_of(Activity activity);

enum class Profiling { off, on, unread };
// Not inline, since each layer would then have a copy of its own.
extern std::atomic<Profiling> profiling;
bool start_profiling() noexcept;

// Whether a profile or a trace is wanted.
inline bool is_profiling() {
  const Profiling state = profiling.load(std::memory_order_acquire);
  return state != Profiling::off && (state == Profiling::on || start_profiling());
}

// Since the library was loaded.
std::int64_t nanoseconds_now();

struct Usage;

class Span {
 public:
  Span(Activity activity, const char* name) {
    if (is_profiling()) begin(activity, name);
  }
  Span(Activity activity, std::string_view name) {
    if (is_profiling()) begin(activity, name);
  }
  // A wait for the device, named after the span around it.
  static Span for_wait() { return {Activity::wait, std::string_view()}; }

  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (usage_ != nullptr) end();
  }

  // The innermost on this thread, or null.
  static Span* current();
  // The program does not wait for this thread, so its time counts apart.
  static void mark_background_thread();

 protected:
  Span() = default;
  void begin(Usage& usage) noexcept;

 private:
  friend class CountedCall;
  friend class TimedCommand;

  // How a routine's commands count towards its time on the device.
  enum class Timing { none, exact, sampled };

  void begin(Activity activity, std::string_view name) noexcept;
  void end() noexcept;

  Usage* usage_ = nullptr;
  Span* outer_ = nullptr;
  std::int64_t began_at_ = 0, inner_nanoseconds_ = 0;
  Timing timing_ = Timing::none;
  bool counts_ = true;  // if not, its time stays with the span around it
};

// The time so far during which at least one of the program's threads was inside the library.
double seconds_with_a_thread_inside();

// For a lock that another thread may hold for long, such as while it compiles.
inline std::unique_lock<std::mutex> lock_as_wait(std::mutex& mutex, const char* what) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (lock.owns_lock()) return lock;
  const Span span(Activity::wait, what);
  lock.lock();
  return lock;
}

}  // namespace xs
