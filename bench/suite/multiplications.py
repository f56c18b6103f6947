"""Whole multiplications by DBCSR's dbcsr_perf. The peer runs in the same program, preloaded over libxstream."""

import math
import re
import statistics
from concurrent.futures import ThreadPoolExecutor

from setting import ROOT, Failure, Results, Setting


def multiply(setting: Setting, case: str, threads: int, backend: str) -> dict[str, float]:
    assert setting.dbcsr_perf
    preload = {"LD_PRELOAD": str(setting.peer_backend)} if backend == "peer" else {}
    text = setting.output_of(setting.dbcsr_perf, ROOT / "bench" / "multiplications" / f"{case}.perf",
                             OMP_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS="1", **preload)
    patterns = {"seconds": r"^ *time +=\s+\S+\s+\S+\s+(\S+)", "checksum": r"checksum\(C_out\) = *(\S+)",
                "share": r"flops total.* (\S+)% *$"}
    found = {name: re.search(pattern, text, re.MULTILINE) for name, pattern in patterns.items()}
    if not all(found.values()):
        raise Failure(f"dbcsr_perf printed no time, checksum or statistics for {case}")
    return {name: float(match[1]) for name, match in found.items() if match}


def race(setting: Setting, case: str, processes: int, threads: int) -> dict[str, float]:
    runs: dict[str, list[dict[str, float]]] = {"ours": [], **({"peer": []} if setting.peer_backend else {})}
    for _ in range(setting.dbcsr_rounds):
        for backend, done in runs.items():
            with ThreadPoolExecutor(processes) as pool:
                jobs = [pool.submit(multiply, setting, case, threads, backend) for _ in range(processes)]
            done += [job.result() for job in jobs]
    checksums = [run["checksum"] for done in runs.values() for run in done]
    if not math.isclose(min(checksums), max(checksums), rel_tol=1e-10):
        raise Failure(f"the checksums of {case} differ")
    counters: dict[str, float] = {}
    for backend, done in runs.items():
        rounds = [statistics.mean(run["seconds"] for run in done[first:first + processes])
                  for first in range(0, len(done), processes)]
        counters |= {f"{backend}_seconds": statistics.median(rounds),
                     f"{backend}_share": min(run["share"] for run in done)}
    return counters


def measure(setting: Setting) -> Results:
    if not setting.dbcsr_perf:
        return {}
    plans = {case: (case, 1, 8) for case in ("water23", "water_5_13", "mixed", "complex23")}
    results: Results = {}
    for name, plan in (plans | {"four_processes": ("water_5_13", 4, 4)}).items():
        try:
            results[f"dbcsr/{name}"] = race(setting, *plan)
        except Failure as failure:
            setting.failures.append(f"{name}: {failure}")
    return results
