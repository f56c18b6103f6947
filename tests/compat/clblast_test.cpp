#include "clblast.h"

#include <cstring>
#include <future>
#include <thread>

#include "clblast_c.h"
#include "libxstream_ozaki.h"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using clblast::StatusCode;
using Complex = std::complex<double>;

// A program with a context of its own.
struct Caller {
  explicit Caller(cl_command_queue_properties properties = 0) : queue(context, handle, properties) {}

  [[nodiscard]] cl::Buffer buffer(Bytes bytes) const {
    return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data()};
  }
  // Through a queue of its own, so that only the event can have ordered it.
  [[nodiscard]] Bytes read(const cl::Buffer& buffer) const {
    Bytes bytes(buffer.getInfo<CL_MEM_SIZE>());
    cl::CommandQueue(context, handle).enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    return bytes;
  }

  cl::Device handle = runtime().inventory().devices[runtime().active_index()].handle;
  cl::Context context{handle};
  cl::CommandQueue queue;
};

#define ARGUMENTS_OF(given, Prefix)                                                                                    \
  const Arguments& g = (given).arguments;                                                                              \
  const auto layout = Prefix##Layout((given).flags().layout);                                                          \
  const auto side = Prefix##Side((given).flags().side);                                                                \
  const auto triangle = Prefix##Triangle((given).flags().triangle);                                                    \
  const auto trans = Prefix##Transpose((given).flags().trans_a), trans_b = Prefix##Transpose((given).flags().trans_b); \
  const auto diagonal = Prefix##Diagonal((given).flags().diagonal);                                                    \
  const std::size_t m = g.m, n = g.n, k = g.k, at = (given).offset, lda = g.strides[0], ldb = g.strides[1],            \
                    ldc = g.strides[2]

int call_cpp(const BlasCase& given, cl_mem a, cl_mem b, cl_mem c, cl_command_queue* queue, cl_event* event) {
  using namespace clblast;
  ARGUMENTS_OF(given, );
  const Complex alpha = g.alpha, beta = g.beta;
  switch (g.routine) {
    case Routine::axpy:
      return int(Axpy(n, alpha, a, at, lda, c, at, ldc, queue, event));
    case Routine::gemv:
      return int(Gemv(layout, trans, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event));
    case Routine::gemm:
      return int(Gemm(layout, trans, trans_b, m, n, k, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event));
    case Routine::symm:
      return int(Symm(layout, side, triangle, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event));
    case Routine::hemm:
      return int(Hemm(layout, side, triangle, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event));
    case Routine::syrk:
      return int(Syrk(layout, triangle, trans, n, k, alpha, a, at, lda, beta, c, at, ldc, queue, event));
    case Routine::herk:
      return int(Herk(layout, triangle, trans, n, k, alpha.real(), a, at, lda, beta.real(), c, at, ldc, queue, event));
    case Routine::syr2k:
      return int(Syr2k(layout, triangle, trans, n, k, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event));
    case Routine::her2k:
      return int(
          Her2k(layout, triangle, trans, n, k, alpha, a, at, lda, b, at, ldb, beta.real(), c, at, ldc, queue, event));
    case Routine::trmm:
      return int(Trmm(layout, side, triangle, trans, diagonal, m, n, alpha, a, at, lda, c, at, ldc, queue, event));
    default:
      return int(Trsm(layout, side, triangle, trans, diagonal, m, n, alpha, a, at, lda, c, at, ldc, queue, event));
  }
}

int call_c(const BlasCase& given, cl_mem a, cl_mem b, cl_mem c, cl_command_queue* queue, cl_event* event) {
  ARGUMENTS_OF(given, CLBlast);
  const cl_double2 alpha{{g.alpha.real(), g.alpha.imag()}}, beta{{g.beta.real(), g.beta.imag()}};
  switch (g.routine) {
    case Routine::axpy:
      return CLBlastZaxpy(n, alpha, a, at, lda, c, at, ldc, queue, event);
    case Routine::gemv:
      return CLBlastZgemv(layout, trans, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event);
    case Routine::gemm:
      return CLBlastZgemm(layout, trans, trans_b, m, n, k, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue,
                          event);
    case Routine::symm:
      return CLBlastZsymm(layout, side, triangle, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event);
    case Routine::hemm:
      return CLBlastZhemm(layout, side, triangle, m, n, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue, event);
    case Routine::syrk:
      return CLBlastZsyrk(layout, triangle, trans, n, k, alpha, a, at, lda, beta, c, at, ldc, queue, event);
    case Routine::herk:
      return CLBlastZherk(layout, triangle, trans, n, k, alpha.s[0], a, at, lda, beta.s[0], c, at, ldc, queue, event);
    case Routine::syr2k:
      return CLBlastZsyr2k(layout, triangle, trans, n, k, alpha, a, at, lda, b, at, ldb, beta, c, at, ldc, queue,
                           event);
    case Routine::her2k:
      return CLBlastZher2k(layout, triangle, trans, n, k, alpha, a, at, lda, b, at, ldb, beta.s[0], c, at, ldc, queue,
                           event);
    case Routine::trmm:
      return CLBlastZtrmm(layout, side, triangle, trans, diagonal, m, n, alpha, a, at, lda, c, at, ldc, queue, event);
    default:
      return CLBlastZtrsm(layout, side, triangle, trans, diagonal, m, n, alpha, a, at, lda, c, at, ldc, queue, event);
  }
}

