// xstune ozaki: finds, for each size, the largest number of moduli with which emulation beats native arithmetic.
#include <limits>

#include "cases/emulation_case.hpp"
#include "cases/registry.hpp"
#include "cli/report.hpp"
#include "io/text_lines.hpp"
#include "ozaki/crossover.hpp"
#include "results/recorder.hpp"
#include "results/winners_folder.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "tuning/tuned_files.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

constexpr TimingEffort kEffort{.rounds = 5};

struct Timings {
  Measurement native, guarded;
  int most_moduli = 0;
};

// By bisection. The infinite tolerance makes the guard run and forbid nothing, so that its time is counted.
int most_moduli_within(double seconds, Stream& stream, EmulationCase& product) {
  product.options.tolerance = std::numeric_limits<double>::infinity();
  int faster = 0, slower = ozaki::kMaxModuli + 1;
  while (slower - faster > 1) {
    product.options.count = (faster + slower) / 2;
    (time_calls(stream, kEffort, [&] { product.run(); }).seconds < seconds ? faster : slower) = product.options.count;
  }
  return faster;
}

Timings find_crossover(Stream& stream, ElementType type, int side, const std::string& variant) {
  // As shares of the native time. Emulation must win by more than a timing's noise. If the guard's own count is three
  // times slower, only a count below a third of it could win, so the bisection is skipped.
  constexpr double kWorthwhile = 0.97, kHopeless = 3;
  EmulationCase product(stream, random_problem(plain_product(type, side, side, side)));
  const Measurement native = measure(product, kEffort);
  product.options = {.method = ozaki::Method::crt, .preference = {variant}};
  Timings found{native, measure(product, kEffort)};
  if (product.report().method == ozaki::Method::native)
    throw std::runtime_error(formatted("size {} was not emulated: {}", side, explain(product.report().reason)));
  if (!native.is_right || !found.guarded.is_right)
    throw std::runtime_error(formatted("a result of size {} is wrong; nothing is saved", side));
  if (found.guarded.timing.seconds < kHopeless * native.timing.seconds)
    found.most_moduli = most_moduli_within(kWorthwhile * native.timing.seconds, stream, product);
  return found;
}

Record row_of(int side, const Timings& found) {
  const Measurement &native = found.native, &guarded = found.guarded;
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
  const Family& family = family_named(ozaki::Products::kName);
  InstallOptions saving;
  saving.add_to(command_line, "Measure and record, but save no parameters");
  common.add_to(command_line, family.variants);
  if (!command_line.parse(argc, argv)) return Exit::done;

  Device& device = common.open_device();
  require_usable(device.info(), ElementType::real8);
  family.require_variant(lowercase(common.variant), device.info(), ElementType::real8);
  const std::vector<int> sides = sides_of(sizes, room_for_a_matrix(device.info()));
  const std::filesystem::path folder = saving.folder();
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
      const Timings found = find_crossover(*stream, type, side, common.forced_variant());
      recorder.add(found.native);
      recorder.add(found.guarded);
      table.records.push_back(row_of(side, found));
      entries.push_back(
          ozaki::crossover_entry(device.info().name, type, side, found.guarded.variant, found.most_moduli));
      entries.back().tuned_at = timestamp();
      if (sizes.empty() && found.guarded.timing.seconds > 0.3) break;
    }
  }
  report.print(common.json);
  if (!saving.is_dry_run) install(entries, folder);
  return recorder.finish(Exit::done);
}

}  // namespace xs::apps
