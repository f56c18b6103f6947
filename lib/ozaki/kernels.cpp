#include "ozaki/kernels.hpp"

#include "ozaki/emulation_check.hpp"

namespace xs::ozaki {
namespace {

cl::Program checked_program(Device& device, const ProgramSource& source,
                            const std::function<std::string(Stream&, const cl::Program&)>& check) {
  return device.programs().get(source, [&](const cl::Program& fresh) {
    return run_first_use_check(device, source.label, [&](Stream& stream) { return check(stream, fresh); });
  });
}

}  // namespace

GuardKernels::GuardKernels(const cl::Program& program)
    : scan(program, "scan", "ozaki scan"),
      summarize(program, "summarize", "ozaki summarize"),
      magnitudes(program, "magnitudes", "ozaki magnitudes"),
      judge(program, "judge", "ozaki judge") {}

SchemeKernels::SchemeKernels(const cl::Program& program, const std::string& label)
    : cut(program, "cut", label + " cut"), combine(program, "combine", label + " combine") {}

std::shared_ptr<Products::Plan> EmulationKernels::product(int digit_bytes, const Preference& preference) {
  const auto selector = selectors_.get({preference.variant, preference.is_exclusive},
                                       [&] { return std::make_shared<Selector<Products>>(device_, preference); });
  return selector->get({digit_bytes});
}

std::shared_ptr<GuardKernels> EmulationKernels::guard(Products::Plan& int8_product) {
  return guard_.get(0, [&] {
    if (device_.info().largest_group < kGroupSize)
      fail(Status::build, "{} has no work-groups of {}, which the emulation needs", device_.info().name, kGroupSize);
    ProgramSource source = common_source(device_.info());
    source.label = "ozaki guard";
    source.add({"ozaki/operand.cl", "ozaki/scan.cl", "ozaki/guard.cl"}).define("MAX_LISTED", kMaxListed);
    return std::make_shared<GuardKernels>(
        checked_program(device_, source, [&](Stream& stream, const cl::Program& fresh) {
          GuardKernels kernels(fresh);
          return check_guard(stream, kernels, int8_product);
        }));
  });
}

std::shared_ptr<SchemeKernels> EmulationKernels::of(const Scheme& scheme, GuardKernels& guard,
                                                    Products::Plan& product) {
  // One program serves a range of counts. It is checked with the largest, whatever this call's count is.
  const Scheme widest{scheme.method, scheme.is_modular() ? crt_width(scheme.count).most_planes : kMaxSlices};
  return schemes_.get({widest.method, widest.count}, [&] {
    ProgramSource source = common_source(device_.info());
    source.label = formatted("ozaki {} up to {}", name_of(widest.method), widest.count);
    source.add({"ozaki/operand.cl", "ozaki/result.cl", widest.is_modular() ? "ozaki/crt.cl" : "ozaki/slices.cl"});
    if (widest.is_modular()) {
      const CrtWidth width = crt_width(widest.count);
      source.define("MAX_PLANES", width.most_planes).define("WORDS", width.words).define("LIMBS", width.limbs);
    } else {
      source.define("DIGIT_BYTES", widest.digit_bytes());
    }
    const cl::Program program = checked_program(device_, source, [&](Stream& stream, const cl::Program& fresh) {
      SchemeKernels kernels(fresh, source.label);
      return check_scheme(stream, widest, kernels, guard, product);
    });
    return std::make_shared<SchemeKernels>(program, source.label);
  });
}

BufferView EmulationKernels::crt_tables(int count) {
  const auto buffer = tables_.get(count, [&] {
    // Drivers allocate on first use, so the buffer is kept only once it has been written.
    const CrtTables tables(count);
    auto fresh = std::make_shared<cl::Buffer>(device_.context(), CL_MEM_READ_ONLY, sizeof tables);
    const cl::CommandQueue queue(device_.context(), device_.info().handle);
    queue.enqueueWriteBuffer(*fresh, CL_TRUE, 0, sizeof tables, &tables);
    queue.finish();
    return fresh;
  });
  return {&device_, buffer->get(), 0, sizeof(CrtTables)};
}

}  // namespace xs::ozaki
