#include "GSPar_PatternComposition.hpp"
#include "compat/gspar/dialect.hpp"
#include "compat/gspar/patterns/map.hpp"
#include "compat/gspar/patterns/reduce.hpp"
#include "compat/gspar/translation.hpp"
#include "runtime/runtime.hpp"

using xs::fail;
using xs::Status;
namespace native = xs::patterns;

namespace GSPar::detail {

// All that the user has said, apart from the parameters.
struct PatternSettings {
  native::Code code{"gspar_kernel", "", "", {"x", "y", "z"}, "gspar_"};  // untranslated
  std::string compositions_code;
  const xs::Device* translated_for = nullptr;  // null if the translation is out of date
  std::optional<std::size_t> chosen_gpu, gpu_of_memory;
  Driver::Dimensions dimensions;

  [[nodiscard]] std::size_t gpu_index() const {
    return chosen_gpu.value_or(gpu_of_memory.value_or(xs::runtime().id_of_rank()));
  }
};

struct PatternState : PatternSettings {
  explicit PatternState(std::unique_ptr<native::Pattern> made, const PatternSettings& settings = {})
      : PatternSettings(settings), pattern(std::move(made)) {}

  // For changing it.
  native::Code& edit() {
    translated_for = nullptr;
    return code;
  }
  [[nodiscard]] std::string users_text() const { return compositions_code + code.preamble + code.body; }
  void translate(xs::Device& device);
  native::Indices compile(const Driver::Dimensions& wanted);

  std::unique_ptr<native::Pattern> pattern;
};

void PatternState::translate(xs::Device& device) {
  const xs::gspar::Dialect dialect(users_text());
  native::Code translated = code;
  translated.preamble =
      dialect.prelude(device) + "#line 1 \"extra code\"\n" + dialect.to_opencl(compositions_code + code.preamble);
  translated.body = dialect.to_opencl(code.body);
  pattern->set_code(std::move(translated));
  translated_for = &device;
}

native::Indices PatternState::compile(const Driver::Dimensions& wanted) {
  const native::Indices indices = indices_of(wanted);
  xs::Device& device = open_device(gpu_index());
  pattern->set_device(device);
  if (translated_for != &device) translate(device);
  try {
    pattern->compile(indices);
  } catch (const xs::Error& error) {
    rethrow_with_source(error, users_text());
  }
  dimensions = wanted;
  return indices;
}

}  // namespace GSPar::detail

