"""The benchmarks of xsbench, which finds its peers on the library path."""

import json
import sys

from setting import Results, Setting, recorded_stacks

# A CPU would take hours over the rest.
ON_A_CPU = "libxsmm|openblas|^scale|^launch|pinned"
ON_A_GPU = "^blas|^ozaki|^accel|^scale|^launch|pinned|_bandwidth|pattern_|user_kernel|23x23x23/"


def measure(setting: Setting) -> Results:
    report = setting.scratch / "xsbench.json"
    setting.output_of(setting.program("xsbench"), f"--benchmark_out={report}", "--benchmark_min_time=0.1",
                      f"--benchmark_filter={ON_A_CPU if setting.is_cpu else ON_A_GPU}", *recorded_stacks())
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
