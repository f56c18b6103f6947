// The variants of the integer product.
#include "ozaki/exact_product.hpp"
#include "ozaki/product.hpp"
#include "runtime/memory/memory.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using blas::Routine;
using testing::HasSubstr;

// With a variant forced, and the result read on another stream as soon as the `done` event has passed.
std::vector<double> run_on(RealProduct product, ozaki::Method method, const std::string& variant) {
  std::vector<double> c(product.m * product.n);
  product.run_by([&](const double* a, const double* b, double* on_c, const libxstream::Stream& stream) {
    const auto matrix = [](const double* data, long rows, long columns) {
      return blas::Matrix::column_major(memory().view(data, 0, ""), ElementType::real8, rows, columns, rows);
    };
    cl::Event done;
    const ozaki::Report report = ozaki::gemm(*api::stream_of(stream.get()),
                                             {Routine::gemm, 1, matrix(a, product.m, product.k),
                                              matrix(b, product.k, product.n), 0, matrix(on_c, product.m, product.n)},
                                             {.method = method, .variant = variant}, &done());
    EXPECT_EQ(report.variant, variant);
    done.wait();
    libxstream::check(libxstream_memcpy_d2h(on_c, c.data(), c.size() * sizeof(double), libxstream::Stream().get()));
  });
  return c;
}

TEST(OzakiVariants, AllGiveTheSameBits) {
  const bool is_cpu = device().info().kind == DeviceKind::cpu;
  for (RealProduct product :
       {RealProduct(9, 259, 1100), is_cpu ? RealProduct(2100, 3, 40) : RealProduct(2200, 1300, 520)}) {
    for (const auto method : {kCrt, kSlices, kBf16}) {
      const std::vector<double> usual = product.run({method == kBf16 ? kSlices : method});
      EXPECT_LE(product.error(product.m * product.n / 200), product.report.error_bound + kRoundoff);
      for (const ozaki::ProductVariant& variant : ozaki::product_variants()) {
        if (!variant.can_run(device().info()) || (variant.is_for_cpu && !is_cpu)) continue;
        EXPECT_TRUE(run_on(product, static_cast<ozaki::Method>(method), variant.name) == usual)
            << variant.name << ' ' << method;
      }
    }
  }
}

// cl_intel_subgroup_matrix_multiply_accumulate for sub-groups of 16: each lane holds 16 bits of each of the 8 rows of
// `a`, and a column of `b` and of the result. The lanes meet in local memory, which the kernel's first statement
// declares.
constexpr const char* kXmxModel = R"(
#define intel_reqd_sub_group_size(size) unused
#define get_sub_group_id() (get_local_id(0) / 16)
#define get_sub_group_local_id() get_local_id(0) % 16; local short8 lanes[128]
#define intel_sub_group_i8_i8_matrix_mad_k32(a, b, sums) (share(lanes, a), model_i8(lanes, b, sums))
#define intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, sums) (share(lanes, a), model_bf16(lanes, b, sums))
void share(local short8* lanes, short8 a) {
  barrier(CLK_LOCAL_MEM_FENCE);
  lanes[get_local_id(0)] = a;
  barrier(CLK_LOCAL_MEM_FENCE);
}
int8 model_i8(local const short8* lanes, int8 b, int8 sums) {
  const char* column = (const char*)&b;
  for (int k = 0; k < 32; ++k) {
    const char16 two = as_char16(lanes[get_sub_group_id() * 16 + k / 2]);
    sums += convert_int8(k % 2 == 0 ? two.even : two.odd) * column[k];
  }
  return sums;
}
float8 model_bf16(local const short8* lanes, int8 b, float8 sums) {
  const short* column = (const short*)&b;
  for (int k = 0; k < 16; ++k)
    sums += as_float8(convert_int8(lanes[get_sub_group_id() * 16 + k]) << 16) * as_float(column[k] << 16);
  return sums;
}
)";

TEST(OzakiVariants, XmxNeedsSubGroupsOfSixteenToBeTheSmallest) {
  DeviceInfo intel;
  intel.has_intel_xmx = true;
  intel.smallest_sub_group = 16;
  EXPECT_EQ(ozaki::unsupported_variant_reason("xmx", intel), "");
  intel.smallest_sub_group = 8;
  EXPECT_THAT(ozaki::unsupported_variant_reason("xmx", intel), testing::HasSubstr("sub-group"));
}

TEST(OzakiVariants, XmxIsRightOnAModelOfTheInstruction) {
  ozaki::ProductVariant modelled = *ozaki::find_product_variant("xmx");
  modelled.options = "";
  for (const int digit_bytes : {1, 2}) {
    ProgramSource source = ozaki::product_source(device().info(), modelled, digit_bytes);
    source.text.insert(0, kXmxModel);
    EXPECT_NO_THROW(ozaki::Product(device(), modelled, digit_bytes, source));
  }
}

TEST(OzakiVariants, XmxCompilesForPonteVecchio) {
  if (run({"/bin/sh", "-c", "command -v ocloc"}).status != 0) {
    GTEST_SKIP() << "ocloc is missing; Debian has it in intel-opencl-icd";
  }
  const TemporaryFolder folder;
  for (const int digit_bytes : {1, 2}) {
    const ProgramSource source = ozaki::product_source({}, *ozaki::find_product_variant("xmx"), digit_bytes);
    const Outcome outcome = run({"/usr/bin/env", "ocloc", "compile", "-device", "pvc", "-out_dir", folder.path(),
                                 "-file", folder.write("xmx.cl", source.text), "-options", source.options});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST(OzakiVariants, TheFirstUseCheckRejectsAUnitThatDropsABit) {
  const ozaki::ProductVariant& variant = *ozaki::find_product_variant("portable");
  ProgramSource source = ozaki::product_source(device().info(), variant, 2);
  const std::string sum = "return add_word(a.w, b.w,";
  source.text.replace(source.text.find(sum), sum.size(), "sum = as_float(as_uint(sum) & ~1U); " + sum);
  EXPECT_THAT([&] { ozaki::Product(device(), variant, 2, source); },
              testing::ThrowsMessage<Error>(HasSubstr("failed its first-use check: entry (")));
}

}  // namespace
}  // namespace xs::test
