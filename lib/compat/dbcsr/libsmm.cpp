// DBCSR's stacks. Their offsets count from one, and B is transposed where k and n are at most max_kernel_dim.

#include "api/handles.hpp"
#include "api/stacks.hpp"
#include "api/status.hpp"
#include "compat/dbcsr/translation.hpp"
#include "libxstream_dbcsr.h"
#include "runtime/memory/memory.hpp"
#include "runtime/settings.hpp"
#include "smm/multiply.hpp"
#include "smm/norms.hpp"

using xs::memory;
using xs::api::element_type;
using xs::api::reported;
using xs::dbcsr::as_stream;

namespace {

// The cause is this thread's last error.
void count_declined(int datatype, const xs::smm::Shape& shape, bool is_uniform, int size) {
  xs::as_guest([&] {
    try {
      const xs::ElementType type = element_type(datatype);
      const double flops = is_uniform ? flops_per_multiply_add(type) * size * shape.m * shape.n * shape.k : 0;
      const std::string_view error = libxstream_last_error();
      xs::count_host_call({.routine = "smm",
                           .type = name_of(type),
                           .shape = is_uniform ? describe(shape) : "mixed",
                           .reason = error.substr(error.find(' ') + 1)},
                          flops);
    } catch (const std::exception&) {
      xs::count_host_call({.routine = "smm", .reason = libxstream_last_error()});
    }
  });
}

}  // namespace

int libsmm_acc_init(void) { return c_dbcsr_acc_init(); }

int libsmm_acc_finalize(void) { return c_dbcsr_acc_finalize(); }

c_dbcsr_acc_bool_t libsmm_acc_is_thread_safe(void) {
  bool has_openmp = true;
  reported(__func__, [&] { has_openmp = xs::settings().dbcsr_has_openmp; });
  return has_openmp ? 1 : 0;
}

// This succeeds even for a type that the device cannot multiply, since it needs no arithmetic. That does no harm when
// DBCSR then multiplies on the host, where it reads its own copy of B.
int libsmm_acc_transpose(const int* dev_trs_stack, int offset, int stack_size, void* dev_data,
                         libsmm_acc_data_t datatype, int m, int n, int max_kernel_dim, void* stream) {
  return reported(__func__, [&] {
    if (!xs::smm::is_b_transposed(n, m, max_kernel_dim)) return;
    xs::api::transpose_blocks(element_type(datatype), m, n, dev_trs_stack, offset, stack_size, dev_data,
                              as_stream(stream));
  });
}

int libsmm_acc_process(const int* host_param_stack, const int* dev_param_stack, int stack_size,
                       libsmm_acc_data_t datatype, const void* dev_a_data, const void* dev_b_data, void* dev_c_data,
                       int m_max, int n_max, int k_max, int max_kernel_dim, c_dbcsr_acc_bool_t def_mnk,
                       void* stack_stream, void* /*c_stream*/) {
  const int status = reported(__func__, [&] {
    const xs::api::OperandPointers operands{dev_a_data, dev_b_data, dev_c_data};
    if (def_mnk != 0) {
      const xs::smm::Problem problem{element_type(datatype),
                                     xs::smm::StackKind::uniform,
                                     {m_max, n_max, k_max},
                                     xs::smm::is_b_transposed(n_max, k_max, max_kernel_dim)};
      xs::api::multiply_stack(problem, dev_param_stack, stack_size, 1, operands, as_stream(stack_stream));
    } else {
      const xs::smm::MixedStack stack{
          .entries = host_param_stack, .size = stack_size, .stride = 7, .base = 1, .transposed_up_to = max_kernel_dim};
      xs::api::multiply_mixed_stack(element_type(datatype), stack, operands, as_stream(stack_stream));
    }
  });
  // After a negative result, DBCSR repeats the stack on the host, which is right only if C is untouched. So lost work
  // returns 0 here, and fails the stream's next call.
  if (status == LIBXSTREAM_SUCCESS || status == LIBXSTREAM_ERROR_LOST_WORK) return 0;
  count_declined(datatype, {m_max, n_max, k_max}, def_mnk != 0, stack_size);
  return status;
}

int c_calculate_norms(const double* mat, int nblks, const int* offsets, const int* nelems, float* norms,
                      void* stream_ptr) {
  const int status = reported(__func__, [&] {
    if (nblks == 0) return;
    const xs::BufferView data = memory().view(mat, 0, "the matrix");
    const auto stream = xs::api::stream_of(as_stream(stream_ptr), data.device);
    xs::smm::squared_norms(
        *stream, stream->device().state<xs::Selector<xs::smm::Norms>>(), nblks,
        {data, memory().view(offsets, 0, "the list of offsets"), memory().view(nelems, 0, "the list of lengths"),
         memory().view(norms, 0, "the list of norms")});
  });
  return status == LIBXSTREAM_SUCCESS ? 0 : -1;  // DBCSR takes any other value for success
}
