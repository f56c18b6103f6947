#include "user_kernels/user_program.hpp"

#include <algorithm>
#include <bit>

#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::user_kernels {
namespace {

// The cache knows a program by its own text, so it would miss a change in an included file.
bool includes_files(const ProgramSource& source) {
  const SourceText text(source.text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.matches(at, {"#", "include"})) return true;
  }
  return source.options.find("-include") != std::string::npos;
}

cl::Program build(Device& device, ProgramSource source, bool may_be_cached = true) {
  source.text = std::string(without_byte_order_mark(source.text));
  if (is_verbose(Verbosity::builds)) log_line(formatted("source of {}:\n{}", source.label, source.text));
  if (may_be_cached && !includes_files(source)) return device.programs().get(source);
  return ProgramCache(device.info(), device.context(), {}).get(source);
}

// `type` is such as "float4" or "uint*".
std::size_t element_size_of(std::string_view type) {
  constexpr std::pair<std::string_view, std::size_t> kScalars[] = {
      {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
      {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
  if (type.ends_with('*')) type.remove_suffix(1);
  for (const auto& [scalar, size] : kScalars) {
    if (!type.starts_with(scalar)) continue;
    const int lanes = type == scalar ? 1 : parse_int(type.substr(scalar.size())).value_or(0);
    if (lanes == 3 || (lanes <= 16 && std::has_single_bit(static_cast<unsigned>(lanes)))) {
      return size * std::bit_ceil(static_cast<std::size_t>(lanes));
    }
  }
  return 0;
}

Declared parameter_of(const cl::Kernel& kernel, cl_uint index) {
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  Declared parameter;
  parameter.type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  parameter.name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index);
  parameter.element_size = element_size_of(parameter.type);
  parameter.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  const bool is_image = parameter.type.starts_with("image") && parameter.type.ends_with("_t");
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    parameter.kind = LIBXSTREAM_ARG_LOCAL;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_image) {
    parameter.kind = LIBXSTREAM_ARG_POINTER;
  }
  return parameter;
}

cl::Kernel kernel_named(const cl::Program& program, const std::string& name) {
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  if (!is_identifier(name) || !SourceText(names).mentions({name})) {
    fail(Status::argument, "the source has no kernel '{}'; it has {}", name, names.empty() ? "none" : names);
  }
  return {program, name.c_str()};
}

BuiltKernel describe(const cl::Program& program, const std::string& name) {
  const cl::Kernel kernel = kernel_named(program, name);
  BuiltKernel built{program, {}};
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  for (cl_uint index = 0; index < count; ++index) built.parameters.push_back(parameter_of(kernel, index));
  return built;
}

BuiltKernel build_with_declarations(Device& device, ProgramSource source, const std::string& name) {
  source.options += " -cl-kernel-arg-info";
  try {
    return describe(build(device, source), name);
  } catch (const cl::Error& error) {
    if (error.err() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
  }
  // A driver need not keep the declarations in its binaries.
  return describe(build(device, source, false), name);
}

// For Quirks::arg_info_needs_parameters. The declarations come from a copy of the program in which each kernel without
// parameters has a dummy one.
BuiltKernel build_around_empty_heads(Device& device, const ProgramSource& source, const std::string& name) {
  cl::Program program = build(device, source);
  if (kernel_named(program, name).getInfo<CL_KERNEL_NUM_ARGS>() == 0) return {program, {}};
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  ProgramSource copy{source.label, std::string(without_byte_order_mark(source.text)), source.options};
  for (const cl::Kernel& kernel : kernels) {
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() > 0) continue;
    copy.text.insert(0,
                     formatted("#define {0}(unused) {0}(int xs_unused)\n", kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()));
  }
  return {program, build_with_declarations(device, copy, name).parameters};
}

bool is_pointer(const Declared& parameter) { return parameter.kind == LIBXSTREAM_ARG_POINTER; }

const char* space_of(const Declared& pointer) { return pointer.is_constant ? "__constant" : "__global"; }

std::string shifted(const Declared& pointer) {
  return formatted("({0} void*)(({0} char*){1} + xs_offset_{1})", space_of(pointer), pointer.name);
}

std::string offset_parameters(std::span<const Declared> parameters) {
  std::string text;
  for (const Declared& parameter : parameters) {
    if (is_pointer(parameter)) text += ", ulong xs_offset_" + parameter.name;
  }
  return text;
}

// Adds the offset parameters to the kernel, and statements at its start that add them to the pointers.
std::string with_edited_kernel(const std::string& source, const std::string& name,
                               std::span<const Declared> parameters) {
  std::string moves = "{";
  for (const Declared& parameter : parameters) {
    if (is_pointer(parameter)) moves += formatted(" {} = {};", parameter.name, shifted(parameter));
  }
  SourceText text(source);
  for (const Head& head : text.heads_of(name)) {
    bool is_behind_star = false;
    for (std::size_t at = head.open; at < head.close; ++at) {
      is_behind_star = text[at] == "*" || (is_behind_star && text[at] != ",");
      if (is_behind_star && text[at] == "const") text.erase(at, 1);
    }
    text.insert_before(head.close, offset_parameters(parameters));
    if (text[head.close + 1] == "{") text.replace(head.close + 1, moves);
  }
  return text.edited();
}

// Appends a second kernel, which adds the offsets to the pointers and calls the first.
std::string with_calling_kernel(const std::string& source, const std::string& name,
                                std::span<const Declared> parameters) {
  std::vector<std::string> declared, passed;
  for (const Declared& parameter : parameters) {
    std::string type = parameter.kind == LIBXSTREAM_ARG_LOCAL ? "__local void*" : parameter.type;
    if (is_pointer(parameter)) type = formatted("{} void*", space_of(parameter));
    declared.push_back(formatted("{} {}", type, parameter.name));
    passed.push_back(is_pointer(parameter) ? shifted(parameter) : parameter.name);
  }
  return formatted("{}\n\n__kernel void xs_caller({}{}) {{ {}({}); }}\n", source, joined(declared, ", "),
                   offset_parameters(parameters), name, joined(passed, ", "));
}

// Makes plain functions of all kernels, so that the compiler rejects any local variable.
std::string without_kernels(const std::string& source) {
  return formatted("#undef kernel\n#undef __kernel\n#define kernel\n#define __kernel\n{}\n\n#undef __kernel\n",
                   without_byte_order_mark(source));
}

bool takes_local_memory(const Device& device, const cl::Kernel& kernel) {
  return kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.info().handle) >
         device.info().quirks.local_memory_overhead;
}

