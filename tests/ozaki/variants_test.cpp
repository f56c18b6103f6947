// The variants of the integer product.
#include "ozaki/exact_product.hpp"
#include "ozaki/product.hpp"
#include "runtime/memory/memory.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using blas::Routine;
using ozaki::Products;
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
                                             {.method = method, .preference = Preference::only(variant)}, &done());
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
      for (const Variant<Products>& variant : Products::variants()) {
        if (!variant.support(device().info(), {}).unsupported_reason.empty() || (variant.name == "cpu" && !is_cpu))
          continue;
        EXPECT_TRUE(run_on(product, static_cast<ozaki::Method>(method), std::string(variant.name)) == usual)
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

Selected<Products> selected(const char* variant, int digit_bytes) {
  return select<Products>(device(), {digit_bytes}, {variant, {}, "test"});
}

// What the first-use check finds wrong.
std::string checked(const Selected<Products>& edited) {
  Products::Plan plan(edited, device().programs().get(edited.recipe.source));
  return Products::check(*ScopedStream(device(), "check"), plan);
}

TEST(OzakiVariants, XmxNeedsSubGroupsOfSixteenToBeTheSmallest) {
  DeviceInfo intel;
  intel.has_intel_xmx = true;
  intel.smallest_sub_group = 16;
  EXPECT_EQ(unsupported_reason<Products>("xmx", intel, {}), "");
  intel.smallest_sub_group = 8;
  EXPECT_THAT(unsupported_reason<Products>("xmx", intel, {}), testing::HasSubstr("sub-group"));
}

TEST(OzakiVariants, XmxIsRightOnAModelOfTheInstruction) {
  for (const int digit_bytes : {1, 2}) {
    Selected<Products> modelled = selected("xmx", digit_bytes);
    ProgramSource& source = modelled.recipe.source;
    source.options.erase(source.options.find(" -cl-std"));  // these ask for the real instruction
    source.text.insert(0, kXmxModel);
    EXPECT_EQ(checked(modelled), "");
  }
}

TEST(OzakiVariants, XmxCompilesForPonteVecchio) {
  if (run({"/bin/sh", "-c", "command -v ocloc"}).status != 0) {
    GTEST_SKIP() << "ocloc is missing; Debian has it in intel-opencl-icd";
  }
  const TemporaryFolder folder;
  for (const int digit_bytes : {1, 2}) {
    const ProgramSource source = find_variant<Products>("xmx")->recipe({}, {digit_bytes}, {}).source;
    const Outcome outcome = run({"/usr/bin/env", "ocloc", "compile", "-device", "pvc", "-out_dir", folder.path(),
                                 "-file", folder.write("xmx.cl", source.text), "-options", source.options});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST(OzakiVariants, TheFirstUseCheckRejectsAUnitThatDropsABit) {
  Selected<Products> inexact = selected("portable", 2);
  ProgramSource& source = inexact.recipe.source;
  const std::string sum = "return add_word(a.w, b.w,";
  source.text.replace(source.text.find(sum), sum.size(), "sum = as_float(as_uint(sum) & ~1U); " + sum);
  EXPECT_THAT(checked(inexact), testing::StartsWith("entry ("));
}

}  // namespace
}  // namespace xs::test
