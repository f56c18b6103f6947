#include "xsozaki/request.hpp"

#include <array>
#include <filesystem>
#include <utility>

#include "cases/timing.hpp"
#include "io/matrix_market.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

using blas::Index;

int whole_number(const std::string& word, const char* name, int least, int most) {
  const int value = parse_int(word).value_or(least - 1);
  if (value < least || value > most)
    refuse("{} takes a whole number from {} to {}, not '{}'", name, least, most, excerpt(word));
  return value;
}

blas::Operation operation_of(const std::string& word, const char* name) {
  if (word == "0" || word == "1") return word == "1" ? blas::Operation::transpose : blas::Operation::none;
  const auto operation = word.size() == 1 ? blas::operation_of(word[0]) : std::nullopt;
  if (!operation) refuse("{} takes 0, 1, N, T or C, not '{}'", name, excerpt(word));
  return *operation;
}

// M N K TRANSA TRANSB ALPHA BETA LDA LDB LDC
blas::Arguments arguments_of(const std::vector<std::string>& words, ElementType type) {
  if (words.size() > 10) refuse("there are {} arguments, but LDC, the tenth, is the last", words.size());
  const auto size = [&](std::size_t at, const char* name, Index otherwise) {
    return at < words.size() ? whole_number(words[at], name, 1, 1 << 30) : otherwise;
  };
  const auto scalar = [&](std::size_t at, const char* name, double otherwise) {
    const std::optional<double> value = at < words.size() ? parse_real(words[at]) : otherwise;
    if (!value) refuse("{} takes a finite number, not '{}'", name, excerpt(words[at]));
    return *value;
  };
  const Index m = size(0, "M", 512), n = size(1, "N", m), k = size(2, "K", m);
  blas::Arguments arguments = plain_product(type, m, n, k);
  if (words.size() > 3) arguments.on_a = operation_of(words[3], "TRANSA");
  if (words.size() > 4) arguments.on_b = operation_of(words[4], "TRANSB");
  arguments.alpha = scalar(5, "ALPHA", 1), arguments.beta = scalar(6, "BETA", 0);
  if (arguments.alpha == 0.0) refuse("with ALPHA = 0 there is no product to measure");
  const std::array<blas::Storage, 3> storage = storage_of(arguments);
  arguments.strides = {size(7, "LDA", storage[0].length), size(8, "LDB", storage[1].length), size(9, "LDC", m)};
  return arguments;
}

void require_valid(const blas::Arguments& arguments, std::size_t room) {
  if (const std::string fault = validate(arguments); !fault.empty()) throw UsageError(fault);
  for (const blas::Storage& storage : storage_of(arguments)) {
    if (storage.bytes(arguments.type) <= room) continue;
    refuse("{} of {}x{} takes {}, but there is memory for only {}", storage.name, storage.stride, storage.lines,
           describe_bytes(storage.bytes(arguments.type)), describe_bytes(room));
  }
}

std::vector<double> values_as(ElementType type, DenseMatrix matrix) {
  if (matrix.is_complex || !is_complex(type)) return std::move(matrix.values);
  std::vector<double> values(2 * matrix.values.size());
  for (std::size_t at = 0; at < matrix.values.size(); ++at) values[2 * at] = matrix.values[at];
  return values;
}

GemmProblem read_problem(const std::string& a_file, const std::string& b_file, const std::string& letter,
                         std::size_t room) {
  const std::string a_text = read_text(a_file), b_text = read_text(b_file);
  const DenseMatrix a = matrix_market_header(a_file, a_text, room), b = matrix_market_header(b_file, b_text, room);
  if (a.columns != b.rows) {
    refuse("the sizes do not match: {} is {}x{} and {} is {}x{}, but A's columns must be as many as B's rows", a_file,
           a.rows, a.columns, b_file, b.rows, b.columns);
  }
  const bool is_complex = a.is_complex || b.is_complex;
  if (is_complex && letter == "d") refuse("{} is complex, but --type is d", a.is_complex ? a_file : b_file);
  const ElementType type = is_complex || letter == "z" ? ElementType::complex8 : ElementType::real8;
  const blas::Arguments arguments = plain_product(type, a.rows, b.columns, a.columns);
  require_valid(arguments, room);
  const auto name = [](const std::string& file) { return std::filesystem::path(file).filename().string(); };
  return {formatted("{} * {}", name(a_file), name(b_file)),
          arguments,
          {values_as(type, parse_matrix_market(a_file, a_text, room)),
           values_as(type, parse_matrix_market(b_file, b_text, room))}};
}

