// A stream of lines of the Mandelbrot set. Each thread has a clone of one pattern, and takes a batch of lines at a
// time.
#include <GSPar_PatternMap.hpp>
#include <atomic>
#include <future>
#include <numeric>

using GSPar::Driver::OpenCL::Instance;
using GSPar::Pattern::Map;

constexpr int kSide = 500, kBatch = 16, kThreads = 4, kIterations = 200;
using Line = std::array<int, kSide>;

// In fixed point with 24 bits of fraction, so that host and device agree exactly. The text serves both.
#define FOR_HOST_AND_DEVICE(...) __VA_ARGS__ const char* const kEscapeTime = #__VA_ARGS__;
// clang-format off
FOR_HOST_AND_DEVICE(
  int escape_time(long column, long row, long side, int iterations) {
    const long one = 1 << 24, c_re = 3 * one * column / side - 2 * one, c_im = 3 * one * row / side - 3 * one / 2;
    long re = 0, im = 0;
    int done = 0;
    for (; done < iterations && re * re + im * im <= 4 * one * one; ++done) {
      const long next_re = (re * re - im * im) / one + c_re;
      im = 2 * re * im / one + c_im;
      re = next_re;
    }
    return done;
  }
)
// clang-format on

void render_batches(const Map& original, std::atomic<int>& next_row, std::vector<Line>& image) {
  const std::unique_ptr<Map> map(original.clone<Instance>());
  std::array<int, kBatch> rows{};
  std::array<int*, kBatch> lines{};
  map->setBatchedParameter("row", rows.data()).setBatchedParameter("line", sizeof(Line), lines.data(), GSPAR_PARAM_OUT);
  for (int first = next_row.fetch_add(kBatch); first < kSide; first = next_row.fetch_add(kBatch)) {
    const int count = std::min(kBatch, kSide - first);
    std::iota(rows.begin(), rows.end(), first);
    for (int item = 0; item < count; ++item) lines[item] = image[rows[item]].data();
    map->setBatchSize(count).run<Instance>();
  }
}

int main() {
  std::vector<Line> image(kSide);
  try {
    Map map("line[x] = escape_time(x, row, gspar_max_x, iterations);");
    map.addExtraKernelCode(kEscapeTime)
        .setParameter("iterations", kIterations)
        .setParameterPlaceholder<int>("row", GSPAR_PARAM_VALUE, GSPAR_PARAM_IN, true)
        .setParameterPlaceholder<int*>("line", GSPAR_PARAM_POINTER, GSPAR_PARAM_OUT, true)
        .compile<Instance>({kSide, 0});
    std::atomic<int> next_row{0};
    std::vector<std::future<void>> workers(kThreads);
    for (auto& worker : workers) worker = std::async(std::launch::async, [&] { render_batches(map, next_row, image); });
    for (auto& worker : workers) worker.get();
  } catch (GSPar::GSParException& error) {
    std::cerr << error.getDetails() << ": " << error.what() << '\n';
    return 1;
  }

  int wrong = 0;
  for (int row = 0; row < kSide; ++row) {
    for (int x = 0; x < kSide; ++x) wrong += image[row][x] != escape_time(x, row, kSide, kIterations);
  }
  std::cout << wrong << " of " << kSide * kSide << " points are wrong\n";
  return wrong == 0 ? 0 : 1;
}
