// libaccel_xstream.so: libaccel's arguments in, its status convention out.
#include "compat/accel/backend.h"

#include <cctype>
#include <mutex>

#include "api/handles.hpp"
#include "api/status.hpp"
#include "blas/arguments.hpp"
#include "dense/offload.hpp"
#include "eigen/solver.hpp"
#include "runtime/runtime.hpp"
#include "support/immortal.hpp"

namespace xs::accel {
namespace {

using blas::HostMatrix;
using blas::Index;

struct Context {
  explicit Context(Device& device) : offload(device) {}

  std::mutex mutex;
  dense::Offload offload;
};

struct Contexts : api::HandleTable<ctx_opaque_, Context> {
  Contexts() : HandleTable("context") {}
};

template <class Body>
int status_of(const char* routine, const Body& body) noexcept {
  return api::reported(routine, body) == LIBXSTREAM_SUCCESS ? 0 : 1;
}

template <class Body>
int in_context(const char* routine, cuda_context_t handle, const Body& body) noexcept {
  return status_of(routine, [&] {
    const std::shared_ptr<Context> context = immortal<Contexts>().get(handle);
    const std::lock_guard lock(context->mutex);
    // Work that an earlier call lost was reported then, and nothing of it is needed now.
    context->offload.stream().reset();
    body(context->offload);
  });
}

ElementType type_of(std::size_t real_size) {
  return real_size == sizeof(double) ? ElementType::real8 : ElementType::real4;
}

blas::HostView view_of(const void* pointer, bool is_used, const char* name) {
  if (pointer == nullptr && is_used) fail(Status::argument, "{} is null", name);
  return {static_cast<std::byte*>(const_cast<void*>(pointer))};
}

blas::Operation operation_of(char flag, const char* name) {
  if (const auto operation = blas::operation_of(flag)) return *operation;
  const int code = static_cast<unsigned char>(flag);
  fail(Status::argument, "{} is {}, but must be N, T or C", name,
       std::isprint(code) != 0 ? formatted("'{}'", flag) : formatted("character {}", code));
}

blas::HostCall call_of(const accel_product& p) {
  const blas::Arguments arguments{.type = type_of(p.real_size),
                                  .on_a = operation_of(p.trans_a, "trans_a"),
                                  .on_b = operation_of(p.trans_b, "trans_b"),
                                  .m = p.m,
                                  .n = p.n,
                                  .k = p.k,
                                  .alpha = p.alpha,
                                  .beta = p.beta,
                                  .strides = {p.lda, p.ldb, p.ldc}};
  if (const std::string fault = validate(arguments); !fault.empty()) throw Error(Status::argument, fault);
  for (const blas::Storage& storage : storage_of(arguments)) {
    if (storage.bytes(arguments.type) == SIZE_MAX) fail(Status::argument, "{} is larger than any memory", storage.name);
  }
  const bool writes = p.m > 0 && p.n > 0, reads = writes && p.k > 0 && p.alpha != 0;
  return normal_form(arguments,
                     std::array{view_of(p.a, reads, "A"), view_of(p.b, reads, "B"), view_of(p.c, writes, "C")});
}

eigen::HostProblem problem_of(const accel_eigenproblem& p) {
  const ElementType type = type_of(p.real_size);
  const auto square = [&](void* pointer, Index leading, const char* name) {
    const bool is_used = eigen::checked_bytes(type, p.n, leading, name) > 0;
    return HostMatrix::column_major(view_of(pointer, is_used, name), type, p.n, p.n, leading);
  };
  return {square(p.a, p.lda, "A"), p.has_b != 0 ? std::optional(square(p.b, p.ldb, "B")) : std::nullopt,
          view_of(p.w, p.n > 0, "W")};
}

int open(const char* routine, cuda_context_t* context) noexcept {
  return status_of(routine, [&] {
    Device& device = runtime().active_device();
    warn_if_on_unasked_cpu("libaccel runs");
    *context = immortal<Contexts>().add(std::make_shared<Context>(device));
  });
}

int close(const char* routine, cuda_context_t context) noexcept {
  return status_of(routine, [&] { immortal<Contexts>().remove(context); });
}

int multiply(const char* routine, cuda_context_t context, const accel_product* product) noexcept {
  return in_context(routine, context, [&](dense::Offload& offload) { offload.run(call_of(*product)); });
}

int solve(const char* routine, cuda_context_t context, const accel_eigenproblem* problem) noexcept {
  return in_context(routine, context,
                    [&](dense::Offload& offload) { eigen::solve(offload.stream(), problem_of(*problem)); });
}

}  // namespace
}  // namespace xs::accel

extern "C" const accel_backend accel_backend_1 = {xs::accel::open, xs::accel::close, xs::accel::multiply,
                                                  xs::accel::solve};