ozaki::Options options_of(const std::string& method, const EmulationRequest& request) {
  ozaki::Options options;
  try {
    options = ozaki::parse_options(method);
  } catch (const UsageError& error) {
    refuse("--method {}: {}", excerpt(method), error.what());
  }
  if (!request.count.empty())
    options.count =
        whole_number(request.count, "--count", 1,
                     largest_count(options.method == ozaki::Method::native ? ozaki::Method::crt : options.method));
  if (!request.tolerance.empty()) {
    options.tolerance = parse_real(request.tolerance).value_or(0);
    if (options.tolerance <= 0) refuse("--tolerance takes a positive number, not '{}'", excerpt(request.tolerance));
  }
  if (!request.workspace.empty()) {
    options.workspace = parse_bytes(request.workspace).value_or(0);
    if (options.workspace == 0) refuse("--workspace takes a size such as 512M, not '{}'", excerpt(request.workspace));
  }
  if (const std::string fault = validate(options); !fault.empty()) throw UsageError(fault);
  return options;
}

}  // namespace

void EmulationRequest::add_to(CommandLine& command_line) {
  command_line.option("sizes", "M [N [K ...]]", positional,
                      "M N K TRANSA TRANSB ALPHA BETA LDA LDB LDC, as far as needed (default 512)");
  command_line.repeatable("--method", "NAME", methods, "crt (default), slices, bf16, auto or native; may be repeated");
  command_line.option("--count", "N", count, "A fixed count of moduli (up to 30) or slices (up to 15), with no guard");
  command_line.option("--tolerance", "X", tolerance, "What the guard allows of |error| / (|A||B|)");
  command_line.flag("--sweep", sweeps, "Accuracy and speed for every count");
  command_line.choice("--type", type, {"d", "z"}, "Real (default) or complex");
  command_line.option("--spread", "BITS", spread, "Scale each generated value by a random 2^-BITS to 1");
  command_line.option("--workspace", "SIZE", workspace, "A cap on scratch memory, such as 512M");
  command_line.option("--a", "FILE", a_file, "A from a Matrix Market file, plain or gzip");
  command_line.option("--b", "FILE", b_file, "B likewise");
  command_line.option("--out", "FILE", out_file, "Write the product as a Matrix Market array");
  command_line.option("--repeats", repeats, "Timed rounds (default 5)");
}

std::vector<ozaki::Options> EmulationRequest::runs() const {
  check_repeats(repeats);
  const ozaki::Options& usual = ozaki::default_options();
  std::string usual_method(name_of(usual.method == ozaki::Method::native ? ozaki::Method::crt : usual.method));
  if (usual.count > 0 && !sweeps) usual_method += formatted(":{}", usual.count);
  std::vector<ozaki::Options> all;
  for (const std::string& method : methods.empty() ? std::vector{usual_method} : methods) {
    ozaki::Options options = options_of(method, *this);
    all.push_back(options);
    if (!sweeps) continue;
    if (options.count > 0) refuse("--sweep tries every count, so give none");
    if (options.method == ozaki::Method::native || options.method == ozaki::Method::automatic)
      refuse("--sweep needs slices, bf16 or crt");
    options.tolerance = 0;
    for (options.count = 1; options.count <= largest_count(options.method); ++options.count) all.push_back(options);
  }
  if (!out_file.empty() && all.size() > 1) refuse("--out writes one product, so give one method and no --sweep");
  return all;
}

GemmProblem EmulationRequest::problem(std::size_t room) const {
  if (a_file.empty() && b_file.empty()) {
    const blas::Arguments arguments = arguments_of(positional, parse_type(type).value_or(ElementType::real8));
    require_valid(arguments, room);
    return random_problem(arguments, spread.empty() ? 0 : whole_number(spread, "--spread", 0, 1000));
  }
  if (a_file.empty() || b_file.empty()) refuse("give both --a and --b");
  if (!positional.empty() || !spread.empty()) refuse("--a and --b give the sizes and the data, so give no others");
  return read_problem(a_file, b_file, type, room);
}

}  // namespace xs::apps
