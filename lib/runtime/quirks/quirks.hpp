// Which workarounds a device's driver needs. Each says when it can go. Those in driver_calls.hpp and pocl_cache.hpp
// apply before any device is known.
//
// These hold on every device, since they cost nothing:
//
//   Where                          For                                        Can go when
//   memory/buffer_pool.cpp         PoCL aborts if it cannot allocate          it returns an error under `ulimit -v`
//   kernels/gspar/blocks.cl        PoCL 7.1 skips a kernel                    blocks_check.cl passes without it
//   kernels/blas/scalars.cl        Intel's CPU compiler drops a term          scripts/test-intel passes without it
//   kernels/blas/triangular.cl,    PoCL cannot unroll a loop with built-in    it prints no warning for them
//   kernels/eigen/matrices.cl      functions
//   kernels/smm/tensor_tile.cl     ptxas drops a wait between mma             scripts/mma_waits.py passes without it
#pragma once

#include <cstddef>

namespace xs {

struct DeviceInfo;

struct Quirks {
  // See launch_serializer.hpp.
  bool serializes_launches = false;
  // PoCL 6 can abort in LLVM 18's instcombine when it optimises reduce_portable.cl around min, max or a user's
  // function. Needed while we support Debian 13, which ships PoCL 6.
  bool aborts_in_optimized_reductions = false;
  // See driver_lock.hpp.
  bool has_slow_lock = false;
  // NVIDIA's mapped buffers also take their size in device memory. Its driver pins the pages of a CL_MEM_USE_HOST_PTR
  // buffer at once, and takes none while the buffer is unused. Can go when a mapped buffer takes none either.
  bool pins_own_pages = false;
  // See address_probe.hpp, which tests it on the device first.
  bool launches_by_address = false;
  // With -cl-kernel-arg-info, NVIDIA's compiler writes invalid PTX for a kernel without parameters. Can go when the
  // oldest supported driver builds `kernel void f() {}` with that option.
  bool arg_info_needs_parameters = false;
  // CL_KERNEL_LOCAL_MEM_SIZE of a kernel without local variables. NVIDIA reports 1; can go when it reports 0.
  std::size_t local_memory_overhead = 0;
};

Quirks quirks_of(const DeviceInfo& device);

// The bytes that a kernel's local arrays may take. NVIDIA reports 48 KiB, but after CUDA 12.8 (driver 570) its
// assembler accepts all 227 KiB of sm_90. Can go when CL_DEVICE_LOCAL_MEM_SIZE says so.
std::size_t static_local_memory_of(const DeviceInfo& device);

// The -cl-std for cl_ext_float_atomics. That would be CL3.0, but Intel's compiler of 2022 then fails in its own headers
// for Ponte Vecchio. Can go with Debian 12, which ships that compiler.
const char* float_atomics_standard(const DeviceInfo& device);

}  // namespace xs
