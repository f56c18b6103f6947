#include "compat/gspar/dialect.hpp"

#include <algorithm>
#include <utility>

#include "support/format.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::gspar {
namespace {

using user_kernels::Head;
using user_kernels::SourceText;
using Spelling = std::pair<std::string_view, std::string_view>;

constexpr Spelling kWords[] = {
    {"GSPAR_DEVICE_KERNEL", "__kernel"},
    {"GSPAR_DEVICE_GLOBAL_MEMORY", "__global"},
    {"GSPAR_DEVICE_SHARED_MEMORY", "__local"},
    {"GSPAR_DEVICE_CONSTANT", "__constant"},
    {"GSPAR_DEVICE_FUNCTION", ""},
    {"gspar_get_global_id", "get_global_id"},
    {"gspar_get_thread_id", "get_local_id"},
    {"gspar_get_block_id", "xs_block_id"},
    {"gspar_get_block_size", "get_local_size"},
    {"gspar_get_grid_size", "xs_grid_size"},
    {"gspar_atomic_add_int", "atomic_add"},
    {"gspar_atomic_add_double", "xs_atomic_add"},
    {"__global__", "__kernel"},
    {"__shared__", "__local"},
    {"__constant__", "__constant"},
    {"__device__", ""},
    {"__host__", ""},
    {"__forceinline__", ""},
    {"atomicAdd", "xs_atomic_add"},
    {"atomicSub", "atomic_sub"},
    {"atomicMin", "atomic_min"},
    {"atomicMax", "atomic_max"},
    {"atomicAnd", "atomic_and"},
    {"atomicOr", "atomic_or"},
    {"atomicXor", "atomic_xor"},
    {"atomicExch", "atomic_xchg"},
    {"atomicCAS", "atomic_cmpxchg"},
};
// OpenCL's overloads of these convert no arguments, so kernels/gspar/float_functions.cl wraps them.
constexpr std::string_view kFloatFunctions[] = {"ceilf", "cosf", "expf",   "fabsf", "floorf", "fmaf",  "fmaxf",
                                                "fminf", "logf", "rsqrtf", "powf",  "sinf",   "sqrtf", "tanf"};
// Followed by ().
constexpr Spelling kCalls[] = {
    {"gspar_synchronize_local_threads", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
};
// Followed by .x, .y or .z.
constexpr Spelling kIndices[] = {{"threadIdx", "get_local_id"},
                                 {"blockIdx", "get_group_id"},
                                 {"blockDim", "get_local_size"},
                                 {"gridDim", "get_num_groups"}};

std::string with_macros(std::string_view part) {
  SourceText text(part);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == "GSPAR_DEVICE_MACRO_BEGIN") text.replace(at, "\n#define");
    if (text[at] == "GSPAR_DEVICE_MACRO_END") text.replace(at, "\n");
  }
  return text.edited();
}

void erase_linkage(SourceText& text, std::size_t at) {
  text.erase(at, 2);
  if (text[at + 2] != "{") return;
  text.erase(at + 2, 1);
  int depth = 1;
  for (at += 3; at < text.size() && depth > 0; ++at) {
    depth += text[at] == "{" ? 1 : text[at] == "}" ? -1 : 0;
    if (depth == 0) text.erase(at, 1);
  }
}

void respell(SourceText& text, std::size_t at) {
  const std::string_view word = text[at];
  for (const auto& [theirs, ours] : kWords) {
    if (word == theirs) text.replace(at, std::string(ours));
  }
  for (const std::string_view function : kFloatFunctions) {
    if (text.matches(at, {function, "("})) text.replace(at, formatted("xs_{}", word));
  }
  for (const auto& [theirs, ours] : kCalls) {
    if (!text.matches(at, {theirs, "(", ")"})) continue;
    text.erase(at, 3);
    text.replace(at, std::string(ours));
  }
  for (const auto& [theirs, ours] : kIndices) {
    const std::string_view axis = text[at + 2];
    if (!text.matches(at, {theirs, "."}) || (axis != "x" && axis != "y" && axis != "z")) continue;
    text.erase(at, 3);
    text.replace(at, formatted("((uint){}({}))", ours, axis[0] - 'x'));
  }
  if (text.matches(at, {"long", "long"})) text.erase(at, 1);  // which has 128 bits in OpenCL
  if (const std::size_t suffix = std::min(word.find("LL"), word.find("ll"));
      word[0] >= '0' && word[0] <= '9' && suffix != std::string_view::npos) {
    text.replace(at, std::string(word).erase(suffix, 1));
  }
  if (text.matches(at, {"extern", "\"C\""})) erase_linkage(text, at);
  if (word == "__launch_bounds__") text.erase(at, text.closing(at + 1) + 1 - at);
}

