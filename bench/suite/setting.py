"""What every part of the suite is given, and how it starts programs."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNEL_CHOICES = ("LIBXSTREAM_PARAMS", "LIBXSTREAM_VARIANT", "LIBXSTREAM_GEMM", "OPENCL_LIBSMM_SMM_PARAMS")

# Counters by the name of a case.
Results = dict[str, dict[str, float]]


class Failure(Exception):
    """A program failed, or a result is wrong."""


@dataclass
class Setting:
    build: Path
    scratch: Path
    is_cpu: bool
    peer_backend: Path | None
    dbcsr_perf: Path | None
    dbcsr_rounds: int = 3
    cp2k: Path | None = None
    cp2k_source: Path | None = None
    dbm_miniapp: Path | None = None
    peer_dbm_miniapp: Path | None = None
    cp2k_rounds: int = 5
    cores: int = len(os.sched_getaffinity(0))
    failures: list[str] = field(default_factory=list)

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def environment(self, **more: str) -> dict[str, str]:
        """The user's choice of device holds. Their choice of kernels, and their results store, stay out of it."""
        inherited = {name: value for name, value in os.environ.items() if name not in KERNEL_CHOICES}
        return {**inherited, "XDG_DATA_HOME": str(self.scratch / "data"), **more}

    def output_of(self, *command: str | Path, **variables: str) -> str:
        done = subprocess.run(command, env=self.environment(**variables), cwd=self.scratch, capture_output=True,
                              text=True, check=False)
        if done.returncode != 0:
            raise Failure(f"{command[0]} ended with status {done.returncode}: {done.stderr[-2000:]}")
        return done.stdout


def recorded_stacks() -> list[Path]:
    """Those of one shape, the smallest first."""
    files = [*(ROOT / "bench" / "stacks").glob("*.gz"), ROOT / "tests" / "data" / "13x13x13.stack.gz"]
    return sorted(files, key=lambda file: (sum(shape_of(file.name)), file.name))


def shape_of(name: str) -> list[int]:
    return [int(extent) for extent in name.split(".")[0].split("x")]
