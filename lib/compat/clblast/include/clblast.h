// CLBlast's C++ interface for the routines that libxstream has, on the caller's own queue and buffers. The templates
// exist for float, double and their std::complex. Offsets, leading dimensions and increments count elements.
#ifndef LIBXSTREAM_CLBLAST_H
#define LIBXSTREAM_CLBLAST_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/opencl.h>

#include <complex>
#include <cstdlib>

namespace clblast {

enum class StatusCode {
  kSuccess = 0,
  kOpenCLCompilerNotAvailable = -3,
  kTempBufferAllocFailure = -4,
  kOpenCLOutOfResources = -5,
  kOpenCLOutOfHostMemory = -6,
  kOpenCLBuildProgramFailure = -11,
  kInvalidValue = -30,
  kInvalidCommandQueue = -36,
  kInvalidMemObject = -38,
  kInvalidBinary = -42,
  kInvalidBuildOptions = -43,
  kInvalidProgram = -44,
  kInvalidProgramExecutable = -45,
  kInvalidKernelName = -46,
  kInvalidKernelDefinition = -47,
  kInvalidKernel = -48,
  kInvalidArgIndex = -49,
  kInvalidArgValue = -50,
  kInvalidArgSize = -51,
  kInvalidKernelArgs = -52,
  kInvalidLocalNumDimensions = -53,
  kInvalidLocalThreadsTotal = -54,
  kInvalidLocalThreadsDim = -55,
  kInvalidGlobalOffset = -56,
  kInvalidEventWaitList = -57,
  kInvalidEvent = -58,
  kInvalidOperation = -59,
  kInvalidBufferSize = -61,
  kInvalidGlobalWorkSize = -63,
  kNotImplemented = -1024,
  kInvalidMatrixA = -1022,
  kInvalidMatrixB = -1021,
  kInvalidMatrixC = -1020,
  kInvalidVectorX = -1019,
  kInvalidVectorY = -1018,
  kInvalidDimension = -1017,
  kInvalidLeadDimA = -1016,
  kInvalidLeadDimB = -1015,
  kInvalidLeadDimC = -1014,
  kInvalidIncrementX = -1013,
  kInvalidIncrementY = -1012,
  kInsufficientMemoryA = -1011,
  kInsufficientMemoryB = -1010,
  kInsufficientMemoryC = -1009,
  kInsufficientMemoryX = -1008,
  kInsufficientMemoryY = -1007,
  kInsufficientMemoryTemp = -2050,
  kInvalidBatchCount = -2049,
  kInvalidOverrideKernel = -2048,
  kMissingOverrideParameter = -2047,
  kInvalidLocalMemUsage = -2046,
  kNoHalfPrecision = -2045,
  kNoDoublePrecision = -2044,
  kInvalidVectorScalar = -2043,
  kInsufficientMemoryScalar = -2042,
  kDatabaseError = -2041,
  kUnknownError = -2040,
  kUnexpectedError = -2039,
};

enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };

template <typename T>
StatusCode Axpy(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Gemv(Layout layout, Transpose transpose, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event = nullptr);

// `temp_buffer` is ignored.
template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n, size_t k, T alpha,
                cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr,
                cl_mem temp_buffer = nullptr);

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event = nullptr);

// T is the real type; the arrays are complex.
template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event = nullptr);

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                 size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c,
                 size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);

// T is the complex type, and U its real type.
template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                 size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, U beta, cl_mem c,
                 size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal, size_t m, size_t n,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal, size_t m, size_t n,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                cl_command_queue* queue, cl_event* event = nullptr);

// Lets go of all queues and contexts, with the programs and scratch memory in them.
StatusCode ClearCache();

}  // namespace clblast

#endif
