#include "compat/gspar/patterns/map.hpp"

#include <algorithm>
#include <bit>

#include "runtime/error.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::patterns {
namespace {

constexpr std::size_t kGroup = 256;
// In the wide kernel, each run of kLanes work-items takes kWidth such runs of indices.
constexpr std::size_t kLanes = 32, kWidth = 4;

bool has_barrier(const SourceText& text) { return text.mentions({"barrier", "work_group_barrier"}); }

bool declares_local_memory(const SourceText& text) { return text.mentions({"local", "__local"}); }

// Whether the code is short, and cannot tell which work-item runs it.
bool is_elementwise(const SourceText& text) {
  return !has_barrier(text) && !declares_local_memory(text) &&
         !text.mentions({"get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size",
                         "get_num_groups", "for", "while", "goto", "printf", "include", "asm", "__asm__"});
}

// Writes a Map's kernels around its body.
class Writer {
 public:
  Writer(const Code& code, const std::vector<Parameter>& parameters, unsigned dimensions)
      : code_(code), parameters_(parameters), dimensions_(dimensions) {}

  // One work-item for each index. Local variables must stay in the kernel's outermost block.
  [[nodiscard]] std::string plain_kernel() const {
    std::string text = formatted("kernel void {}({}) {{\n", code_.kernel_name, declarations(""));
    if (dimensions_ == 3) {
      text += "  const size_t xs_item = (uint)get_group_id(2) / (uint)xs_groups_2;\n";
    } else {
      text += "  const size_t xs_item = get_group_id(2);\n";
    }
    for (unsigned d = 0; d < dimensions_; ++d) {
      text += formatted(
          "  const size_t xs_index_{0} = (get_group_id({0}){1}) * get_local_size({0}) + get_local_id({0});\n"
          "  if (xs_index_{0} >= xs_end_{0} - xs_first_{0}) return;\n",
          d, d == 2 ? " - xs_item * xs_groups_2" : "");
    }
    return text + variables() + body(!declares_local_memory(SourceText(code_.body))) + "}\n";
  }

  // What kernels/gspar/map_wide.cl needs.
  [[nodiscard]] std::string wide_definitions() const {
    std::string names;
    for (const Parameter& parameter : parameters_) {
      const Signature& signature = parameter.signature;
      if (!signature.is_batched) names += signature.name + ", ";
      if (signature.is_batched) names += formatted("xs_all_{0}, xs_stride_{0}, ", signature.name);
    }
    return formatted(
        "static inline void xs_body({}, size_t xs_item, size_t xs_index_0) {{\n{}{}}}\n#define XS_PARAMETERS {}\n"
        "#define XS_ARGUMENTS {}xs_first_0, xs_end_0\n#define XS_LANES {}\n#define XS_WIDTH {}\n",
        declarations(""), variables(), body(true), declarations(" restrict"), names, kLanes, kWidth);
  }

 private:
  // In the order of Map::list_arguments.
  [[nodiscard]] std::string declarations(const char* qualifier) const {
    std::string text;
    for (const Parameter& parameter : parameters_) {
      const auto& [name, type, type_size, is_array, is_batched] = parameter.signature;
      if (is_batched) {
        text += formatted("global char*{0} xs_all_{1}, ulong xs_stride_{1}, ", qualifier, name);
      } else {
        text += is_array ? formatted("global {}*{} {}, ", type, qualifier, name) : formatted("{} {}, ", type, name);
      }
    }
    for (unsigned d = 0; d < dimensions_; ++d) {
      text += formatted("{0}ulong xs_first_{1}, ulong xs_end_{1}", d == 0 ? "" : ", ", d);
    }
    return dimensions_ == 3 ? text + ", ulong xs_groups_2" : text;
  }

  // What the body sees besides the plain parameters.
  [[nodiscard]] std::string variables() const {
    std::string text;
    for (unsigned d = 0; d < dimensions_; ++d) {
      text += formatted(
          "  size_t {0} = xs_first_{1} + xs_index_{1};\n"
          "  const size_t {2}min_{0} = xs_first_{1}, {2}max_{0} = xs_end_{1}, {2}batch_{0} = xs_item;\n",
          code_.index_names.at(d), d, code_.prefix);
    }
    for (const Parameter& parameter : parameters_) {
      const auto& [name, type, type_size, is_array, is_batched] = parameter.signature;
      if (!is_batched) continue;
      const std::string own = formatted("(global {1}*)(xs_all_{0} + xs_item * xs_stride_{0})", name, type);
      text += is_array ? formatted("  global {}* {} = {};\n", type, name, own)
                       : formatted("  {} {} = *{};\n", type, name, own);
    }
    return text;
  }

  [[nodiscard]] std::string body(bool in_block) const {
    return formatted("{}#line 1 \"body\"\n{}\n;{}", in_block ? "{\n" : "", code_.body, in_block ? "}\n" : "\n");
  }

