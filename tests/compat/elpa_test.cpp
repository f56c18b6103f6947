#include <cstring>

#include "gpu_vendor_agnostic_layer.h"
#include "libxstream_ozaki.h"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

intptr_t* address(const void* pointer) { return static_cast<intptr_t*>(const_cast<void*>(pointer)); }

class Elpa : public testing::Test {
 protected:
  Elpa() { set_gpu_parameters(&to_device_, &to_host_); }
  ~Elpa() override {
    for (std::byte* memory : allocated_) EXPECT_EQ(gpuFree(address(memory)), 1);
  }

  std::byte* allocate(std::size_t bytes) {
    std::byte* memory = nullptr;
    EXPECT_EQ(gpuMalloc(reinterpret_cast<intptr_t*>(&memory), bytes), 1);
    return allocated_.emplace_back(memory);
  }
  std::byte* copy_of(const Bytes& bytes) {
    std::byte* memory = allocate(bytes.size());
    EXPECT_EQ(gpuMemcpy(address(memory), address(bytes.data()), bytes.size(), to_device_), 1);
    return memory;
  }
  Bytes read(const std::byte* memory, std::size_t size) const {
    Bytes bytes(size);
    EXPECT_EQ(gpuMemcpy(address(bytes.data()), address(memory), size, to_host_), 1);
    return bytes;
  }

  template <class T>
  void check_gemm(ElementType type,
                  void (*gemm)(intptr_t*, char, char, int, int, int, T, const T*, int, const T*, int, T, T*, int)) {
    for (const Arguments& arguments : every_form(Routine::gemm, type, 5, 4, 6)) {
      if (arguments.is_row_major) continue;
      const BlasCase given(arguments, 3);
      const Arguments& g = given.arguments;
      T alpha, beta;
      std::memcpy(&alpha, given.scalar(g.alpha).data(), sizeof(T));
      std::memcpy(&beta, given.scalar(g.beta).data(), sizeof(T));
      std::byte *a = copy_of(given.arrays[0]), *b = copy_of(given.arrays[1]), *c = copy_of(given.arrays[2]);
      gemm(nullptr, "NtC"[int(g.on_a)], "nTc"[int(g.on_b)], 5, 4, 6, alpha, reinterpret_cast<T*>(a) + 3,
           int(g.strides[0]), reinterpret_cast<T*>(b) + 3, int(g.strides[1]), beta, reinterpret_cast<T*>(c) + 3,
           int(g.strides[2]));
      given.expect_right(read(c, given.arrays[2].size()));
    }
  }

  int to_device_ = 0, to_host_ = 0;
  std::vector<std::byte*> allocated_;
};

TEST_F(Elpa, MultipliesAtInteriorPointersInAllTypes) {
  check_gemm(ElementType::real4, gpublasSgemm);
  check_gemm(ElementType::real8, gpublasDgemm);
  check_gemm(ElementType::complex4, gpublasCgemm);
  check_gemm(ElementType::complex8, gpublasZgemm);
}

TEST_F(Elpa, EmulatesGemmWhenAsked) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_GEMM=crt"}));
  check_gemm(ElementType::real8, gpublasDgemm);
  libxstream_gemm_report_t report{};
  EXPECT_EQ(libxstream_ozaki_last_report(&report), 0);
  EXPECT_EQ(report.method, LIBXSTREAM_GEMM_CRT);
}

TEST_F(Elpa, FillsAndCopiesBytesInOrder) {
  int count = 0;
  ASSERT_EQ(gpuGetDeviceCount(&count), 1);
  ASSERT_EQ(gpuSetDevice(count - 1), 1);
  EXPECT_EQ(syclGetCpuCount(0), 1);
  for (const std::size_t size : {std::size_t{101}, std::size_t{9} << 20U}) {
    Bytes expected(size);
    std::generate(expected.begin(), expected.end(),
                  [random = std::mt19937()]() mutable { return std::byte(random()); });
    std::byte *first = copy_of(expected), *second = allocate(size);
    EXPECT_EQ(gpuMemset(address(first + 3), 0x1A7, 50), 1);
    std::fill_n(expected.begin() + 3, 50, std::byte{0xA7});
    EXPECT_EQ(gpuMemcpy(address(second), address(first), size, 3), 1);
    EXPECT_TRUE(read(second, size) == expected);
  }
  EXPECT_EQ(gpuDeviceSynchronize(), 1);
  EXPECT_EQ(allocate(0), nullptr);
  EXPECT_EQ(gpuMemcpy(nullptr, nullptr, 0, to_host_), 1);
  gpuSetDevice(0);
}

TEST_F(Elpa, FailsWithZeroAndWritesNothing) {
  const Bytes before(72, std::byte{0x3F});
  std::byte* memory = copy_of(before);
  auto* matrix = reinterpret_cast<double*>(memory);
  libxstream_clear_error();
  gpublasDgemm(nullptr, 'T', 'N', 3, 3, 0, 1, nullptr, 0, nullptr, 0, 1, matrix, 3);
  EXPECT_STREQ(libxstream_last_error(), "");
  gpublasDgemm(nullptr, 'N', 'X', 3, 3, 3, 1, matrix, 3, matrix, 3, 0, matrix, 3);
  EXPECT_THAT(libxstream_last_error(), testing::HasSubstr("the transpose of B"));
  gpublasDgemm(nullptr, 'N', 'N', 3, 4, 1, 1, matrix, 3, matrix, 1, 0, matrix, 3);
  EXPECT_THAT(libxstream_last_error(), testing::HasSubstr("C is out of bounds"));
  intptr_t stored = 5;
  EXPECT_REFUSED(gpuMemset(address(memory + 1), 0, 72), 0, "out of bounds");
  EXPECT_REFUSED(gpuMemcpy(address(memory), address(before.data()), 72, to_host_), 0, "the source");
  EXPECT_REFUSED(gpuMemcpy(address(memory), address(before.data()), 72, 200), 0, "200 is no direction");
  EXPECT_REFUSED(gpuMalloc(&stored, SIZE_MAX), 0, "out of device memory");
  EXPECT_EQ(stored, 0);
  EXPECT_REFUSED(gpuFree(address(memory + 8)), 0, "inside an allocation");
  EXPECT_REFUSED(gpuSetDevice(99), 0, "no device 99");
  EXPECT_EQ(read(memory, 72), before);
}

TEST_F(Elpa, CountsNoDeviceWhereThereIsNone) {
  if (!is_child()) {
    EXPECT_THAT(rerun({"LIBXSTREAM_VENDOR=nobody"}).err, testing::HasSubstr("gpuGetDeviceCount"));
    return;
  }
  int count = -1;
  intptr_t memory = 0;
  EXPECT_EQ(gpuGetDeviceCount(&count), 0);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(gpuMalloc(&memory, 8), 0);
}

}  // namespace
}  // namespace xs::test
