#include "support/stacks.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using Complex = std::complex<double>;
constexpr int kWrong = LIBXSTREAM_ERROR_ARGUMENT;

TEST(NativeStacks, CppInterfaceOnAWorkedExample) {
  namespace smm = libxstream::smm;
  const libxstream::Stream stream;
  const DeviceArray<double> a(std::vector<double>{1, 2, 3, 4}, stream);
  const DeviceArray<double> b(std::vector<double>{5, 6, 7, 8}, stream);
  const DeviceArray<double> c(std::vector<double>{100, 0, 0, 0}, stream);
  const std::vector<smm::Product> products = {{2, 2, 2, 0, 0, 0}, {0, 2, 2, 9, 9, 9}};

  smm::multiply<double>(products, LIBXSTREAM_B_PLAIN, a.data(), b.data(), c.data(), stream);
  EXPECT_EQ(contents(c, stream), (std::vector<double>{123, 34, 31, 46}));

  smm::transpose(2, 2, DeviceArray<int>(std::vector{0}, stream), b.data(), stream);
  const DeviceArray<smm::Offsets> stack(std::vector<smm::Offsets>{{0, 0, 0}}, stream);
  smm::multiply({2, 2, 2}, LIBXSTREAM_B_TRANSPOSED, stack, a.data(), b.data(), c.data(), stream);
  EXPECT_EQ(contents(c, stream), (std::vector<double>{146, 68, 62, 92}));
}

TEST(NativeStacks, ComplexProductsDoNotConjugate) {
  const libxstream::Stream stream;
  const DeviceArray<Complex> operands(std::vector<Complex>{{1, 2}, {3, 4}}, stream),
      c(std::vector<Complex>{{0, 0}}, stream);
  const std::vector<libxstream::smm::Product> products = {{1, 1, 1, 0, 1, 0}};
  libxstream::smm::multiply<Complex>(products, LIBXSTREAM_B_TRANSPOSED, operands.data(), operands.data(), c.data(),
                                     stream);
  EXPECT_EQ(contents(c, stream).front(), Complex(-5, 10));
  libxstream::smm::multiply(DeviceArray<Product>(products, stream), LIBXSTREAM_B_TRANSPOSED, operands.data(),
                            operands.data(), c.data(), stream, Complex(0, 1));
  EXPECT_EQ(contents(c, stream).front(), Complex(-15, 5));
}

TEST(NativeStacks, ProductsTakeAlphaFromEitherCopyOfTheStack) {
  for (const bool is_on_device : {false, true}) {
    Blocks blocks(ElementType::complex4, is_on_device ? INT_MAX : 0, 2);
    for (const smm::Shape shape : {smm::Shape{5, 13, 5}, {100, 3, 90}}) blocks.add_products(shape, 30, 4);
    blocks.products.push_back({7, 7, 0, -5, 1 << 30, 0});
    blocks.shuffle();
    const DeviceBlocks on(blocks);
    const DeviceArray<Product> stack(blocks.products, on.stream);
    // The host must not read its copy where there is one on the device.
    const Product* unreadable = stack.data();
    const auto multiply = [&](const std::complex<float>* alpha, int size) {
      return libxstream_smm_multiply_products(
          LIBXSTREAM_COMPLEX4, is_on_device ? LIBXSTREAM_B_TRANSPOSED : LIBXSTREAM_B_PLAIN, alpha,
          is_on_device ? unreadable : blocks.products.data(), is_on_device ? stack.data() : nullptr, size, on.a.data(),
          on.b.data(), on.c.data(), on.stream.get());
    };
    const std::complex<float> zero = 0, alpha(0.3F, -2.1F);
    EXPECT_REFUSED(multiply(nullptr, 61), kWrong, "alpha is null");
    if (is_on_device) EXPECT_REFUSED(multiply(&alpha, 62), kWrong, "the stack is out of bounds");
    ASSERT_EQ(multiply(&zero, 61), 0);
    EXPECT_EQ(on.result(), blocks.c.bytes());
    ASSERT_EQ(multiply(&alpha, 61), 0);
    blocks.alpha = alpha;
    EXPECT_TRUE(blocks.matches(on.result())) << is_on_device;
  }
}

