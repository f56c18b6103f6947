"""Stacks and transposes through DBCSR's interface, with the backends taking turns in processes of their own."""

import gzip
import random
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from setting import ROOT, Failure, Results, Setting, recorded_stacks, shape_of

SCATTERED = "4x4x4 5x5x5 6x6x6 9x9x9 13x5x5 5x13x13 13x13x13 16x16x16 9x22x32 23x23x23 26x26x26 32x32x32".split()
# Products, and how many different blocks of A and of B they use.
LARGE = {"100x100x100": (4000, 400), "200x200x200": (500, 100), "100x10x10": (30000, 1200)}
TRANSPOSES = {"5x5": 30000, "5x13": 30000, "13x13": 30000, "23x23": 30000, "32x32": 30000, "45x67": 10000,
              "78x78": 10000}
ROUNDS = 15


class Driver:
    """One xsbackend. `cache` names a new folder for our kernel cache and NVIDIA's, so that a first call compiles.

    That call waits for the shape's own kernel, which is the one to be timed.
    """

    def __init__(self, setting: Setting, library: Path, cache: str, **variables: str) -> None:
        self.library = library
        folder = setting.scratch / cache
        variables |= {"LIBXSTREAM_CACHE": str(folder / "ours"), "CUDA_CACHE_PATH": str(folder / "nvidia"),
                      "LIBXSTREAM_BACKGROUND_COMPILE": "0"}
        self.process = subprocess.Popen([setting.program("xsbackend"), library], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True, env=setting.environment(**variables))

    def send(self, command: str) -> None:
        assert self.process.stdin
        print(command, file=self.process.stdin, flush=True)

    def seconds(self) -> float | None:
        """None if the backend declines."""
        assert self.process.stdout
        answer = self.process.stdout.readline().strip()
        if answer in ("", "wrong", "nan"):
            raise Failure(f"{self.library} {'gives a wrong result' if answer == 'wrong' else 'has failed'}")
        return None if answer == "declined" else float(answer)


def synthetic_stack(shape: str, products: int, operands: int, run: int) -> str:
    m, n, k = shape_of(shape)
    draw = random.Random(shape).randrange
    targets = sorted(draw(products // run) for _ in range(products))
    return "".join(f"{m} {n} {k} {draw(operands) * m * k + 1} {draw(operands) * k * n + 1} {c * m * n + 1}\n"
                   for c in targets)


def stacks() -> Iterator[tuple[str, str]]:
    for file in recorded_stacks():
        yield "recorded/" + file.name.split(".")[0], gzip.decompress(file.read_bytes()).decode()
    for file in sorted((ROOT / "bench" / "stacks").glob("*/*.gz")):
        yield f"jobs/{file.parent.name}/{file.name.split('.')[0]}", gzip.decompress(file.read_bytes()).decode()
    for shape in SCATTERED:
        yield "scattered/" + shape, synthetic_stack(shape, 30000, 18750, 16)
    for shape, (products, operands) in LARGE.items():
        yield "large/" + shape, synthetic_stack(shape, products, operands, 12)
    yield "mixed", gzip.decompress((ROOT / "tests" / "data" / "mixed.stack.gz").read_bytes()).decode()


def race(drivers: dict[str, Driver], command: str) -> dict[str, float]:
    for driver in drivers.values():
        driver.send(command)
    first = {name: seconds for name, driver in drivers.items() if (seconds := driver.seconds()) is not None}
    if declined := set(drivers) - set(first) - {"peer"}:
        raise Failure(f"libxstream ({', '.join(sorted(declined))}) declines `{command}`")
    rounds: dict[str, list[float]] = {name: [] for name in first}
    for _ in range(ROUNDS):
        for name, times in rounds.items():
            if sum(times) < 0.5:
                drivers[name].send("time")
                times.append(drivers[name].seconds() or 0)
    return ({f"{name}_us": 1e6 * statistics.median(times) for name, times in rounds.items()} |
            {f"{name}_first_ms": 1e3 * seconds for name, seconds in first.items()})


def measure(setting: Setting) -> Results:
    ours = setting.build / "lib" / "libxstream.so.0"
    drivers = {"shipped": Driver(setting, ours, "shipped"),
               "default": Driver(setting, ours, "default", LIBXSTREAM_PARAMS="0")}
    if setting.peer_backend:
        drivers["peer"] = Driver(setting, setting.peer_backend, "peer")
    portable = {} if setting.is_cpu else {"portable": Driver(setting, ours, "portable", LIBXSTREAM_VARIANT="portable")}
    later: dict[str, Driver] = {}
    files: dict[str, Path] = {}
    results: Results = {}
    try:
        for name, text in stacks():
            file = files[name] = setting.scratch / f"{len(files)}.stack"
            file.write_text(text)
            is_recorded = name.startswith("recorded")
            case = results[name] = race(drivers | (portable if is_recorded else {}), f"stack {file}")
            case["flops"] = sum(2.0 * int(m) * int(n) * int(k) for m, n, k, *_ in map(str.split, text.splitlines()))
        for shape, count in TRANSPOSES.items():
            results["transposes/" + shape] = race(drivers, f"transpose {shape.replace('x', ' ')} {count}")
        later["later"] = Driver(setting, ours, "default", LIBXSTREAM_PARAMS="0")
        for name, file in files.items():
            if name.startswith("recorded"):
                results[name] |= race(later, f"stack {file}")
    finally:
        for driver in (drivers | portable | later).values():
            driver.process.communicate()
    return results
