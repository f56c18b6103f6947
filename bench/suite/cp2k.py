"""Whole CP2K jobs and its DBM miniapp. DBCSR's peer backend runs in the same CP2K, preloaded over libxstream."""

import math
import re
import statistics
import tempfile
from pathlib import Path

from setting import Failure, Results, Setting

Run = dict[str, float]

TIMERS = {"seconds": "dbcsr_multiply_generic", "grid_seconds": "grid_collocate_task_list|grid_integrate_task_list",
          "job_seconds": "CP2K"}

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
            # The cell is now nearly empty, and its grids would take most of the time at the input's own cutoff. Larger
            # basis sets for N and O make four block sizes, of which DBCSR gives only three their own stacks.
            "amorph": edited(linear_scaling / "amorph.inp", (r" *@INCLUDE 'amorph.xyz'\n", two_molecules),
                             (r"CUTOFF 300", "CUTOFF 20"), (r"(KIND N\s+BASIS_SET) \S+", r"\1 TZVP-MOLOPT-GTH"),
                             (r"(KIND O\s+BASIS_SET) \S+", r"\1 TZV2P-MOLOPT-GTH"))}


def parse_output(text: str) -> Run:
    energies = re.findall(r"ENERGY\| Total FORCE_EVAL.* (\S+)$", text, re.MULTILINE)
    # A timer's last column is its total time on the slowest rank.
    timers = {name: re.findall(rf"^ (?:{routines}) +\d+ .* (\S+)$", text, re.MULTILINE)
              for name, routines in TIMERS.items()}
    if not energies or not all(timers.values()):
        raise Failure("CP2K printed no energy or no timers")
    return {"energy": float(energies[-1])} | {name: sum(map(float, found)) for name, found in timers.items()}


def run_job(setting: Setting, text: str, ranks: int, cache: str, name: str) -> Run:
    assert setting.cp2k and setting.cp2k_source
    all_timers = "&TIMINGS\nTHRESHOLD 0\n&END TIMINGS\n&END GLOBAL"
    (setting.scratch / "job.inp").write_text(text.replace("&END GLOBAL", all_timers))
    launcher = ["mpirun", "-np", str(ranks), "--bind-to", "none"] if ranks > 1 else []
    variables = {"peer": [f"LD_PRELOAD={setting.peer_backend}"], "host": ["DBCSR_RUN_ON_GPU=0", "LIBXSTREAM_GRID=0"]}
    return parse_output(setting.output_of(
        *launcher, "env", *variables.get(name, []), setting.cp2k, "job.inp",
        CP2K_DATA_DIR=str(setting.cp2k_source / "data"), OMP_NUM_THREADS=str(max(1, setting.cores // ranks)),
        OPENBLAS_NUM_THREADS="1", LIBXSTREAM_CACHE=f"{cache}/ours", CUDA_CACHE_PATH=f"{cache}/nvidia"))


def race(setting: Setting, text: str, ranks: int) -> Run:
    """Each round starts from empty kernel caches, and the backends take turns at going first.

    With one rank, ours then runs again on the caches that it left, and the host alone runs once at the end.
    """
    turns = [["ours"] + ["warm"] * (ranks == 1), ["peer"] * bool(setting.peer_backend)]
    order = [turns[(number + place) % 2] for number in range(setting.cp2k_rounds) for place in (0, 1)]
    runs: dict[str, list[Run]] = {}
    for turn in order + [["host"]] * (ranks == 1):
        with tempfile.TemporaryDirectory(dir=setting.scratch) as cache:
            for name in turn:
                runs.setdefault(name, []).append(run_job(setting, text, ranks, cache, name))
    energies = [run["energy"] for done in runs.values() for run in done]
    if not math.isclose(min(energies), max(energies), rel_tol=1e-11):
        raise Failure(f"the energies differ: {min(energies)} and {max(energies)}")
    return {f"{name}_{counter}": statistics.median(run[counter] for run in done)
            for name, done in runs.items() for counter in TIMERS}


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
    for number in range(setting.cp2k_rounds):
        for name in sorted(programs, reverse=number % 2 == 1):
            rounds[name].append(second_pass(setting.output_of(programs[name], cases, DBM_MULTIPLY_VERIFY="0")))
    return {f"dbm/{case}": {f"{name}_seconds": statistics.median(one[index] for one in done)
                            for name, done in rounds.items()} for index, case in enumerate(DBM_CASES)}
