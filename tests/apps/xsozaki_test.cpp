#include "cases/emulation_case.hpp"
#include "io/matrix_market.hpp"
#include "support/device.hpp"
#include "support/files.hpp"
#include "support/tools.hpp"
#include "support/usage_error.hpp"

namespace xs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Values = std::vector<double>;

Values read(const std::string& text) { return apps::parse_matrix_market("m.mtx", text, 1 << 20).values; }
std::string mtx(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

TEST(MatrixMarket, EveryFormatAndSymmetryIsRead) {
  EXPECT_EQ(read(mtx("array real general\n2 3\n1\n2\n3\n4\n5\n6.5")), (Values{1, 2, 3, 4, 5, 6.5}));
  EXPECT_EQ(read(mtx("array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n")), (Values{1, 2, 3, 2, 4, 5, 3, 5, 6}));
  EXPECT_EQ(read(mtx("array real skew-symmetric\n3 3\n1\n2\n3\n")), (Values{0, 1, 2, -1, 0, 3, -2, -3, 0}));
  EXPECT_EQ(read(mtx("coordinate real general\n2 3 3\n2 3 5\n1 2 1\n1 2 0.5\n")), (Values{0, 0, 1.5, 0, 0, 5}));
  EXPECT_EQ(read(mtx("coordinate real symmetric\n2 2 2\n1 2 7\n2 2 3\n")), (Values{0, 7, 7, 3}));
  EXPECT_EQ(read(mtx("coordinate pattern general\n2 1 1\n2 1\n")), (Values{0, 1}));
  EXPECT_EQ(read(mtx("coordinate complex hermitian\n2 2 1\n2 1 1 2\n")), (Values{0, 0, 1, 2, 1, -2, 0, 0}));
}

TEST(MatrixMarket, WhatSciPyWritesIsRead) {
  EXPECT_EQ(read(mtx("array unsigned-integer general\n%\n2 1\n7\n18446744073709551615\n")), (Values{7, 0x1p64}));
  EXPECT_EQ(read(mtx("array real general\n4 1\n3.1e-400\n-1e-4932\n4.9e-324\nInfinity\n")),
            (Values{0, 0, 0x1p-1074, INFINITY}));
  EXPECT_EQ(read(mtx("coordinate complex hermitian\n2 2 2\n1 1 0 1.3e-18\n2 1 1 1\n")),
            (Values{0, 1.3e-18, 1, 1, 1, -1, 0, 0}));
  for (const std::string entries : {"1 2\n", "0 0\n1 2\n0 0\n"})
    EXPECT_EQ(read(mtx("array complex skew-symmetric\n2 2\n" + entries)), (Values{0, 0, 1, 2, -1, -2, 0, 0}));
}

TEST(MatrixMarket, AnUntidyFileReadsLikeACleanOne) {
  EXPECT_EQ(
      read("\xEF\xBB\xBF\r\n%%MATRIXMARKET Matrix ARRAY Real General\r\n% made by hand\r\n\r\n 5\t1 \r\n1.5D+03\r\n"
           "% more\r\n+2d-1 % a fifth\r\n\r\n-.25E1\r\n1.0-300\r\n-Inf\r\n\r\n"),
      (Values{1500, 0.2, -2.5, 1e-300, -INFINITY}));
}

TEST(MatrixMarket, WhatIsWrittenReadsBackToTheSameBits) {
  const apps::DenseMatrix matrix{3, 1, true, {0.1, -1.0 / 3, 0x1p-1074, 0x1.fffffffffffffp1023, INFINITY, 1e22}};
  EXPECT_EQ(read(apps::matrix_market_text(matrix)), matrix.values);
}

TEST(MatrixMarket, ABrokenFileIsRefusedWithItsLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "m.mtx:1: the file is empty"},
           {"2 2\n", "m.mtx:1: a Matrix Market file begins with"},
           {mtx("dense real general\n"), "m.mtx:1: unknown format 'dense'"},
           {mtx("array real general\n%\n"), "m.mtx:2: the file ends before the matrix's sizes"},
           {mtx("array real general\n2 2 4\n"), "m.mtx:2: the sizes are expected here"},
           {mtx("array real general\n2 -2\n"), "m.mtx:2: '-2' is no count of columns"},
           {mtx("array real symmetric\n2 3\n"), "m.mtx:2: a symmetric matrix must be square"},
           {mtx("coordinate real general\n9000000000 9000000000 1\n"), "m.mtx:2: a dense matrix of 9000000000x"},
           {mtx("array real general\n2 1\n1\n"), "m.mtx:3: the file ends after 1 of 2 entries"},
           {mtx("array real general\n1 1\n1\n2\n"), "m.mtx:4: there are more entries than the 1"},
           {mtx("array real general\n1 1\n1.2.3\n"), "m.mtx:3: '1.2.3' is no number"},
           {mtx("array real general\n1 1\n1e999\n"), "m.mtx:3: 1e999 is beyond the range"},
           {mtx("array real general\n2 1\n1,5\n"), "use decimal points"},
           {mtx("coordinate real general\n2 2 1\n0 1 1\n"), "m.mtx:3: the entry (0, 1) lies outside"},
           {mtx("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), "m.mtx:4: a symmetric file lists one triangle"},
           {mtx("array complex hermitian\n2 2\n1 0.5\n1 1\n1 0\n"), "m.mtx:3: the diagonal of a hermitian"},
           {mtx("coordinate real skew-symmetric\n2 2 1\n1 1 1\n"), "m.mtx:3: the diagonal of a skew"}}) {
    EXPECT_THAT([&text = text] { read(text); }, testing::ThrowsMessage<UsageError>(HasSubstr(message)));
  }
}

