// NVIDIA's runtime and cuBLAS as peers.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "bench/peer_library.hpp"

namespace xs::bench {

class Cuda {
 public:
  // Null where there is no CUDA runtime, cuBLAS or device.
  static const Cuda* get() {
    static const Cuda cuda;
    return cuda.handle != nullptr ? &cuda : nullptr;
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const {
    void* memory = nullptr;
    runtime.call("cudaMalloc", &memory, bytes);
    return {memory, [this](void* freed) { runtime.status_of("cudaFree", freed); }};
  }
  // In either direction.
  void copy(void* to, const void* from, std::size_t bytes) const {
    runtime.call("cudaMemcpy", to, from, bytes, kAnyDirection);
  }
  void synchronize() const { runtime.call("cudaDeviceSynchronize"); }

  // `letter` is S, D, C or Z, and an operation 0, 1 or 2 for N, T or C. The arithmetic is native: no TF32, no
  // emulation.
  void gemm(char letter, int on_a, int on_b, int m, int n, int k, const void* alpha, const void* a, int lda,
            const void* b, int ldb, const void* beta, void* c, int ldc) const {
    blas.call(std::string("cublas") + letter + "gemm_v2", handle, on_a, on_b, m, n, k, alpha, a, lda, b, ldb, beta, c,
              ldc);
  }

  PeerLibrary runtime{"libcudart.so", "libcudart.so.13", "libcudart.so.12"};
  PeerLibrary blas{"libcublas.so", "libcublas.so.13", "libcublas.so.12"};
  void* handle = nullptr;

 private:
  static constexpr int kAnyDirection = 4;

  Cuda() {
    int count = 0;
    if (runtime.status_of("cudaGetDeviceCount", &count) != 0 || count == 0 ||
        blas.status_of("cublasCreate_v2", &handle) != 0)
      handle = nullptr;
  }
};

}  // namespace xs::bench
