#include "ozaki/kernels.hpp"

#include <algorithm>
#include <vector>

#include "runtime/error.hpp"
#include "support/log.hpp"

namespace xs::ozaki {
namespace {

std::vector<const ProductVariant*> ranked_variants(const DeviceInfo& device, const std::string& forced) {
  std::vector<const ProductVariant*> ranked;
  for (const ProductVariant& variant : product_variants()) {
    if (variant.can_run(device)) ranked.push_back(&variant);
  }
  const bool is_cpu = device.kind == DeviceKind::cpu;
  std::stable_partition(ranked.begin(), ranked.end(), [&](const auto* one) { return one->is_for_cpu == is_cpu; });
  std::stable_partition(ranked.begin(), ranked.end(), [&](const auto* one) { return one->name == forced; });
  return ranked;
}

}  // namespace

GuardKernels::GuardKernels(const cl::Program& program)
    : scan(program, "scan", "ozaki scan"),
      summarize(program, "summarize", "ozaki summarize"),
      magnitudes(program, "magnitudes", "ozaki magnitudes"),
      judge(program, "judge", "ozaki judge") {}

SchemeKernels::SchemeKernels(const cl::Program& program, const std::string& label)
    : cut(program, "cut", label + " cut"), combine(program, "combine", label + " combine") {}

// The lock is not held during a build, which would stop other threads' launches. ProgramCache builds only once.
GuardKernels& Kernels::guard() {
  std::unique_lock lock(mutex_);
  if (guard_) return *guard_;
  lock.unlock();
  if (device_.info().largest_group < 256)
    fail(Status::build, "{} has no work-groups of 256, which the emulation needs", device_.info().name);
  ProgramSource source = common_source(device_.info(), "ozaki guard");
  source.add({"ozaki/operand.cl", "ozaki/scan.cl", "ozaki/guard.cl"}).define("MAX_LISTED", kMaxListed);
  const cl::Program program = device_.programs().get(source);
  lock.lock();
  return guard_ ? *guard_ : guard_.emplace(program);
}

SchemeKernels& Kernels::of(const Scheme& scheme) {
  const CrtWidth width = scheme.is_modular() ? crt_width(scheme.count) : CrtWidth{kMaxSlices, 0, 0};
  const std::pair key(scheme.method, width.most_planes);
  std::unique_lock lock(mutex_);
  if (const auto found = schemes_.find(key); found != schemes_.end()) return found->second;
  lock.unlock();
  ProgramSource source =
      common_source(device_.info(), formatted("ozaki {} up to {}", name_of(scheme.method), width.most_planes));
  source.add({"ozaki/operand.cl", "ozaki/result.cl", scheme.is_modular() ? "ozaki/crt.cl" : "ozaki/slices.cl"});
  if (scheme.is_modular()) {
    source.define("MAX_PLANES", width.most_planes).define("WORDS", width.words).define("LIMBS", width.limbs);
  } else {
    source.define("DIGIT_BYTES", scheme.digit_bytes());
  }
  const cl::Program program = device_.programs().get(source);
  lock.lock();
  return schemes_.try_emplace(key, program, source.label).first->second;
}

Product& Kernels::product(int digit_bytes, const std::string& forced) {
  const std::pair key(digit_bytes, forced);
  std::unique_lock lock(mutex_);
  if (const auto found = products_.find(key); found != products_.end()) return *found->second;
  lock.unlock();
  if (const std::string unsupported_reason = forced.empty() ? "" : unsupported_variant_reason(forced, device_.info());
      !unsupported_reason.empty())
    warn_once(formatted("the variant '{}' is ignored on {}: {}", forced, device_.info().name, unsupported_reason));
  for (const ProductVariant* variant : ranked_variants(device_.info(), forced)) {
    try {
      auto built = std::make_unique<Product>(device_, *variant, digit_bytes,
                                             product_source(device_.info(), *variant, digit_bytes));
      lock.lock();
      return *products_.try_emplace(key, std::move(built)).first->second;
    } catch (const Error& error) {
      if (error.status() != Status::build) throw;
      warn_once(formatted("{}; the next variant takes over", error.what()));
    }
  }
  fail(Status::build, "no variant of the integer product works on {}", device_.info().name);
}

BufferView Kernels::crt_tables(int count) {
  const std::lock_guard lock(mutex_);
  cl::Buffer& buffer = tables_[count];
  if (buffer() == nullptr) {
    // Drivers allocate on first use, so the buffer is kept only once it has been written.
    const CrtTables tables(count);
    const cl::Buffer fresh(device_.context(), CL_MEM_READ_ONLY, sizeof tables);
    const cl::CommandQueue queue(device_.context(), device_.info().handle);
    queue.enqueueWriteBuffer(fresh, CL_TRUE, 0, sizeof tables, &tables);
    queue.finish();
    buffer = fresh;
  }
  return {&device_, buffer(), 0, sizeof(CrtTables)};
}

}  // namespace xs::ozaki
