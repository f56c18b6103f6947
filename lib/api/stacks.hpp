// Stacks on the caller's pointers and handles, for the native interface and the DBCSR adapter alike.
#pragma once

#include <cstddef>

#include "libxstream.h"
#include "smm/multiply_mixed.hpp"

namespace xs::api {

struct OperandPointers {
  const void* a;
  const void* b;
  void* c;
};

void multiply_stack(const smm::Problem& problem, const int* dev_stack, int size, int base,
                    const OperandPointers& operands, libxstream_stream_t* stream);
void multiply_mixed_stack(ElementType type, const smm::MixedStack& stack, const OperandPointers& operands,
                          libxstream_stream_t* stream);
// Takes the `count` offsets from dev_offsets[first] on.
void transpose_blocks(ElementType type, int m, int n, const int* dev_offsets, int first, int count, void* dev_data,
                      libxstream_stream_t* stream);

}  // namespace xs::api
