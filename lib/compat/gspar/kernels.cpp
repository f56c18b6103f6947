#include <algorithm>

#include "compat/gspar/dialect.hpp"
#include "compat/gspar/translation.hpp"

using xs::fail;
using xs::Status;
using xs::user_kernels::Range;
using xs::user_kernels::Sizes;
using xs::user_kernels::UserKernel;

struct GSPar::detail::KernelState {
  [[nodiscard]] Range range_for(const Driver::Dimensions& threads) const;
  [[nodiscard]] std::vector<xs::user_kernels::Argument> arguments() const;
  void launch(xs::Stream& stream, const Driver::Dimensions& threads);

  std::unique_ptr<UserKernel> kernel;
  std::size_t largest_block = 0;
  std::vector<std::variant<xs::patterns::Value, xs::patterns::Borrowed>> parameters;
  std::size_t shared_bytes = 0;
  Sizes wanted_block{0, 0, 0};
};

namespace GSPar::detail {

Range KernelState::range_for(const Driver::Dimensions& threads) const {
  const xs::patterns::Indices indices = indices_of(threads);
  const Sizes counts = indices.counts();
  const std::size_t limit = std::min(largest_block, kernel->largest_group());
  // A kernel may count on a small range being one block. NVIDIA runs larger blocks than it promises.
  const bool fits = std::ranges::max(counts) <= largest_block && xs::user_kernels::volume_of(counts) <= largest_block &&
                    counts[2] <= 64 && wanted_block == Sizes{0, 0, 0};
  Range range{indices.dimensions, counts, fits ? counts : xs::user_kernels::choose_group(counts, wanted_block, limit)};
  for (std::size_t d = 0; d < 3; ++d) {
    std::size_t& block = range.group[d];
    block = kernel->required_group()[d] != 0 ? kernel->required_group()[d]
                                             : std::max<std::size_t>(std::min(block, counts[d]), 1);
    range.items[d] = xs::ceil_div(counts[d], block) * block;
  }
  return range;
}

std::vector<xs::user_kernels::Argument> KernelState::arguments() const {
  std::vector<xs::user_kernels::Argument> list;
  for (const auto& parameter : parameters) {
    if (const auto* value = std::get_if<xs::patterns::Value>(&parameter)) {
      list.push_back({LIBXSTREAM_ARG_VALUE, value->data(), value->size()});
      continue;
    }
    const auto mirror = std::get<xs::patterns::Borrowed>(parameter).lock();
    if (!mirror) fail(Status::argument, "the memory of parameter {} was deleted", list.size());
    list.push_back(xs::user_kernels::pointer_argument(mirror->pointer()));
  }
  if (shared_bytes > 0) list.push_back({LIBXSTREAM_ARG_LOCAL, nullptr, shared_bytes});
  return list;
}

void KernelState::launch(xs::Stream& stream, const Driver::Dimensions& threads) {
  const Range range = range_for(threads);
  try {
    kernel->launch(stream, range, arguments());
  } catch (const xs::user_kernels::GroupTooLarge&) {
    if (largest_block <= kernel->largest_group()) throw;
    largest_block = kernel->largest_group();
    kernel->launch(stream, range_for(threads), arguments());
  }
}

}  // namespace GSPar::detail

namespace GSPar::Driver::OpenCL {

using detail::Access;
using detail::translated;

Kernel::Kernel(Device* device, const std::string& source, const std::string& name)
    : state_(std::make_unique<detail::KernelState>()) {
  translated("prepareKernel", [&] {
    xs::Device& opened = Access::open(device);
    const xs::gspar::Dialect dialect(source);
    xs::ProgramSource program = xs::patterns::new_source(opened.info(), xs::formatted("kernel '{}'", name));
    program.text += dialect.prelude(opened) + "#line 1 \"source\"\n" + dialect.to_opencl(source);
    try {
      state_->kernel = std::make_unique<UserKernel>(opened, std::move(program), name);
    } catch (const xs::Error& error) {
      detail::rethrow_with_source(error, source);
    }
    state_->largest_block = device->getMaxThreadsPerBlock();
  });
}

Kernel::~Kernel() {
  xs::as_guest([&] { state_.reset(); });
}

void Kernel::setParameter(BaseMemoryObject* memory) {
  if (memory == nullptr) throw Exception("the memory object is null", __func__);
  state_->parameters.emplace_back(Access::state_of(*memory).mirror);
}

void Kernel::setParameter(std::size_t bytes, const void* value) {
  if (value == nullptr || bytes == 0) throw Exception("the value is null or has no bytes", __func__);
  const auto* first = static_cast<const std::byte*>(value);
  state_->parameters.emplace_back(xs::patterns::Value(first, first + bytes));
}

void Kernel::clearParameters() { state_->parameters.clear(); }

void Kernel::setSharedMemoryAllocation(std::size_t bytes) { state_->shared_bytes = bytes; }

Kernel& Kernel::setNumThreadsPerBlockFor(int dimension, unsigned long threads) {
  translated(__func__, [&] { state_->wanted_block.at(detail::checked_dimension(dimension)) = threads; });
  return *this;
}

Dimensions Kernel::getNumBlocksAndThreadsFor(const Dimensions& threads) const {
  const Range range = translated(__func__, [&] { return state_->range_for(threads); });
  const auto along = [&](std::size_t d) { return SingleDimension(range.group[d], range.items[d] / range.group[d]); };
  return {along(0), along(1), along(2)};
}

void Kernel::runAsync(const Dimensions& threads, ExecutionFlow* flow) {
  translated(__func__, [&] {
    xs::Stream& stream = Access::stream_of(flow, state_->kernel->device());
    state_->launch(stream, threads);
    pending_->record(stream);
  });
}

std::vector<Kernel*> Device::prepareKernels(const std::string& source, const std::vector<std::string>& names) {
  std::vector<std::unique_ptr<Kernel>> built;
  for (const std::string& name : names) built.push_back(std::make_unique<Kernel>(this, source, name));
  std::vector<Kernel*> kernels(built.size());
  std::ranges::transform(built, kernels.begin(), [](auto& kernel) { return kernel.release(); });
  return kernels;
}

}  // namespace GSPar::Driver::OpenCL
