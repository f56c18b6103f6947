// xstune ozaki: measures up to how many moduli emulation beats native arithmetic, size by size.
#include <limits>

#include "cases/emulation_case.hpp"
#include "cli/report.hpp"
#include "io/text_lines.hpp"
#include "ozaki/crossover.hpp"
#include "results/recorder.hpp"
#include "select/parameter_sources.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "tuning/tuned_files.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

constexpr TimingEffort kEffort{.rounds = 5};

struct Crossover {
  EmulationResult native, guarded;
  int most_moduli = 0;
};

// By bisection, with the guard's time counted.
int most_moduli_within(double seconds, Stream& stream, const blas::Call& call, ozaki::Options options) {
  options.tolerance = std::numeric_limits<double>::infinity();
  int pays = 0, too_many = ozaki::kMaxModuli + 1;
  while (too_many - pays > 1) {
    options.count = (pays + too_many) / 2;
    const auto multiply = [&] { ozaki::gemm(stream, call, options); };
    (time_calls(stream, multiply, kEffort).seconds < seconds ? pays : too_many) = options.count;
  }
  return pays;
}

Crossover measure(Stream& stream, ElementType type, int side, const std::string& variant) {
  constexpr double kWorthwhile = 0.97, kHopeless = 3;
  EmulationCase product(stream, random_problem(plain_product(type, side, side, side), 0));
  const ozaki::Options options{.method = ozaki::Method::crt,
                               .preference = variant.empty() ? Preference() : Preference{variant}};
  Crossover found{product.measure({}, kEffort), product.measure(options, kEffort)};
  if (found.guarded.report.method == ozaki::Method::native)
    throw std::runtime_error(formatted("size {} was not emulated: {}", side, explain(found.guarded.report.reason)));
  if (!found.native.measurement.is_right || !found.guarded.measurement.is_right)
    throw std::runtime_error(formatted("a result of size {} is wrong; nothing is saved", side));
  const double native_seconds = found.native.measurement.timing.seconds;
  if (found.guarded.measurement.timing.seconds < kHopeless * native_seconds)
    found.most_moduli = most_moduli_within(kWorthwhile * native_seconds, stream, product.call(), options);
  return found;
}

Record row_of(int side, const Crossover& found) {
  const Measurement &native = found.native.measurement, &guarded = found.guarded.measurement;
  return {{"type", "type", native.type},
          {"size", "size", long{side}},
          {"variant", "variant", guarded.variant},
          {"native_tflops", "native TFLOP/s", 1e-12 * native.flops / native.timing.seconds, "{:.3g}"},
          {"crt_tflops", "crt TFLOP/s", 1e-12 * guarded.flops / guarded.timing.seconds, "{:.3g}"},
          {"moduli", "with moduli", guarded.size},
          {"most_moduli", "faster up to", long{found.most_moduli}}};
}

std::vector<int> sides_of(const std::vector<std::string>& words, std::size_t room) {
  std::vector<int> sides;
  for (const std::string& word : words) {
    const int side = sides.emplace_back(parse_int(word).value_or(0));
    if (side <= 0) refuse("a size is a positive whole number, not '{}'", excerpt(word));
    if (16.0 * side * side > static_cast<double>(room)) refuse("size {} does not fit in memory", side);
  }
  for (const int side : {256, 512, 1024, 1536, 2048, 3072, 4096, 6144, 8192}) {
    if (words.empty() && 16.0 * side * side <= static_cast<double>(room)) sides.push_back(side);
  }
  return sides;
}

}  // namespace

Exit ozaki_command(int argc, char** argv) {
  CommandLine command_line("xstune ozaki", "Measures where emulated FP64 GEMM is faster, for LIBXSTREAM_GEMM=auto.",
                           "  xstune ozaki\n  xstune ozaki 1000 2000 4000 --type d\n");
  std::vector<std::string> sizes;
  std::string letter;
  CommonOptions common;
  command_line.option("sizes", "N", sizes, "Of square matrices (default 256 to 8192, until a product takes 0.3 s)");
  command_line.choice("--type", letter, {"d", "z"}, "Only real, or only complex");
  common.add_to(command_line, kEmulationVariants);
  if (!command_line.parse(argc, argv)) return Exit::done;

  Device& device = common.open_device();
  const std::string variant = emulation_variant(common.variant, device.info());
  const std::vector<int> sides = sides_of(sizes, room_for_a_matrix(device.info()));
  const ScopedStream stream(device, "xstune");
  Report report("xstune");
  report.add_device(device.info());
  Section& table = report.add({"crossovers", ""});
  Recorder recorder(common, device.info());
  ParameterEntries entries;
  for (const ProgressBar bar; const ElementType type : {ElementType::real8, ElementType::complex8}) {
    if (!letter.empty() && letter != name_of(type)) continue;
    for (const int side : sides) {
      bar.show(static_cast<double>(entries.size()) / static_cast<double>(sides.size() * (letter.empty() ? 2 : 1)),
               formatted("{} {}", name_of(type), side));
      const Crossover found = measure(*stream, type, side, variant);
      recorder.add(found.native.measurement);
      recorder.add(found.guarded.measurement);
      table.records.push_back(row_of(side, found));
      entries.push_back(
          ozaki::crossover_entry(device.info().name, type, side, found.guarded.report.variant, found.most_moduli));
      entries.back().tuned_at = timestamp();
      if (sizes.empty() && found.guarded.measurement.timing.seconds > 0.3) break;
    }
  }
  report.print(common.json);
  install(entries, tuned_folder());
  return recorder.finish(Exit::done);
}

}  // namespace xs::apps
