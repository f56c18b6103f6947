// The dense routines in native arithmetic. The views have been checked against their allocations.
#pragma once

#include <cstddef>

#include "blas/call.hpp"
#include "blas/gemm.hpp"
#include "runtime/device/device_info.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/stream/stream.hpp"
#include "select/parameters.hpp"

namespace xs::blas {

struct Kernels;

// Enqueues the call without waiting for the stream. A refusal changes nothing. `done`, unless null, receives an event
// that covers all of the work.
void run(Stream& stream, const Call& call, cl_event* done = nullptr);

// The same with other kernels than the device's own choice.
void run(Stream& stream, Kernels& kernels, const Call& call, cl_event* done = nullptr);

// The GEMM kernels that the call gets, or if it needs none, the others. Nothing is enqueued.
std::vector<Choice> choices_for(Stream& stream, Kernels& kernels, const Call& call);

// The call's row in the usage profile; null if it is not to be counted.
Usage* usage_of(const DeviceInfo& device, const Call& call, std::string_view variant,
                const std::optional<Gemm::Problem>& product = {});

inline void gemm(Stream& stream, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  run(stream, {Routine::gemm, alpha, a, b, beta, c});
}

}  // namespace xs::blas
