#include "compat/clblast/translation.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <limits>

#include "compat/clblast/queues.hpp"
#include "dense/dense.hpp"
#include "runtime/error.hpp"
#include "support/guest.hpp"
#include "support/log.hpp"

namespace xs::compat::clblast {
namespace {

using ::clblast::StatusCode;

struct OperandCodes {
  StatusCode stride, buffer, size;
};

OperandCodes codes_for(char name) {
  using enum StatusCode;
  if (name == 'A') return {kInvalidLeadDimA, kInvalidMatrixA, kInsufficientMemoryA};
  if (name == 'B') return {kInvalidLeadDimB, kInvalidMatrixB, kInsufficientMemoryB};
  if (name == 'C') return {kInvalidLeadDimC, kInvalidMatrixC, kInsufficientMemoryC};
  if (name == 'x') return {kInvalidIncrementX, kInvalidVectorX, kInsufficientMemoryX};
  return {kInvalidIncrementY, kInvalidVectorY, kInsufficientMemoryY};
}

// Clamps. A value that large fails the check against the buffer's size either way.
blas::Index as_index(std::size_t value) {
  return static_cast<blas::Index>(std::min<std::size_t>(value, std::numeric_limits<blas::Index>::max()));
}

StatusCode locate(Device& device, ElementType type, const Operand& operand, const blas::Storage& storage,
                  BufferView& place) {
  const OperandCodes codes = codes_for(storage.name);
  if (!storage.has_valid_stride()) return codes.stride;
  std::size_t size = 0;
  cl_context context = nullptr;
  if (operand.buffer == nullptr ||
      clGetMemObjectInfo(operand.buffer, CL_MEM_SIZE, sizeof size, &size, nullptr) != CL_SUCCESS ||
      clGetMemObjectInfo(operand.buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr) != CL_SUCCESS) {
    return codes.buffer;
  }
  if (operand.offset > size / size_of(type) || storage.bytes(type) > size - operand.offset * size_of(type))
    return codes.size;
  if (context != device.context()()) return StatusCode::kInvalidMemObject;
  place = BufferView{&device, operand.buffer, 0, size}.advanced(operand.offset * size_of(type));
  return StatusCode::kSuccess;
}

// The checks come in CLBlast's order.
StatusCode run_on(Stream& stream, const Request& request, cl_event* event) {
  Device& device = stream.device();
  if (!unsupported_type_reason(device.info(), request.type).empty()) return StatusCode::kNoDoublePrecision;
  if (std::count(request.extents.begin(), request.extents.end(), 0) > 0) return StatusCode::kInvalidDimension;
  const auto& [a, b, c] = request.operands;
  blas::Arguments arguments =
      arguments_for(request.routine, request.type, request.flags,
                    {as_index(request.extents[0]), as_index(request.extents[1]), as_index(request.extents[2])},
                    {as_index(a.stride), as_index(b.stride), as_index(c.stride)});
  arguments.read_scalars(request.alpha, request.beta);
  const std::array<blas::Storage, 3> storage = storage_of(arguments);
  std::array<BufferView, 3> places{};
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (storage.at(index).name == 0) continue;
    const StatusCode status =
        locate(device, request.type, request.operands.at(index), storage.at(index), places.at(index));
    if (status != StatusCode::kSuccess) return status;
  }
  // The caller owns the queue and decides whether to go on after a failure, so an earlier one is forgotten.
  stream.health()->restore();
  dense::run(stream, normal_form(arguments, places), event);
  return StatusCode::kSuccess;
}

// Inside a catch block. As in CLBlast, a bad argument prints nothing.
StatusCode status_of_failure() {
  const Error error = current_error();
  if (error.status() == Status::argument) return StatusCode::kInvalidValue;
  report_error_once(error.what());
  try {
    throw;
  } catch (const cl::Error& from_driver) {
    return static_cast<StatusCode>(from_driver.err());
  } catch (const std::bad_alloc&) {
    return StatusCode::kOpenCLOutOfHostMemory;
  } catch (const std::exception&) {
    if (error.status() == Status::out_of_memory) return StatusCode::kTempBufferAllocFailure;
    if (error.status() == Status::build) return StatusCode::kOpenCLBuildProgramFailure;
    return error.status() == Status::unsupported ? StatusCode::kNotImplemented : StatusCode::kUnknownError;
  }
}

template <class Body>
StatusCode translated(const Body& body) noexcept {
  return as_guest([&] {
    const Span span(Activity::call, "CLBlast");
    try {
      try {
        return body();
      } catch (const std::exception&) {
        return status_of_failure();
      }
    } catch (const std::exception&) {
      return StatusCode::kOpenCLOutOfHostMemory;
    }
  });
}

}  // namespace

StatusCode run(const Request& request, cl_command_queue* queue, cl_event* event) noexcept {
  if (queue == nullptr || *queue == nullptr) return StatusCode::kInvalidCommandQueue;
  return translated([&] { return run_on(*borrow(*queue), request, event); });
}

StatusCode clear_cache() noexcept {
  return translated([] {
    return_all_queues();
    // When we are preloaded, CLBlast still serves its other routines, and has caches of its own.
    const auto next = reinterpret_cast<StatusCode (*)()>(::dlsym(RTLD_NEXT, "_ZN7clblast10ClearCacheEv"));
    return next != nullptr ? next() : StatusCode::kSuccess;
  });
}

}  // namespace xs::compat::clblast
