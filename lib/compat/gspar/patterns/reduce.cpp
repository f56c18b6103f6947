#include "compat/gspar/patterns/reduce.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "support/text.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::patterns {
namespace {

// A group reduces a chunk, and one group of a second launch reduces the chunks' results, so those must be few. A step
// is one unrolled round of reduce_portable.cl, and the smallest chunk four, to outweigh the tree at its end.
constexpr std::size_t kSmallestChunk = 8192, kChunkStep = 2048, kMaxChunks = 4096;

// Of xs_a and xs_b.
std::string expression_of(std::string_view operation) {
  // Unlike OpenCL's min and max, these are defined for NaN: they pass over it.
  if (operation == "min" || operation == "fmin") return "xs_b < xs_a || xs_a != xs_a ? xs_b : xs_a";
  if (operation == "max" || operation == "fmax") return "xs_b > xs_a || xs_a != xs_a ? xs_b : xs_a";
  if (is_identifier(operation)) return formatted("{}(xs_a, xs_b)", operation);
  for (const std::string_view infix : {"+", "*", "&", "|", "^", "&&", "||"}) {
    if (operation == infix) return formatted("xs_a {} xs_b", infix);
  }
  fail(Status::argument,
       "'{}' cannot reduce, since its result would depend on the order; use + * & | ^ && ||, min, max or the name of a "
       "function",
       operation);
}

}  // namespace

Reduce::Reduce(std::string input, std::string operation, std::string output, std::optional<Preference> preference)
    : input_(std::move(input)),
      operation_(std::move(operation)),
      output_(std::move(output)),
      preference_(std::move(preference)) {}

Reduce::Reduce(const Reduce& other)
    : Pattern(other),
      input_(other.input_),
      operation_(other.operation_),
      output_(other.output_),
      preference_(other.preference_),
      of_input_(other.of_input_),
      of_parts_(other.of_parts_) {}

std::size_t Reduce::array_named(const std::string& name, const char* role) const {
  const std::size_t index = index_of(name);
  if (index == parameters().size()) fail(Status::argument, "the {} of Reduce, parameter '{}', is missing", role, name);
  const Signature& signature = parameters()[index].signature;
  if (!signature.is_array || signature.type_size == 0) {
    fail(Status::argument, "the {} of Reduce, parameter '{}', must be an array with a type", role, name);
  }
  return index;
}

void Reduce::build(unsigned dimensions) {
  if (dimensions != 1) fail(Status::argument, "Reduce runs over one dimension, not {}", dimensions);
  ProgramSource source = begin_source("Reduce");
  source.text += formatted(
      "typedef {} xs_element;\ntypedef {} xs_result;\n#line 1 \"operation\"\n"
      "static inline xs_result xs_combine(xs_result xs_a, xs_result xs_b) {{ return {}; }}\n",
      parameters()[array_named(input_, "input")].signature.type,
      parameters()[array_named(output_, "output")].signature.type, expression_of(trimmed(operation_)));
  // Truth is judged before the conversion, which could make 0.5 or 256 zero.
  const bool is_logical = trimmed(operation_) == "&&" || trimmed(operation_) == "||";
  source.text += formatted("#define XS_TERM(x) {}\n", is_logical ? "((x) != 0)" : "(x)");
  // The user's macros could have the names of the kernels' variables.
  for (const std::string_view macro : SourceText(code().preamble).macros())
    source.text += formatted("#undef {}\n", macro);
  const auto variant = preference_ ? Selector<Reductions>(device(), *preference_).get({})
                                   : device().state<Selector<Reductions>>().get({});
  source.options += variant->options;
  add_reduction(source, variant->file, variant->group, code().kernel_name, "xs_element");
  add_reduction(source, variant->file, variant->group, "xs_parts", "xs_result");
  of_input_ = std::make_shared<UserKernel>(device(), source, code().kernel_name, "reduce");
  of_parts_ = std::make_shared<UserKernel>(device(), source, "xs_parts", "reduce");
  parts_.reset();
}

Reduce::Pass Reduce::whole_pass(const Indices& indices) const {
  const std::size_t from = index_of(input_), to = index_of(output_);
  const Parameter &input = parameters()[from], &output = parameters()[to];
  const auto length_of = [&](std::size_t index) {
    return mirror(index).host.bytes_each / parameters()[index].signature.type_size;
  };
  const std::size_t count = indices.counts()[0];
  if (count == 0) fail(Status::argument, "Reduce has no element of '{}' to begin with", input_);
  if (indices.end[0] > length_of(from)) {
    fail(Status::argument, "Reduce runs up to {}, but '{}' has {} elements", indices.end[0], input_, length_of(from));
  }
  if (length_of(to) == 0)
    fail(Status::argument, "the output '{}' is smaller than one {}", output_, output.signature.type);
  if (output.is_input && !output.is_output) fail(Status::argument, "the output '{}' is set as an input only", output_);
  if (batch_items() > 1 && !output.signature.is_batched) {
    fail(Status::argument, "each item of a batch has a result, so the output '{}' must be batched", output_);
  }
  return {.from = mirror(from).pointer(),
          .from_stride = input.signature.is_batched ? length_of(from) : 0,
          .first = indices.first[0],
          .count = count,
          .chunk = count,
          .to = mirror(to).pointer(),
          .to_stride = length_of(to),
          .folds = output.is_input && from != to};
}

void Reduce::plan(const Indices& indices) {
  const Pass whole = first_pass_ = whole_pass(indices);
  second_pass_.reset();
  if (whole.count <= kSmallestChunk) return;

  const std::size_t chunk = std::max(kSmallestChunk, ceil_div(whole.count, kMaxChunks * kChunkStep) * kChunkStep);
  const std::size_t chunks = ceil_div(whole.count, chunk);
  const HostArrays room{nullptr, nullptr, chunks * parameters()[index_of(output_)].signature.type_size, batch_items()};
  if (!parts_ || parts_->capacity() < room.bytes()) parts_ = std::make_unique<Mirror>(device(), room);
  first_pass_ = {whole.from, whole.from_stride, whole.first, whole.count, chunk, parts_->pointer(), chunks, 0};
  second_pass_ = {parts_->pointer(), chunks, 0, chunks, chunks, whole.to, whole.to_stride, whole.folds};
}

void Reduce::launch(Stream& stream, UserKernel& kernel, const Pass& pass) const {
  const std::array arguments = {pointer_argument(pass.from),    value_argument(pass.from_stride),
                                value_argument(pass.first),     value_argument(pass.count),
                                value_argument(pass.chunk),     pointer_argument(pass.to),
                                value_argument(pass.to_stride), value_argument(pass.folds)};
  const std::size_t items = ceil_div(pass.count, pass.chunk) * kernel.required_group()[0];
  kernel.launch(stream, {2, {items, batch_items(), 1}}, arguments);
}

void Reduce::enqueue(Stream& stream) {
  launch(stream, *of_input_, first_pass_);
  if (second_pass_) launch(stream, *of_parts_, *second_pass_);
}

}  // namespace xs::patterns
