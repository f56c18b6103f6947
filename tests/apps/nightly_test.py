"""Runs the manual's nightly job, word for word, with faults planted in what xssmm records.

Usage: nightly_test.py BUILD
"""
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
import uuid
from contextlib import closing
from pathlib import Path

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "nodes.md"
SCATTER = 0.03  # between processes, as small kernels have it on a GPU
SPREAD = 0.002  # within one


def copy_rows(database: sqlite3.Connection, table: str, where: str, **changes: object) -> int:
    names = [row[1] for row in database.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
    values = ", ".join(f":{name}" if name in changes else name for name in names)
    return database.execute(f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM {table} WHERE {where}",
                            changes).lastrowid or 0


def stand_in_for_xssmm(real: str, arguments: list[str]) -> None:
    """The first call is real, on short stacks. Later ones repeat its rows. All get made-up times, and PLANT."""
    path = Path(os.environ["XDG_DATA_HOME"]) / "libxstream" / "results.db"
    is_first = not path.exists()
    if is_first:
        subprocess.run([real, *arguments, "--size", "20", "--repeats", "1"], check=True)
    with closing(sqlite3.connect(path)) as database, database:
        run = 1
        if not is_first:
            run = copy_rows(database, "runs", "id = 1", uid=uuid.uuid4().hex,
                            label=arguments[arguments.index("--label") + 1])
            copy_rows(database, "measurements", "run = 1", run=run)
        noise = random.Random(run)
        rows = [row[0] for row in database.execute(
            "SELECT id FROM measurements WHERE run = ? AND routine = 'smm' ORDER BY id", [run])]
        for row in rows:
            database.execute("UPDATE measurements SET seconds = ?, spread = ? WHERE id = ?",
                             [1e-5 * noise.lognormvariate(0, SCATTER), SPREAD, row])
        planted = {"slowdown": "UPDATE measurements SET seconds = 1.2 * seconds WHERE id = ?",
                   "wrong": "UPDATE measurements SET is_right = run % 3 != 0 WHERE id = ?",
                   "missing": "DELETE FROM measurements WHERE id = ?"}.get(os.environ["PLANT"])
        if planted:
            database.execute(planted, [rows[-1]])


class NightlyJob(unittest.TestCase):
    build: Path
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        blocks = re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        (cls.folder / "nightly.sh").write_text(next(block for block in blocks if block.startswith("#!")))
        stand_in = cls.folder / "xssmm"
        stand_in.write_text(f"""#!/bin/sh
            [ "$PLANT" = crash ] && [ ! -e crashed ] && touch crashed && exit 139
            exec "{sys.executable}" -B "{Path(__file__).resolve()}" --as "{cls.build}/bin/xssmm" "$@"
            """)
        stand_in.chmod(0o755)
        first_night = cls.shell(next(block for block in blocks if "nightly.sh baseline" in block), "")
        if first_night.returncode != 0:
            raise AssertionError(first_night.stdout)

    @classmethod
    def shell(cls, script: str, plant: str) -> subprocess.CompletedProcess[str]:
        # Inside a batch job, the tools would write other files.
        outside = {name: value for name, value in os.environ.items() if not re.match("SLURM_|PBS_|LSB_|JOB_ID", name)}
        return subprocess.run(["sh", "-ec", script], cwd=cls.folder, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env=outside | {
                                  "PATH": f"{cls.folder}:{cls.build}/bin:{os.environ['PATH']}", "PLANT": plant,
                                  "XDG_DATA_HOME": str(cls.folder), "XDG_CACHE_HOME": f"{cls.build}/test-home/cache"})

    def expect_failure(self, plant: str, verdict: str) -> None:
        night = self.shell(f"sh nightly.sh {plant}", plant)
        self.assertEqual(night.returncode, 1, night.stdout)
        self.assertRegex(night.stdout, f"23x23x23 .* {verdict} +FAILS")
        self.assertEqual(night.stdout.count("FAILS"), 1, night.stdout)

    def test_unchanged_nights_pass(self) -> None:
        for number in range(20 if "XS_TEST_FULL" in os.environ else 2):
            night = self.shell(f"sh nightly.sh night{number}", "")
            self.assertEqual(night.returncode, 0, night.stdout)
            self.assertRegex(night.stdout, "compared +2\n")

    def test_a_slowdown_of_20_percent_in_one_case_fails(self) -> None:
        self.expect_failure("slowdown", "B is slower")

    def test_a_wrong_result_in_one_of_the_runs_fails(self) -> None:
        self.expect_failure("wrong", "wrong in B")

    def test_a_missing_case_fails(self) -> None:
        self.expect_failure("missing", "missing in B")

    def test_a_crash_in_one_of_the_runs_fails(self) -> None:
        night = self.shell("sh nightly.sh crash", "crash")
        self.assertEqual(night.returncode, 1, night.stdout)
        self.assertNotIn("FAILS", night.stdout)


if __name__ == "__main__":
    if sys.argv[1] == "--as":
        stand_in_for_xssmm(sys.argv[2], sys.argv[3:])
    else:
        NightlyJob.build = Path(sys.argv.pop(1)).resolve()
        unittest.main()
