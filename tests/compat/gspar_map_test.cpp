#include <cstdio>
#include <cstring>
#include <future>

#include "support/gspar_patterns.hpp"

namespace xs::test {
namespace {

using GSPar::Pattern::Map;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(GsparMap, CoversItsRangeAndNoMore) {
  also_in_other_variant();
  Map map(Scaling::kBody);
  for (const auto& [end, first] : {std::pair{1, 0}, {1000, 3}, {(1 << 20) + 200, 5}}) {
    Scaling data(end + 300);
    data.bind(map, GSPAR_PARAM_INOUT);
    map.run<GSPar::Driver::CUDA::Instance>({{end, first}});
    std::vector<float> expected = data.expected();
    std::fill_n(expected.begin(), first, kUnwritten);
    std::fill(expected.begin() + end, expected.end(), kUnwritten);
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

TEST(GsparMap, CopiesMemoryObjectsAsItsDirectionsSay) {
  Scaling data(100);
  const std::vector<float> expected = data.expected();
  MemoryPointer from(gpu()->malloc(std::as_const(data.from))), to(gpu()->malloc(data.to));
  Map map(Scaling::kBody);
  EXPECT_EQ(map.setGpuIndex(0).getGpu<Instance>(), gpu());
  map.setParameter<float*>("from", from.get()).setParameter("factor", data.factor);
  map.setParameter<float*>("to", to.get(), GSPAR_PARAM_PRESENT).run<Instance>({100, 0});
  EXPECT_THAT(data.to, Each(kUnwritten));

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
  EXPECT_THAT(original.to, Each(kUnwritten));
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

}  // namespace
}  // namespace xs::test
