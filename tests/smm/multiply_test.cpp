#include <sys/mman.h>

#include "runtime/memory/memory.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

class Multiply : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static const Variant<smm::Stacks>& variant() { return variant_named(GetParam()); }

  static void expect_right(ElementType type, smm::Shape shape, int count, int transposed_up_to = 80) {
    Blocks blocks(type, transposed_up_to, 1);
    blocks.add_products(shape, count, 1 + count / 8);
    EXPECT_TRUE(blocks.matches(run_uniform(variant(), blocks))) << name_of(type) << ' ' << describe(shape);
  }
};

TEST_P(Multiply, UsualShapes) {
  for (const smm::Shape shape : {smm::Shape{1, 1, 1}, {5, 13, 5}, {23, 23, 23}, {32, 32, 32}, {16, 3, 80}}) {
    expect_right(ElementType::real8, shape, 150);
  }
}

TEST_P(Multiply, EveryType) {
  for (const ElementType type : kElementTypes) expect_right(type, {13, 9, 23}, 150);
}

TEST_P(Multiply, LargeBlocksInBothLayoutsOfB) {
  expect_right(ElementType::real8, {100, 10, 10}, 40);
  expect_right(ElementType::real8, {10, 10, 100}, 40);
  expect_right(ElementType::complex4, {67, 101, 9}, 9);
}

TEST_P(Multiply, BlocksWhoseExtentsAreArguments) {
  expect_right(ElementType::real8, {601, 499, 3}, 3, 1000);
  expect_right(ElementType::complex4, {9, 13, 30001}, 3);
}

TEST_P(Multiply, TheLargestShapeIsCheckedOnASmallOne) {
  DeviceInfo info = device().info();
  info.largest_allocation = 1 << 20;
  Device small(info);
  const smm::Problem problem{ElementType::real8, smm::StackKind::uniform, {32768, 32768, 32768}};
  const smm::StackPlan plan =
      *build_plan<smm::Stacks>(small, problem, {GetParam(), variant().defaults(info, problem), "default"});
  EXPECT_EQ(plan.problem().shape, problem.shape);
}

TEST_P(Multiply, StacksOfAnyLength) {
  // The longest gives every team of the largest GPU more than 32 entries.
  for (const int count : {1, 2, 31, 33, 257, 30000, 200000}) expect_right(ElementType::real8, {3, 2, 5}, count);
}

TEST_P(Multiply, AllProductsIntoOneBlock) {
  Blocks blocks(ElementType::real8, 80, 2);
  blocks.add_products({5, 13, 5}, 5000, 1);
  EXPECT_TRUE(blocks.matches(run_uniform(variant(), blocks)));
}

TEST_P(Multiply, NanStaysInItsOwnBlock) {
  for (const ElementType type : kElementTypes) {
    Blocks blocks(type, 80, 3);
    blocks.add_products({13, 9, 23}, 200, 40);
    Product& spoiled = blocks.products[100];
    spoiled.a = blocks.a.add_block(13 * 23);
    blocks.a.values[spoiled.a + 13 * 22 + 12] = NAN;
    EXPECT_TRUE(blocks.matches(run_uniform(variant(), blocks))) << name_of(type);
    EXPECT_TRUE(blocks.matches(run_mixed(variant(), blocks))) << name_of(type);
  }
}

TEST_P(Multiply, MixedStackTakesAlphaAndSkinnyBlocksOfThousands) {
  for (const ElementType type : kElementTypes) {
    // A short stack has large teams, and a long one the smallest.
    for (const int tiny_products : {1, 40000}) {
      Blocks blocks(type, INT_MAX, 8);
      blocks.alpha = {-1.375, is_complex(type) ? 0.625 : 0};
      for (const smm::Shape shape : {smm::Shape{3001, 2, 3}, {1, 2500, 4}, {5, 3, 4099}, {70, 41, 600}, {1, 1, 513}})
        blocks.add_products(shape, 3, 2);
      blocks.add_products({2, 1, 1}, tiny_products, 1 + tiny_products / 8);
      EXPECT_TRUE(blocks.matches(run_mixed(variant(), blocks))) << name_of(type) << ' ' << tiny_products;
      blocks.shuffle();
      smm::StackPlan small = plan_of(variant(), {type, smm::StackKind::mixed_small});
      EXPECT_TRUE(blocks.matches(run_mixed(small, blocks))) << name_of(type) << ' ' << tiny_products;
    }
  }
}

