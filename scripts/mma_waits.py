#!/usr/bin/env python3
"""Lists the places where NVIDIA's machine code uses an FP64 mma's registers without waiting for it.

ptxas 12.4 to 13.5 omit the wait between the last mma of a loop and the first of its next round where both have the
same accumulator. The results then depend on timing, so no test of values can be trusted to see it. This needs ptxas
and nvdisasm, and no GPU. It exits with 1 if a wait is missing, and with 2 if nothing could be checked.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Registers in D, A, B and C, by the instruction's shape.
MMA_WIDTHS = {"884": (4, 2, 2, 4), "8x8x4": (4, 2, 2, 4), "16x8x4": (8, 4, 2, 8), "16x8x8": (8, 8, 4, 8)}
SCOREBOARDS = 6


@dataclass(frozen=True)
class Instruction:
    address: str
    text: str
    # Bit masks of scoreboards: the one that is held until the result is written, the one that is held until the
    # operands are read, and those that are waited for.
    holds_for_result: int
    holds_for_operands: int
    waits: int
    reads: frozenset[int]
    writes: frozenset[int]

    @property
    def is_mma(self) -> bool:
        return "DMMA." in self.text and not self.text.startswith("@!PT")


def registers_of(text: str) -> tuple[frozenset[int], frozenset[int]]:
    """Returns those read and those written. Groups are aligned, so the first register of a pair stands for it."""
    opcode, _, rest = re.sub(r"^@\S+\s+", "", text).partition(" ")
    operands = [operand.strip() for operand in rest.split(",")]
    if opcode.startswith(("SHFL", "LOP3", "ATOM")) and re.fullmatch(r"P[\dT]", operands[0]):
        del operands[0]
    reads: set[int] = set()
    writes: set[int] = set()
    for position, operand in enumerate(operands):
        width = 4 if ".128" in opcode and "[" not in operand else 1
        if opcode.startswith("DMMA"):
            width = MMA_WIDTHS[opcode.split(".")[1]][position]
        for first in map(int, re.findall(r"\bR(\d+)", operand)):
            (writes if position == 0 and "[" not in operand else reads).update(range(first, first + width))
    return frozenset(reads), frozenset(writes)


def parse(listing: str) -> tuple[list[Instruction], dict[str, int]]:
    """Reads the output of `nvdisasm -hex`. Returns the instructions, and the position of each label."""
    code: list[Instruction] = []
    labels: dict[str, int] = {}
    pattern = r"^(\.L_\w+):|/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;\s+/\* 0x\w+ \*/\s+/\* 0x(\w+) \*/"
    for label, address, text, high_word in re.findall(pattern, listing, re.MULTILINE):
        if label:
            labels[label] = len(code)
            continue
        control, every = int(high_word, 16) >> 41, (1 << SCOREBOARDS) - 1
        code.append(Instruction(address, text, 1 << (control >> 5 & 7) & every, 1 << (control >> 8 & 7) & every,
                                control >> 11 & every, *registers_of(text)))
    return code, labels


def successors(code: list[Instruction], labels: dict[str, int], at: int) -> list[int]:
    text = code[at].text
    targets = [labels[label] for label in re.findall(r"\.L_\w+", text)] if re.search(r"\b(BRA|CALL)", text) else []
    if re.search(r"\b(BRX|JMX|RET)\b", text):
        targets = list(labels.values())
    is_last = re.fullmatch(r"EXIT|BRA `\S+", text) is not None or at + 1 == len(code)
    return targets if is_last else [*targets, at + 1]


def hazards_after(code: list[Instruction], labels: dict[str, int], start: int) -> set[str]:
    """Follows every path from one mma until a wait shows that it has ended. They end in order, so a wait for a later
    one does too."""
    mma = code[start]
    found: set[str] = set()
    # The place; for each scoreboard, the results that hold it; and the scoreboards that cover the operands, if unread.
    pending: list[tuple[int, tuple[int, ...], int | None]] = [(start, (0,) * SCOREBOARDS, 0)]
    seen = set()
    while pending:
        at, results, unread = pending.pop()
        if code[at].is_mma:
            results = tuple(min(count + (code[at].holds_for_result >> board & 1), 64)
                            for board, count in enumerate(results))
            unread = None if unread is None else unread | code[at].holds_for_operands
        for following in successors(code, labels, at):
            one = code[following]
            allowed = {board: 0 for board in range(SCOREBOARDS) if one.waits >> board & 1}
            if barrier := re.match(r"DEPBAR.LE SB(\d), 0x(\w+)", one.text):
                allowed.setdefault(int(barrier[1]), int(barrier[2], 16))
            if any(results[board] > count for board, count in allowed.items()):
                continue
            state = following, results, None if unread is None or unread & one.waits else unread
            if one.reads & mma.writes:
                found.add(f"{one.address} reads the result of {mma.address}")
            elif not one.is_mma and one.writes & (mma.writes if state[2] is None else mma.writes | mma.reads):
                found.add(f"{one.address} overwrites a register of {mma.address}")
            elif state not in seen:
                seen.add(state)
                pending.append(state)
    return found


def missing_waits(listing: str) -> list[str]:
    code, labels = parse(listing)
    starts = [at for at, instruction in enumerate(code) if instruction.is_mma]
    if not starts:
        return ["the machine code has no mma that this script knows"]
    return sorted(hazard for start in starts for hazard in hazards_after(code, labels, start))


def check(file: Path, architecture: str) -> list[str] | None:
    """None for a file without an FP64 mma."""
    # An entry of the kernel cache has the source first, then the driver's PTX.
    _, version, ptx = file.read_text(errors="replace").rpartition("\n.version")
    if not version or ".f64.f64.f64.f64" not in ptx:
        return None
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        source.write_text(re.sub(r"\.target \w+", f".target {architecture}", version + ptx.split("\0")[0]))
        subprocess.run(["ptxas", f"-arch={architecture}", source, "-o", binary], check=True)
        return missing_waits(subprocess.check_output(["nvdisasm", "-c", "-hex", binary], text=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a PTX file, or a kernel cache's folder")
    parser.add_argument("--arch", default="sm_90", help="what to assemble for (default %(default)s)")
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in (sorted(path.glob("*.program")) if path.is_dir() else [path])]
    try:
        with ProcessPoolExecutor() as pool:
            verdicts = list(pool.map(partial(check, architecture=arguments.arch), files))
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"mma_waits: {error}", file=sys.stderr)
        return 2
    for file, hazards in zip(files, verdicts):
        if hazards:
            print(f"{file}: {'; '.join(hazards[:3])}")
    checked, faulty = sum(verdict is not None for verdict in verdicts), sum(map(bool, verdicts))
    print(f"{checked} programs with FP64 mma for {arguments.arch}, {faulty} with a missing wait")
    return 2 if checked == 0 else int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main())