// Of the kernel whose qualifier is at `at`.
Head head_after(const SourceText& text, std::size_t at) {
  for (; at < text.size() && text[at] != "("; ++at) {
    if (text[at] == "__launch_bounds__" || text[at] == "__attribute__") at = text.closing(at + 1);
  }
  return {at, text.closing(at)};
}

bool is_address_space(std::string_view word) {
  if (word.starts_with("__")) word.remove_prefix(2);
  return word == "global" || word == "local" || word == "constant" || word == "GSPAR_DEVICE_GLOBAL_MEMORY" ||
         word == "GSPAR_DEVICE_SHARED_MEMORY" || word == "GSPAR_DEVICE_CONSTANT";
}

// CUDA's kernels do not say that their pointers are to global memory.
void qualify_pointers(SourceText& text, const Head& head, const Dialect::Names& space_macros) {
  std::size_t start = head.open + 1;
  bool is_qualified = false;
  for (std::size_t at = start; at < head.close; ++at) {
    is_qualified = is_qualified || is_address_space(text[at]) || space_macros.contains(text[at]);
    if ((text[at] == "*" || text[at] == "[") && !std::exchange(is_qualified, true))
      text.insert_before(start, "__global ");
    if (text[at] == ",") {
      start = at + 1;
      is_qualified = false;
    }
  }
}

// `extern __shared__ T name[];` in the kernel's body becomes its last parameter.
void lift_shared_array(SourceText& text, const Head& head) {
  int depth = text[head.close + 1] == "{" ? 1 : 0;
  for (std::size_t at = head.close + 2; at < text.size() && depth > 0; ++at) {
    depth += text[at] == "{" ? 1 : text[at] == "}" ? -1 : 0;
    if (!text.matches(at, {"extern", "__shared__"}) && !text.matches(at, {"extern", "GSPAR_DEVICE_SHARED_MEMORY"}))
      continue;
    std::string type;
    std::size_t name = at + 2;
    for (; user_kernels::is_identifier(text[name + 1]); ++name) {
      if (!text.matches(name, {"long", "long"})) type += formatted(" {}", text[name]);
    }
    if (!text.matches(name + 1, {"[", "]", ";"})) continue;
    text.insert_before(head.close,
                       formatted("{}__local{}* {}", head.close > head.open + 1 ? ", " : "", type, text[name]));
    text.erase(at, name + 4 - at);
    return;
  }
}

}  // namespace

Dialect::Dialect(std::string_view program) {
  const std::string expanded = with_macros(program);
  const SourceText text(expanded);
  for (const std::string_view macro : text.macros()) own_names_.emplace(macro);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at - 1] == "define" && is_address_space(text[at + 1])) space_macros_.emplace(text[at]);
    if (text[at + 1] == "(" && text.matches(text.closing(at + 1), {")", "{"}) && !text[at].starts_with("__")) {
      own_names_.emplace(text[at]);
    }
  }
  if (text.mentions({"gspar_get_block_id", "gspar_get_grid_size"})) needed_.push_back(Functions::blocks);
  if (text.mentions({"atomicAdd", "gspar_atomic_add_double"})) needed_.push_back(Functions::atomics);
  if (std::any_of(std::begin(kFloatFunctions), std::end(kFloatFunctions),
                  [&](std::string_view name) { return text.mentions({name}); })) {
    needed_.push_back(Functions::float_functions);
  }
}

std::string Dialect::to_opencl(std::string_view part) const {
  const std::string expanded = with_macros(part);
  SourceText text(expanded);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!own_names_.contains(text[at])) respell(text, at);
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] != "__global__" && text[at] != "GSPAR_DEVICE_KERNEL") || text[at - 1] == "define") continue;
    const Head head = head_after(text, at);
    qualify_pointers(text, head, space_macros_);
    lift_shared_array(text, head);
  }
  return text.edited();
}

}  // namespace xs::gspar
