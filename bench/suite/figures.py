"""The figures that we publish, and their targets on an H100. Those of CPU_FIGURES are for PoCL."""

import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from setting import Results

Case = dict[str, float]


@dataclass
class Figure:
    title: str
    cases: str  # a regular expression
    value: str | Callable[[Case], float]  # a counter, or what to make of the counters
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    is_mean: bool = False  # else every case must meet the target

    def values(self, results: Results) -> list[float]:
        try:
            found = [case[self.value] if isinstance(self.value, str) else self.value(case)
                     for name, case in results.items() if re.fullmatch(self.cases, name)]
        except KeyError:  # a peer is missing
            return []
        return [statistics.geometric_mean(found)] if self.is_mean and found else found


def ratio(over: str, under: str, factor: float = 1) -> Callable[[Case], float]:
    return lambda case: factor * case[over] / case[under]


def scaled(counter: str, factor: float) -> Callable[[Case], float]:
    return lambda case: factor * case[counter]


def added_time(case: Case) -> float:
    return case["ours_us"] - case["peer_us"]


def with_type_ratios(results: Results) -> Results:
    """Adds the cases that are ratios between cases."""
    real8, *others = (results.get(f"smm/{letter}/23x23x23", {}).get("GFLOP/s", 0) for letter in "dscz")
    return results | {f"types/{index}": {"share": rate / real8} for index, rate in enumerate(others) if real8}


DEFAULT, SHIPPED = ratio("peer_us", "default_us"), ratio("peer_us", "shipped_us")
WHOLE = ratio("peer_seconds", "ours_seconds")
PERCENT, TERA = scaled("speedup", 100), scaled("GFLOP/s", 1e-3)

IN_STEP = 15  # ten times the job, with room for caches that it outgrows
SCALING = [
    Figure("Time for ten times the products in a mixed stack (300,000)", "scale/mixed_stack", "time_growth", "x",
           at_most=IN_STEP),
    Figure("Time for ten times the tuned shapes (2000)", "scale/tuned_shapes", "time_growth", "x", at_most=IN_STEP),
    Figure("Time for ten times the live allocations (20,000)", "scale/live_allocations", "time_growth", "x",
           at_most=IN_STEP),
    Figure("Time for ten times the rows in the store (10,000)", "scale/stored_rows", "time_growth", "x",
           at_most=IN_STEP),
    Figure("Heap held by ten times the job", "scale/.*", "tenfold_MB", " MB"),
    Figure("The same over the usual job's, or over 0.1 MB if that is more", "scale/.*",
           lambda case: max(case["tenfold_MB"], 0) / max(case["usual_MB"], 0.1), "x", at_most=IN_STEP),
    Figure("`xstune results` and `report` on a million measurements", "store/.*", "seconds", " s", at_most=2),
    Figure("Their memory", "store/.*", "MB", " MB", at_most=200),
]

