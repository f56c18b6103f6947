#include "smm/upstream_parameters.hpp"

#include <algorithm>

#include "runtime/columns.hpp"
#include "runtime/files.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"
#include "runtime/text.hpp"
#include "runtime/text_lines.hpp"
#include "runtime/usage_error.hpp"

namespace xs::smm {
namespace {

constexpr const char* kNoHeader = "there is no header with TYPEID, M, N, K, BS, BM and BN";

// The header that a row without one implies.
std::string header_for(std::string_view row) {
  // A device's name may hold the later ones.
  const char separator = row.find(';') != std::string_view::npos   ? ';'
                         : row.find(',') != std::string_view::npos ? ','
                                                                   : ':';
  std::string header =
      starts_like_a_number(row) ? "TYPEID;M;N;K;S;GFLOPS;BS;BM;BN;BK" : "DEVICE;TYPEID;M;N;K;S;GFLOPS;BS;BM;BN;BK";
  std::replace(header.begin(), header.end(), ';', separator);
  return header;
}

UpstreamRows read_setting(const std::string& setting) {
  if (const auto text = read_file(setting)) return parse_upstream_rows(setting, *text);
  const std::string failure = why_unread();
  if (split_words(setting).size() < 9 || setting.find_first_of(",;:") == std::string::npos)
    refuse("{}: {}", setting, failure);
  return parse_upstream_rows("the row", header_for(setting) + '\n' + setting);
}

struct FromEnvironment {
  FromEnvironment() {
    if (settings().upstream_parameters.empty() || !settings().use_tuned_parameters) return;
    try {
      rows = read_setting(settings().upstream_parameters);
      warn_once(
          formatted("of the {} rows of OPENCL_LIBSMM_SMM_PARAMS, where we have no tuned parameters, BS is used on "
                    "GPUs, and BM and BN by the portable "
                    "variant; the other columns describe upstream's kernel and are ignored. `xstune --shapes FILE` "
                    "tunes the same shapes for these kernels",
                    rows.size()));
    } catch (const UsageError& error) {
      warn_once(formatted("OPENCL_LIBSMM_SMM_PARAMS is ignored: {}", error.what()));
    }
  }
  UpstreamRows rows;
};

}  // namespace

UpstreamRows parse_upstream_rows(const std::string& name, std::string_view text) {
  Columns columns({"typeid", "m", "n", "k", "bs", "bm", "bn"});
  UpstreamRows rows;
  std::map<Problem, double> rates;
  columns.for_each_row(name, text, [&](const Line& line) {
    if (!columns.has_header()) refuse("{} above this row", kNoHeader);
    const std::vector<int> field = columns.read(line.text);
    if (field[0] != LIBXSTREAM_REAL4 && field[0] != LIBXSTREAM_REAL8) refuse("TYPEID is {}, not 1 or 3", field[0]);
    if (std::min({field[1], field[2], field[3]}) < 1) refuse("M, N and K must be positive in '{}'", excerpt(line.text));
    const Problem problem{static_cast<ElementType>(field[0]), StackKind::uniform, {field[1], field[2], field[3]}};
    const std::string gflops = columns.cell(line.text, "gflops");
    if (!gflops.empty() && !parse_real(gflops)) refuse("GFLOPS is '{}', which is no number", excerpt(gflops));
    const double rate = parse_real(gflops).value_or(0);
    if (rows.contains(problem) && rate <= rates[problem]) return;
    rows[problem] = {field[4], field[5], field[6]};
    rates[problem] = rate;
  });
  if (!columns.has_header()) refuse("{}:1: {}", name, kNoHeader);
  return rows;
}

const UpstreamRows& upstream_rows() { return immortal<FromEnvironment>().rows; }

}  // namespace xs::smm
