#include "compat/blas/dispatch.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "dense/offload.hpp"
#include "runtime/cores.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"
#include "runtime/runtime.hpp"

namespace xs::compat::blas {
namespace {

using xs::blas::Arguments;
using xs::blas::Routine;

// The program may have started OpenCL by itself, which a forked child then cannot use.
const pid_t loading_process = ::getpid();

// Below this cube root of m n k, the copies take longer than the host's cores would for the whole call.
double break_even() {
  static const double side = 192.0 + 32.0 * usable_cores();
  return side;
}

bool pays(const FortranCall& call) {
  auto m = static_cast<double>(call.extents[0]), n = static_cast<double>(call.extents[1]),
       k = static_cast<double>(call.extents[2]);
  if (is_rank_update(call.routine)) {
    m = n;
  } else if (call.routine != Routine::gemm) {
    k = (call.letters.side | ' ') == 'r' ? n : m;
  }
  if (const std::optional<int> least = settings().blas_min) return m * n * k >= std::pow(*least, 3);
  // A thin call copies more for each operation than a square one does. Complex ones compute twice as much for each
  // byte, and triangular ones half.
  return 3 * m * n * k * parts_of(call.type) >=
         break_even() * (m * k + k * n + m * n) * (is_half_product(call.routine) ? 1.5 : 1);
}

// Empty for what reference BLAS rejects, which the next BLAS then reports in its own way.
std::optional<Arguments> valid_arguments(const FortranCall& call) {
  const auto index_of = [](char letter, std::string_view letters) {
    return static_cast<int>(letters.find(static_cast<char>(letter & ~' ')));
  };
  const FortranCall::Letters& letters = call.letters;
  const std::array indices = {index_of(letters.side, "LR"), index_of(letters.triangle, "UL"),
                              index_of(letters.trans_a, "NTC"), index_of(letters.diagonal, "NU"),
                              index_of(letters.trans_b, "NTC")};
  if (std::count(indices.begin(), indices.end(), -1) > 0) return std::nullopt;

  Arguments arguments = xs::blas::arguments_for(
      call.routine, call.type,
      {102, 141 + indices[0], 121 + indices[1], 111 + indices[2], 131 + indices[3], 111 + indices[4]}, call.extents,
      call.steps);
  arguments.read_scalars(call.alpha, call.beta);
  for (const xs::blas::Storage& storage : storage_of(arguments)) {
    if (storage.name != 0 && storage.step < 1) return std::nullopt;
  }
  return fault_of(arguments).empty() ? std::optional(arguments) : std::nullopt;
}

// Each calling thread borrows an Offload of its own.
class Offloads {
 public:
  [[nodiscard]] bool is_usable(bool is_needed) const {
    if (is_forked_child || ::getpid() != loading_process) return false;
    if (runtime().device_count() == 0) {
      warn_once(formatted("the host's BLAS does all work: {}", runtime().selection().why_none));
      return false;
    }
    const bool is_cpu = runtime().inventory().devices[runtime().active_index()].kind == DeviceKind::cpu;
    if (is_cpu && !is_needed && !settings().blas_min) {
      if (runtime().selection().is_unasked_cpu)
        warn_once("no GPU was found, so the host's BLAS does all work. xsinfo says why");
      return false;
    }
    warn_if_on_unasked_cpu("the preloaded BLAS runs");
    return true;
  }

  void run(const xs::blas::HostCall& call) {
    Device& device = runtime().active_device();
    std::unique_lock lock(mutex_);
    auto borrowed = idle_.extract(&device);
    lock.unlock();
    auto offload = borrowed ? std::move(borrowed.mapped()) : std::make_unique<dense::Offload>(device);
    offload->run(call);
    lock.lock();
    try {
      idle_.emplace(&device, std::move(offload));
    } catch (const std::bad_alloc&) {
      // The call is done, and must not be done again.
    }
  }

 private:
  std::mutex mutex_;
  std::multimap<const Device*, std::unique_ptr<dense::Offload>> idle_;
};

bool try_offload(const FortranCall& call, NextRoutine& next) {
  const bool is_needed = next.find() == nullptr;
  if (!is_needed && !pays(call)) return false;
  const std::optional<Arguments> arguments = valid_arguments(call);
  if (!arguments) return false;
  const auto place = [&](std::size_t operand) {
    return xs::blas::HostView{static_cast<std::byte*>(const_cast<void*>(call.operands.at(operand)))};
  };
  const xs::blas::HostCall normal = normal_form(*arguments, std::array{place(0), place(1), place(2)});
  if (!is_needed && !normal.reads_operands() && settings().blas_min != 0) return false;
  if (!immortal<Offloads>().is_usable(is_needed)) return false;
  immortal<Offloads>().run(normal);
  return true;
}

}  // namespace

bool offload(const FortranCall& call, NextRoutine& next) noexcept {
  try {
    return try_offload(call, next);
  } catch (const xs::blas::SpoiledResult& error) {
    // BLAS has no way to report this, and the program would go on with wrong numbers.
    report_error_once(formatted("{}: {}", name_of(call.routine), error.what()));
    std::abort();
  } catch (const std::exception&) {
    warn_once(formatted("the host's BLAS takes over a call of {}: {}", name_of(call.routine), current_error().what()));
    return false;
  }
}

}  // namespace xs::compat::blas
