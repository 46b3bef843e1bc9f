"""Emitted CUDA gives the interpreter's bits on the programs of programs/differential.py.

OPSMITH_DIFFERENTIAL_CASES is the number of programs, and OPSMITH_NVCC_CASES the number that nvcc
compiles. OPSMITH_SEED is the first seed. OPSMITH_BACKEND=cuda runs them on a GPU instead of the
emulator. `python3 test_differential.py SEED` prints one program.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from programs.differential import (
    FIRST_INEXACT_COLUMN,
    FRACTION_BITS,
    ROW_SIZE,
    generate_program,
    link_programs,
)
from running import RUN, run

FIRST_SEED = int(os.environ.get("OPSMITH_SEED", "0"))
CASE_COUNT = int(os.environ.get("OPSMITH_DIFFERENTIAL_CASES", "200"))
NVCC_CASE_COUNT = int(os.environ.get("OPSMITH_NVCC_CASES", "10"))
BACKEND = os.environ.get("OPSMITH_BACKEND", "cuda-emulator")
BATCH_SIZE = 50
# The largest error that CUDA documents for one of the inexact functions is 5 ulp. One more is for
# the interpreter's. A 16-bit result is computed in 32 bits.
MAX_ULP_ERRORS = {"f16": 1, "bf16": 1, "f32": 6, "f64": 6}
MIN_NORMALS = {"f16": 2.0**-14, "bf16": 2.0**-126, "f32": 2.0**-126, "f64": 2.0**-1022}


def generate_batches(count):
    for first in range(FIRST_SEED, FIRST_SEED + count, BATCH_SIZE):
        seeds = range(first, min(first + BATCH_SIZE, FIRST_SEED + count))
        yield [generate_program(seed, row) for row, seed in enumerate(seeds)]


def find_different_bits(actual, expected):
    """Returns a mask of the elements that differ. All NaNs are equal."""
    bits = f"u{expected.itemsize}"
    return (actual.view(bits) != expected.view(bits)) & (
        (actual == actual) | (expected == expected)
    )


def find_different_outputs(actual, expected, element):
    differs = find_different_bits(actual, expected)
    if element not in FRACTION_BITS:
        return differs
    with np.errstate(all="ignore"):
        actual, expected = actual.astype("f8"), expected.astype("f8")
        ulp = np.maximum(np.abs(expected), MIN_NORMALS[element]) * 2.0 ** -FRACTION_BITS[element]
        is_close = np.isfinite(expected) & (
            np.abs(actual - expected) <= MAX_ULP_ERRORS[element] * ulp
        )
    return differs & ~(is_close & (np.arange(expected.size) % ROW_SIZE >= FIRST_INEXACT_COLUMN))


def compare_batch(programs):
    """Returns a message for each difference."""
    text, arguments = link_programs(programs)
    inputs = [value for _, _, value in arguments]
    expected, actual = run(text, inputs), run(text, inputs, f"--backend={BACKEND}")
    differences = []
    for index, (name, _, _) in enumerate(arguments):
        if name.startswith("%out_"):
            x, y = actual[f"arg{index}"], expected[f"arg{index}"]
            differences += [
                f"seed {programs[i // ROW_SIZE].seed}: {name}[{i % ROW_SIZE}]"
                f" is {x[i]!r}, not {y[i]!r}"
                for i in np.flatnonzero(find_different_outputs(x, y, name.removeprefix("%out_")))
            ]
    for index, program in enumerate(p for p in programs if p.result_type):
        differs = find_different_bits(actual[f"result{index}"], expected[f"result{index}"])
        if differs.any():
            differences.append(
                f"seed {program.seed}: {differs.sum()} elements of the result differ"
            )
    return differences


class DifferentialTest(unittest.TestCase):
    maxDiff = None

    def test_results_match_the_interpreter(self):
        for programs in generate_batches(CASE_COUNT):
            with self.subTest(first_seed=programs[0].seed):
                self.assertEqual(compare_batch(programs), [])

    def test_comparison_finds_one_wrong_bit(self):
        expected = np.zeros(ROW_SIZE, "f4")
        expected[1:], expected[2] = 1, np.nan
        actual = expected.copy()
        actual[0], actual[2] = -0.0, -np.nan
        actual[[1, -2]], actual[-1] = 1 + 2.0**-23, 1 + 2.0**-19
        differs = find_different_outputs(actual, expected, "f32")
        self.assertEqual(list(np.flatnonzero(differs)), [0, 1, ROW_SIZE - 1])

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_nvcc_compiles_a_sample(self):
        for programs in generate_batches(NVCC_CASE_COUNT):
            with self.subTest(first_seed=programs[0].seed), tempfile.TemporaryDirectory() as name:
                (Path(name) / "batch.mlir").write_text(link_programs(programs)[0])
                for command in [
                    [RUN.with_name("opsmith-cuda"), "batch.mlir", "-o", "batch.cu"],
                    ["nvcc", "-arch=sm_90", "-c", "batch.cu"],
                ]:
                    result = subprocess.run(command, cwd=name, text=True, capture_output=True)
                    self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    print(link_programs([generate_program(int(sys.argv[1]), 0)])[0])
