"""Schedules that version 0.1.0 printed still apply, and give the function's results.

Each file in released/ is a function followed by that version's `--print-schedule`.
Do not edit them.
"""

import unittest
from pathlib import Path

from running import run
from test_cuda import compile_cuda

PROGRAMS = Path(__file__).with_name("released")


class ReleasedScheduleTest(unittest.TestCase):
    def test_results_match_the_interpreter(self):
        paths = sorted(PROGRAMS.glob("*.mlir"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.assertTrue(run(path.read_text(), [], "--backend=cuda-emulator", "--check"))

    def test_constant_is_copied_from_embedded_data(self):
        source = compile_cuda((PROGRAMS / "constant_inserted_into.mlir").read_text())
        self.assertIn("cudaGetSymbolAddress", source)
