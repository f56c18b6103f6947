#include "compat/gspar/patterns/maps.hpp"

#include <bit>

#include "compat/gspar/own_kernel.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::patterns {
namespace {

constexpr const char* kOwnKernel = "xs_map";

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
    return text + variables() + body(!SourceText(code_.body).mentions({"local", "__local"})) + "}\n";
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

template <bool kHasWideKernel>
Maps::Recipe recipe(const DeviceInfo& device, const Maps::Problem& /*none*/, const Parameters& /*none*/) {
  ProgramSource source = new_source(device, "");
  const Parameter array{{.name = "sums", .type = "float", .is_array = true, .is_batched = true}, Unfilled{}};
  add_map(source, {kOwnKernel, "", "sums[x] += x + batch_x;", {"x"}, ""}, {array}, 1, kHasWideKernel);
  return {source, kHasWideKernel};
}

}  // namespace

void add_map(ProgramSource& source, const Code& code, const std::vector<Parameter>& parameters, unsigned dimensions,
             bool has_wide_kernel) {
  const Writer writer(code, parameters, dimensions);
  source.text += writer.plain_kernel();
  if (!has_wide_kernel) return;
  source.text += writer.wide_definitions();
  source.add({"gspar/map_wide.cl"});
}

Variants<Maps> Maps::variants() {
  static constexpr Variant<Maps> kTable[] = {{"portable", for_gpus, recipe<true>}, {"cpu", for_cpus, recipe<false>}};
  return kTable;
}

// A batch of two, whose range ends within the third warp of the wide kernel. The elements around it must not change.
std::string Maps::check(Stream& stream, Plan& plan) {
  constexpr cl_ulong kItems = 2, kFirst = 3, kCount = 2 * kLanes * kWidth + kLanes + 5, kLength = 4 * kLanes * kWidth;
  const std::size_t group = std::min(kLanes, std::bit_floor(stream.device().info().largest_group));
  KnownValues expected(kItems * kLength, 1);
  const KnownArray sums(stream, ElementType::real4, expected);
  const auto run = [&](const char* kernel, std::size_t work_items) {
    gspar::launch_own(stream, plan.program, kernel, {3, {work_items, 1, kItems}, {group, 1, 1}}, sums,
                      cl_ulong{kLength * sizeof(float)}, kFirst, kFirst + kCount);
    for (cl_ulong item = 0; item < kItems; ++item) {
      for (cl_ulong x = kFirst; x < kFirst + kCount; ++x) expected[item * kLength + x] += static_cast<double>(x + item);
    }
  };
  run(kOwnKernel, 3 * kLanes * kWidth);
  if (plan.has_wide_kernel) run(kWideKernel, 3 * kLanes);
  return sums.mismatch(expected);
}

}  // namespace xs::patterns
