"""Whole CP2K jobs and its DBM miniapp. DBCSR's peer backend runs in the same CP2K, preloaded over libxstream."""

import math
import re
import statistics
import tempfile
from pathlib import Path

from setting import Failure, Results, Setting

Run = dict[str, float]

# dbm_miniapp's own cases: the largest block, and the numbers of blocks.
DBM_CASES = ["4x4x4 16384 128 128", "4x4x4 128 16384 128", "4x4x4 128 128 16384", "4x4x4 645 645 645",
             "128x4x4 60 500 500", "4x128x4 500 60 500", "4x4x128 500 500 60", "4x128x128 500 60 60",
             "128x4x128 60 500 60", "128x128x4 60 60 500", "23x23x23 350 350 350", "32x32x32 250 250 250",
             "128x128x128 60 60 60"]


def edited(file: Path, *changes: tuple[str, str]) -> str:
    text = file.read_text()
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, count=1)
        if count == 0:
            raise Failure(f"{file} does not have `{pattern}`; is it of CP2K 2026.2?")
    return text


def inputs(source: Path) -> dict[str, str]:
    """CP2K's own benchmarks, cut down to well under a minute."""
    linear_scaling = source / "benchmarks" / "QS_DM_LS"
    two_molecules = "".join((linear_scaling / "amorph.xyz").read_text().splitlines(keepends=True)[:322])
    cells = (r"\$\{NREP\} \$\{NREP\} \$\{NREP\}", "2 2 1")
    return {"H2O-64": edited(source / "benchmarks" / "QS" / "H2O-64.inp", (r"STEPS 10", "STEPS 2")),
            "H2O-dft-ls": edited(linear_scaling / "H2O-dft-ls.inp", cells, cells, (r"MAX_SCF 2\b", "MAX_SCF 3")),
            # The cell is now nearly empty, and its grids would take most of the time at the input's own cutoff.
            "amorph": edited(linear_scaling / "amorph.inp", (r" *@INCLUDE 'amorph.xyz'\n", two_molecules),
                             (r"CUTOFF 300", "CUTOFF 40"))}


def parse_output(text: str) -> Run:
    energies = re.findall(r"ENERGY\| Total FORCE_EVAL.* (\S+)$", text, re.MULTILINE)
    # A timer's last column is its total time on the slowest rank.
    timers = {name: re.search(rf"^ {routine} +\d+ .* (\S+)$", text, re.MULTILINE)
              for name, routine in (("seconds", "dbcsr_multiply_generic"), ("job_seconds", "CP2K"))}
    if not energies or not all(timers.values()):
        raise Failure("CP2K printed no energy or no timers")
    return {"energy": float(energies[-1])} | {name: float(found[1]) for name, found in timers.items() if found}


def run_job(setting: Setting, text: str, ranks: int, cache: str, is_peer: bool) -> Run:
    assert setting.cp2k and setting.cp2k_source
    (setting.scratch / "job.inp").write_text(text)
    launcher = ["mpirun", "-np", str(ranks), "--bind-to", "none"] if ranks > 1 else []
    preload = ["env", f"LD_PRELOAD={setting.peer_backend}"] if is_peer else []
    return parse_output(setting.output_of(
        *launcher, *preload, setting.cp2k, "job.inp", CP2K_DATA_DIR=str(setting.cp2k_source / "data"),
        OMP_NUM_THREADS=str(max(1, setting.cores // ranks)), OPENBLAS_NUM_THREADS="1",
        LIBXSTREAM_CACHE=f"{cache}/ours", CUDA_CACHE_PATH=f"{cache}/nvidia"))


def race(setting: Setting, text: str, ranks: int) -> Run:
    """Each round starts from empty kernel caches. With one rank, ours then runs again on the caches that it left."""
    runs: dict[str, list[Run]] = {}
    for _ in range(setting.cp2k_rounds):
        with tempfile.TemporaryDirectory(dir=setting.scratch) as cache:
            for name in ["ours"] + ["warm"] * (ranks == 1) + ["peer"] * bool(setting.peer_backend):
                is_peer = name == "peer"
                runs.setdefault(name, []).append(run_job(setting, text, ranks, f"{cache}/{is_peer}", is_peer))
    energies = [run["energy"] for done in runs.values() for run in done]
    if not math.isclose(min(energies), max(energies), rel_tol=1e-11):
        raise Failure(f"the energies differ: {min(energies)} and {max(energies)}")
    return {f"{name}_{counter}": statistics.median(run[counter] for run in done)
            for name, done in runs.items() for counter in ("seconds", "job_seconds")}


def measure(setting: Setting) -> Results:
    if not setting.cp2k or not setting.cp2k_source:
        return {}
    jobs = inputs(setting.cp2k_source)
    plans = {name: (text, 1) for name, text in jobs.items()} | {"four_ranks": (jobs["H2O-dft-ls"], 4)}
    results: Results = {}
    for name, plan in plans.items():
        try:
            results[f"cp2k/{name}"] = race(setting, *plan)
        except Failure as failure:
            setting.failures.append(f"{name}: {failure}")
    return results


def second_pass(text: str) -> list[float]:
    if not re.search(r"GPUs: [1-9]", text):
        raise Failure("dbm_miniapp ran without a GPU")
    seconds = [float(found) for found in re.findall(r"blocks: +(\S+) s =>", text)]
    if len(seconds) != 2 * len(DBM_CASES):
        raise Failure(f"dbm_miniapp timed {len(seconds)} of {2 * len(DBM_CASES)} cases")
    return seconds[len(DBM_CASES):]


def measure_dbm(setting: Setting) -> Results:
    """The first pass fills CP2K's memory pools, and the second is timed."""
    if not setting.dbm_miniapp:
        return {}
    cases = setting.scratch / "cases.txt"
    cases.write_text("\n".join(2 * DBM_CASES) + "\n")
    programs = {"ours": setting.dbm_miniapp} | ({"peer": setting.peer_dbm_miniapp} if setting.peer_dbm_miniapp else {})
    rounds: dict[str, list[list[float]]] = {name: [] for name in programs}
    for _ in range(setting.cp2k_rounds):
        for name, program in programs.items():
            rounds[name].append(second_pass(setting.output_of(program, cases)))
    return {f"dbm/{case}": {f"{name}_seconds": statistics.median(one[index] for one in done)
                            for name, done in rounds.items()} for index, case in enumerate(DBM_CASES)}
