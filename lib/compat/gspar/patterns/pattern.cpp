#include "compat/gspar/patterns/pattern.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::patterns {
namespace {

void require_identifier(const std::string& name, const char* what) {
  if (!is_identifier(name)) fail(Status::argument, "'{}' cannot name {}: it is no identifier", name, what);
}

}  // namespace

ProgramSource new_source(const DeviceInfo& device, std::string label) {
  ProgramSource source{std::move(label), "", "-w"};  // warnings would crowd the errors out of the message
  source.add({"gspar/extensions.cl"}).define("XS_NVIDIA_SM", device.nvidia_sm);
  return source;
}

Pattern::Pattern(const Pattern& other)
    : device_(other.device_),
      code_(other.code_),
      parameters_(other.parameters_),
      batch_size_(other.batch_size_),
      wanted_group_(other.wanted_group_),
      built_dimensions_(other.built_dimensions_) {}

Pattern::~Pattern() = default;

void Pattern::invalidate() {
  built_dimensions_ = 0;
  slots_.clear();
}

void Pattern::set_device(Device& device) {
  if (&device == device_) return;
  invalidate();
  stream_.reset();
  device_ = &device;
}

void Pattern::set_code(Code code) {
  if (code == code_) return;
  require_identifier(code.kernel_name, "a kernel");
  for (const std::string& name : code.index_names) require_identifier(name, "an index");
  code_ = std::move(code);
  invalidate();
}

std::size_t Pattern::index_of(const std::string& name) const {
  std::size_t index = 0;
  while (index < parameters_.size() && parameters_[index].signature.name != name) ++index;
  return index;
}

void Pattern::set(Parameter parameter) {
  require_identifier(parameter.signature.name, "a parameter");
  const std::size_t index = index_of(parameter.signature.name);
  if (index == parameters_.size()) parameters_.emplace_back();
  if (parameters_[index].signature != parameter.signature) invalidate();
  parameters_[index] = std::move(parameter);
}

void Pattern::remove(const std::string& name) {
  if (std::erase_if(parameters_, [&](const Parameter& each) { return each.signature.name == name; }) > 0) invalidate();
}

ProgramSource Pattern::begin_source(const char* kind) const {
  ProgramSource source = new_source(device().info(), formatted("{} '{}'", kind, code_.kernel_name));
  source.text += formatted("{}\n\n#line 1 \"parameters\"\n", code_.preamble);
  for (const Parameter& parameter : parameters_) {
    const Signature& signature = parameter.signature;
    if (signature.type_size == 0) continue;
    source.text += formatted("typedef char the_type_of_{0}_has_{1}_bytes_on_the_host[sizeof({2}) == {1} ? 1 : -1];\n",
                             signature.name, signature.type_size, signature.type);
  }
  return source;
}

void Pattern::compile(const Indices& indices) {
  if (built_dimensions_ == indices.dimensions) return;
  built_dimensions_ = 0;
  build(indices.dimensions);
  built_dimensions_ = indices.dimensions;
}

void Pattern::prepare(const Indices& indices) {
  compile(indices);
  while (slots_.size() < parameters_.size()) {
    std::string role = formatted("parameter '{}'", parameters_[slots_.size()].signature.name);
    slots_.emplace_back().role = std::move(role);
  }
  for (std::size_t index = 0; index < parameters_.size(); ++index) place(parameters_[index], slots_[index]);
  plan(indices);
  if (!stream_) stream_.emplace(device(), code_.kernel_name);
}

void Pattern::place(const Parameter& parameter, Slot& slot) {
  slot.in_use = nullptr;
  if (std::holds_alternative<Unfilled>(parameter.data)) {
    fail(Status::argument, "{} is a placeholder that was never filled", slot.role);
  }
  if (const auto* host = std::get_if<HostArrays>(&parameter.data)) {
    slot.in_use = &own_mirror(parameter.signature, *host, slot);
  } else if (const auto* borrowed = std::get_if<Borrowed>(&parameter.data)) {
    slot.in_use = borrowed->lock().get();
    if (slot.in_use == nullptr) fail(Status::argument, "the memory of {} was deleted", slot.role);
    if (&slot.in_use->device() != device_) fail(Status::argument, "the memory of {} is on another device", slot.role);
  }
  if (slot.in_use == nullptr || !(parameter.is_input || parameter.is_output)) return;
  slot.in_use->host.check(slot.role.c_str());
  slot.courier.prepare(*slot.in_use);
}

Mirror& Pattern::own_mirror(const Signature& signature, HostArrays host, Slot& slot) {
  if (signature.is_batched) {
    if (batch_size_ == 0) fail(Status::argument, "{} is batched, but there is no batch size", slot.role);
    if (signature.type_size != 0 && host.bytes_each % signature.type_size != 0) {
      fail(Status::argument, "the {} bytes of each item of {} are no whole number of {}", host.bytes_each, slot.role,
           signature.type);
    }
    host.count = batch_size_;
    if (!signature.is_array) host = {host.single, nullptr, host.bytes(), 1};
  }
  if (!slot.owned || slot.owned->capacity() < host.bytes()) {
    slot.owned.reset();
    slot.owned = std::make_unique<Mirror>(device(), host);
  }
  slot.owned->host = host;
  return *slot.owned;
}

void Pattern::run() {
  Stream& stream = **stream_;
  const auto for_each = [&](bool Parameter::*is_wanted, const auto& action) {
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      const Slot& slot = slots_[index];
      if (slot.in_use != nullptr && parameters_[index].*is_wanted) action(slot.courier, *slot.in_use);
    }
  };
  try {
    for_each(&Parameter::is_input, [&](const Courier& courier, const Mirror& mirror) { courier.send(stream, mirror); });
    enqueue(stream);
    for_each(&Parameter::is_output,
             [&](const Courier& courier, const Mirror& mirror) { courier.fetch(stream, mirror); });
    stream.synchronize();
  } catch (...) {
    stream_.reset();  // waits for the copies; the next run gets a stream that has lost nothing
    throw;
  }
  for_each(&Parameter::is_output, [](const Courier& courier, const Mirror& mirror) { courier.deliver(mirror); });
}

}  // namespace xs::patterns
