// Every routine, with every variant that the device can run.
#include <gmock/gmock.h>

#include <thread>

#include "blas/blas.hpp"
#include "blas/kernels.hpp"
#include "common/device_values.hpp"
#include "runtime/transfer.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

void check(blas::Kernels& kernels, const Arguments& arguments, Index offset = 1) {
  const BlasCase given(arguments, offset);
  Stream& stream = *device().default_stream();
  given.check_on_device(
      stream, [&](const std::array<void*, 3>& operands) { blas::run(stream, kernels, given.call_on(operands)); });
}

struct Setting {
  std::string variant;
  ElementType type;
};

void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.variant << ' ' << name_of(setting.type); }

std::vector<Setting> settings_to_test() {
  std::vector<Setting> all;
  for (const blas::GemmVariant* variant : blas::gemm_variants()) {
    for (const ElementType type : kElementTypes) {
      if (variant->obstacle(ablest_device(), {type}).empty()) all.push_back({std::string(variant->name()), type});
    }
  }
  return all;
}

class Routines : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override {
    const DeviceInfo& info = device().info();
    const blas::GemmCandidate first = gemm_candidates(blas::gemm_variants(), info, {type_}, GetParam().variant).front();
    if (first.choice.variant != GetParam().variant) GTEST_SKIP() << info.name << " cannot run this variant";
    variants_ = {first.variant};
    // PoCL takes many seconds over each of the GPU's kernels.
    const bool is_cheap = first.variant->suits(info) || is_full_run();
    if (!is_cheap && type_ != ElementType::real8 && type_ != ElementType::complex4)
      GTEST_SKIP() << "left to the full run";
    if (!is_cheap) pin(blas::SizeClass::small);
  }

  void pin(blas::SizeClass size) {
    kernels_.pin(size, gemm_candidates(variants_, device().info(), {type_, size}, GetParam().variant).front());
  }

  // Some of the forms, since the small cases have them all.
  void check_some(Routine routine, Index m, Index n, Index k, std::size_t stride) {
    const std::vector<Arguments> forms = every_form(routine, type_, m, n, k);
    for (std::size_t index = 0; index < forms.size() && !HasFailure(); index += stride) check(kernels_, forms[index]);
  }

  ElementType type_ = GetParam().type;
  std::array<const blas::GemmVariant*, 1> variants_{};  // no other may take over
  blas::Kernels kernels_{device(), variants_, GetParam().variant};
};

TEST_P(Routines, FollowReferenceBlas) {
  for (const Routine routine : routines_for(type_)) {
    check_some(routine, 7, 5, 9, 1);
    check_some(routine, 1, 1, 1, 5);
    check_some(routine, 1, 6, 3, 5);
    check_some(routine, 6, 1, 3, 5);
    check_some(routine, 150, 139, 37, 7);
  }

  // Corners: nothing to do, nothing to add, and factors of 0 and 1.
  for (const Routine routine : routines_for(type_)) {
    for (const auto& [m, n, k] : {std::array<Index, 3>{0, 3, 2}, {3, 0, 2}, {3, 4, 0}}) check_some(routine, m, n, k, 5);
    for (const auto& [alpha, beta] : {std::pair{0.0, 0.0}, {0.0, 1.0}, {0.0, 0.5}, {1.0, 0.0}, {1.0, 1.0}}) {
      Arguments arguments = every_form(routine, type_, 6, 5, 4).back();
      arguments.alpha = is_triangular(routine) ? 2 * alpha : alpha;
      if (routine != Routine::axpy && !is_triangular(routine)) arguments.beta = beta;
      check(kernels_, arguments);
    }
  }

  // Thin shapes, whose k is cut into slices.
  check_some(Routine::gemm, 9, 6, 2100, 5);
  check_some(Routine::gemm, 700, 3, 20, 5);
  check_some(parts_of(type_) == 2 ? Routine::her2k : Routine::syr2k, 1, 9, 1500, 5);
  check_some(Routine::gemv, 3, 9000, 1, 1);
  check_some(Routine::gemv, 9000, 3, 1, 1);
  check_some(Routine::gemv, 600, 500, 1, 1);
  check_some(Routine::axpy, 1, 10007, 1, 1);
}

TEST_P(Routines, AreRightWithTheKernelsOfLargerProducts) {
  if (!variants_[0]->suits(device().info()) && !is_full_run()) GTEST_SKIP() << "left to the full run";
  for (const blas::SizeClass size : {blas::SizeClass::large, blas::SizeClass::medium}) {
    blas::Kernels kernels(device(), variants_, GetParam().variant);
    kernels.pin(size, gemm_candidates(variants_, device().info(), {type_, size}, GetParam().variant).front());
    const std::vector<Arguments> forms = every_form(Routine::gemm, type_, 300, 412, 276);
    for (std::size_t index = 0; index < forms.size(); index += device().info().kind == DeviceKind::cpu ? 10 : 2) {
      Arguments arguments = forms[index];
      arguments.steps = {4, 0, 1};
      check(kernels, arguments, 4);  // aligned to 16 bytes
      arguments.m += 1;
      arguments.k += 1;
      if (index % 10 == 0) check(kernels, arguments);
    }
    for (const std::size_t index : {0, 2})
      check(kernels, every_form(parts_of(type_) == 2 ? Routine::herk : Routine::syrk, type_, 1, 420, 40)[index], 4);
  }
}

// A race in a kernel's pipeline would show here, where the device is full.
TEST(BlasRepeats, GiveTheSameBits) {
  const bool is_cpu = device().info().kind == DeviceKind::cpu;
  const ScopedStream stream(device(), "repeats");
  const Index n = is_cpu ? 256 : 2048;
  for (const ElementType type : kElementTypes) {
    const apps::DeviceValues a(*stream, type, apps::random_values(type, n * n, 1)),
        b(*stream, type, apps::random_values(type, n * n, 2));
    for (const auto& [rows, columns] : {std::pair{n, n}, {n / 2, n / 2}, {n, Index{32}}, {Index{32}, Index{32}}}) {
      const apps::DeviceValues c(*stream, type, std::vector<double>(rows * columns * parts_of(type)));
      const auto multiply = [&, m = rows, width = columns] {
        fill(*stream, c.view(), c.bytes(), 0xFF);
        blas::gemm(*stream, 1, blas::Matrix::column_major(a.view(), type, m, n, n),
                   blas::Matrix::column_major(b.view(), type, n, width, n), 0,
                   blas::Matrix::column_major(c.view(), type, m, width, m));
      };
      multiply();
      apps::DeviceComparison first(*stream, type, c.download(*stream));
      for (int round = 0; round < (is_cpu ? 2 : 200); ++round) {
        multiply();
        ASSERT_EQ(first.relative_error(c), 0) << name_of(type) << ' ' << rows << 'x' << columns;
      }
    }
    if (is_cpu) break;
  }
}

INSTANTIATE_TEST_SUITE_P(Blas, Routines, testing::ValuesIn(settings_to_test()), [](const auto& info) {
  return info.param.variant + '_' + std::string(name_of(info.param.type));
});

}  // namespace
}  // namespace xs::test
