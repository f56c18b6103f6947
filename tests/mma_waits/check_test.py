"""The check of machine code finds a wait that is missing, and only that."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
from mma_waits import missing_waits  # noqa: E402

MMA = "DMMA.16x8x4 R8, R4, R2, R8"


def line(address, text, result=7, operands=7, waits=()):
    control = result << 5 | operands << 8 | sum(1 << board for board in waits) << 11
    return f"  /*{address:04x}*/  {text} ;  /* 0x{0:016x} */\n  /* 0x{control << 41:016x} */\n"


def loop(first_waits=(5,), load_waits=(1,), store_waits=(5,)):
    return (".L_x_0:\n" + line(0x10, MMA, 5, waits=first_waits) + line(0x20, MMA, 5, 1, waits=[5]) +
            line(0x30, "LDS.64 R2, [R22]", waits=load_waits) + line(0x40, "@P1 BRA `(.L_x_0)") +
            line(0x50, "STG.E.64 desc[UR4][R20.64], R10", waits=store_waits) + line(0x60, "EXIT"))


class Waits(unittest.TestCase):
    def test_a_loop_with_all_of_them_passes(self):
        self.assertEqual(missing_waits(loop()), [])

    def test_one_that_is_missing_between_rounds_is_found(self):
        self.assertEqual(missing_waits(loop(first_waits=[2])), ["0010 reads the result of 0020"])

    def test_one_that_is_missing_after_the_loop_is_found(self):
        self.assertEqual(missing_waits(loop(store_waits=[])), ["0050 reads the result of 0020"])

    def test_an_operand_that_is_overwritten_early_is_found(self):
        self.assertEqual(missing_waits(loop(load_waits=[])), ["0030 overwrites a register of 0020"])

    def test_a_listing_that_is_not_understood_does_not_pass(self):
        self.assertNotEqual(missing_waits("DMMA"), [])


unittest.main()
