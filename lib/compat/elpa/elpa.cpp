#include "api/blas.hpp"
#include "api/handles.hpp"
#include "api/status.hpp"
#include "gpu_vendor_agnostic_layer.h"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/staged_copy.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/runtime.hpp"

namespace {

using xs::ElementType;
using xs::fail;
using xs::memory;
using xs::Status;
using xs::api::output;

enum Direction { kToDevice = 1, kToHost = 2, kOnDevice = 3 };

template <class Body>
int succeeds(const char* function, const Body& body) noexcept {
  return xs::api::reported(function, body) == LIBXSTREAM_SUCCESS ? 1 : 0;
}

void copy_with_host(void* host, const xs::BufferView& view, std::size_t bytes, bool is_upload) {
  // The least for which a staged copy has two threads with two full chunks each.
  constexpr std::size_t kWorthThreads = std::size_t{8} << 20U;
  xs::Stream& stream = *view.device->default_stream();
  const bool is_pinned = memory().pinned_for(host, bytes, is_upload ? "the source" : "the destination") != nullptr;
  if (is_pinned || bytes < kWorthThreads) {
    is_upload ? upload(stream, host, view, bytes) : download(stream, view, host, bytes);
    if (is_pinned) stream.synchronize();
    return;
  }
  const auto range = xs::StagedRange::contiguous(host, view, bytes);
  is_upload ? staged_upload(stream, range) : staged_download(stream, {range});
}

void gemm(const char* function, ElementType type, char trans_a, char trans_b,
          const std::array<xs::blas::Index, 3>& extents, const void* alpha, const void* beta,
          const std::array<const void*, 3>& operands, const std::array<xs::blas::Index, 3>& strides) {
  succeeds(function, [&] {
    const auto on_a = xs::blas::operation_of(trans_a), on_b = xs::blas::operation_of(trans_b);
    if (!on_a || !on_b) fail(Status::argument, "the transpose of {} is none of N, T and C", on_a ? 'B' : 'A');
    xs::blas::Arguments arguments{.type = type,
                                  .on_a = *on_a,
                                  .on_b = *on_b,
                                  .m = extents[0],
                                  .n = extents[1],
                                  .k = extents[2],
                                  .strides = strides};
    arguments.read_scalars(alpha, beta);
    // ELPA's loops end with a call that has k = 0 and arbitrary leading dimensions.
    if (arguments.k == 0) arguments.strides = {arguments.m, arguments.n, strides[2]};
    try {
      xs::api::run_blas(arguments, operands, nullptr);
    } catch (const std::exception&) {
      // This function returns no status, so the caller would use a wrong C. Make its next call fail.
      const xs::Error error = xs::current_error();
      if (error.status() != Status::argument)
        memory().view(operands[2], 0, "C").device->default_stream()->health()->lose_work(error.what());
      throw;
    }
  });
}

}  // namespace

void set_gpu_parameters(int* host_to_device, int* device_to_host) {
  if (host_to_device != nullptr) *host_to_device = kToDevice;
  if (device_to_host != nullptr) *device_to_host = kToHost;
}

int gpuGetDeviceCount(int* count) {
  return succeeds(__func__, [&] {
    output(count, "count") = xs::runtime().device_count();
    xs::runtime().require_device();
  });
}

int gpuSetDevice(int device) {
  return succeeds(__func__, [&] { xs::runtime().set_active_device(xs::runtime().id_meant_by(device)); });
}

int gpuDeviceSynchronize(void) {
  return succeeds(__func__, [] { xs::runtime().active_device().synchronize(); });
}

int syclGetCpuCount(int /*unused*/) { return 1; }

int gpuMalloc(intptr_t* address, size_t bytes) {
  return succeeds(__func__, [&] {
    output(address, "the address") = 0;
    xs::warn_if_on_unasked_cpu("ELPA's GPU layer runs");
    *address =
        reinterpret_cast<intptr_t>(memory().allocate(xs::runtime().active_device(), bytes, xs::Placement::device));
  });
}

int gpuFree(intptr_t* memory) {
  return succeeds(__func__, [&] { xs::memory().free(memory, xs::Placement::device); });
}

int gpuMemcpy(intptr_t* destination, intptr_t* source, size_t bytes, int direction) {
  return succeeds(__func__, [&] {
    if (direction < kToDevice || direction > kOnDevice)
      fail(Status::argument, "{} is no direction; set_gpu_parameters gives them", direction);
    if (bytes == 0) return;
    if (direction == kToDevice)
      return copy_with_host(source, memory().view(destination, bytes, "the destination"), bytes, true);
    const xs::BufferView from = memory().view(source, bytes, "the source");
    if (direction == kToHost) return copy_with_host(destination, from, bytes, false);
    copy(*from.device->default_stream(), from, memory().view(destination, bytes, "the destination"), bytes);
  });
}

int gpuMemset(intptr_t* memory, int value, size_t bytes) {
  return succeeds(__func__, [&] {
    if (bytes == 0) return;
    const xs::BufferView view = xs::memory().view(memory, bytes, "the memory");
    fill(*view.device->default_stream(), view, bytes, static_cast<unsigned char>(value));
  });
}

void gpublasSgemm(intptr_t* /*handle*/, char trans_a, char trans_b, int m, int n, int k, float alpha, const float* a,
                  int lda, const float* b, int ldb, float beta, float* c, int ldc) {
  gemm(__func__, ElementType::real4, trans_a, trans_b, {m, n, k}, &alpha, &beta, {a, b, c}, {lda, ldb, ldc});
}

void gpublasDgemm(intptr_t* /*handle*/, char trans_a, char trans_b, int m, int n, int k, double alpha, const double* a,
                  int lda, const double* b, int ldb, double beta, double* c, int ldc) {
  gemm(__func__, ElementType::real8, trans_a, trans_b, {m, n, k}, &alpha, &beta, {a, b, c}, {lda, ldb, ldc});
}

void gpublasCgemm(intptr_t* /*handle*/, char trans_a, char trans_b, int m, int n, int k, float _Complex alpha,
                  const float _Complex* a, int lda, const float _Complex* b, int ldb, float _Complex beta,
                  float _Complex* c, int ldc) {
  gemm(__func__, ElementType::complex4, trans_a, trans_b, {m, n, k}, &alpha, &beta, {a, b, c}, {lda, ldb, ldc});
}

void gpublasZgemm(intptr_t* /*handle*/, char trans_a, char trans_b, int m, int n, int k, double _Complex alpha,
                  const double _Complex* a, int lda, const double _Complex* b, int ldb, double _Complex beta,
                  double _Complex* c, int ldc) {
  gemm(__func__, ElementType::complex8, trans_a, trans_b, {m, n, k}, &alpha, &beta, {a, b, c}, {lda, ldb, ldc});
}
