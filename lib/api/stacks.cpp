#include "api/stacks.hpp"

#include <climits>

#include "api/handles.hpp"
#include "api/status.hpp"
#include "libxstream_smm.h"
#include "runtime/memory/memory.hpp"
#include "runtime/scalar.hpp"
#include "smm/arguments.hpp"
#include "smm/multiply.hpp"
#include "smm/record.hpp"
#include "smm/transpose.hpp"

namespace xs::api {
namespace {

smm::Operands views_of(const OperandPointers& operands) {
  return {memory().view(operands.a, 0, "A"), memory().view(operands.b, 0, "B"), memory().view(operands.c, 0, "C")};
}

bool is_transposed(int layout) {
  if (layout != LIBXSTREAM_B_PLAIN && layout != LIBXSTREAM_B_TRANSPOSED)
    fail(Status::argument, "{} is no layout of B", layout);
  return layout == LIBXSTREAM_B_TRANSPOSED;
}

smm::MixedStack mixed_stack(int layout, const libxstream_smm_product_t* products, int size) {
  static_assert(sizeof *products == smm::kMixedEntryLength * sizeof(int));
  return {.entries = reinterpret_cast<const int*>(products),
          .size = size,
          .transposed_up_to = is_transposed(layout) ? INT_MAX : 0};
}

}  // namespace

void multiply_stack(const smm::Problem& problem, const int* dev_stack, int size, int base,
                    const OperandPointers& operands, libxstream_stream_t* stream) {
  if (!smm::has_work(problem.shape, size)) return;
  const smm::Operands views = views_of(operands);
  const smm::DeviceStack stack{memory().view(dev_stack, 0, "the stack"), size, base};
  const auto queue = stream_of(stream, views.c.device);
  smm::multiply(*queue, problem, stack, views);
  smm::record(*queue, problem, stack);
}

void multiply_mixed_stack(ElementType type, const smm::MixedStack& stack, const OperandPointers& operands,
                          libxstream_stream_t* stream) {
  if (!smm::has_products(stack)) return;
  const smm::Operands views = views_of(operands);
  const auto queue = stream_of(stream, views.c.device);
  smm::multiply_mixed(*queue, type, stack, views);
  smm::record(*queue, type, stack);
}

void transpose_blocks(ElementType type, int m, int n, const int* dev_offsets, int first, int count, void* dev_data,
                      libxstream_stream_t* stream) {
  if (!smm::has_work({m, n, 1}, count)) return;
  if (first < 0) fail(Status::argument, "the first entry is negative: {}", first);
  const std::size_t skipped = static_cast<std::size_t>(first) * sizeof(int);
  const BufferView offsets = memory().view(dev_offsets, skipped, "the list of offsets").advanced(skipped);
  const BufferView data = memory().view(dev_data, 0, "the data");
  const auto queue = stream_of(stream, data.device);
  smm::transpose(*queue, type, m, n, offsets, count, data);
}

}  // namespace xs::api

using xs::api::element_type;
using xs::api::guarded;

int libxstream_smm_multiply(libxstream_type_t type, int m, int n, int k, libxstream_smm_layout_t layout,
                            const int* dev_stack, int stack_size, const void* dev_a, const void* dev_b, void* dev_c,
                            libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    const xs::smm::Problem problem{
        element_type(type), xs::smm::StackKind::uniform, {m, n, k}, xs::api::is_transposed(layout)};
    xs::api::multiply_stack(problem, dev_stack, stack_size, 0, {dev_a, dev_b, dev_c}, stream);
  });
}

int libxstream_smm_multiply_mixed(libxstream_type_t type, libxstream_smm_layout_t layout,
                                  const libxstream_smm_product_t* products, int stack_size, const void* dev_a,
                                  const void* dev_b, void* dev_c, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    const xs::smm::MixedStack stack = xs::api::mixed_stack(layout, products, stack_size);
    xs::api::multiply_mixed_stack(element_type(type), stack, {dev_a, dev_b, dev_c}, stream);
  });
}

int libxstream_smm_multiply_products(libxstream_type_t type, libxstream_smm_layout_t layout, const void* alpha,
                                     const libxstream_smm_product_t* products,
                                     const libxstream_smm_product_t* dev_products, int stack_size, const void* dev_a,
                                     const void* dev_b, void* dev_c, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    xs::smm::MixedStack stack = xs::api::mixed_stack(layout, products, stack_size);
    stack.alpha = xs::read_scalar(element_type(type), alpha, "alpha");
    if (dev_products != nullptr && stack_size > 0) stack.on_device = xs::memory().view(dev_products, 0, "the stack");
    xs::api::multiply_mixed_stack(element_type(type), stack, {dev_a, dev_b, dev_c}, stream);
  });
}

int libxstream_smm_transpose(libxstream_type_t type, int m, int n, const int* dev_offsets, int count, void* dev_data,
                             libxstream_stream_t* stream) {
  return guarded(__func__,
                 [&] { xs::api::transpose_blocks(element_type(type), m, n, dev_offsets, 0, count, dev_data, stream); });
}
