/* The GPU layer that ELPA's C programs call, on libxstream. A function that returns int gives 1 for success and 0 for
 * failure, whose cause it prints. All work runs in order on the device's default stream. */
#ifndef LIBXSTREAM_GPU_VENDOR_AGNOSTIC_LAYER_H
#define LIBXSTREAM_GPU_VENDOR_AGNOSTIC_LAYER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Hands out the directions of gpuMemcpy: 1 and 2. From device to device is 3. */
void set_gpu_parameters(int* host_to_device, int* device_to_host);

/* Fails, with a count of 0, where there is no device. */
int gpuGetDeviceCount(int* count);
int gpuSetDevice(int device);
int gpuDeviceSynchronize(void);
/* Does nothing. */
int syclGetCpuCount(int unused);

/* Stores the device address in *address. It allows arithmetic. */
int gpuMalloc(intptr_t* address, size_t bytes);
/* These three take the addresses themselves, cast. A copy is done with the host's array when it returns. */
int gpuFree(intptr_t* memory);
int gpuMemcpy(intptr_t* destination, intptr_t* source, size_t bytes, int direction);
int gpuMemset(intptr_t* memory, int value, size_t bytes);

/* Column-major, on device addresses. `handle` is ignored. */
void gpublasSgemm(intptr_t* handle, char trans_a, char trans_b, int m, int n, int k, float alpha, const float* a,
                  int lda, const float* b, int ldb, float beta, float* c, int ldc);
void gpublasDgemm(intptr_t* handle, char trans_a, char trans_b, int m, int n, int k, double alpha, const double* a,
                  int lda, const double* b, int ldb, double beta, double* c, int ldc);
__extension__ void gpublasCgemm(intptr_t* handle, char trans_a, char trans_b, int m, int n, int k, float _Complex alpha,
                                const float _Complex* a, int lda, const float _Complex* b, int ldb, float _Complex beta,
                                float _Complex* c, int ldc);
__extension__ void gpublasZgemm(intptr_t* handle, char trans_a, char trans_b, int m, int n, int k,
                                double _Complex alpha, const double _Complex* a, int lda, const double _Complex* b,
                                int ldb, double _Complex beta, double _Complex* c, int ldc);

#ifdef __cplusplus
}
#endif

#endif
