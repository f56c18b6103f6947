// libxstream_blas_backend.so: the calls that the preloaded library finds large enough.
#include "compat/blas/backend.h"

#include <cstdlib>
#include <string_view>

#include "compat/blas/requests.hpp"
#include "compat/blas/strided_copy.hpp"
#include "dense/crossover.hpp"
#include "dense/offload.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/runtime.hpp"
#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"

namespace xs::compat::blas {
namespace {

static_assert(kSmallestOrderThatPays == dense::kSmallestCrossover);

// Why a call stays on the host, in the profile's words; empty if it does not.
using Reason = std::string_view;
constexpr Reason kTooSmall = "too small to pay for the copies", kInvalid = "an argument is invalid";

std::string_view name_of(const FortranCall& call) {
  if (call.lapack == nullptr) return xs::blas::name_of(blas_routine_of(call));
  return routine_name(task_of(call), type_of(call), call.routine == kHegvd);
}

dense::Crossover crossover_of(const FortranCall& call) {
  static const int cores = usable_cores();
  const bool is_eigenproblem = call.lapack != nullptr && call.lapack->job != nullptr;
  const std::string_view routine = !is_eigenproblem           ? name_of(call)
                                   : wants_values_only(&call) ? "eigenvalues"
                                   : call.routine == kHegvd   ? "generalized"
                                                              : "eigenvectors";
  return {std::string(routine), type_of(call), cores};
}

// Why the device should not take a call that the next library could.
Reason reason_against(const FortranCall& call) {
  const DeviceInfo& device = runtime().inventory().devices[runtime().active_index()];
  const dense::Crossover crossover = crossover_of(call);
  const int measured = measured_order(crossover, device);
  if (measured == dense::kNever) return "the host was measured to be faster";
  if (!reaches(&call, measured > 0 ? -measured : -cautious_order(crossover))) return kTooSmall;
  if (measured > 0) return "";
  if (device.kind != DeviceKind::cpu) {
    const bool pays = !is_double(crossover.type) || dense::has_fast_fp64(device);
    return pays ? "" : "this GPU's FP64 may be slow; run xstune offload to find out";
  }
  if (runtime().selection().is_unasked_cpu)
    warn_once("no GPU was found, so the host's BLAS does all work. xsinfo says why");
  return "the device is a CPU";
}

Reason reason_to_stay(const FortranCall& call, bool is_needed) {
  if (is_forked_child) return kForkedChild;
  if (runtime().device_count() == 0) {
    warn_once(formatted("the host's BLAS does all work: {}", runtime().selection().why_none));
    return "there is no device";
  }
  return is_needed || settings().blas_min ? "" : reason_against(call);
}

// Each calling thread borrows an Offload of its own.
class Offloads {
 public:
  Reason run(const FortranCall& call, bool is_needed, const std::function<void(dense::Offload&)>& work) {
    if (const Reason reason = reason_to_stay(call, is_needed); !reason.empty()) return reason;
    warn_if_on_unasked_cpu("the preloaded BLAS runs");
    Device& device = runtime().active_device();
    std::unique_lock lock(mutex_);
    auto borrowed = idle_.extract(&device);
    lock.unlock();
    auto offload = borrowed ? std::move(borrowed.mapped()) : std::make_unique<dense::Offload>(device);
    work(*offload);
    try {
      offload->stream().scratch().release();  // to the pool, which bounds what an idle process holds
      lock.lock();
      idle_.emplace(&device, std::move(offload));
    } catch (const std::exception&) {
      // The call has succeeded. An exception would make the host's BLAS repeat it.
    }
    return "";
  }

 private:
  std::mutex mutex_;
  std::multimap<const Device*, std::unique_ptr<dense::Offload>> idle_;
};

Reason offload_blas(const FortranCall& call, bool is_needed) {
  const auto request = blas_request(call);
  if (!request) return kInvalid;
  if (!is_needed && !request->reads_operands() && settings().blas_min != 0) return "it only scales";
  return immortal<Offloads>().run(call, is_needed, [&](dense::Offload& offload) { offload.run(*request); });
}

// The next library also gets the calls that end with an `info` other than 0, so that it leaves what it always has.
Reason offload_lapack(const FortranCall& call, bool is_needed) {
  const auto request = lapack_request(call);
  if (!request) return kInvalid;
  if (is_workspace_query(call)) {
    if (call.has_64_bit_integers && request->a.rows >= kShortestSharedRow && reason_to_stay(call, is_needed).empty())
      expect_transpositions(request->a.rows, 1);
    if (is_needed) answer(call, 0);
    return is_needed ? "" : "it asks for the workspace's size";
  }
  if (!is_supported(call)) return "only whole spectra of A x = w x and A x = w B x are offloaded";
  if (!is_needed && request->a.is_empty()) return kTooSmall;
  try {
    return immortal<Offloads>().run(call, is_needed, [&](dense::Offload& offload) {
      eigen::solve(offload.stream(), *request);
      complete(call);
      expect_transpositions(request->a.rows, 2);  // of the result, and of the next call's matrix
    });
  } catch (const eigen::BadPivot& bad) {
    if (is_needed) answer(call, bad.order + (request->b ? request->a.rows : 0));
    return is_needed ? "" : "the matrix is singular or not positive definite";
  } catch (const Error& error) {
    if (error.status() != Status::argument) throw;
    return "the matrix or its eigenvalues are not finite";
  }
}

void count(const FortranCall& call, Reason reason) noexcept try {
  if (!is_profiling()) return;
  double flops = 0;
  if (call.lapack == nullptr) {
    if (const auto request = blas_request(call)) flops = request->flops();
  } else if (is_workspace_query(call)) {
    return;
  } else if (const auto request = lapack_request(call)) {
    flops = flops_of(request->task, request->a.type, request->b.has_value(), request->a.rows);
  }
  count_host_call({.routine = name_of(call), .type = {&call.type, 1}, .reason = reason}, flops);
} catch (const std::exception&) {
  // Only the profile misses a call.
}

bool offload(const FortranCall* call, bool is_needed) noexcept {
  return as_guest([&] {
    const Span span(Activity::call, "preloaded BLAS");
    Reason reason = "it failed on the device";
    try {
      reason = call->lapack != nullptr ? offload_lapack(*call, is_needed) : offload_blas(*call, is_needed);
    } catch (const SpoiledResult& error) {
      // Neither BLAS nor LAPACK has a way to report this, and the program would go on with wrong numbers.
      report_error_once(formatted("{}: {}", name_of(*call), error.what()));
      std::abort();
    } catch (const std::exception&) {
      warn_once(formatted("the host's BLAS takes over a call of {}: {}", name_of(*call), current_error().what()));
    }
    if (!reason.empty()) count(*call, reason);
    return reason.empty();
  });
}

void count_unoffered(const FortranCall* call, bool is_small) noexcept {
  as_guest([&] { count(*call, is_small ? kTooSmall : "the width of the library's integers is not known"); });
}

Threshold threshold(const FortranCall* call) noexcept {
  return as_guest([&] {
    try {
      return settings().blas_min ? *settings().blas_min : -lowest_order(crossover_of(*call));
    } catch (const std::exception&) {
      return -dense::kSmallestCrossover;
    }
  });
}

}  // namespace
}  // namespace xs::compat::blas

extern "C" const BlasBackend xstream_blas_backend_3 = {xs::compat::blas::threshold, xs::compat::blas::offload,
                                                       xs::compat::blas::count_unoffered,
                                                       xs::compat::blas::copy_strided};
