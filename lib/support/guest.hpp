// The calling thread may have floating-point traps enabled, or a small stack. Every interface runs its calls through
// as_guest(), which gives them default modes and enough stack.
#pragma once

#include <cfenv>
#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>

namespace xs {

// Sets the default modes for its lifetime: no traps, rounding to nearest, gradual underflow. Threads that a driver
// starts inherit them. Afterwards the caller's modes and flags are restored.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint();
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint();

 private:
  std::optional<std::fenv_t> whole_;
  unsigned sse_ = 0, x87_flags_ = 0;
};

// Bytes below the caller's frame. 0 on a stack that is not the thread's own, such as a coroutine's.
std::size_t stack_left();
// Runs `body` on this thread, on a stack of 8 MiB. Exceptions pass through.
void run_on_large_stack(const std::function<void()>& body) __attribute__((cold));

template <class Body>
auto with_stack(std::size_t bytes, const Body& body) {
  if (stack_left() >= bytes) [[likely]]
    return body();
  if constexpr (std::is_void_v<decltype(body())>) {
    run_on_large_stack(std::cref(body));
  } else {
    std::optional<decltype(body())> result;
    const auto keep = [&] { result.emplace(body()); };
    run_on_large_stack(std::cref(keep));
    return *std::move(result);
  }
}

template <class Body>
auto as_guest(const Body& body) {
  // Enough for any call into a driver but its compiler. Threads of the usual 2 MiB and more stay on their own stack.
  constexpr std::size_t kStackForCalls = std::size_t{1} << 20U;
  const DefaultFloatingPoint modes;
  return with_stack(kStackForCalls, body);
}

}  // namespace xs