  const Code& code_;
  const std::vector<Parameter>& parameters_;
  unsigned dimensions_;
};

}  // namespace

void Map::check_names(unsigned dimensions) const {
  for (unsigned d = 0; d < dimensions; ++d) {
    const std::string& name = code().index_names.at(d);
    if (index_of(name) == parameters().size()) continue;
    fail(Status::argument, "parameter '{}' has the name of an index; rename one of the two", name);
  }
}

void Map::build(unsigned dimensions) {
  check_names(dimensions);
  const std::string users_text = code().preamble + "\n" + code().body;
  const SourceText text(users_text);
  const bool has_wide = dimensions == 1 && is_portable() && is_elementwise(text);
  const Writer writer(code(), parameters(), dimensions);
  ProgramSource source = begin_source("Map");
  source.text += writer.plain_kernel();
  if (has_wide) {
    source.text += writer.wide_definitions();
    source.add({"gspar/map_wide.cl"});
  }
  plain_ = std::make_shared<UserKernel>(device(), source, code().kernel_name);
  wide_ = has_wide ? std::make_shared<UserKernel>(device(), source, "xs_wide") : nullptr;
  has_barrier_ = has_barrier(text);
}

// It needs enough work to fill the device, and arrays that do not overlap.
bool Map::takes_wide_kernel(const Indices& indices) const {
  constexpr std::size_t kFewestIndices = std::size_t{1} << 20U;
  const std::size_t count = indices.counts()[0];
  if (!wide_ || wanted_group()[0] != 0 || count < kGroup * kWidth || count * batch_items() < kFewestIndices)
    return false;
  const auto is_borrowed = [&](std::size_t index) {
    return std::holds_alternative<Borrowed>(parameters()[index].data);
  };
  for (std::size_t one = 0; one < parameters().size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (is_borrowed(one) && is_borrowed(other) && &mirror(one) == &mirror(other)) return false;
    }
  }
  return true;
}

Sizes Map::group_for(const Sizes& items) const {
  Sizes wanted = wanted_group();
  std::fill(wanted.begin() + range_.dimensions, wanted.end(), 1);
  Sizes group = choose_group(items, wanted, std::min(kGroup, chosen_->largest_group()));
  if (volume_of(group) > device().info().largest_group) {
    fail(Status::argument, "{} cannot run groups of {} work-items, but at most {}", device().info().name,
         volume_of(group), device().info().largest_group);
  }
  // Work-items beyond the range leave at once. Only NVIDIA's barriers are sure not to wait for them.
  // A group stays a power of two, on which tree sums rely.
  for (std::size_t d = 0; d < 3 && has_barrier_ && device().info().nvidia_sm < 70; ++d) {
    while (wanted[d] == 0 && items[d] % group[d] != 0) group[d] = std::bit_floor(group[d] - 1);
    if (items[d] % group[d] == 0) continue;
    fail(Status::argument, "the body has a barrier, so the {} values of index '{}' must be whole groups of {}",
         items[d], code().index_names[d], group[d]);
  }
  return group;
}

void Map::plan(const Indices& indices) {
  Sizes items = indices.counts();
  const bool is_wide = takes_wide_kernel(indices);
  if (is_wide) items[0] = ceil_div(items[0], kLanes * kWidth) * kLanes;
  chosen_ = is_wide ? wide_.get() : plain_.get();
  range_.dimensions = indices.dimensions;
  range_.group = group_for(items);
  for (std::size_t d = 0; d < 3; ++d) range_.items[d] = ceil_div(items[d], range_.group[d]) * range_.group[d];
  list_arguments(indices, range_.items[2] / range_.group[2]);
  // The items of a batch follow each other along z.
  range_.items[2] *= batch_items();
  if (batch_items() > 1) range_.dimensions = 3;
}

void Map::list_arguments(const Indices& indices, std::size_t groups_along_z) {
  arguments_.clear();
  numbers_.clear();
  numbers_.reserve(parameters().size() + 7);  // the arguments point into it
  const auto add_number = [&](std::size_t number) {
    arguments_.push_back(value_argument(numbers_.emplace_back(number)));
  };
  for (std::size_t index = 0; index < parameters().size(); ++index) {
    const Signature& signature = parameters()[index].signature;
    if (const auto* value = std::get_if<Value>(&parameters()[index].data)) {
      arguments_.push_back({LIBXSTREAM_ARG_VALUE, value->data(), value->size()});
    } else {
      arguments_.push_back(pointer_argument(mirror(index).pointer()));
    }
    if (signature.is_batched) add_number(signature.is_array ? mirror(index).host.bytes_each : signature.type_size);
  }
  for (unsigned d = 0; d < indices.dimensions; ++d) {
    add_number(indices.first.at(d));
    add_number(indices.end.at(d));
  }
  if (indices.dimensions == 3) add_number(groups_along_z);
}

void Map::enqueue(Stream& stream) { chosen_->launch(stream, range_, arguments_); }

}  // namespace xs::patterns