// PoCL 6 reports no local memory for any kernel.
bool reports_local_variables(Device& device) {
  const ProgramSource probe{"a probe for local variables", R"(kernel void probe(global int* x) {
    local int all[64];
    all[get_local_id(0)] = x[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[1] = all[x[2]];
  })",
                            ""};
  return takes_local_memory(device, {build(device, probe), "probe"});
}

}  // namespace

BuiltKernel build_kernel(Device& device, const ProgramSource& source, const std::string& name) {
  try {
    return build_with_declarations(device, source, name);
  } catch (const Error& error) {
    const bool is_invalid_ptx = error.status() == Status::build && contains_ignoring_case(error.what(), "ptxas");
    if (!is_invalid_ptx || !device.info().quirks.arg_info_needs_parameters) throw;
  }
  return build_around_empty_heads(device, source, name);
}

cl::Kernel build_with_offsets(Device& device, const ProgramSource& source, const cl::Kernel& original,
                              std::span<const Declared> parameters) {
  const std::string name = original.getInfo<CL_KERNEL_FUNCTION_NAME>();
  const auto pointers = static_cast<std::size_t>(std::count_if(parameters.begin(), parameters.end(), is_pointer));
  ProgramSource copy{source.label + " for interior pointers", with_edited_kernel(source.text, name, parameters),
                     source.options};
  try {
    cl::Kernel kernel(build(device, copy), name.c_str());
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() == parameters.size() + pointers) return kernel;
  } catch (const Error& error) {
    if (error.status() != Status::build) throw;
  }
  // The edit failed, because the kernel's head comes from a macro or another file. A second kernel can call it instead,
  // but OpenCL does not define what then happens to its local variables.
  std::string cause = "has local variables";
  if (!takes_local_memory(device, original)) {
    const bool is_reported = reports_local_variables(device);
    copy.text = with_calling_kernel(is_reported ? source.text : without_kernels(source.text), name, parameters);
    try {
      return {build(device, copy), "xs_caller"};
    } catch (const Error& error) {
      if (is_reported || error.status() != Status::build) throw;
    }
    cause = "is in a source that has local variables or kernel attributes";
  }
  fail(Status::unsupported,
       "kernel '{}' {}, so it takes interior pointers only if its name and parameter list are written out in the "
       "source, and no other kernel calls it; or pass the allocation's start and an offset",
       name, cause);
}

}  // namespace xs::user_kernels
