#include <gmock/gmock.h>

#include <set>

#include "io/shapes.hpp"
#include "io/stack.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Shapes = std::vector<Shape>;

class Input : public testing::Test {
 protected:
  Shapes shapes_in(const std::string& text) { return read_shapes(folder_.write("list.txt", text)); }

  std::vector<int> stack_in(const std::string& text) {
    std::vector<int> fields;
    for (const Product& p : read_stack(folder_.write("a.stack", text)).products)
      fields.insert(fields.end(), {p.m, p.n, p.k, p.a, p.b, p.c});
    return fields;
  }

  test::TemporaryFolder folder_;
};

TEST_F(Input, ShapeInAnySpelling) {
  for (const char* text : {"5x13x7", "5X13X7", "5×13×7", " 5 x 13 x 7 ", "5*13*7"})
    EXPECT_EQ(parse_shape(text), (Shape{5, 13, 7})) << text;
}

TEST_F(Input, BadShapeIsQuoted) {
  for (const char* text : {"0x5x5", "23x23", "5x5x5x5", "-1x2x3", "5x5x", "axbxc", "1.5x2x3", "99999999999x1x1", ""}) {
    EXPECT_THAT([&] { parse_shape(text); }, ThrowsMessage<UsageError>(HasSubstr(std::string("'") + text + "'")));
  }
}

TEST_F(Input, TripletsExpandEachGroupOnItsOwn) {
  EXPECT_EQ(expand_triplets("23, 4 9").size(), 9);
  EXPECT_EQ(expand_triplets("4 10 15, 6 7 8, 23").size(), 55);
  EXPECT_EQ(expand_triplets("9, 4,9"), (Shapes{{4, 4, 4}, {9, 9, 9}}));
  for (const char* text : {"", "4 x", "0"}) EXPECT_THROW(expand_triplets(text), UsageError) << text;
}

TEST_F(Input, NumberedSetsHaveUpstreamsSizes) {
  const std::array sizes = {201, 201, 202, 232, 330, 386, 1161, 1168, 1187, 1212, 1266};
  for (std::size_t set = 0; set < sizes.size(); ++set)
    EXPECT_EQ(expand_triplets("Set" + std::to_string(set)).size(), sizes[set]) << set;
}

TEST_F(Input, ShapeListsAsPeopleSaveThem) {
  for (const char* text :
       {"5x13x7\n23x23x23\n", "\uFEFF5x13x7\r\n\r\n23X23X23", "Water shapes\n# of today\n5x13x7 # H\r23x23x23\r",
        "\"5x13x7\";\"23 × 23 × 23\";5x13x7\n;;\n", "5 13 7\n23\t23\t23\n", "K;N;M\n7;13;5\n23;23;23\n",
        "DEVICE;TYPEID;M;N;K;S\nNVIDIA H100, PCIe [0xa32d];3;5;13;7;30000;0\n;3;23;23;23;1\n"}) {
    EXPECT_EQ(shapes_in(text), (Shapes{{5, 13, 7}, {23, 23, 23}})) << text;
  }
}

TEST_F(Input, BadShapeListNamesTheLine) {
  EXPECT_THAT([&] { shapes_in("5x5x5\r\n\r\n23x23\r\n"); },
              ThrowsMessage<UsageError>(HasSubstr("list.txt:3: bad shape '23x23'")));
  EXPECT_THAT([&] { shapes_in("5x5x5\nlater text\n"); }, ThrowsMessage<UsageError>(HasSubstr("list.txt:2:")));
  for (const std::string first : {"water: 3x2x2", "(3x2x2)", "[3,2,2]", "Card;3;5;5;5;30000"}) {
    EXPECT_THAT([&] { shapes_in(first + "\n5x5x5\n"); }, ThrowsMessage<UsageError>(HasSubstr("list.txt:1:"))) << first;
  }
  EXPECT_EQ(shapes_in("2024-05-01 H100 run\n5x5x5\n").size(), 1);
  EXPECT_THAT([&] { shapes_in("# nothing\n"); }, ThrowsMessage<UsageError>(HasSubstr("no shape")));
  EXPECT_THAT([&] { shapes_in(std::string("5\0x\0", 4)); }, ThrowsMessage<UsageError>(HasSubstr("UTF-16")));
}

TEST_F(Input, MistypedFirstRowIsNoTitle) {
  for (const std::string first :
       {"23 23 2O",   "2O 2O 2O",   "O5 5 5",       "l3,l3,l3",     "five 5 5",     "23 23",
        "23",         "23.5 23 23", "2Ox2Ox2O",     "23-23-23",     "nan nan nan",  "23 23 2O water",
        "K N N",      "23.000 5 5", "23 None None", "23,NULL,NULL", "None None 23", "[None, None, None]",
        "23 TBD TBD", "N/A;23;none"}) {
    EXPECT_THAT([&] { shapes_in(first + "\n5 5 5\n"); }, ThrowsMessage<UsageError>(HasSubstr("list.txt:1:"))) << first;
  }
  for (const std::string first :
       {"x y z 1 1 1", "l l l 1 1 1", "2 3 4", "two 3 4 1 1 1", "m n k a b d", "2 None None None None None"}) {
    EXPECT_THAT([&] { stack_in(first + "\n2 3 4 1 1 1\n"); }, ThrowsMessage<UsageError>(HasSubstr("a.stack:1:")))
        << first;
  }
}

TEST_F(Input, TitlesAreSkipped) {
  for (const std::string title : {"H2O-64", "Run 3", "2024 benchmark shapes", "Exported 2024-05-01 12:30:00", "-----",
                                  "Shapes as M N K", "Table 1: block sizes", "Größen"}) {
    EXPECT_EQ(shapes_in(title + "\n5 13 7\n"), (Shapes{{5, 13, 7}})) << title;
    EXPECT_EQ(stack_in(title + "\n2 3 4 1 9 5\n"), (std::vector{2, 3, 4, 0, 8, 4})) << title;
  }
}

