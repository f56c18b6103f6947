// DBCSR's demands on stacks, transposes and norms.
#include <thread>

#include "libxstream_dbcsr.h"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;

libsmm_acc_data_t code_of(ElementType type) { return static_cast<libsmm_acc_data_t>(type); }

std::vector<int> host_stack(const std::vector<Product>& products) {
  std::vector<int> stack;
  for (const Product& p : products) stack.insert(stack.end(), {p.m, p.n, p.k, p.a + 1, p.b + 1, p.c + 1, 77});
  return stack;
}

int process_mixed(const std::vector<int>& stack, ElementType type, const DeviceBlocks& on) {
  return libsmm_acc_process(stack.data(), nullptr, static_cast<int>(stack.size() / 7), code_of(type), on.a.data(),
                            on.b.data(), on.c.data(), 999, 999, 999, 80, 0, on.stream.get(), on.stream.get());
}

// The host stack is null: the benchmarks pass one of another layout, so it must not be read.
int process_uniform(const Blocks& blocks, const int* stack, const DeviceBlocks& on) {
  const Product& p = blocks.products.front();
  return libsmm_acc_process(nullptr, stack, static_cast<int>(blocks.products.size()), code_of(blocks.type), on.a.data(),
                            on.b.data(), on.c.data(), p.m, p.n, p.k, 80, 1, on.stream.get(), on.stream.get());
}

// As DBCSR does it: a call for each shape of B, with all offsets in one list. Large blocks are offered too.
void transpose_b(const Blocks& blocks, const DeviceBlocks& on) {
  std::map<std::pair<int, int>, std::set<int>> by_shape;
  for (const Product& p : blocks.products) by_shape[{p.k, p.n}].insert(p.b);
  std::vector<int> all;
  for (const auto& [shape, offsets] : by_shape) all.insert(all.end(), offsets.begin(), offsets.end());
  const DeviceArray<int> list(all, on.stream);
  int first = 0;
  for (const auto& [shape, offsets] : by_shape) {
    const auto count = static_cast<int>(offsets.size());
    ASSERT_EQ(libsmm_acc_transpose(list.data(), first, count, on.b.data(), code_of(blocks.type), shape.first,
                                   shape.second, 80, on.stream.get()),
              0);
    first += count;
  }
}

TEST(DbcsrStacks, UniformStackAccumulatesUnderTheRuleForB) {
  for (const smm::Shape shape : {smm::Shape{23, 23, 23}, {100, 10, 10}, {10, 10, 100}, {3, 81, 4}, {16, 3, 80}}) {
    Blocks blocks(ElementType::real8, 0, 1);
    blocks.add_products(shape, 40, 6);
    const DeviceBlocks on(blocks);
    const DeviceArray<int> stack(blocks.offsets(1), on.stream);
    transpose_b(blocks, on);
    for (int call = 0; call < 2; ++call) ASSERT_EQ(process_uniform(blocks, stack.data(), on), 0);
    EXPECT_TRUE(blocks.matches(on.result(), 2)) << describe(shape);
  }
}

TEST(DbcsrStacks, MixedStackInEveryTypeSkipsEmptyProducts) {
  for (const ElementType type : kElementTypes) {
    Blocks blocks(type, 0, 2);
    for (const smm::Shape shape :
         {smm::Shape{5, 13, 4}, {0, 3, 2}, {2, 0, 3}, {3, 2, 0}, {90, 7, 9}, {4, 81, 3}, {4, 3, 81}, {26, 80, 22}}) {
      blocks.add_products(shape, 10, 3);
    }
    blocks.shuffle();
    const DeviceBlocks on(blocks);
    transpose_b(blocks, on);
    ASSERT_EQ(process_mixed(host_stack(blocks.products), type, on), 0);
    EXPECT_TRUE(blocks.matches(on.result())) << name_of(type);
  }
}

TEST(DbcsrStacks, MixedStackMayBeOverwrittenAtOnce) {
  Blocks blocks(ElementType::real8, 80, 3);
  blocks.add_products({5, 6, 7}, 300, 20);
  blocks.add_products({20, 6, 7}, 300, 20);
  blocks.shuffle();
  const DeviceBlocks on(blocks);
  Gate gate(on.stream.get());
  std::vector<int> buffer;
  for (auto part = blocks.products.begin(); part != blocks.products.end(); part += 20) {
    // The first few calls must return although the stream stands still; the later ones reuse staging memory.
    if (part - blocks.products.begin() == 100) gate.open();
    buffer = host_stack({part, part + 20});
    ASSERT_EQ(process_mixed(buffer, blocks.type, on), 0);
    std::fill(buffer.begin(), buffer.end(), -1);
  }
  EXPECT_TRUE(blocks.matches(on.result()));
}

