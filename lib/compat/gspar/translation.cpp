#include "compat/gspar/translation.hpp"

#include <cxxabi.h>

#include <cstdlib>

#include "user_kernels/source_text.hpp"

using xs::fail;
using xs::Status;

namespace GSPar::detail {

xs::patterns::Indices indices_of(const Driver::Dimensions& dimensions) {
  xs::patterns::Indices indices;
  indices.dimensions = static_cast<unsigned>(dimensions.getCount());
  if (indices.dimensions == 0) fail(Status::argument, "the dimensions are missing: none has a max above 0");
  for (unsigned d = 0; d < indices.dimensions; ++d) {
    const Driver::SingleDimension& range = dimensions[static_cast<int>(d)];
    if (range.max == 0) fail(Status::argument, "dimension {} is missing: its max is 0, but a later one is used", d);
    if (range.min > range.max) {
      fail(Status::argument, "dimension {} has min {} and max {}; max comes first", d, range.min, range.max);
    }
    // No launch is that large, and rounding it up would overflow.
    if (range.delta() >> 62U != 0)
      fail(Status::argument, "dimension {} has {} indices; was max negative?", d, range.delta());
    indices.first.at(d) = range.min;
    indices.end.at(d) = range.max;
  }
  return indices;
}

std::size_t checked_dimension(int dimension) {
  if (dimension < 0 || dimension > 2) fail(Status::argument, "there is no dimension {}", dimension);
  return static_cast<std::size_t>(dimension);
}

std::string opencl_type_of(const char* mangled, bool is_array) {
  if (is_array && mangled == std::string_view("b")) return "bool";
  // By the C++ ABI's letters. A kernel cannot take a bool by value.
  constexpr std::pair<std::string_view, std::string_view> kBuiltIn[] = {
      {"a", "char"},  {"b", "uchar"},  {"c", "char"}, {"d", "double"}, {"f", "float"},
      {"h", "uchar"}, {"i", "int"},    {"j", "uint"}, {"l", "long"},   {"m", "ulong"},
      {"s", "short"}, {"t", "ushort"}, {"v", "void"}, {"x", "long"},   {"y", "ulong"}};
  for (const auto& [letter, type] : kBuiltIn) {
    if (letter == mangled) return std::string(type);
  }
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                         std::free);
  std::string_view name = demangled ? demangled.get() : "";
  if (const std::size_t scope = name.rfind("::"); scope != std::string_view::npos) name.remove_prefix(scope + 2);
  return xs::user_kernels::is_identifier(name) ? std::string(name) : "";
}

void throw_translated(const char* function) {
  try {
    throw;
  } catch (const GSParException&) {
    throw;
  } catch (const std::exception&) {
    const xs::Error error = xs::current_error();
    throw Driver::OpenCL::Exception(static_cast<int>(error.status()), error.what(), function);
  }
}

void rethrow_with_source(const xs::Error& error, const std::string& users_text) {
  if (error.status() != Status::build) throw;
  fail(Status::build, "{}\nThe source was:\n{}", error.what(), users_text);
}

}  // namespace GSPar::detail