// In long arrays, most entries get only a quick check.
TEST(NativeStacks, EveryFieldOfAMixedStackIsCheckedInLongArrays) {
  constexpr int kLength = 10000, kLast = kLength - 64 * 64;
  const libxstream::Stream stream;
  const DeviceArray<double> a(std::vector(kLength, 0.0), stream), c(std::vector(kLength, 0.0), stream);
  const auto multiply = [&](const Product& product) {
    const std::array<Product, 2> products = {Product{1, 1, 1, 0, 0, 0}, product};
    return libxstream_smm_multiply_mixed(LIBXSTREAM_REAL8, LIBXSTREAM_B_PLAIN, products.data(), 2, a.data(), a.data(),
                                         c.data(), stream.get());
  };
  EXPECT_EQ(multiply({64, 64, 64, kLast, kLast, kLast}), 0);
  for (int Product::*field : {&Product::m, &Product::n, &Product::k, &Product::a, &Product::b, &Product::c}) {
    Product product{64, 64, 64, kLast - 1, kLast - 1, kLast - 1};
    product.*field += 2;
    EXPECT_REFUSED(multiply(product), kWrong, "entry 1 of the stack");
    product.*field = -1;
    EXPECT_REFUSED(multiply(product), kWrong, "entry 1 of the stack");
  }
}

TEST(NativeStacks, BadArgumentsAreNamedAndLeaveCAlone) {
  Blocks blocks(ElementType::real8, 80, 1);
  blocks.add_products({5, 13, 5}, 10, 2);
  const DeviceBlocks on(blocks);
  const DeviceArray<int> stack(blocks.offsets(0), on.stream);
  const auto uniform = [&](int m, int size, const void* a) {
    return libxstream_smm_multiply(LIBXSTREAM_REAL8, m, 13, 5, LIBXSTREAM_B_TRANSPOSED, stack.data(), size, a,
                                   on.b.data(), on.c.data(), on.stream.get());
  };
  const auto mixed = [&](const Product& last) {
    std::vector<Product> products = blocks.products;
    products.push_back(last);
    return libxstream_smm_multiply_mixed(LIBXSTREAM_REAL8, LIBXSTREAM_B_TRANSPOSED, products.data(), 11, on.a.data(),
                                         on.b.data(), on.c.data(), on.stream.get());
  };
  const auto c_length = static_cast<int>(blocks.c.values.size());

  EXPECT_REFUSED(uniform(-5, 10, on.a.data()), kWrong, "negative extent");
  EXPECT_REFUSED(uniform(5, -1, on.a.data()), kWrong, "stack size is negative");
  EXPECT_REFUSED(uniform(5, 11, on.a.data()), kWrong, "the stack is out of bounds");
  EXPECT_REFUSED(uniform(5, 10, on.a.data() + 4), kWrong, "A is not aligned");
  EXPECT_REFUSED(uniform(5, 10, &c_length), kWrong, "not device memory");
  EXPECT_REFUSED(uniform(40000, 10, on.a.data()), LIBXSTREAM_ERROR_UNSUPPORTED, "extent above 32768");
  EXPECT_REFUSED(mixed({1, 1, 1, 0, 0, c_length}), kWrong, "entry 10 of the stack");
  EXPECT_REFUSED(mixed({1, 1, 1, -1, 0, 0}), kWrong, "out of bounds");
  EXPECT_REFUSED(mixed({1, -1, 1, 0, 0, 0}), kWrong, "negative extent");
  EXPECT_REFUSED(libxstream_smm_transpose(LIBXSTREAM_REAL8, 2, 2, stack.data(), 31, on.c.data(), nullptr), kWrong,
                 "out of bounds");
  EXPECT_REFUSED(libxstream_smm_multiply_mixed(LIBXSTREAM_REAL8, LIBXSTREAM_B_TRANSPOSED, blocks.products.data(),
                                               (1 << 24) + 1, on.a.data(), on.b.data(), on.c.data(), nullptr),
                 LIBXSTREAM_ERROR_UNSUPPORTED, "at most 16777216 products");
  const DeviceArray<double> large(6402);
  EXPECT_REFUSED(libxstream_smm_transpose(LIBXSTREAM_REAL8, 2, 3201, stack.data(), 1, large.data(), nullptr),
                 LIBXSTREAM_ERROR_UNSUPPORTED, "more than 6400 elements");
  EXPECT_TRUE(on.result() == blocks.c.bytes());
}

TEST(NativeStacks, AShapeBeyondItsArraysBuildsNothing) {
  const DeviceArray<int> array(1024);
  const std::size_t programs = device().programs().size();
  for (const int extent : {33, 6000, 32768}) {
    EXPECT_REFUSED(libxstream_smm_multiply(LIBXSTREAM_REAL8, extent, extent, 1, LIBXSTREAM_B_PLAIN, array.data(), 1,
                                           array.data(), array.data(), array.data(), nullptr),
                   kWrong, "out of bounds");
  }
  EXPECT_EQ(device().programs().size(), programs);
}

}  // namespace
}  // namespace xs::test