TEST(DbcsrStacks, InteriorPointersNeedOnlyElementAlignment) {
  Blocks blocks(ElementType::real8, 80, 4);
  for (BlockArray* array : {&blocks.a, &blocks.b, &blocks.c}) array->add_block(3);
  blocks.add_products({5, 13, 5}, 40, 6);
  const DeviceBlocks on(blocks);
  std::vector<int> shifted = blocks.offsets(1 - 3);
  shifted.insert(shifted.begin(), 12345);
  const DeviceArray<int> stack(shifted, on.stream);
  ASSERT_EQ(libsmm_acc_process(nullptr, stack.data() + 1, 40, dbcsr_type_real_8, on.a.data() + 24, on.b.data() + 24,
                               on.c.data() + 24, 5, 13, 5, 80, 1, on.stream.get(), on.stream.get()),
            0);
  EXPECT_TRUE(blocks.matches(on.result()));
}

TEST(DbcsrStacks, DeclinedCallIsNegativeAndLeavesCUntouched) {
  Blocks blocks(ElementType::real8, 80, 5);
  blocks.add_products({5, 13, 5}, 40, 6);
  const DeviceBlocks on(blocks);
  std::vector<int> stack = host_stack(blocks.products);
  EXPECT_LT(process_uniform(blocks, stack.data(), on), 0);
  EXPECT_LT(process_mixed(stack, static_cast<ElementType>(2), on), 0);
  stack[stack.size() - 2] = 1 << 30;
  EXPECT_LT(process_mixed(stack, blocks.type, on), 0);
  EXPECT_TRUE(on.result() == blocks.c.bytes());
}

// Each thread has its own stream and C, refills one stack buffer, and polls an event before it does.
void multiply_as_a_dbcsr_thread(int id) {
  Blocks blocks(ElementType::real8, 80, id);
  blocks.add_products({5, 13, 5}, 1000, 50);
  const DeviceBlocks on(blocks);
  const std::vector<int> offsets = blocks.offsets(1);
  const Pinned<int> staged(150, 0);
  const DeviceArray<int> stack(150);
  const libxstream::Event done;
  for (std::size_t first = 0; first < offsets.size(); first += 150) {
    while (!done.has_occurred()) std::this_thread::yield();
    std::copy_n(&offsets[first], 150, staged.data());
    stack.upload(staged.span(), on.stream);
    ASSERT_EQ(libsmm_acc_process(nullptr, stack.data(), 50, dbcsr_type_real_8, on.a.data(), on.b.data(), on.c.data(), 5,
                                 13, 5, 80, 1, on.stream.get(), on.stream.get()),
              0);
    done.record(on.stream);
  }
  EXPECT_TRUE(blocks.matches(on.result()));
}

TEST(DbcsrStacks, ThreadsRefillTheirStackBuffers) {
  std::vector<std::jthread> threads(6);
  for (int id = 0; auto& thread : threads) thread = std::jthread(multiply_as_a_dbcsr_thread, ++id);
}

TEST(DbcsrNorms, AreSquaredAndSummedInDouble) {
  std::mt19937 random(6);
  BlockArray array(ElementType::real8, NAN, random);
  const std::vector lengths = {1, 0, 63, 529, 10000};
  std::vector<int> offsets;
  std::vector<float> expected;
  for (const int length : lengths) {
    offsets.push_back(array.add_block(length));
    long double sum = 0;
    for (int i = 0; i < length; ++i) sum += std::norm(array.values[offsets.back() + i]);
    expected.push_back(static_cast<float>(sum));
  }
  expected.push_back(-1);
  const libxstream::Stream stream;
  const DeviceArray<std::byte> data(array.bytes(), stream);
  const DeviceArray<int> on_offsets(offsets, stream), on_lengths(lengths, stream);
  const DeviceArray<float> norms(std::vector(6, -1.0F), stream);
  const auto* matrix = reinterpret_cast<const double*>(data.data());

  EXPECT_EQ(c_calculate_norms(matrix, 5, on_offsets.data(), on_lengths.data(), norms.data(), stream.get()), 0);
  EXPECT_EQ(c_calculate_norms(nullptr, 0, nullptr, nullptr, nullptr, stream.get()), 0);
  EXPECT_EQ(c_calculate_norms(matrix, 6, on_offsets.data(), on_lengths.data(), norms.data(), stream.get()), -1);
  EXPECT_EQ(contents(norms, stream), expected);
}

}  // namespace
}  // namespace xs::test