TEST_F(Input, ListsAsNumPySavesThem) {
  for (const char* text :
       {"5.000000000000000000e+00 1.300000000000000000e+01 7.000000000000000000e+00\n", "5.000000,13.000000,7.000000\n",
        "# k n m\n7 13 5\n", "# count,K,N,M\n900,7,13,5\n", "# count k n m\n900,7,13,5\n", "count k n m\n900 7 13 5\n",
        "# Water\n# k n m\n# of today\n7 13 5\n# the end\n", "# m n k\n5x13x7\n", "# m n k are in the paper\n5 13 7\n",
        "# columns: k n m\n7 13 5\n", "% k n m\n7 13 5\n", "%k,n,m\n7,13,5\n", "% Columns: count k n m\n9 7 13 5\n",
        "# C(m,n) += A(m,k) B(k,n)\n5 13 7\n", "# k n m\nm n k\n5 13 7\n", "# m n k\n5 13 7\n# k n m\n7 13 5\n"}) {
    EXPECT_EQ(shapes_in(text), (Shapes{{5, 13, 7}})) << text;
  }
  EXPECT_EQ(stack_in("# c b a m n k\n5.0e+00 9.0e+00 2.726495e+06 2.0e+00 3.0e+00 4.0e+00\n"),
            (std::vector{2, 3, 4, 2726494, 8, 4}));
  for (const char* text : {"5 5 5\n5.5e+00 5 5\n", "5 5 5\n3e+09 5 5\n", "# m n k count\n5 5 5 9\n5 5 9\n"})
    EXPECT_THROW(shapes_in(text), UsageError) << text;
}

TEST_F(Input, ARemarkWithAnotherOrderOfColumnsIsNeverIgnored) {
  for (const char* text :
       {"# k n m are in the paper\n7 13 5\n", "# sorted by K, N, M\n7 13 5\n", "# [k, n, m]\n7 13 5\n",
        "Sizes: first k, then n, then m\n7 13 5\n", "# KxNxM\n7x13x5\n", "# k n m\n7x13x5\n"})
    EXPECT_THAT([&] { shapes_in(text); }, ThrowsMessage<UsageError>(HasSubstr("list.txt:2: the remark"))) << text;
  EXPECT_THAT([&] { stack_in("# a stack as a b c m n k\n1 1 1 2 3 4\n"); },
              ThrowsMessage<UsageError>(HasSubstr("a.stack:2: the remark")));
  EXPECT_THAT([&] { shapes_in("# columns: m n k\n5 13 7 9\n"); }, ThrowsMessage<UsageError>(HasSubstr("more columns")));
}

TEST_F(Input, StackFilesAsPeopleSaveThem) {
  for (const char* text :
       {"2 3 4 1 9 5\n", "\xEF\xBB\xBFStack 7 of a run\r\nm,n,k,a,b,c\r\n2,3,4,1,9,5\r\n0,3,4,0,0,0\r\n",
        "C B A K N M\n5 9 1 4 3 2.0"}) {
    EXPECT_EQ(stack_in(text), (std::vector{2, 3, 4, 0, 8, 4})) << text;
  }
}

TEST_F(Input, BrokenStackFileNamesTheLine) {
  const std::string good = "2 3 4 1 1 7\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {good + "2 3 4 1 1\n", "a.stack:2: expected the 6 numbers"},
           {good + "2 3 4 1 one 1\n", "a.stack:2: b is 'one'"},
           {"x 3 4 1 1 1\n" + good, "a.stack:1: m is 'x'"},
           {good + "2 3 4 0 1 1\n", "a.stack:2: the offset of A is 0"},
           {good + "2 3 4 1 2000000000 1\n", "a.stack:2: the offset of B"},
           {good + "2 -3 4 1 1 1\n", "a.stack:2: bad shape"},
           {good + "\n2 3 4 1 1 2\n", "a.stack:3: this C-block overlaps the different one of line 1"},
           {"", "no product"}}) {
    const std::string& content = text;
    EXPECT_THAT([&] { stack_in(content); }, ThrowsMessage<UsageError>(HasSubstr(message)));
  }
}

TEST_F(Input, RecordedStacksAreReadZipped) {
  EXPECT_EQ(read_stack(test::data_file("13x13x13.stack.gz")).shape(), (Shape{13, 13, 13}));
  const Stack mixed = read_stack(test::data_file("mixed.stack.gz"));
  EXPECT_EQ(mixed.products.size(), 30000);
  EXPECT_EQ(mixed.shape(), std::nullopt);
  const std::string cut = read_file(test::data_file("mixed.stack.gz"))->substr(0, 5000);
  EXPECT_THAT([&] { stack_in(cut); }, ThrowsMessage<UsageError>(HasSubstr("cut short")));
}

TEST(SyntheticStacks, RealisticOnesHaveTheLocalityOfRecordedOnes) {
  for (const auto& [shape, run_length] : {std::pair{Shape{23, 23, 23}, 12.0}, {Shape{5, 5, 5}, 3.0}}) {
    const Stack stack = realistic_stack(shape, 30000);
    std::set<int> a, c;
    for (const Product& product : stack.products) a.insert(product.a), c.insert(product.c);
    EXPECT_EQ(stack.products.size(), 30000);
    EXPECT_LT(a.size(), 3000);
    EXPECT_NEAR(30000.0 / static_cast<double>(c.size()), run_length, 0.15 * run_length);
  }
}

}  // namespace
}  // namespace xs::apps
