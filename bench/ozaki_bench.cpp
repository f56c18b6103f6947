// Emulated DGEMM with its guard, beside cuBLAS's native one. xsozaki compares with our own.
#include <benchmark/benchmark.h>

#include "bench/cuda_peer.hpp"
#include "bench/side_by_side.hpp"
#include "cases/emulation_case.hpp"
#include "runtime/runtime.hpp"
#include "support/format.hpp"

namespace xs::bench {
namespace {

using ozaki::Method;

struct Peer {
  Contender contender;
  double error;
};

Peer cublas(const Cuda& cuda, const apps::EmulationCase& product, int n) {
  static constexpr double kOne = 1, kZero = 0;
  const auto& arrays = product.problem().arrays;
  const std::size_t bytes = arrays[0].size() * sizeof(double);
  const auto a = cuda.allocate(bytes), b = cuda.allocate(bytes), c = cuda.allocate(bytes);
  cuda.copy(a.get(), arrays[0].data(), bytes);
  cuda.copy(b.get(), arrays[1].data(), bytes);
  const Contender contender{
      [=, &cuda] { cuda.gemm('D', 0, 0, n, n, n, &kOne, a.get(), n, b.get(), n, &kZero, c.get(), n); },
      [&cuda] { cuda.synchronize(); }};
  contender.call();
  std::vector<double> result(arrays[2].size());
  cuda.copy(result.data(), c.get(), bytes);
  return {contender, product.error_of(result)};
}

void emulated(benchmark::State& state, Method method) {
  if (Cuda::get() == nullptr) return state.SkipWithError("there is no cuBLAS");
  const int n = static_cast<int>(state.range(0));
  const ScopedStream stream(runtime().active_device(), "bench");
  apps::EmulationCase product(*stream, apps::random_problem(apps::plain_product(ElementType::real8, n, n, n)),
                              {method});
  const Contender ours{[&] { product.run(); }, [&] { stream->synchronize(); }};
  const Peer peer = cublas(*Cuda::get(), product, n);
  const double error = product.check().error;
  const ozaki::Report& report = product.report();
  if (report.method != method) return state.SkipWithError(describe(report).c_str());
  if (!(error <= peer.error)) return state.SkipWithError("the error is larger than the peer's");

  const double rate = 1e-12 * product.call().flops() / compare(state, 5, ours, peer.contender);
  state.counters["TFLOP/s"] = rate;
  state.counters["error/u"] = 0x1p53 * error;
  state.counters["peer_error/u"] = 0x1p53 * peer.error;
  state.counters["workspace_GB"] = 1e-9 * static_cast<double>(report.workspace);
  state.SetLabel(formatted("{}:{} on {}", name_of(method), report.count, report.variant));
}

void add(Method method, int n) {
  benchmark::RegisterBenchmark(formatted("ozaki/{}", name_of(method)).c_str(), emulated, method)
      ->Arg(n)
      ->Iterations(9)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool is_registered = [] {
  for (const int n : {1024, 2048, 4096, 8192}) add(Method::crt, n);
  add(Method::slices, 4096);
  add(Method::bf16, 4096);
  return true;
}();

}  // namespace
}  // namespace xs::bench