GPU_FIGURES = {
    "Stacks, beside the peer backend": [
        Figure("Recorded, shipped parameters, geometric mean", "recorded/.*", SHIPPED, "x", 2.1, is_mean=True),
        Figure("Recorded, default parameters, geometric mean", "recorded/.*", DEFAULT, "x", 1.9, is_mean=True),
        Figure("Scattered, shipped parameters, geometric mean", "scattered/.*", SHIPPED, "x", 1.5, is_mean=True),
        Figure("Scattered, default parameters, geometric mean", "scattered/.*", DEFAULT, "x", 1.4, is_mean=True),
        Figure("Each of those, default parameters", "(recorded|scattered)/.*", DEFAULT, "x", 0.97),
        Figure("Recorded from CP2K's three inputs, geometric mean", "jobs/.*", SHIPPED, "x", 1.9, is_mean=True),
        Figure("Recorded, portable variant, geometric mean", "recorded/.*", ratio("peer_us", "portable_us"), "x", 1,
               is_mean=True),
        Figure("100x100x100, 200x200x200 and 100x10x10", "large/.*", SHIPPED, "x", 1),
        Figure("Transposes, 5x5 to 78x78", "transposes/.*", SHIPPED, "x", 1),
    ],
    "Stacks": [
        Figure("100x100x100", "large/100x100x100", ratio("flops", "shipped_us", 1e-6), " TFLOP/s", 15),
        Figure("The recorded mixed stack, with the host's part", "mixed", "shipped_us", " us", at_most=60),
        Figure("23x23x23 in the other three types, beside real8", "types/.", "share", "x", 0.7),
        Figure("Compiling a new shape's kernel", "recorded/.*", "default_first_ms", " ms", at_most=200),
        Figure("The same in a later process", "recorded/.*", "later_first_ms", " ms", at_most=10),
    ],
    "Whole multiplications, beside the peer backend (ratio of median times)": [
        Figure("`water23`", "dbcsr/water23", WHOLE, "x"),
        Figure("`water_5_13`", "dbcsr/water_5_13", WHOLE, "x"),
        Figure("`water_5_13`, four processes on the card", "dbcsr/four_processes", WHOLE, "x"),
        Figure("`mixed`", "dbcsr/mixed", WHOLE, "x", 10),
        Figure("`complex23`", "dbcsr/complex23", WHOLE, "x", 8),
        Figure("Flops on the device", "dbcsr/.*", "ours_share", "%", 100),
    ],
    "CP2K, beside the peer backend (ratio of median times)": [
        Figure("DBCSR's multiplications in the two water inputs", "cp2k/H2O.*", WHOLE, "x", 1.05),
        Figure("The same in `amorph`", "cp2k/amorph", WHOLE, "x", 1.6),
        Figure("The same with four ranks on the card", "cp2k/four_ranks", WHOLE, "x", 1),
        Figure("What an empty kernel cache adds to a job", "cp2k/(?!four).*",
               lambda case: case["ours_job_seconds"] - case["warm_job_seconds"], " s", at_most=0.5),
        Figure("Collocation and integration in the water inputs", "cp2k/H2O.*",
               ratio("peer_grid_seconds", "ours_grid_seconds"), "x", 1),
        Figure("The same beside CP2K's CPU backend", "cp2k/H2O.*", ratio("host_grid_seconds", "ours_grid_seconds"),
               "x", 8),
        Figure("The whole H2O-64 job", "cp2k/H2O-64", ratio("peer_job_seconds", "ours_job_seconds"), "x", 1),
        Figure("The same beside the host alone", "cp2k/H2O-64", ratio("host_job_seconds", "ours_job_seconds"), "x"),
        Figure("`dbm_miniapp`, geometric mean", "dbm/.*", WHOLE, "x", 1.1, is_mean=True),
        Figure("Each of its cases", "dbm/.*", WHOLE, "x", 0.9),
    ],
    "Tuning": [
        Figure("5 s a shape beside a full search, five shapes", "tuning/brief/.*", scaled("share", 100), "%", 97),
        Figure("Untuned beside tuned, twenty unshipped shapes, geometric mean", "tuning/untuned/.*",
               scaled("share", 100), "%", 90, is_mean=True),
        Figure("Time taken, of a budget of 40 s", "tuning/budget", scaled("share", 100), "%", at_most=110),
    ],
    "Dense BLAS, n = 4096 unless stated": [
        Figure("DGEMM", "blas/cublas/dgemm/../4096", TERA, " TFLOP/s"),
        Figure("DGEMM beside cuBLAS", "blas/cublas/dgemm/../4096", "speedup", "x", 0.8),
        Figure("The same at 4097", "blas/cublas/dgemm/../4097", "speedup", "x", 0.65),
        Figure("The same at 1024", "blas/cublas/dgemm/../1024", "speedup", "x", 0.65),
        Figure("The same at 4096x32x4096", "blas/cublas/dgemm/NN/4096x32x4096", "speedup", "x"),
        Figure("The same at twenty tall, flat and odd shapes", "blas/shapes/.*", "speedup", "x", 0.85),
        Figure("Their geometric mean", "blas/shapes/.*", "speedup", "x", 1, is_mean=True),
        Figure("Of these, 4096x4096x64", "blas/shapes/dgemm/NN/4096x4096x64", "speedup", "x"),
        Figure("Of these, 64x64x65536", "blas/shapes/dgemm/NN/64x64x65536", "speedup", "x"),
        Figure("ZGEMM beside cuBLAS", "blas/cublas/zgemm/../4096", "speedup", "x", 0.8),
        Figure("SGEMM and CGEMM beside cuBLAS", "blas/cublas/[sc]gemm/../4096", "speedup", "x"),
        Figure("SGEMM beside CLBlast", "blas/clblast/sgemm/.*", "speedup", "x", 1.25),
        Figure("DGEMM beside CLBlast", "blas/clblast/dgemm/.*", "speedup", "x"),
        Figure("The other level-3 routines beside CLBlast, S and C", "blas/clblast/[sc](?!gemm).*", "speedup", "x", 1),
        Figure("The same, D and Z", "blas/clblast/[dz](?!gemm).*", "speedup", "x", 1),
        Figure("axpy on 1 GiB, of a copy's bandwidth", "blas/copy/.axpy/.*", PERCENT, "%", 85),
        Figure("gemv on 1 GiB, of a copy's bandwidth", "blas/copy/.gemv/.*", PERCENT, "%", 85),
        *(Figure(f"DGEMM from host arrays beside OpenBLAS, n = {n}", f"blas/offload/dgemm/NN/{n}", "speedup", "x")
          for n in (256, 512, 1024, 4096)),
    ],
    "Emulated DGEMM": [
        Figure("`crt` at 8192", "ozaki/crt/8192", "TFLOP/s", " TFLOP/s"),
        *(Figure(f"`crt` beside cuBLAS's DGEMM at {n}", f"ozaki/crt/{n}", "speedup", "x", target)
          for n, target in ((8192, 1.15), (4096, 0.85), (2048, None), (1024, None))),
        Figure("Error beside cuBLAS's", "ozaki/.*", ratio("error/u", "peer_error/u"), "x", at_most=1),
        Figure("`slices` at 4096", "ozaki/slices/4096", "TFLOP/s", " TFLOP/s", 25),
        Figure("`bf16` at 4096", "ozaki/bf16/4096", "TFLOP/s", " TFLOP/s", 8),
        Figure("Workspace at 8192", "ozaki/crt/8192", "workspace_GB", " GB", at_most=4),
    ],
    "Eigensolver and libaccel, from host arrays": [
        Figure("`dsyevd` at 4096", "accel/dsyevd/4096", "real_time", " ms"),
        Figure("Beside LAPACK at 4096", "accel/dsyevd/4096", "speedup_lapack", "x", 6),
        Figure("Beside LAPACK at 1024", "accel/dsyevd/1024", "speedup_lapack", "x", 1),
        Figure("Time at 4096, over cuSOLVER's without its copies", "accel/dsyevd/4096",
               ratio("real_time", "cusolver_on_device_ms"), "x", at_most=4),
        *(Figure(f"Beside cuSOLVER with its copies at {n}", f"accel/dsyevd/{n}", "speedup_cusolver", "x")
          for n in (8192, 4096, 1024, 256)),
        Figure("`dsygvd` beside cuSOLVER with its copies at 4096", "accel/dsygvd/4096", "speedup_cusolver", "x"),
        Figure("Device memory of `dsyevd`", "accel/dsyevd/.*", "memory_n2", " n²", at_most=6),
        Figure("Device memory of `dsygvd`", "accel/dsygvd/.*", "memory_n2", " n²"),
        Figure("`cuda_dgemm` at 8192 beside `cudaMemcpy` and cuBLAS", "accel/dgemm/8192", "speedup", "x", 1.5),
    ],
    "Eigensolvers and Cholesky beside cuSOLVER, on the device": [
        *(Figure(f"`dsyevd` at {n}", f"lapack/dsyevd/{n}", "speedup", "x", 1)
          for n in (256, 512, 1024, 2048, 4096, 8192)),
        *(Figure(f"`zheevd` at {n}", f"lapack/zheevd/{n}", "speedup", "x", 1) for n in (1024, 2048, 4096, 8192)),
        Figure("`dsyevd` at 4096, eigenvalues alone", "lapack/dsyevd_values/4096", "speedup", "x"),
        Figure("`dpotrf` at 4096", "lapack/dpotrf/4096", "speedup", "x", 0.8),
        Figure("`dpotri` at 4096", "lapack/dpotri/4096", "speedup", "x"),
    ],
    "The preloaded library at its defaults: its time, over that of the host's library alone": [
        Figure("Each routine and type below its threshold, from n = 16 on", "preload/passed_on/.*",
               ratio("ours_us", "peer_us"), "x", at_most=1.1),
        Figure("The same at the threshold, and at 4096", "preload/offloaded/.*", ratio("ours_us", "peer_us"),
               "x", at_most=1.1),
    ],
    "Patterns and the runtime": [
        Figure("Map and Reduce on 1 GiB, of a copy's bandwidth", ".*_bandwidth/.*", scaled("of_copy", 100), "%", 90),
        Figure("Running a pattern again, over a raw launch", "pattern_rerun/.*", added_time, " us", at_most=5),
        Figure("Batches of 64 beside single items", "pattern_stream/batches_of_64/.*", "speedup", "x", 2),
        *(Figure(f"Four clones beside one, steps per element: {steps}", f"pattern_stream/four_clones/{steps}",
                 "speedup", "x", 2) for steps in (1, 10000, 40000)),
        Figure("A user's kernel, over a raw launch", "user_kernel_launch/.*", added_time, " us"),
        Figure("The DBCSR adapter, over a raw launch", "launch/.*", added_time, " us", at_most=1),
        Figure("Pinned copies of 64 KiB to 64 MiB, of raw OpenCL's rate", "pinned_copy/.*", PERCENT, "%", 95),
    ],
    "Scaling": SCALING,
}

CPU_FIGURES = {
    "Beside native libraries": [
        Figure("Recorded stacks beside LIBXSMM, geometric mean", "libxsmm/.*", "speedup", "x", 0.8, is_mean=True),
        Figure("Each of them", "libxsmm/.*", "speedup", "x"),
        Figure("DGEMM at 1024 beside OpenBLAS", "blas/openblas/.*", "speedup", "x", 0.6),
    ],
    "Scaling": SCALING,
}
