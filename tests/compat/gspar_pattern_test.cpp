#include <cstdio>
#include <cstring>
#include <future>
#include <numeric>

#include "support/gspar.hpp"

namespace xs::test {
namespace {

using GSPar::Pattern::Map;
using GSPar::Pattern::ParameterDirection;
using GSPar::Pattern::PatternComposition;
using GSPar::Pattern::Reduce;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kPoison = -777;

// Most tests share this kernel, which saves compiling.
struct Scaling {
  explicit Scaling(std::size_t size, unsigned seed = 1)
      : from(random_values<float>(size, -1, 1, seed)), to(size, kPoison) {}

  void bind(GSPar::Pattern::BaseParallelPattern& map, ParameterDirection direction = GSPAR_PARAM_OUT) {
    map.setParameter("from", std::as_const(from)).setParameter("factor", factor).setParameter("to", to, direction);
  }
  [[nodiscard]] std::vector<float> expected() const {
    std::vector<float> values = from;
    for (float& value : values) value *= factor;
    return values;
  }

  static constexpr const char* kBody = "to[x] = factor * from[x];";
  std::vector<float> from, to;
  float factor = 1.7F;
};

template <class Result, class Element>
Result reduced(const std::vector<Element>& values, const char* operation) {
  Result result = 77;
  Reduce reduce("values", operation, "result");
  reduce.setParameter("values", values).setParameter("result", sizeof result, &result, GSPAR_PARAM_OUT);
  reduce.run<Instance>({values.size(), 0});
  return result;
}

// Runs the test here, and again with the kernels that are meant for the other kind of device.
void also_in_other_variant() {
  if (!is_child())
    rerun({device().info().kind == DeviceKind::cpu ? "LIBXSTREAM_VARIANT=portable" : "LIBXSTREAM_VARIANT=cpu"});
}

TEST(GsparMap, CoversItsRangeAndNoMore) {
  also_in_other_variant();
  Map map(Scaling::kBody);
  for (const auto& [end, first] : {std::pair{1, 0}, {1000, 3}, {(1 << 20) + 200, 5}}) {
    Scaling data(end + 300);
    data.bind(map, GSPAR_PARAM_INOUT);
    map.run<GSPar::Driver::CUDA::Instance>({{end, first}});
    std::vector<float> expected = data.expected();
    std::fill_n(expected.begin(), first, kPoison);
    std::fill(expected.begin() + end, expected.end(), kPoison);
    EXPECT_TRUE(data.to == expected) << end;
  }
}

TEST(GsparMap, MayGetOneMemoryObjectUnderTwoNames) {
  also_in_other_variant();
  std::vector<int> values((1 << 20) + 1, 5);
  const MemoryPointer memory(gpu()->malloc(values));
  Map map("const int old = b[x]; a[x] = 1; if (x % 2) return; a[x] += b[x] + old;");
  map.setParameter<int*>("a", memory.get(), GSPAR_PARAM_INOUT)
      .setParameter<int*>("b", memory.get(), GSPAR_PARAM_PRESENT);
  map.run<Instance>({values.size(), 0});
  for (std::size_t x = 0; x < values.size(); ++x) ASSERT_EQ(values[x], x % 2 == 1 ? 1 : 7) << x;
}

TEST(GsparMap, RunsOverTwoAndThreeDimensionsWithOtherNames) {
  std::array<int, 5 * 37 * 3> cells{};
  Map map("cells[(k * gspar_max_j + j) * gspar_max_i + i] += 1 + gspar_min_j;");
  map.setStdVarNames({"i", "j", "k"}).setKernelName("count").setParameter("cells", cells, GSPAR_PARAM_INOUT);
  map.setNumThreadsPerBlock(2, 4, 2).run<Instance>({5, {37, 2}, 3});
  for (std::size_t at = 0; at < cells.size(); ++at) ASSERT_EQ(cells[at], at / 5 % 37 >= 2 ? 3 : 0) << at;

  // In two dimensions, z is free for a parameter.
  std::vector<int> z(2 * 600000, -1);
  Map plane("z[y * 2 + x] = 1000 * gspar_get_block_size(0) + y * 2 + x;");
  plane.setParameter("z", z, GSPAR_PARAM_OUT).setNumThreadsPerBlockForX(3).setNumThreadsPerBlockForY(5);
  plane.setNumThreadsPerBlockForZ(9).setNumThreadsPerBlockFor(0, 4).run<Instance>({2, 600000});
  for (std::size_t at = 0; at < z.size(); ++at) ASSERT_EQ(z[at], 4000 + at);
}

struct Ball {
  double radius;
  int colour;
};

TEST(GsparMap, TakesStructsExtraCodeAndAllKindsOfScalars) {
  const std::array<Ball, 2> balls{{{0.5, 3}, {1.5, 4}}};
  long long out[2] = {-1, -1};
  Map map("out[x] = big + area(balls[x]) + area(own) + (flag ? byte : 0);");
  map.addExtraKernelCode("\xEF\xBB\xBFtypedef struct { double radius; int colour; } Ball; // no new line")
      .addExtraKernelCode(GSPAR_STRINGIZE_SOURCE(GSPAR_DEVICE_MACRO_BEGIN FOUR 4 GSPAR_DEVICE_MACRO_END))
      .addExtraKernelCode("GSPAR_DEVICE_FUNCTION long area(Ball b) {\r\n return FOUR * b.radius * b.colour; }")
      .setParameter("balls", balls)
      .setParameter("own", Ball{10, 10})
      .setParameter("big", 1ULL << 40U)
      .setParameter("flag", true)
      .setParameter("byte", static_cast<unsigned char>(200))
      .setParameter("x", sizeof out, out, GSPAR_PARAM_NONE)
      .setParameter("out", sizeof out, out, GSPAR_PARAM_OUT);
  map.run<Instance>({2, 0});
  EXPECT_THAT(out, ElementsAre((1LL << 40) + 606, (1LL << 40) + 624));

  Map other("");
  other.addExtraKernelCode("typedef struct { float radius; int colour; } Ball;").setParameter("balls", balls);
  EXPECT_GSPAR_ERROR(other.run<Instance>({2, 0}), "the_type_of_balls_has_16_bytes_on_the_host");
}

TEST(GsparMap, GivesABodyWithABarrierWholeBlocks) {
  std::vector<int> out(1000, 7);
  Map map(
      "__shared__ int all[256]; all[threadIdx.x] = x; __syncthreads();"
      "out[x] = all[blockDim.x - 1 - threadIdx.x] + x - 2 * blockIdx.x * blockDim.x - blockDim.x;");
  map.setParameter("out", out, GSPAR_PARAM_OUT).run<Instance>({1000, 0});
  EXPECT_THAT(std::span(out).first(device().info().nvidia_sm < 70 ? 1000 : 768), Each(-1));
  map.setNumThreadsPerBlockForX(64);
  if (device().info().nvidia_sm < 70) {
    EXPECT_GSPAR_ERROR(map.run<Instance>(), "must be whole groups of 64");
    return;
  }
  out.assign(1000, 7);
  map.setParameter("out", out, GSPAR_PARAM_INOUT).run<Instance>();
  EXPECT_THAT(std::span(out).first(960), Each(-1));
}

TEST(GsparMap, GivesATreeSumBlocksThatHalve) {
  std::vector<int> sum(1);
  Map map(
      "__shared__ int s[256]; const int t = threadIdx.x; s[t] = 1;"
      "for (int h = blockDim.x / 2; h > 0; h /= 2) { __syncthreads(); if (t < h && x + h < gspar_max_x) s[t] += s[t + "
      "h]; }"
      "if (t == 0) atomicAdd(sum, s[0]);");
  map.setParameter("sum", sum, GSPAR_PARAM_INOUT).run<Instance>({10000, 0});
  EXPECT_EQ(sum[0], 10000);
}

TEST(GsparMap, ComputesAsCDoes) {
  const std::vector<int> in = {256, 2, 0};
  std::array<bool, 3> flags{};
  std::vector<double> out(3);
  Map map("flags[x] = in[x] & 0x102; out[x] = hash(3) + fmaxf(in[x], 1.0) + sqrtf(in[0]);");
  map.addExtraKernelCode(
      R"(extern "C" { __device__ int hash(unsigned long long s) { return (s * 0x9E3779B97F4A7C15ULL) >> 60; } })");
  map.setParameter("in", in)
      .setParameter("flags", flags, GSPAR_PARAM_OUT)
      .setParameter("out", out, GSPAR_PARAM_OUT)
      .run<Instance>({3, 0});
  EXPECT_EQ(std::memcmp(flags.data(), "\1\1\0", 3), 0);
  EXPECT_THAT(out, ElementsAre(13 + 256 + 16, 13 + 2 + 16, 13 + 1 + 16));
}

TEST(GsparReduce, JudgesTruthBeforeItConverts) {
  EXPECT_EQ(reduced<int>(std::vector{0.0F, 0.5F, 0.0F}, "||"), 1);
  EXPECT_EQ(reduced<int>(std::vector{5}, "&&"), 1);
  EXPECT_TRUE(reduced<bool>(std::vector{0, 256, 0}, "||"));
}

TEST(GsparMap, CopiesMemoryObjectsAsItsDirectionsSay) {
  Scaling data(100);
  const std::vector<float> expected = data.expected();
  MemoryPointer from(gpu()->malloc(std::as_const(data.from))), to(gpu()->malloc(data.to));
  Map map(Scaling::kBody);
  EXPECT_EQ(map.setGpuIndex(0).getGpu<Instance>(), gpu());
  map.setParameter<float*>("from", from.get()).setParameter("factor", data.factor);
  map.setParameter<float*>("to", to.get(), GSPAR_PARAM_PRESENT).run<Instance>({100, 0});
  EXPECT_THAT(data.to, Each(kPoison));

  data.from.assign(100, 0);
  map.setParameter<float*>("from", from.get(), GSPAR_PARAM_PRESENT)
      .setParameter<float*>("to", to.get(), GSPAR_PARAM_OUT);
  map.run<Instance>();
  EXPECT_EQ(data.to, expected);
  EXPECT_GSPAR_ERROR(map.setParameter<float*>("to", from.get(), GSPAR_PARAM_OUT), "'to' is const");
  from.reset();
  EXPECT_GSPAR_ERROR(map.run<Instance>(), "the memory of parameter 'from' was deleted");
}

TEST(GsparMap, CompilesOnceShowsItsSourceAndAllocatesOnce) {
  if (!is_child()) {
    const std::string log = rerun({"LIBXSTREAM_VERBOSE=2"}).err;
    EXPECT_THAT(log,
                testing::AllOf(HasSubstr("kernel void gspar_kernel(global float* from"), HasSubstr(Scaling::kBody)));
    EXPECT_THAT(log.substr(log.find("is compiled\n")), testing::Not(HasSubstr("gspar_kernel")));
    return;
  }
  Map map(Scaling::kBody);
  map.setParameterPlaceholder<const float*>("from").setParameterPlaceholder<float>("factor", GSPAR_PARAM_VALUE);
  map.setParameterPlaceholder<float*>("to", GSPAR_PARAM_POINTER, GSPAR_PARAM_OUT).compile<Instance>({1000, 0});
  std::fputs("is compiled\n", stderr);
  EXPECT_GSPAR_ERROR(map.run<Instance>(), "parameter 'from' is a placeholder");
  const std::unique_ptr<Map> clone(map.clone<Instance>());
  for (unsigned round = 0; round < 4; ++round) {
    Scaling data(1000, round);
    data.factor += static_cast<float>(round);
    data.bind(*clone);
    const std::size_t before = bytes_in_use();
    clone->run<Instance>();
    EXPECT_EQ(data.to, data.expected());
    EXPECT_EQ(bytes_in_use() == before, round > 0);
  }
}

TEST(GsparMap, ClonesWorkAtOnceOnTheirOwnData) {
  Scaling original(1000);
  Map map(Scaling::kBody);
  original.bind(map);
  map.compile<Instance>({1000, 0});
  std::vector<std::future<void>> threads;
  for (unsigned thread = 1; thread <= 4; ++thread) {
    threads.push_back(std::async(std::launch::async, [&map, thread] {
      const std::unique_ptr<Map> clone(map.clone<Instance>());
      for (unsigned item = 0; item < 50; ++item) {
        Scaling data(1000, 100 * thread + item);
        data.bind(*clone);
        clone->run<Instance>();
        ASSERT_EQ(data.to, data.expected());
      }
    }));
  }
  for (auto& thread : threads) thread.get();
  EXPECT_THAT(original.to, Each(kPoison));
  map.run<Instance>();
  EXPECT_EQ(original.to, original.expected());
}

void expect_batch(Map& map, const GSPar::Driver::Dimensions& dimensions, std::size_t size, std::size_t items) {
  const std::vector<int> shared = random_values(size, 0, 999), factors = random_values(items, 0, 999, 2);
  std::vector<std::vector<int>> arrays(items, std::vector(size, 1));
  std::vector<int*> table;
  for (auto& array : arrays) table.push_back(array.data());
  map.setBatchSize(items).setParameter("shared", shared).setBatchedParameter("factor", factors.data());
  map.setBatchedParameter("own", size * sizeof(int), table.data(), GSPAR_PARAM_INOUT).run<Instance>(dimensions);
  for (std::size_t item = 0; item < items; ++item) {
    std::vector<int> expected = shared;
    for (int& value : expected) value = 1 + factors[item] * value + static_cast<int>(item);
    ASSERT_TRUE(arrays[item] == expected) << item << " of " << items;
  }
}

TEST(GsparMap, RunsBatches) {
  also_in_other_variant();
  Map line("own[x] += factor * shared[x] + gspar_batch_x;");
  for (const auto& [size, items] : {std::pair{1001, 1}, {1001, 64}, {400001, 3}, {1, 70000}}) {
    expect_batch(line, {size, 0}, size, items);
  }
  EXPECT_GSPAR_ERROR(line.setBatchSize(0).run<Instance>(), "no batch size");
  if (is_child()) return;
  Map box("const int at = (z * 3 + y) * 5 + x; own[at] += factor * shared[at] + gspar_batch_z;");
  box.setNumThreadsPerBlockForZ(2);
  expect_batch(box, {5, 3, 7}, 105, 4);
}

TEST(GsparReduce, IsRightForAnySizeAndGivesTheSameBitsAgain) {
  also_in_other_variant();
  for (const std::size_t size : {1, 2, 17, 255, 4097, 8192, 8193, 1000003}) {
    const std::vector<float> values = random_values<float>(size, -2, -1, static_cast<unsigned>(size));
    const double exact = std::accumulate(values.begin(), values.end(), 0.0);
    float sum = kPoison;
    Reduce reduce("values", "+", "sum");
    reduce.setParameter("values", values).setParameter("sum", sizeof sum, &sum, GSPAR_PARAM_OUT);
    reduce.run<Instance>({size, 0});
    const float first = std::exchange(sum, kPoison);
    reduce.run<Instance>();
    EXPECT_NEAR(first, exact, -exact * 16 * 0x1p-24) << size;
    EXPECT_EQ(sum, first) << size;
    EXPECT_EQ(reduced<float>(values, "max"), *std::ranges::max_element(values)) << size;

    // Exact, so that no element can be missed, and too large for the elements' own type.
    const std::vector<int> integers = random_values(size, 1, 1 << 30);
    EXPECT_EQ(reduced<long>(integers, "+"), std::accumulate(integers.begin(), integers.end(), 0L)) << size;
  }
}

TEST(GsparReduce, KnowsItsOperators) {
  const std::vector<unsigned> bits{0b1110, 0b0111, 0b0110};
  EXPECT_EQ(reduced<unsigned>(bits, " * "), 14 * 7 * 6);
  EXPECT_EQ(reduced<unsigned>(bits, "^"), 0b1111);
  EXPECT_EQ(reduced<double>(std::vector<double>{NAN, 3, 2, NAN, 4}, "min"), 2);
  EXPECT_GSPAR_ERROR(reduced<unsigned>(bits, "-"), "'-' cannot reduce");
  if (!is_full_run()) return;
  for (const auto& [operation, expected] : {std::pair{"&", 6U}, {"|", 15U}, {"&&", 1U}, {"||", 1U}}) {
    EXPECT_EQ(reduced<unsigned>(bits, operation), expected) << operation;
  }
}

TEST(GsparReduce, FoldsInTheOldValueOfEachItemOfABatch) {
  also_in_other_variant();
  for (const int size : {9, 20001}) {
    const std::vector<int> a = random_values(size, 0, 999, 1), b = random_values(size, 0, 999, 2);
    int sums[2] = {10, 20};
    const int* inputs[] = {a.data(), b.data()};
    int* outputs[] = {&sums[0], &sums[1]};
    Reduce original("in", "plus", "sum");
    original.addExtraKernelCode("#define count +\nint plus(int a, int b) { return a count b; }").setBatchSize(2);
    original.setBatchedParameter("in", size * sizeof(int), inputs)
        .setBatchedParameter("sum", sizeof(int), outputs, GSPAR_PARAM_INOUT);
    original.run<Instance>({{size - 1, 2}});
    std::unique_ptr<Reduce>(original.clone<Instance>())->run<Instance>();
    EXPECT_THAT(sums, ElementsAre(10 + 2 * std::accumulate(a.begin() + 2, a.end() - 1, 0),
                                  20 + 2 * std::accumulate(b.begin() + 2, b.end() - 1, 0)));
  }
}

TEST(GsparComposition, PassesDataOnAndClonesItsStages) {
  std::vector<int> values(9001, -1), others = values;
  long sum = -1, other_sum = -1;
  Map fill("values[x] = twice(x) + base;");
  Reduce add("values", "+", "sum");
  fill.setParameter("base", 1).setParameter("values", values, GSPAR_PARAM_OUT);
  PatternComposition composition(&fill);
  composition.addPattern(&add).addExtraKernelCode("int twice(int a) { return 2 * a; }");
  add.setParameter("values", values).setParameterPlaceholder<long*>("sum");
  composition.compilePatterns<Instance>({9001, 0});
  EXPECT_GSPAR_ERROR(composition.run<Instance>(), "'sum' is a placeholder");
  EXPECT_THAT(values, Each(-1));

  add.setParameter("sum", sizeof sum, &sum, GSPAR_PARAM_OUT);
  const std::unique_ptr<PatternComposition> clone(composition.clone<Instance>());
  clone->getPattern(0)->setParameter("values", others, GSPAR_PARAM_OUT);
  dynamic_cast<Reduce&>(*clone->getPattern(1))
      .setParameter("values", others)
      .setParameter("sum", sizeof sum, &other_sum, GSPAR_PARAM_OUT);
  PatternComposition(&fill, &add).addExtraKernelCode("int twice(int a) { return 2 * a; }").run<Instance>({9000, 0});
  clone->run<Instance>();
  EXPECT_EQ(sum, 9000L * 9000);
  EXPECT_EQ(other_sum, 9001L * 9001);
  EXPECT_EQ(composition.getPattern(1), &add);
  EXPECT_GSPAR_ERROR(composition.getPattern(2), "no pattern 2");
  EXPECT_GSPAR_ERROR(PatternComposition().run<Instance>({1, 0}), "no patterns");
}

TEST(GsparPatterns, NameWhatIsWrongAndLeakNothing) {
  const std::size_t before = bytes_in_use();
  {
    Scaling data(1000);
    Map broken("to[x] = gspar_get_thread_id(0) +* 2;"), map(Scaling::kBody);
    data.bind(broken);
    EXPECT_GSPAR_ERROR(broken.run<Instance>({1000, 0}), "requires pointer operand");
    EXPECT_GSPAR_ERROR(broken.run<Instance>({1000, 0}), "to[x] = gspar_get_thread_id(0) +* 2;");
    data.bind(map);
    EXPECT_GSPAR_ERROR(map.run<Instance>(), "dimensions are missing");
    EXPECT_GSPAR_ERROR(map.setParameter("to", data.to, GSPAR_PARAM_PRESENT), "'to' is no MemoryObject");
    EXPECT_GSPAR_ERROR(map.setParameter("to", 4, static_cast<float*>(nullptr)), "'to' is null");
    EXPECT_GSPAR_ERROR(map.setParameter("a b", 1), "no identifier");
    EXPECT_GSPAR_ERROR(map.setParameter("wide", 1.0L), "type of parameter 'wide'");
    EXPECT_GSPAR_ERROR(map.setGpuIndex(99).run<Instance>({1000, 0}), "no GPU 99");
    EXPECT_GSPAR_ERROR(map.setGpuIndex(0).setNumThreadsPerBlockForX(1 << 20).run<Instance>({1000, 0}),
                       "groups of 1048576");
    map.setNumThreadsPerBlockForX(0).run<Instance>();
    EXPECT_EQ(data.to, data.expected());
    EXPECT_GSPAR_ERROR(map.setParameter("factor", 0, &data.factor, GSPAR_PARAM_NONE).run<Instance>(),
                       "identifier 'factor'");
    EXPECT_GSPAR_ERROR(map.setParameter("x", 1).run<Instance>(), "'x' has the name of an index");

    float sum = 0;
    Reduce reduce("values", "+", "sum");
    EXPECT_GSPAR_ERROR(reduce.setParameter("values", data.from).run<Instance>({1000, 0}),
                       "parameter 'sum', is missing");
    EXPECT_GSPAR_ERROR(reduce.setParameter("sum", sizeof sum, &sum).run<Instance>({1000, 0}), "an input only");
    reduce.setParameter("sum", sizeof sum, &sum, GSPAR_PARAM_OUT);
    EXPECT_GSPAR_ERROR(reduce.run<Instance>({1001, 0}), "'values' has 1000 elements");
    EXPECT_GSPAR_ERROR(reduce.run<Instance>({{5, 5}}), "no element");
    EXPECT_GSPAR_ERROR(reduce.run<Instance>({10, 10}), "one dimension");
    EXPECT_GSPAR_ERROR(reduce.setBatchSize(2).run<Instance>({10, 0}), "'sum' must be batched");
  }
  EXPECT_EQ(bytes_in_use(), before);
}

TEST(GsparPatterns, SayWhyThereIsNoDevice) {
  if (!is_child()) {
    EXPECT_THAT(rerun({"LIBXSTREAM_DEVICE=no-such-card"}).err, HasSubstr("no-such-card"));
    return;
  }
  Instance::getInstance()->init();
  EXPECT_EQ(Instance::getInstance()->getGpuCount(), 0);
  Map map("");
  EXPECT_EQ(map.getGpu<Instance>(), nullptr);
  EXPECT_GSPAR_ERROR(map.run<Instance>({1, 0}), "no-such-card");
}

TEST(GsparPatterns, HaveNoRaceOrStrayAccessInOclgrind) {
  if (!is_child()) return expect_clean_in_oclgrind();
  for (const std::size_t size : {1, 300, 8193 + 2048}) EXPECT_EQ(reduced<long>(std::vector(size, 3), "+"), 3 * size);
  Scaling data((1 << 20) + 3);  // enough for the wide kernel
  Map map(Scaling::kBody);
  data.bind(map);
  map.run<Instance>({data.to.size(), 0});
  EXPECT_TRUE(data.to == data.expected());
  leave_oclgrind();
}

}  // namespace
}  // namespace xs::test
