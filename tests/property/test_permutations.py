"""Automatic kernels for permutations: their results, their costs, and what nvcc makes of them.

A share of the cases runs by default. OPSMITH_FULL=1 runs all 57 standard and 300 random ones.
"""

import itertools
import math
import os
import random
import re
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from running import ELEMENTS, run, type_of
from test_cuda import compile_cuda, emulate

FULL = os.environ.get("OPSMITH_FULL") == "1"
DTYPES = [np.dtype(t) for t in [np.float32, np.float16, np.int8, np.float64]]
TABLE = Path(__file__).parents[1] / "gpu/permutations-57.tsv"


@dataclass
class Case:
    shape: list
    order: list
    dtype: np.dtype
    dynamic: tuple = ()

    def __str__(self):
        sizes = "".join(f"{'?' if i in self.dynamic else n}x" for i, n in enumerate(self.shape))
        return f"{sizes}{ELEMENTS[self.dtype.name]}:{','.join(map(str, self.order))}"

    def function(self):
        return compile_cuda("", "--permute", str(self), "--print-schedule").split("module attr")[0]

    def is_aligned(self):
        """Whether the input's and the output's fastest dimensions are whole sectors."""
        rows = self.shape[-1], self.shape[self.order[-1]]
        return all(n * self.dtype.itemsize % 32 == 0 for n in rows)


def standard_cases():
    """At full size, with every element size in turn."""
    rows = [line.split() for line in TABLE.read_text().splitlines() if line[0] != "#"]
    numbers = [[[int(n) for n in text.split(",")] for text in row] for row in rows]
    return [Case(shape, order, DTYPES[i % 4]) for i, (shape, order) in enumerate(numbers)]


def cut_down(case):
    """To a few hundred KB. The fastest dimensions keep their remainders, and odd ones stay odd."""
    shape, fastest = list(case.shape), {len(case.shape) - 1, case.order[-1]}

    def smaller(i):
        n = shape[i]
        return n // 64 * 32 + n % 32 if i in fastest else n // 4 * 2 + n % 2

    while math.prod(shape) * case.dtype.itemsize > 256 << 10:
        choices = [i for i, n in enumerate(shape) if n >= (64 if i in fastest else 4)]
        if not choices:
            break
        i = max(choices, key=lambda i: shape[i] / (8 if i in fastest else 1))
        shape[i] = smaller(i)
    return Case(shape, case.order, case.dtype)


def random_case(seed):
    """Of rank 1 to 8, and 64 KB or more. A third have whole sectors, and some dynamic sizes."""
    rng = random.Random(seed)
    rank, dtype = rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8]), DTYPES[seed % 4]
    order, shape, units = rng.sample(range(rank), rank), [1] * rank, [1] * rank
    if seed % 3 == 0:
        units[-1] = units[order[-1]] = 32 // dtype.itemsize
    weights = [rng.random() ** 2 if seed % 7 < 4 else 1 for _ in range(rank)]
    while math.prod(shape) * math.prod(units) * dtype.itemsize < 64 << 10:
        (i,) = rng.choices(range(rank), weights)
        shape[i] += rng.randint(1, shape[i]) if seed % 7 < 4 else 1
    shape = [n * unit for n, unit in zip(shape, units, strict=True)]
    dynamic = rng.sample(range(rank), rng.randint(1, rank)) if seed % 5 == 4 else ()
    return Case(shape, order, dtype, tuple(dynamic))


def run_case(case):
    """Checks the bits against NumPy, and returns the report."""
    size = math.prod(case.shape) * case.dtype.itemsize
    x = np.frombuffer(np.random.default_rng(size).bytes(size), case.dtype).reshape(case.shape)
    outputs, report = emulate(case.function(), [x], "--entry=permute")
    expected = x.transpose(case.order)
    assert outputs["result0"].shape == expected.shape, case
    assert outputs["result0"].tobytes() == expected.tobytes(), case
    assert report["races"] == 0, case
    return report


