// libxstream_blas_backend.so: the calls that the preloaded BLAS finds large enough.
#include "compat/blas/backend.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "blas/arguments.hpp"
#include "dense/offload.hpp"
#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/runtime.hpp"
#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"

namespace xs::compat::blas {
namespace {

using xs::blas::Arguments;
using xs::blas::Index;
using xs::blas::Routine;

Routine routine_of(const FortranCall& call) {
  constexpr std::array kRoutines = {Routine::gemm,  Routine::symm,  Routine::hemm, Routine::syrk, Routine::herk,
                                    Routine::syr2k, Routine::her2k, Routine::trmm, Routine::trsm};
  return kRoutines.at(call.routine);
}

// Empty for what reference BLAS rejects, which the next BLAS then reports in its own way.
std::optional<Arguments> valid_arguments(const FortranCall& call) {
  const auto index_of = [](const char* letter, std::string_view letters) {
    return letter == nullptr ? 0 : static_cast<int>(letters.find(static_cast<char>(*letter & ~' ')));
  };
  // The letters are in the order of the enumerators.
  const std::array indices = {index_of(call.side, "LR"), index_of(call.triangle, "UL"), index_of(call.trans_a, "NTC"),
                              index_of(call.diagonal, "NU"), index_of(call.trans_b, "NTC")};
  if (std::count(indices.begin(), indices.end(), -1) > 0) return std::nullopt;

  const auto values_of = [&](const void* const* integers) {
    std::array<Index, 3> values{};
    std::transform(integers, integers + 3, values.begin(),
                   [&](const void* integer) { return integer != nullptr ? integer_of(&call, integer) : 1; });
    return values;
  };
  Arguments arguments = xs::blas::arguments_for(
      routine_of(call), kElementTypes.at(std::string_view("sdcz").find(call.type)),
      {LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_LEFT + indices[0], LIBXSTREAM_UPPER + indices[1],
       LIBXSTREAM_NO_TRANSPOSE + indices[2], LIBXSTREAM_NON_UNIT + indices[3], LIBXSTREAM_NO_TRANSPOSE + indices[4]},
      values_of(call.extents), values_of(call.strides));
  arguments.read_scalars(call.alpha, call.beta);
  if (!validate(arguments).empty()) return std::nullopt;
  for (const xs::blas::Storage& storage : storage_of(arguments)) {
    if (storage.name != 0 && (storage.stride < 1 || storage.bytes(arguments.type) == SIZE_MAX)) return std::nullopt;
  }
  return arguments;
}

// Each calling thread borrows an Offload of its own.
class Offloads {
 public:
  // Empty if the device can be used.
  [[nodiscard]] std::string_view why_unusable(bool is_needed) const {
    if (is_forked_child) return kForkedChild;
    if (runtime().device_count() == 0) {
      warn_once(formatted("the host's BLAS does all work: {}", runtime().selection().why_none));
      return runtime().selection().why_none;
    }
    const bool is_cpu = runtime().inventory().devices[runtime().active_index()].kind == DeviceKind::cpu;
    if (is_cpu && !is_needed && !settings().blas_min) {
      if (runtime().selection().is_unasked_cpu)
        warn_once("no GPU was found, so the host's BLAS does all work. xsinfo says why");
      return "the device is a CPU";
    }
    warn_if_on_unasked_cpu("the preloaded BLAS runs");
    return "";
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
      // The call has succeeded. An exception would make the host's BLAS repeat it.
    }
  }

 private:
  std::mutex mutex_;
  std::multimap<const Device*, std::unique_ptr<dense::Offload>> idle_;
};

// Returns false, as offload() then does.
bool leave_to_host(const FortranCall& call, std::string_view reason) {
  count_host_call({.routine = name_of(routine_of(call)), .type = {&call.type, 1}, .reason = reason});
  return false;
}

bool count_small_call(const FortranCall* call) noexcept {
  return as_guest([&] {
    leave_to_host(*call, "too small to pay for the copies, or below LIBXSTREAM_BLAS_MIN");
    return is_profiling();
  });
}

bool try_offload(const FortranCall& call, bool is_needed) {
  const std::optional<Arguments> arguments = valid_arguments(call);
  if (!arguments) return leave_to_host(call, "an argument is invalid");
  const auto place = [&](std::size_t operand) {
    return xs::blas::HostView{static_cast<std::byte*>(const_cast<void*>(call.operands[operand]))};
  };
  const xs::blas::HostCall normal = normal_form(*arguments, std::array{place(0), place(1), place(2)});
  if (!is_needed && !normal.reads_operands() && settings().blas_min != 0)
    return leave_to_host(call, "it only scales the result");
  if (const std::string_view reason = immortal<Offloads>().why_unusable(is_needed); !reason.empty())
    return leave_to_host(call, reason);
  immortal<Offloads>().run(normal);
  return true;
}

bool offload(const FortranCall* call, bool is_needed) noexcept {
  return as_guest([&] {
    const std::string_view name = name_of(routine_of(*call));
    const Span span(Activity::call, "preloaded BLAS");
    try {
      return try_offload(*call, is_needed);
    } catch (const SpoiledResult& error) {
      // BLAS has no way to report this, and the program would go on with wrong numbers.
      report_error_once(formatted("{}: {}", name, error.what()));
      std::abort();
    } catch (const std::exception&) {
      warn_once(formatted("the host's BLAS takes over a call of {}: {}", name, current_error().what()));
      return leave_to_host(*call, current_error().what());
    }
  });
}

Threshold threshold() noexcept {
  return as_guest([] {
    try {
      return settings().blas_min ? *settings().blas_min : -break_even_order(usable_cores());
    } catch (const std::exception&) {
      return -break_even_order(1);
    }
  });
}

}  // namespace
}  // namespace xs::compat::blas

extern "C" const BlasBackend xstream_blas_backend_2 = {xs::compat::blas::threshold, xs::compat::blas::offload,
                                                       xs::compat::blas::count_small_call};
