"""How good xstune's search and the untuned choices are, and how its store bears a million rows."""

import contextlib
import json
import os
import sqlite3
import statistics
import subprocess
import time
from typing import Any

from setting import Failure, Results, Setting

SEARCHED = "11x17x4 17x17x17 19x30x12 28x28x28 40x21x33".split()
UNSHIPPED = ("3x7x11 7x7x7 8x8x8 10x10x10 11x17x4 12x12x12 15x15x15 17x17x17 18x7x25 19x30x12 20x20x20 21x9x15 "
             "25x25x25 27x11x18 28x28x28 30x18x9 31x31x31 36x36x36 40x21x33 45x45x45").split()
BUDGET = 40


def results_of(setting: Setting, home: str, tool: str, *arguments: str) -> list[dict[str, Any]]:
    text = setting.output_of(setting.program(tool), *arguments, "--json", XDG_DATA_HOME=str(setting.scratch / home))
    return list(json.loads(text)["results"])


def tune(setting: Setting, home: str, shapes: list[str], *options: str) -> None:
    if len(results_of(setting, home, "xstune", *shapes, *options)) != len(shapes):
        raise Failure(f"xstune {' '.join(options)} has left out a shape")


def rates(setting: Setting, home: str, shapes: list[str]) -> dict[str, float]:
    return {row["case"]: row["gflops"] for row in results_of(setting, home, "xssmm", "--no-record", *shapes)}


def shares(setting: Setting, shapes: list[str], home: str, better_home: str, rounds: int) -> Results:
    ratios: dict[str, list[float]] = {shape: [] for shape in shapes}
    for _ in range(rounds):
        found, better = rates(setting, home, shapes), rates(setting, better_home, shapes)
        for shape in shapes:
            ratios[shape].append(found[shape] / better[shape])
    return {f"tuning/{home}/{shape}": {"share": statistics.median(ratios[shape])} for shape in shapes}


def measure_search(setting: Setting) -> Results:
    if setting.is_cpu:
        return {}
    start = time.monotonic()
    tune(setting, "tuned", UNSHIPPED, "--budget", f"{BUDGET}s")
    results: Results = {"tuning/budget": {"share": (time.monotonic() - start) / BUDGET}}
    tune(setting, "brief", SEARCHED, "--per-shape", "5s")
    tune(setting, "exhaustive", SEARCHED, "--exhaustive")
    # Single shapes need repeats against noise; a mean over twenty does not.
    return (results | shares(setting, SEARCHED, "brief", "exhaustive", rounds=3) |
            shares(setting, UNSHIPPED, "untuned", "tuned", rounds=1))


def measure_store(setting: Setting) -> Results:
    store = setting.scratch / "million.db"
    setting.output_of(setting.program("xssmm"), "5x5x5", "--size", "100", "--db", store)
    with contextlib.closing(sqlite3.connect(store)) as database, database:
        database.execute("""
            WITH RECURSIVE counter(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM counter WHERE i < 1000000)
            INSERT INTO measurements SELECT NULL, run, position + 1000 + i, routine, type, (i % 200 + 1) || 'x5x5',
              size, variant, origin, parameters, seconds, spread, repeats, flops, bytes, error, is_right, message
            FROM counter, (SELECT * FROM measurements WHERE routine = 'smm' LIMIT 1)""")
    results: Results = {}
    for arguments in (["results"], ["report", str(setting.scratch / "report.html")]):
        start = time.monotonic()
        child = subprocess.Popen([setting.program("xstune"), *arguments, "--db", store], stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise Failure(f"xstune {arguments[0]} fails on a million rows")
        # The kernel counts this interpreter's memory too, so the figure is an upper bound.
        results[f"store/{arguments[0]}"] = {"seconds": time.monotonic() - start, "MB": usage.ru_maxrss / 1000}
    return results
