// xsbench [Google Benchmark's options] [STACK-FILE...]
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "bench/blas_bench.hpp"
#include "bench/smm_bench.hpp"
#include "cli/tool.hpp"
#include "runtime/runtime.hpp"
#include "support/usage_error.hpp"

int main(int argc, char** argv) {
  // Else a shape's first stacks would time the general kernel.
  ::setenv("LIBXSTREAM_BACKGROUND_COMPILE", "0", 1);
  return xs::apps::run_tool("xsbench", [&] {
    benchmark::Initialize(&argc, argv);
    const std::vector<std::string> stack_files(argv + 1, argv + argc);
    for (const std::string& path : stack_files) {
      if (path.starts_with("--")) xs::refuse("unknown option {}; see --help", path);
    }
    benchmark::AddCustomContext("device", xs::runtime().active_device().info().name);
    xs::bench::register_stacks(stack_files);
    xs::bench::register_blas();
#ifdef HAVE_LIBXSMM
    xs::bench::register_libxsmm(stack_files);
#endif
    benchmark::RunSpecifiedBenchmarks();
    return xs::apps::Exit::done;
  });
}
