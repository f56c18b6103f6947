// Reduce, compositions, and what all patterns share.
#include <numeric>

#include "support/gspar_patterns.hpp"

namespace xs::test {
namespace {

using GSPar::Pattern::Map;
using GSPar::Pattern::PatternComposition;
using GSPar::Pattern::Reduce;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Result, class Element>
Result reduced(const std::vector<Element>& values, const char* operation) {
  Result result = 77;
  Reduce reduce("values", operation, "result");
  reduce.setParameter("values", values).setParameter("result", sizeof result, &result, GSPAR_PARAM_OUT);
  reduce.run<Instance>({values.size(), 0});
  return result;
}

TEST(GsparReduce, JudgesTruthBeforeItConverts) {
  EXPECT_EQ(reduced<int>(std::vector{0.0F, 0.5F, 0.0F}, "||"), 1);
  EXPECT_EQ(reduced<int>(std::vector{5}, "&&"), 1);
  EXPECT_TRUE(reduced<bool>(std::vector{0, 256, 0}, "||"));
}

TEST(GsparReduce, IsRightForAnySizeAndGivesTheSameBitsAgain) {
  also_in_other_variant();
  for (const std::size_t size : {1, 2, 17, 255, 4097, 8192, 8193, 1000003}) {
    const std::vector<float> values = random_values<float>(size, -2, -1, static_cast<unsigned>(size));
    const double exact = std::accumulate(values.begin(), values.end(), 0.0);
    float sum = kUnwritten;
    Reduce reduce("values", "+", "sum");
    reduce.setParameter("values", values).setParameter("sum", sizeof sum, &sum, GSPAR_PARAM_OUT);
    reduce.run<Instance>({size, 0});
    const float first = std::exchange(sum, kUnwritten);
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
