#include <array>
#include <utility>

#include "ozaki/ozaki.hpp"
#include "ozaki/scheme.hpp"
#include "runtime/settings.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::ozaki {
namespace {

constexpr std::array<std::pair<Method, std::string_view>, 5> kMethodNames = {{{Method::native, "native"},
                                                                              {Method::automatic, "auto"},
                                                                              {Method::slices, "slices"},
                                                                              {Method::bf16, "bf16"},
                                                                              {Method::crt, "crt"}}};

struct ProcessOptions {
  ProcessOptions() {
    try {
      if (!settings().gemm.empty()) values = parse_options(settings().gemm);
    } catch (const UsageError& error) {
      warn_once(formatted("LIBXSTREAM_GEMM={} is ignored: {}", settings().gemm, error.what()));
    }
  }
  Options values;
};

}  // namespace

std::string_view name_of(Method method) {
  for (const auto& [known, name] : kMethodNames) {
    if (known == method) return name;
  }
  return "";
}

std::optional<Method> parse_method(std::string_view name) {
  for (const auto& [method, known] : kMethodNames) {
    if (known == name) return method;
  }
  return std::nullopt;
}

const char* explain(Reason reason) {
  switch (reason) {
    case Reason::requested:
      return "as requested";
    case Reason::faster:
      return "emulation was measured to be faster";
    case Reason::slower:
      return "emulation was not measured to be faster at this size";
    case Reason::not_measured:
      return "there is no cross-over for this device; run xstune ozaki";
    case Reason::no_product:
      return "there is nothing to multiply";
    case Reason::too_wide:
      return "the data's exponents range too widely for the count allowed";
    case Reason::not_finite:
      return "alpha, or too many rows and columns, hold NaN or Inf";
    case Reason::no_room:
      return "the workspace is too small";
    case Reason::no_kernel:
      return "the device cannot run the emulation's kernels";
  }
  return nullptr;
}

int largest_count(Method method) {
  if (method == Method::native) return 0;
  return method == Method::slices || method == Method::bf16 ? kMaxSlices : kMaxModuli;
}

std::string validate(const Options& options) {
  const std::string_view name = name_of(options.method);
  if (name.empty()) return formatted("{} is no method", static_cast<int>(options.method));
  if (options.count != 0 && (options.method == Method::native || options.method == Method::automatic))
    return formatted("{} takes no count; choose slices, bf16 or crt", name);
  const int largest = largest_count(options.method);
  for (const int count : {options.count, options.method == Method::native ? 0 : options.most_count}) {
    if (count < 0 || count > largest) return formatted("{} takes a count from 1 to {}, not {}", name, largest, count);
  }
  if (options.most_count != 0 && options.count > options.most_count)
    return formatted("the count {} is above the most allowed, {}", options.count, options.most_count);
  return options.tolerance >= 0 ? "" : formatted("the tolerance must not be {}", options.tolerance);
}

Options parse_options(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::optional<Method> method = parse_method(lowercase(trimmed(text.substr(0, colon))));
  if (!method) refuse("use native, auto, slices, bf16 or crt");
  Options options{*method};
  if (colon != std::string_view::npos) {
    options.count = parse_int(trimmed(text.substr(colon + 1))).value_or(0);
    if (options.count == 0) refuse("a positive count must follow the colon, as in crt:15");
  }
  if (const std::string fault = validate(options); !fault.empty()) throw UsageError(fault);
  return options;
}

const Options& default_options() { return immortal<ProcessOptions>().values; }

std::string describe(const Report& report) {
  if (report.method == Method::native) return formatted("native ({})", explain(report.reason));
  std::string text = formatted("{}:{} on {}", name_of(report.method), report.count, report.variant);
  if (report.tiles > 1) text += formatted(" in {} tiles", report.tiles);
  if (report.native_rows + report.native_columns > 0) {
    text +=
        formatted(", but natively {} rows and {} columns with NaN or Inf", report.native_rows, report.native_columns);
  }
  return formatted("{} ({})", text, explain(report.reason));
}

}  // namespace xs::ozaki