TEST(EmulationCase, ItsReferenceSeesOneWrongBitAndAnyNaN) {
  const ScopedStream stream(device(), "test");
  apps::EmulationCase product(*stream,
                              {"", apps::plain_product(ElementType::real8, 1, 1, 2), {Values{3, -1}, Values{1, 1}}});
  EXPECT_EQ(product.error_of({2}), 0);
  EXPECT_EQ(product.error_of({2 + 0x1p-51}), 0x1p-53);
  EXPECT_EQ(product.error_of({std::nan("")}), INFINITY);
  EXPECT_EQ(product.error_of({INFINITY}), INFINITY);
}

using Xsozaki = ToolTest;

TEST_F(Xsozaki, ItTimesAndChecksBothProducts) {
  const auto document = json_of({"xsozaki", "30", "20", "90", "1", "C", "-2.5", "1", "93", "21", "33", "--type", "z",
                                 "--spread", "3", "--repeats", "1"});
  EXPECT_EQ(document["problem"]["name"], "30x20x90 TC spread 3");
  const auto &native = document["results"][0], &emulated = document["results"][1];
  EXPECT_EQ(native["method"], "native");
  EXPECT_EQ(emulated["method"], "crt");
  EXPECT_THAT(emulated["error"].get<double>(), AllOf(testing::Gt(0), testing::Lt(native["error"].get<double>())));
  EXPECT_GT(emulated["workspace_mib"], 0);
  for (const char* phase : {"scan", "guard", "cut", "product", "combine"})
    EXPECT_GT(document["phase_milliseconds"][0][phase], 0) << phase;
  EXPECT_THAT(tool({"xsozaki", "8", "--spread", "300", "--repeats", "1"}).out, HasSubstr("range too widely"));
}

TEST_F(Xsozaki, ASweepIsRecordedAndPlotted) {
  const auto results = json_of({"xsozaki", "24", "--method", "slices", "--sweep", "--repeats", "1"})["results"];
  ASSERT_EQ(results.size(), 17);
  for (int count = 2; count < 8; ++count) {
    EXPECT_EQ(results[1 + count]["count"], count);
    EXPECT_LT(30 * results[1 + count]["error"].get<double>(), results[count]["error"].get<double>());
  }
  ASSERT_EQ(tool({"xstune", "report", file("report.html")}).status, 0);
  EXPECT_THAT(*read_file(file("report.html")),
              AllOf(HasSubstr("slices, type d"), HasSubstr("<p>d 24x24x24</p>"), HasSubstr("<title>15: ")));
}