namespace GSPar::Pattern {
namespace {

using detail::Access;
using detail::Binding;
using detail::PatternState;
using detail::translated;

native::Parameter parameter_of(const std::string& name, const Binding& binding) {
  native::Parameter parameter{{name, detail::opencl_type_of(binding.mangled_type, binding.is_array), binding.type_size,
                               binding.is_array, binding.is_batched},
                              native::Unfilled{},
                              binding.direction == GSPAR_PARAM_IN || binding.direction == GSPAR_PARAM_INOUT,
                              binding.direction == GSPAR_PARAM_OUT || binding.direction == GSPAR_PARAM_INOUT};
  if (parameter.signature.type.empty())
    fail(Status::argument, "the type of parameter '{}' has no name in OpenCL C", name);
  if (binding.kind == Binding::placeholder) return parameter;

  if (binding.direction == GSPAR_PARAM_PRESENT && binding.kind != Binding::memory) {
    fail(Status::argument, "parameter '{}' is no MemoryObject, so it cannot be GSPAR_PARAM_PRESENT", name);
  }
  if (binding.data == nullptr && (binding.bytes > 0 || binding.kind == Binding::memory)) {
    fail(Status::argument, "parameter '{}' is null", name);
  }
  bool is_const = binding.is_const;
  void* data = const_cast<void*>(binding.data);
  if (binding.kind == Binding::value) {
    parameter.data = native::Value(static_cast<std::byte*>(data), static_cast<std::byte*>(data) + binding.bytes);
  } else if (binding.kind == Binding::memory) {
    const detail::MemoryState& memory = Access::state_of(*static_cast<Driver::OpenCL::MemoryObject*>(data));
    parameter.data = memory.mirror;
    is_const = memory.is_host_const;
  } else if (binding.is_batched && binding.is_array) {
    parameter.data = native::HostArrays{nullptr, static_cast<void* const*>(data), binding.bytes};
  } else {
    parameter.data = native::HostArrays{data, nullptr, binding.bytes};
  }
  if (is_const && parameter.is_output)
    fail(Status::argument, "parameter '{}' is const, so it cannot be an output", name);
  return parameter;
}

}  // namespace

BaseParallelPattern::BaseParallelPattern(const std::string& body)
    : state_(std::make_unique<PatternState>(std::make_unique<native::Map>())) {
  state_->edit().body = body;
}

BaseParallelPattern::BaseParallelPattern(const std::string& input, const std::string& operation,
                                         const std::string& output)
    : state_(std::make_unique<PatternState>(std::make_unique<native::Reduce>(input, operation, output))) {}

BaseParallelPattern::BaseParallelPattern(const BaseParallelPattern& other)
    : state_(std::make_unique<PatternState>(other.state_->pattern->clone(), *other.state_)) {}

BaseParallelPattern::~BaseParallelPattern() {
  xs::as_guest([&] { state_.reset(); });
}

BaseParallelPattern& BaseParallelPattern::bind(const std::string& name, const Binding& binding) {
  translated("setParameter", [&] {
    native::Pattern& pattern = *state_->pattern;
    binding.direction == GSPAR_PARAM_NONE ? pattern.remove(name) : pattern.set(parameter_of(name, binding));
    if (binding.kind == Binding::memory && binding.direction != GSPAR_PARAM_NONE)
      state_->gpu_of_memory = Access::state_of(*static_cast<const Driver::OpenCL::MemoryObject*>(binding.data)).gpu;
  });
  return *this;
}

BaseParallelPattern& BaseParallelPattern::setBatchSize(std::size_t items) {
  state_->pattern->set_batch_size(items);
  return *this;
}

BaseParallelPattern& BaseParallelPattern::addExtraKernelCode(const std::string& code) {
  state_->edit().preamble += code + "\n";
  return *this;
}

BaseParallelPattern& BaseParallelPattern::setKernelName(const std::string& name) {
  state_->edit().kernel_name = name;
  return *this;
}

BaseParallelPattern& BaseParallelPattern::setStdVarNames(const std::array<std::string, 3>& names) {
  for (std::size_t d = 0; d < names.size(); ++d) {
    if (!names[d].empty()) state_->edit().index_names[d] = names[d];
  }
  return *this;
}

BaseParallelPattern& BaseParallelPattern::setGpuIndex(std::size_t index) {
  state_->chosen_gpu = index;
  return *this;
}

Driver::OpenCL::Device* BaseParallelPattern::device() const {
  Driver::OpenCL::Instance* instance = Driver::OpenCL::Instance::getInstance();
  return instance->getGpu(state_->gpu_index());
}

BaseParallelPattern& BaseParallelPattern::setNumThreadsPerBlockFor(int dimension, unsigned long threads) {
  translated(__func__, [&] { state_->pattern->set_group_size(detail::checked_dimension(dimension), threads); });
  return *this;
}

void BaseParallelPattern::compile_for(const Driver::Dimensions& dimensions) {
  translated("compile", [&] { state_->compile(dimensions); });
}

void BaseParallelPattern::run_over(const Driver::Dimensions* dimensions) {
  translated("run", [&] {
    state_->pattern->prepare(state_->compile(dimensions != nullptr ? *dimensions : state_->dimensions));
    state_->pattern->run();
  });
}

PatternComposition& PatternComposition::addPattern(BaseParallelPattern* pattern) {
  if (pattern == nullptr) throw Driver::OpenCL::Exception("the pattern is null", __func__);
  patterns_.push_back(pattern);
  return *this;
}

BaseParallelPattern* PatternComposition::getPattern(std::size_t index) const {
  if (index < patterns_.size()) return patterns_[index];
  throw Driver::OpenCL::Exception(xs::formatted("there is no pattern {} among {}", index, patterns_.size()), __func__);
}

PatternComposition& PatternComposition::addExtraKernelCode(const std::string& code) {
  extra_code_ += code + "\n";
  return *this;
}

void PatternComposition::compile_for(const Driver::Dimensions& dimensions) {
  translated("compilePatterns", [&] {
    if (patterns_.empty()) fail(Status::argument, "the composition has no patterns");
    for (BaseParallelPattern* pattern : patterns_) {
      PatternState& state = Access::state_of(*pattern);
      if (state.compositions_code != extra_code_) state.translated_for = nullptr;
      state.compositions_code = extra_code_;
      state.compile(dimensions);
    }
    dimensions_ = dimensions;
  });
}

void PatternComposition::run_over(const Driver::Dimensions& dimensions) {
  compile_for(dimensions);
  translated("run", [&] {
    const auto native_of = [](BaseParallelPattern* stage) -> native::Pattern& {
      return *Access::state_of(*stage).pattern;
    };
    native::run_in_order(patterns_, native_of, detail::indices_of(dimensions));
  });
}

}  // namespace GSPar::Pattern
