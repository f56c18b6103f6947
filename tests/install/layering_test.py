"""Includes headers with the build's own command for a module: layering_test.py BUILD-FOLDER"""

import json
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = json.loads((Path(sys.argv.pop(1)) / "compile_commands.json").read_text())

# A module, a header that it may include, and one that it may not.
CASES = [
    ("lib/support", "support/text.hpp", "runtime/error.hpp"),
    ("lib/support", "fmt/core.h", "CL/cl.h"),
    ("lib/support", "nlohmann/json.hpp", "CL/opencl.hpp"),
    ("lib/runtime", "support/text.hpp", "select/parameters.hpp"),
    ("lib/smm", "select/parameters.hpp", "blas/matrix.hpp"),
    ("lib/blas", "runtime/error.hpp", "dense/dense.hpp"),
    ("lib/eigen", "blas/matrix.hpp", "api/status.hpp"),
    ("lib/compat/elpa", "api/status.hpp", "compat/accel/backend.h"),
    ("apps/cli", "runtime/error.hpp", "results/store.hpp"),
]


def preprocess(module, header):
    entry = next(entry for entry in COMMANDS if f"/xs_{Path(module).name}.dir/" in entry["command"].split(" -o ")[1]
                 and "cmake_pch" not in entry["file"])
    words = shlex.split(entry["command"])
    return subprocess.run(
        words[: words.index("-o")] + ["-E", "-x", "c++", "-"],
        input=f'#include "{header}"\n',
        cwd=entry["directory"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


class Layering(unittest.TestCase):
    def test_only_the_headers_of_used_modules_compile(self):
        for module, allowed, forbidden in CASES:
            with self.subTest(module=module, header=forbidden):
                self.assertEqual(preprocess(module, allowed).stderr, "")
                self.assertTrue(forbidden.startswith("CL/") or any(ROOT.glob(f"*/{forbidden}")))
                refused = preprocess(module, forbidden)
                self.assertNotEqual(refused.returncode, 0)
                self.assertIn(forbidden, refused.stderr)

    def test_no_relative_path_gets_around_that(self):
        sources = [path for folder in ("lib", "apps") for path in (ROOT / folder).rglob("*.[ch]*")]
        self.assertGreater(len(sources), 100)
        self.assertEqual([path for path in sources if re.search(r'#include ["<].*\.\./', path.read_text())], [])


unittest.main()
