#include <algorithm>
#include <array>
#include <utility>

#include "cases/registry.hpp"
#include "cli/report.hpp"
#include "cli/tool.hpp"
#include "io/matrix_market.hpp"
#include "results/recorder.hpp"
#include "support/files.hpp"
#include "support/usage_error.hpp"
#include "xsozaki/request.hpp"

namespace xs::apps {
namespace {

constexpr const char* kExamples = R"(  xsozaki 4096                         crt beside native DGEMM
  xsozaki 4096 --method slices --method bf16
  xsozaki 2048 --spread 20 --sweep     accuracy and speed by count
  xsozaki 300 200 100 1 0 2.5 1        C = 2.5 A^T B + C
  xsozaki --a A.mtx --b B.mtx --out C.mtx
)";

constexpr std::array kPhases = {"scan", "guard", "cut", "product", "combine", "native"};

// The medians over a few calls that wait after each phase.
Record phases_of(Stream& stream, const EmulationCase& product, ozaki::Options options, int calls) {
  std::array<std::vector<double>, kPhases.size()> seconds;
  double start = 0;
  options.after_phase = [&](ozaki::Phase phase) {
    stream.synchronize();
    const double end = now_in_seconds();
    seconds.at(static_cast<std::size_t>(phase)).back() += end - std::exchange(start, end);
  };
  ozaki::Report report;
  for (int call = 0; call < calls; ++call) {
    for (std::vector<double>& of_phase : seconds) of_phase.push_back(0);
    start = now_in_seconds();
    report = ozaki::gemm(stream, product.call(), options);
  }
  Record row = {{"method", "method", std::string(name_of(options.method))}};
  for (std::size_t phase = 0; phase < kPhases.size(); ++phase) {
    const double median = summarize(seconds.at(phase)).seconds;
    row.push_back({kPhases.at(phase), kPhases.at(phase), median > 0 ? Value(1e3 * median) : Value(), "{:.3f}"});
  }
  row.push_back({"path", "path", describe(report)});
  return row;
}

Record row_of(const ozaki::Options& options, const Measurement& measured, const ozaki::Report& report,
              double native_seconds) {
  const auto if_emulated = [&](const Value& value) { return report.method == ozaki::Method::native ? Value() : value; };
  const double seconds = measured.timing.seconds;
  return {{"requested", "method", std::string(name_of(options.method))},
          {"method", "ran", std::string(name_of(report.method))},
          {"reason", "", explain(report.reason)},
          {"count", "count", if_emulated(long{report.count})},
          {"count_source", "from", if_emulated(measured.origin)},
          {"variant", "variant", if_emulated(measured.variant)},
          {"milliseconds", "time/ms", 1e3 * seconds, "{:.3f}"},
          {"spread_percent", "+-", 100 * measured.timing.spread, "{:.1f}%"},
          {"tflops", "TFLOP/s", 1e-12 * measured.flops / seconds, "{:.3g}"},
          {"speedup", "speed-up", native_seconds / seconds, "{:.2f}x"},
          {"workspace_mib", "workspace", if_emulated(static_cast<double>(report.workspace) / 0x1p20), "{:.1f} MiB"},
          {"tiles", "", if_emulated(report.tiles)},
          {"error", "error", measured.error.value_or(0), measured.is_right ? "{:.1e}" : "WRONG {:.1e}"},
          {"bound", "bound", if_emulated(report.error_bound), "{:.1e}"},
          {"right", "", measured.is_right}};
}

Section problem_section(const EmulationCase& product) {
  const blas::Arguments& arguments = product.problem().arguments;
  return {"problem",
          formatted("{}GEMM {}; errors are |C - exact| / (|A||B|), the largest of {} entries",
                    is_complex(arguments.type) ? 'Z' : 'D', product.problem().name, product.samples()),
          Section::Form::record,
          {{{"name", "", product.problem().name},
            {"type", "", std::string(name_of(arguments.type))},
            {"m", "", arguments.m},
            {"n", "", arguments.n},
            {"k", "", arguments.k},
            {"samples", "", static_cast<long>(product.samples())}}}};
}

void require_writable(const EmulationRequest& request) {
  const std::filesystem::path file = request.out_file;
  std::error_code absent;
  for (const std::string& input : {request.a_file, request.b_file}) {
    if (std::filesystem::equivalent(file, input, absent)) refuse("--out would replace the operand {}", input);
  }
  if (std::filesystem::is_directory(file, absent)) refuse("--out {} is a folder", file.string());
  if (file.has_parent_path() && !std::filesystem::is_directory(file.parent_path(), absent))
    refuse("--out {}: there is no such folder", file.string());
  refuse_to_replace_database(file);
}

void write_product(EmulationCase& product, const std::string& file) {
  const std::vector<double> padded = product.multiply();
  const blas::Matrix& c = product.call().c;
  const int parts = parts_of(c.type);
  DenseMatrix matrix{c.rows, c.columns, is_complex(c.type)};
  for (blas::Index column = 0; column < c.columns; ++column) {
    const auto first = padded.begin() + column * c.column_stride * parts;
    matrix.values.insert(matrix.values.end(), first, first + c.rows * parts);
  }
  write_file_atomically(file, matrix_market_text(matrix));
}

Exit benchmark(const CommonOptions& common, const EmulationRequest& request) {
  std::vector<ozaki::Options> runs = request.runs();
  if (!request.out_file.empty()) require_writable(request);
  Device& device = common.open_device();
  require_usable(device.info(), ElementType::real8);
  family_named(ozaki::Products::kName).require_variant(lowercase(common.variant), device.info(), ElementType::real8);
  for (ozaki::Options& options : runs) options.preference = {common.forced_variant()};
  const ScopedStream stream(device, "xsozaki");
  EmulationCase product(*stream, request.problem(room_for_a_matrix(device.info())));

  Report report("xsozaki");
  report.add_device(device.info());
  report.add(problem_section(product));
  Section& results = report.add({"results", ""});
  Section& phases = report.add({"phase_milliseconds", "Milliseconds by phase, with a wait after each"});
  Recorder recorder(common, device.info());
  const bool adds_baseline = runs.front().method != ozaki::Method::native;
  if (adds_baseline) runs.insert(runs.begin(), ozaki::Options());
  double native_seconds = 0;
  bool all_right = true;
  for (const ProgressBar bar; const ozaki::Options& options : runs) {
    bar.show(static_cast<double>(results.records.size()) / static_cast<double>(runs.size()), name_of(options.method));
    product.options = options;
    const Measurement result = measure(product, {.rounds = request.repeats});
    if (results.records.empty()) native_seconds = result.timing.seconds;
    results.records.push_back(row_of(options, result, product.report(), native_seconds));
    recorder.add(result);
    // A baseline that nobody asked for may be wrong: the native product can overflow where the emulation does not.
    all_right = all_right && (result.is_right || (adds_baseline && &options == runs.data()));
    if (options.method != ozaki::Method::native && (options.count == 0 || !request.sweeps))
      phases.records.push_back(phases_of(*stream, product, options, std::min(request.repeats, 3)));
  }
  report.print(common.json);
  if (!all_right) say(request.out_file.empty() ? "a result is wrong" : "a result is wrong, so nothing is written");
  if (all_right && !request.out_file.empty()) write_product(product, request.out_file);
  return recorder.finish(all_right ? Exit::done : Exit::failed);
}

}  // namespace
}  // namespace xs::apps

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xsozaki", [&] {
    CommandLine command_line("xsozaki", "Checks and times FP64 GEMM by Ozaki's schemes, beside native arithmetic.",
                             kExamples);
    EmulationRequest request;
    CommonOptions common;
    request.add_to(command_line);
    common.add_to(command_line, family_named(xs::ozaki::Products::kName).variants);
    return command_line.parse(argc, argv) ? benchmark(common, request) : Exit::done;
  });
}