def random_schedule(seed):
    """A function that turns or sums memrefs, with steps whose every choice is arbitrary."""
    rng = random.Random(seed)
    rank, dtype = rng.randint(1, 4), [np.int8, np.int16, np.int32, np.int64][seed % 4]
    shape = [rng.choice([1, 3, 4, 16, 70][: 7 - rank]) for _ in range(rank)]
    x = np.random.default_rng(seed).integers(-99, 99, shape).astype(dtype)
    order, loops = rng.sample(range(rank), rank), rng.sample(range(rank), rank)
    cuts = sorted({0, rank, *rng.choices(range(rank), k=2)})
    axes = [loops[start:end] for start, end in itertools.pairwise(cuts)]
    threads, vectors = rng.choice([40, 64, 256]), f"vector_bytes {rng.choice([1, 4, 16, 16])}"
    op, expected = f"transpose {{}} permutation = {order}", x.transpose(order)
    if seed % 3 == 0 and any(shape[i] > 1 for i in axes[0]):
        op = f"reduce {{{{ arith.addi }}}} {{}} dimensions = {sorted(axes[0])}"
        expected = x.sum(tuple(axes[0]), dtype)
        step = f"reduce_coalesced %op threads {[threads // 8, 8]} splits {seed % 5 + 1} {vectors}"
    elif seed % 7 == 0:
        step = f"tile_short_rows %op axes {axes} stage 0 threads {threads}"
    else:
        sizes = [rng.choice([1, 2, 4, 5, 12, 32, 64][: 11 - 2 * len(axes)]) for _ in axes]
        step = f"tile_coalesced %op axes {axes} tile_sizes {sizes} {'stage [0]' * (seed % 6 != 1)}"
        step += f" {vectors} threads {max(threads, -(-math.prod(sizes) // 64))}"
    a, b = (type_of(array, "memref") for array in (x, expected))
    a, b = (re.sub(r"\d+x", "?x", t) if seed % 5 < 2 else t for t in (a, b))
    text = f"""!any = !transform.any_op
      func.func @main(%a: {a}, %b: {b}) {{
        linalg.{op.format(f"ins(%a : {a}) outs(%b : {b})")}
        return
      }}
      transform.sequence failures(propagate) {{
      ^bb0(%root: !any):
        %op = transform.structured.match interface{{LinalgOp}} in %root : (!any) -> !any
        %grid, %rest = transform.structured.{step} : (!any) -> (!any, !any)
      }}"""
    return text, [x, np.zeros_like(expected, order="C")], expected


def is_all_wide(ptx):
    """Whether every access to global memory has 16 bytes."""
    suffixes = re.findall(r"(?:ld|st)\.global(?:\.nc)?\.(\S+)", ptx)
    return suffixes and all(re.fullmatch(r"v4\.\w32|v2\.\w64", suffix) for suffix in suffixes)


class PermutationTest(unittest.TestCase):
    def check_costs(self, cases):
        for case in cases:
            with self.subTest(case=str(case), shape=case.shape):
                report = run_case(case)
                efficiency = report["global_sector_efficiency"]
                if FULL:
                    print(case, case.is_aligned(), efficiency, report["shared_bank_conflicts"])
                self.assertEqual(report["kernel_launches"], 1)
                if case.is_aligned():
                    self.assertEqual(report["shared_bank_conflicts"], 0)
                    self.assertGreaterEqual(efficiency, 0.95)
                else:
                    self.assertGreaterEqual(efficiency, 0.7 if case.dtype.itemsize >= 4 else 0.5)

    def test_standard_cases(self):
        self.check_costs(map(cut_down, standard_cases()[:: 1 if FULL else 13]))

    def test_random_cases(self):
        self.check_costs(map(random_case, range(300 if FULL else 8)))

    def test_short_rows_of_dynamic_size(self):
        self.check_costs([Case([5, 1500, 3], [0, 2, 1], DTYPES[0], (0, 1, 2))])
        self.check_costs([Case([33, 45, 67], [2, 1, 0], DTYPES[2], (0, 1, 2))])

    def test_any_tiling_gives_the_same_results(self):
        for seed in range(400 if FULL else 40):
            text, inputs, expected = random_schedule(seed)
            with self.subTest(text):
                outputs = emulate(text, inputs)[0] if seed % 17 == 16 else run(text, inputs)
                np.testing.assert_array_equal(outputs["arg1"], expected)

    def test_empty_and_tiny_tensors(self):
        for shape, dynamic in [([0, 5], ()), ([3, 0], (0, 1)), ([1, 1], ()), ([3, 2], (1,))]:
            report = run_case(Case(shape, [1, 0], DTYPES[0], dynamic))
            self.assertLessEqual(report["kernel_launches"], 1)

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_nvcc(self):
        cases = standard_cases() + [random_case(i) for i in range(300)]
        cases = cases if FULL else [cases[10], Case([8, 8, 8], [2, 1, 0], DTYPES[0], (0, 1, 2))]
        text = "".join(c.function().replace("@permute", f"@f{i}") for i, c in enumerate(cases))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "all.cu").write_text(compile_cuda(text))
            for arch in ["sm_80", "sm_90"] if FULL else ["sm_80"]:
                command = ["nvcc", f"-arch={arch}", "-cubin", "-keep", "all.cu"]
                command.append("-Xptxas=-warn-spills,-warn-lmem-usage")
                done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
                self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))
                entries = (folder / "all.ptx").read_text().split(".entry ")[1:]
                wide = {re.search(r"kernel\d_f(\d+)", e)[1] for e in entries if is_all_wide(e)}
                for i, case in enumerate(cases):
                    self.assertTrue(str(i) in wide or not case.is_aligned(), f"{case} at {arch}")
