"""The benchmarks of xsbench, which finds its peers on the library path."""

import json
import sys

from setting import Results, Setting, recorded_stacks

# Filters for a GPU and for a CPU, which would take hours over the rest. Each group is a process, so that a crash in a
# peer costs only that group.
GROUPS = {"runtime": ("^scale|^launch|pinned|23x23x23/", "^scale|^launch|pinned|libxsmm"),
          "patterns": ("_bandwidth|pattern_|user_kernel", ""),
          "ozaki": ("^ozaki", ""),
          "eigen": ("^accel|^lapack", ""),
          "blas": ("^blas/(cublas|shapes|copy|offload)", "^blas/openblas"),
          "preload": ("^preload", ""),
          "clblast": ("^blas/clblast", "")}


def measure(group: str, setting: Setting) -> Results:
    cases = GROUPS[group][setting.is_cpu]
    if not cases:
        return {}
    report = setting.scratch / "xsbench.json"
    libraries = f"{setting.build / 'lib' / 'libxstream_blas.so.0'} liblapack.so.3 libblas.so.3"
    variables = {"LD_PRELOAD": libraries} if group == "preload" else {}
    setting.output_of(setting.program("xsbench"), f"--benchmark_out={report}", "--benchmark_min_time=0.1",
                      f"--benchmark_filter={cases}", *recorded_stacks(), **variables)
    results: Results = {}
    for case in json.loads(report.read_text())["benchmarks"]:
        name = case["name"].split("/iterations:")[0].removesuffix("/manual_time")
        message = case.get("error_message", "")
        if message.startswith("there is no "):
            print(f"{name} is left out: {message}", file=sys.stderr)
        elif message:
            setting.failures.append(f"{name}: {message}")
        else:
            results[name] = {counter: value for counter, value in case.items() if isinstance(value, float)}
    return results