TEST_P(Multiply, GeneralKernelTakesAStackOfOneShape) {
  for (const ElementType type : kElementTypes) {
    for (const smm::Shape shape : {smm::Shape{5, 13, 5}, {37, 9, 22}, {4, 90, 3}}) {
      Blocks blocks(type, 80, 9);
      blocks.add_products(shape, 333, 20);
      const DeviceBlocks on(blocks);
      const libxstream::DeviceArray<int> stack(blocks.offsets(1), on.stream);
      plan_of(variant(), smm::general_problem(type))
          .launch(on.queue(), {memory().view(stack.data(), 0, "stack"), 333, 1}, on.views(), {shape, 80});
      EXPECT_TRUE(blocks.matches(on.result())) << name_of(type) << ' ' << describe(shape);
    }
  }
}

TEST_P(Multiply, MixedStackOfHundredsOfShapes) {
  for (const ElementType type : kElementTypes) {
    Blocks blocks(type, 80, 4);
    for (const int m : {1, 3, 8, 16, 17, 33, 81}) {
      for (const int n : {1, 4, 9, 16, 26, 80, 81}) {
        for (const int k : {1, 5, 13, 80, 81}) blocks.add_products({m, n, k}, 2, 1);
      }
    }
    blocks.shuffle();
    EXPECT_TRUE(blocks.matches(run_mixed(variant(), blocks))) << name_of(type);
  }
}

// A buffer of whole pages between two that the process may not touch.
class Fenced {
 public:
  Fenced(BlockArray& array, std::size_t element) {
    array.values.resize(kBytes / element, Exact(0.5));
    std::replace_if(
        array.values.begin(), array.values.end(), [](Exact value) { return std::isnan(value.real()); }, Exact(0.25));
    ::mprotect(data(), kBytes, PROT_READ | PROT_WRITE);
    std::memcpy(data(), array.bytes().data(), kBytes);
    buffer_ = cl::Buffer(device().context(), CL_MEM_USE_HOST_PTR, kBytes, data());
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { ::munmap(pages_, 3 * kBytes); }

  [[nodiscard]] BufferView view() const { return {&device(), buffer_(), 0, kBytes}; }
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(pages_) + kBytes; }

  static constexpr std::size_t kBytes = 65536;

 private:
  void* pages_ = ::mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl::Buffer buffer_;
};

TEST_P(Multiply, NothingBeforeOrBehindABlockIsRead) {
  if (device().info().kind != DeviceKind::cpu) GTEST_SKIP() << "only a CPU device faults on the host's pages";
  for (const ElementType type : kElementTypes) {
    Blocks blocks(type, 80, 5);
    blocks.add_products({13, 9, 23}, 1, 1);
    const Fenced a(blocks.a, size_of(type)), b(blocks.b, size_of(type)), c(blocks.c, size_of(type));
    const auto end = static_cast<int>(Fenced::kBytes / size_of(type));
    blocks.products = {{13, 9, 23, 0, 0, 0}, {13, 9, 23, end - 13 * 23, end - 23 * 9, end - 13 * 9}};
    const libxstream::Stream stream;
    Stream& queue = *api::stream_of(stream.get());
    const libxstream::DeviceArray<int> stack(blocks.offsets(0), stream);
    smm::StackPlan uniform = plan_of(variant(), uniform_problem(blocks));
    smm::StackPlan mixed = plan_of(variant(), {type, smm::StackKind::mixed_small});

    smm::multiply(queue, uniform, {memory().view(stack.data(), 0, "stack"), 2, 0}, {a.view(), b.view(), c.view()});
    smm::multiply_mixed(queue, mixed, {&blocks.products[0].m, 2, 6, 0, 80}, {a.view(), b.view(), c.view()});
    stream.sync();

    EXPECT_TRUE(blocks.matches({c.data(), c.data() + Fenced::kBytes}, 2)) << name_of(type);
  }
}

INSTANTIATE_TEST_SUITE_P(Smm, Multiply, testing::ValuesIn(runnable_variants()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace xs::test