TEST_F(Xsozaki, ItMultipliesFiles) {
  const std::string a = home_.write("a.mtx", mtx("array real general\n3 2\n1\n2\nNaN\n3\n4\n1\n"));
  const std::string b = home_.write("b.mtx", mtx("coordinate real symmetric\n2 2 2\n1 1 5D-1\n2 1 -1\n"));
  const Outcome outcome = tool({"xsozaki", "--a", a, "--b", b, "--out", file("c.mtx"), "--repeats", "1"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("natively 1 rows and 0 columns"));
  EXPECT_THAT(read(*read_file(file("c.mtx"))),
              testing::ElementsAre(-2.5, -3, testing::IsNan(), -1, -2, testing::IsNan()));
}

TEST_F(Xsozaki, BadInputGivesStatus2AndTheCause) {
  const std::string a = home_.write("a.mtx", mtx("array real general\n2 1\n1\n2\n"));
  const std::string tall = home_.write("tall.mtx", mtx("coordinate real general\n2000000 1 0\n"));
  const std::string wide = home_.write("wide.mtx", mtx("coordinate real general\n1 2000000 0\n"));
  const std::string huge = home_.write("huge.mtx", mtx("array real general\n2000000 2000000\n"));
  for (auto [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--a", a, "--b", a}, "a.mtx is 2x1, but A's columns must be as many"},
           {{"--a", a, "--b", huge}, "huge.mtx:2: a dense matrix of 2000000x2000000"},
           {{"--a", tall, "--b", wide}, "C of 2000000x2000000 takes"},
           {{"--a", a, "--b", file("absent.mtx")}, "absent.mtx: No such file"},
           {{"--a", a}, "give both"},
           {{"--a", a, "--b", wide, "--out", a}, "would replace the operand"},
           {{"8", "--count", "31"}, "from 1 to 30, not '31'"},
           {{"8", "--method", "bf16", "--count", "0"}, "from 1 to 15, not '0'"},
           {{"8", "--method", "fast"}, "use native, auto, slices, bf16 or crt"},
           {{"8", "--variant", "tensor"}, "the variants are wgmma"},
           {{"8", "8", "8", "0", "0", "1", "0", "7"}, "the leading dimension of A is 7"},
           {{"8", "8", "8", "2"}, "TRANSA takes"},
           {{"1000000"}, "there is memory for only"}}) {
    words.insert(words.begin(), "xsozaki");
    const Outcome outcome = tool(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Xsozaki, AutoFollowsTheMeasuredCrossover) {
  const auto run_auto = [&](const std::string& m, const std::string& spread = "0", const std::string& setting = "A=1") {
    return json_of({"xsozaki", m, "64", "64", "--spread", spread, "--repeats", "1"},
                   {"LIBXSTREAM_GEMM=auto", setting})["results"][1];
  };
  EXPECT_THAT(run_auto("64", "0", "LIBXSTREAM_PARAMS=0")["reason"], HasSubstr("run xstune ozaki"));
  // No device emulates faster at this size.
  const auto measured = json_of({"xstune", "ozaki", "32", "--type", "d"})["crossovers"][0];
  EXPECT_EQ(measured["most_moduli"], 0);
  EXPECT_THAT(run_auto("64")["reason"], HasSubstr("not measured to be faster"));

  const auto import = [&](int most) {
    nlohmann::json entry = {{"device", "*"},
                            {"family", "ozaki"},
                            {"type", "d"},
                            {"problem", "64x64x64"},
                            {"variant", measured["variant"]},
                            {"parameters", {{"most_moduli", most}}}};
    const nlohmann::json document = {{"format", "libxstream-parameters"}, {"version", 1}, {"entries", {entry}}};
    return tool({"xstune", "import", home_.write("mine.json", document.dump())});
  };
  EXPECT_THAT(import(31).err, HasSubstr("most_moduli"));
  ASSERT_EQ(import(16).status, 0);
  EXPECT_EQ(run_auto("64")["method"], "crt");
  EXPECT_EQ(run_auto("60")["method"], "native");
  EXPECT_THAT(run_auto("64", "25")["reason"], HasSubstr("too widely"));
}

}  // namespace
}  // namespace xs::test
