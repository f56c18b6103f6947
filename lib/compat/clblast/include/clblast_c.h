/* CLBlast's C interface for the routines that libxstream has. clblast.h describes it. */
#ifndef LIBXSTREAM_CLBLAST_C_H
#define LIBXSTREAM_CLBLAST_C_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/opencl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CLBlastStatusCode_ {
  CLBlastSuccess = 0,
  CLBlastOpenCLCompilerNotAvailable = -3,
  CLBlastTempBufferAllocFailure = -4,
  CLBlastOpenCLOutOfResources = -5,
  CLBlastOpenCLOutOfHostMemory = -6,
  CLBlastOpenCLBuildProgramFailure = -11,
  CLBlastInvalidValue = -30,
  CLBlastInvalidCommandQueue = -36,
  CLBlastInvalidMemObject = -38,
  CLBlastInvalidBinary = -42,
  CLBlastInvalidBuildOptions = -43,
  CLBlastInvalidProgram = -44,
  CLBlastInvalidProgramExecutable = -45,
  CLBlastInvalidKernelName = -46,
  CLBlastInvalidKernelDefinition = -47,
  CLBlastInvalidKernel = -48,
  CLBlastInvalidArgIndex = -49,
  CLBlastInvalidArgValue = -50,
  CLBlastInvalidArgSize = -51,
  CLBlastInvalidKernelArgs = -52,
  CLBlastInvalidLocalNumDimensions = -53,
  CLBlastInvalidLocalThreadsTotal = -54,
  CLBlastInvalidLocalThreadsDim = -55,
  CLBlastInvalidGlobalOffset = -56,
  CLBlastInvalidEventWaitList = -57,
  CLBlastInvalidEvent = -58,
  CLBlastInvalidOperation = -59,
  CLBlastInvalidBufferSize = -61,
  CLBlastInvalidGlobalWorkSize = -63,
  CLBlastNotImplemented = -1024,
  CLBlastInvalidMatrixA = -1022,
  CLBlastInvalidMatrixB = -1021,
  CLBlastInvalidMatrixC = -1020,
  CLBlastInvalidVectorX = -1019,
  CLBlastInvalidVectorY = -1018,
  CLBlastInvalidDimension = -1017,
  CLBlastInvalidLeadDimA = -1016,
  CLBlastInvalidLeadDimB = -1015,
  CLBlastInvalidLeadDimC = -1014,
  CLBlastInvalidIncrementX = -1013,
  CLBlastInvalidIncrementY = -1012,
  CLBlastInsufficientMemoryA = -1011,
  CLBlastInsufficientMemoryB = -1010,
  CLBlastInsufficientMemoryC = -1009,
  CLBlastInsufficientMemoryX = -1008,
  CLBlastInsufficientMemoryY = -1007,
  CLBlastInsufficientMemoryTemp = -2050,
  CLBlastInvalidBatchCount = -2049,
  CLBlastInvalidOverrideKernel = -2048,
  CLBlastMissingOverrideParameter = -2047,
  CLBlastInvalidLocalMemUsage = -2046,
  CLBlastNoHalfPrecision = -2045,
  CLBlastNoDoublePrecision = -2044,
  CLBlastInvalidVectorScalar = -2043,
  CLBlastInsufficientMemoryScalar = -2042,
  CLBlastDatabaseError = -2041,
  CLBlastUnknownError = -2040,
  CLBlastUnexpectedError = -2039
} CLBlastStatusCode;

typedef enum CLBlastLayout_ { CLBlastLayoutRowMajor = 101, CLBlastLayoutColMajor = 102 } CLBlastLayout;
typedef enum CLBlastTranspose_ {
  CLBlastTransposeNo = 111,
  CLBlastTransposeYes = 112,
  CLBlastTransposeConjugate = 113
} CLBlastTranspose;
typedef enum CLBlastTriangle_ { CLBlastTriangleUpper = 121, CLBlastTriangleLower = 122 } CLBlastTriangle;
typedef enum CLBlastDiagonal_ { CLBlastDiagonalNonUnit = 131, CLBlastDiagonalUnit = 132 } CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight = 142 } CLBlastSide;

CLBlastStatusCode CLBlastSaxpy(size_t n, float alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                               size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDaxpy(size_t n, double alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                               size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCaxpy(size_t n, cl_float2 alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                               size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZaxpy(size_t n, cl_double2 alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                               size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastSgemv(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, size_t n, float alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc,
                               float beta, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                               cl_event* event);
CLBlastStatusCode CLBlastDgemv(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, size_t n, double alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc,
                               double beta, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                               cl_event* event);
CLBlastStatusCode CLBlastCgemv(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, size_t n, cl_float2 alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc,
                               cl_float2 beta, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                               cl_event* event);
CLBlastStatusCode CLBlastZgemv(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, size_t n, cl_double2 alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc,
                               cl_double2 beta, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                               cl_event* event);

CLBlastStatusCode CLBlastSgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose,
                               size_t m, size_t n, size_t k, float alpha, cl_mem a, size_t a_offset, size_t a_ld,
                               cl_mem b, size_t b_offset, size_t b_ld, float beta, cl_mem c, size_t c_offset,
                               size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose,
                               size_t m, size_t n, size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_ld,
                               cl_mem b, size_t b_offset, size_t b_ld, double beta, cl_mem c, size_t c_offset,
                               size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose,
                               size_t m, size_t n, size_t k, cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld,
                               cl_mem b, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c, size_t c_offset,
                               size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose,
                               size_t m, size_t n, size_t k, cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld,
                               cl_mem b, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c, size_t c_offset,
                               size_t c_ld, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastSsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               float alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, float beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                               cl_event* event);
CLBlastStatusCode CLBlastDsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               double alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, double beta, cl_mem c, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_float2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_double2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastChemm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_float2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhemm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,
                               cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_double2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                               cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastSsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, float alpha, cl_mem a, size_t a_offset, size_t a_ld, float beta, cl_mem c,
                               size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_ld, double beta, cl_mem c,
                               size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_float2 beta,
                               cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_double2 beta,
                               cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastCherk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, float alpha, cl_mem a, size_t a_offset, size_t a_ld, float beta, cl_mem c,
                               size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZherk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                               size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_ld, double beta, cl_mem c,
                               size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastSsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, float alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, float beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, double beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastCher2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, float beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZher2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,
                                size_t k, cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                                size_t b_offset, size_t b_ld, double beta, cl_mem c, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastStrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n, float alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n, double alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n,
                               cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n,
                               cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastStrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n, float alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n, double alpha,
                               cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                               cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n,
                               cl_float2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,
                               CLBlastTranspose transpose, CLBlastDiagonal diagonal, size_t m, size_t n,
                               cl_double2 alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                               size_t b_ld, cl_command_queue* queue, cl_event* event);

CLBlastStatusCode CLBlastClearCache(void);

#ifdef __cplusplus
}
#endif

#endif