void check(Caller& caller, Arguments arguments, decltype(call_c)* call = call_cpp) {
  for (Index& stride : arguments.strides) stride = std::abs(stride);
  const BlasCase given(arguments, 3);
  const cl::Buffer a = caller.buffer(given.arrays[0]), b = caller.buffer(given.arrays[1]),
                   c = caller.buffer(given.arrays[2]);
  cl::Event done;
  ASSERT_EQ(call(given, a(), b(), c(), &caller.queue(), &done()), 0) << describe(given.arguments);
  done.wait();
  given.expect_right(caller.read(c));
}

TEST(Clblast, RunsEveryRoutineInTheCallersContext) {
  Caller caller;
  for (const Routine routine : routines_for(ElementType::complex8)) {
    for (const Arguments& arguments : every_form(routine, ElementType::complex8, 4, 3, 5)) {
      check(caller, arguments, call_cpp);
      check(caller, arguments, call_c);
    }
  }
}

TEST(Clblast, TheEventCoversAllWorkEvenOutOfOrderOrWithoutAny) {
  Caller caller(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  check(caller, every_form(Routine::trsm, ElementType::complex8, 400, 30, 1)[0]);
  check(caller, every_form(Routine::her2k, ElementType::complex8, 1, 9, 2000)[0]);
  check(caller, {.type = ElementType::complex8, .m = 2, .n = 3, .k = 4, .alpha = 0, .beta = 1});
}

TEST(Clblast, ReturnsItsOwnStatusForBadArgumentsAndWritesNothing) {
  Caller caller;
  const Bytes before(12 * sizeof(double), std::byte{0x3F});
  const cl::Buffer in = caller.buffer(before), out = caller.buffer(before), foreign = Caller().buffer(before);
  cl_event event = nullptr;
  struct Given {
    std::size_t m = 3, lda = 3, ldb = 3, ldc = 3, offset = 0;
    cl_mem a = nullptr;
    int layout = 102;
  };
  const auto gemm = [&](const Given& g) {
    return clblast::Gemm(clblast::Layout(g.layout), clblast::Transpose::kNo, clblast::Transpose::kNo, g.m, 4, 3, 1.0,
                         g.a, 0, g.lda, in(), 0, g.ldb, 0.0, out(), g.offset, g.ldc, &caller.queue(), &event);
  };
  EXPECT_EQ(gemm({.m = 0, .lda = 0}), StatusCode::kInvalidDimension);
  EXPECT_EQ(gemm({.lda = 2}), StatusCode::kInvalidLeadDimA);
  EXPECT_EQ(gemm({.ldb = 2}), StatusCode::kInvalidMatrixA);
  EXPECT_EQ(gemm({.lda = 5, .ldb = 2, .a = in()}), StatusCode::kInsufficientMemoryA);
  EXPECT_EQ(gemm({.lda = SIZE_MAX, .a = in()}), StatusCode::kInsufficientMemoryA);
  EXPECT_EQ(gemm({.ldb = 2, .a = in()}), StatusCode::kInvalidLeadDimB);
  EXPECT_EQ(gemm({.a = in(), .layout = 101}), StatusCode::kInvalidLeadDimB);
  EXPECT_EQ(gemm({.ldb = 4, .a = in()}), StatusCode::kInsufficientMemoryB);
  EXPECT_EQ(gemm({.ldc = 2, .a = in()}), StatusCode::kInvalidLeadDimC);
  EXPECT_EQ(gemm({.offset = 1, .a = in()}), StatusCode::kInsufficientMemoryC);
  EXPECT_EQ(gemm({.offset = SIZE_MAX, .a = in()}), StatusCode::kInsufficientMemoryC);
  EXPECT_EQ(gemm({.a = foreign()}), StatusCode::kInvalidMemObject);
  EXPECT_EQ(gemm({.a = in(), .layout = 7}), StatusCode::kInvalidValue);
  EXPECT_EQ(CLBlastDaxpy(3, 1, in(), 0, 0, out(), 0, 1, &caller.queue(), &event), CLBlastInvalidIncrementX);
  EXPECT_EQ(CLBlastDaxpy(3, 1, in(), 0, 1, out(), 0, 0, &caller.queue(), &event), CLBlastInvalidIncrementY);
  EXPECT_EQ(CLBlastDaxpy(3, 1, in(), 0, 6, out(), 0, 1, &caller.queue(), &event), CLBlastInsufficientMemoryX);
  EXPECT_EQ(CLBlastDaxpy(3, 1, in(), 0, 1, nullptr, 0, 1, &caller.queue(), &event), CLBlastInvalidVectorY);
  EXPECT_EQ(CLBlastDaxpy(3, 1, in(), 0, 1, out(), 0, 1, nullptr, &event), CLBlastInvalidCommandQueue);
  EXPECT_EQ(CLBlastDtrsm(CLBlastLayoutColMajor, CLBlastSideLeft, CLBlastTriangleLower, CLBlastTransposeNo,
                         CLBlastDiagonalUnit, 3, 5, 1, in(), 0, 3, out(), 0, 3, &caller.queue(), &event),
            CLBlastInsufficientMemoryB);
  caller.queue.finish();
  EXPECT_EQ(event, nullptr);
  EXPECT_EQ(caller.read(out), before);
}

TEST(Clblast, EmulatesGemmWhenAsked) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_GEMM=crt"}));
  Caller caller(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  check(caller, every_form(Routine::gemm, ElementType::complex8, 40, 30, 50).back());
  libxstream_gemm_report_t report{};
  EXPECT_EQ(libxstream_ozaki_last_report(&report), 0);
  EXPECT_EQ(report.method, LIBXSTREAM_GEMM_CRT);
}

TEST(Clblast, ContextsMayComeAndGo) {
  const Arguments arguments = every_form(Routine::hemm, ElementType::complex8, 9, 5, 1)[0];
  const auto references = [](const cl::Context& context) { return context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(); };
  Caller first;
  check(first, arguments);
  const cl_uint while_cached = references(first.context);
  EXPECT_EQ(clblast::ClearCache(), StatusCode::kSuccess);
  EXPECT_LT(references(first.context), while_cached);
  check(first, arguments);

  // A context that its owner has left is let go without that call too.
  first.queue = cl::CommandQueue();
  for (int round = 0; round < 20 && references(first.context) > 1; ++round) {
    Caller later;
    check(later, arguments);
  }
  EXPECT_EQ(references(first.context), 1U);
}

// Scratch memory that has to grow goes to the pool, with a marker from every busy queue.
TEST(Clblast, NoMarkerKeepsAReleasedQueue) {
  Caller first;
  for (const int order : {20, 200}) check(first, every_form(Routine::hemm, ElementType::complex8, order, order, 1)[0]);
  first.queue = cl::CommandQueue();
  const auto references = [&] { return first.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(); };
  for (int round = 0; round < 20 && references() > 1; ++round) {
    Caller later;
    check(later, every_form(Routine::hemm, ElementType::complex8, 9, 5, 1)[0]);
  }
  EXPECT_EQ(references(), 1U);
}

TEST(Clblast, AUserEventInOneQueueHoldsUpNoOther) {
  Caller gated;
  Caller free = gated;
  free.queue = cl::CommandQueue(free.context, free.handle);
  const Arguments arguments = every_form(Routine::gemm, ElementType::complex8, 4, 3, 5)[0];
  const BlasCase given(arguments, 3);
  const cl::Buffer a = gated.buffer(given.arrays[0]), b = gated.buffer(given.arrays[1]),
                   c = gated.buffer(given.arrays[2]);
  cl::UserEvent gate(gated.context);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(gated.queue(), 1, &gate(), nullptr), CL_SUCCESS);
  cl::Event done;

  EXPECT_EQ(call_cpp(given, a(), b(), c(), &gated.queue(), &done()), 0);
  const auto other = std::async(std::launch::async, [&] { check(free, arguments); });

  EXPECT_EQ(other.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  gate.setStatus(CL_COMPLETE);
  done.wait();
  given.expect_right(gated.read(c));
}

TEST(Clblast, ThreadsMayMakeTheirFirstCallAtOnce) {
  const Caller shared;
  std::vector<std::jthread> threads;
  for (int index = 0; index < 6; ++index) {
    threads.emplace_back([&, index] {
      Caller caller = index < 4 ? shared : Caller();
      if (index < 2) caller.queue = cl::CommandQueue(caller.context, caller.handle);
      for (const Arguments& arguments : every_form(Routine::hemm, ElementType::complex8, 9 + index, 5, 1))
        check(caller, arguments);
    });
  }
}

}  // namespace
}  // namespace xs::test
