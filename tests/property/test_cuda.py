"""Emitted CUDA on the emulator, against NumPy and the interpreter."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from running import RunError, run, type_of

CUDA = Path(os.environ["OPSMITH_BIN"]) / "opsmith-cuda"
INPUTS = Path(__file__).parents[1] / "lit/CUDA/Inputs"
STAGED = (INPUTS / "matmul_copy_permutation.mlir").read_text()
HOISTED = (INPUTS / "matmul_hoisted_pad.mlir").read_text()


def compile_cuda(text, *flags):
    done = subprocess.run([CUDA, *flags], input=text, text=True, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def emulate(text, inputs, *flags):
    """The outputs and the report. A race or a stray access raises RunError."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        outputs = run(text, inputs, "--backend=cuda-emulator", "--report", report, *flags)
        return outputs, json.loads(report.read_text())


def small_numbers(seed, shape, dtype):
    """Whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def matrices(m, n, k, dtype=np.float32):
    return [small_numbers(i, shape, dtype) for i, shape in enumerate([(m, k), (k, n), (m, n)])]


def retype(text, arrays, dynamic=False):
    """A kernel case for other operands."""
    shapes = {"130x70": arrays[0], "70x100": arrays[1], "130x100": arrays[2]}

    def replace(match):
        name = type_of(shapes[match[2]], match[1])
        return re.sub(r"\d+x", "?x", name) if dynamic else name

    element = type_of(arrays[0]).split("x")[-1][:-1]
    zero = "0.0" if element[0] == "f" else "0"
    text = re.sub(r"(memref|tensor)<(\d+x\d+)xf32>", replace, text)
    return text.replace("0.0 : f32", f"{zero} : {element}")


def without(text, *steps):
    return "\n".join(line for line in text.splitlines() if not any(s in line for s in steps))


class CudaTest(unittest.TestCase):
    def check_matmul(self, text, arrays):
        a, b, c = arrays
        outputs, report = emulate(text, arrays)
        for found in [outputs, run(text, arrays)]:
            np.testing.assert_array_equal(found.get("result0", found.get("arg2")), c + a @ b, text)
        self.assertEqual(report["races"], 0)
        return report

    def test_kernel_cases_on_fractions(self):
        rng = np.random.default_rng(0)
        a, b, c = (rng.standard_normal(x.shape, np.float32) for x in matrices(130, 100, 70))
        for text, name in [(STAGED, "arg2"), (HOISTED, "result0")]:
            outputs, report = emulate(text, [a, b, c], "--check")
            np.testing.assert_allclose(outputs[name], c + a @ b, atol=1e-4)
            self.assertEqual(report["races"], 0)

    def test_staging_is_shared_and_coalesced(self):
        # With one element of c for each thread, every access of global memory can be coalesced.
        # Copies by every thread would race, and copies by one would use an eighth of a sector.
        arrays = matrices(64, 48, 80)
        text = retype(STAGED, arrays).replace("[64, 64]", "[16, 16]")
        self.assertEqual(self.check_matmul(text, arrays)["global_sector_efficiency"], 1)
        report = self.check_matmul(retype(HOISTED, arrays), arrays)
        self.assertEqual(report["global_sector_efficiency"], 1)

    def test_dropped_barrier_shows_as_a_race(self):
        opt = [CUDA.with_name("opsmith-opt"), "--transform-interpreter"]
        mapped = subprocess.run(
            opt, input=STAGED, text=True, capture_output=True, check=True
        ).stdout
        mapped = mapped.replace("__transform_main", "applied")
        barriers = [m.span() for m in re.finditer("gpu.barrier", mapped)]
        self.assertEqual(len(barriers), 2)
        for start, end in barriers:
            with self.assertRaisesRegex(RunError, "race on"):
                emulate(mapped[:start] + mapped[end:], matrices(130, 100, 70))

    def test_staged_variations(self):
        rng = random.Random(1)
        dtypes = [np.float32, np.float16, np.float64, np.int8, np.int32, np.int64]
        linear = {"<y>": "<linear_dim_1>", "<x>": "<linear_dim_0>"}
        for i, dtype in enumerate(dtypes * 2):
            arrays = matrices(*(rng.randint(1, 45) for _ in range(3)), dtype)
            text = retype(STAGED, arrays, dynamic=i % 3 == 1)
            text = text.replace("[64, 64]", str([rng.choice([5, 8, 16, 32]) for _ in range(2)]))
            text = text.replace("[0, 0, 16]", str([0, 0, rng.choice([3, 8, 64])]))
            text = text.replace("[16, 16] ", f"{[rng.randint(1, 9), rng.randint(1, 9)]} ")
            text = text.replace("[16, 16]\n", f"{[rng.randint(1, 9), rng.randint(1, 9)]}\n")
            text = text.replace("[16, 16, 1]", str([rng.randint(1, n) for n in (12, 6, 2)]))
            for old, new in linear.items() if i % 2 else ():
                text = text.replace(old, new)
            if i % 4 == 0:
                text = text.replace(
                    "generate_gpu_launch", "generate_gpu_launch grid_dims = [2, 3, 2]"
                )
            left_out = [[], ["%mapped"], ["%mapped", "%launch"]][i // 4]
            self.check_matmul(without(text, *left_out), arrays)

    def test_hoisted_variations(self):
        rng = random.Random(2)
        for dtype in [np.float32, np.float16, np.int16, np.float64]:
            arrays = matrices(*(rng.randint(17, 50) for _ in range(3)), dtype)
            m, n, k = (rng.choice([4, 7, 16]) for _ in range(3))
            text = retype(HOISTED, arrays).replace("tile_sizes [32]", f"tile_sizes [{m}]")
            text = text.replace("[0, 32, 16]", str([0, n, k])).replace(
                "[32, 32, 16]", str([m, n, k])
            )
            self.check_matmul(text, arrays)
        arrays = matrices(40, 35, 21)
        self.check_matmul(retype(HOISTED, arrays, dynamic=True), arrays)

    def test_empty_grids_and_sums(self):
        for sizes in [(0, 5, 3), (5, 0, 3), (5, 3, 0)]:
            arrays = matrices(*sizes)
            self.check_matmul(retype(STAGED, arrays, dynamic=True), arrays)

    def test_dynamic_shared_memory(self):
        arrays = matrices(70, 70, 130)
        text = retype(STAGED, arrays).replace("[0, 0, 16]", "[0, 0, 128]")
        self.assertIn("= opsmith::dynamicShared<float>(32768, 8192)", compile_cuda(text))
        self.check_matmul(text, arrays)

    def test_automatic_matmul(self):
        arrays = matrices(72, 64, 96)
        for text in [STAGED, HOISTED]:
            for dynamic in [False, True]:
                payload = retype(text[: text.index("module attributes")], arrays, dynamic)
                report = self.check_matmul(payload, arrays)
                self.assertEqual(report["global_sector_efficiency"], 1)

    def test_permutations(self):
        rng = random.Random(3)
        cases = [((64, 96), (1, 0), np.float32), ((32, 5, 64), (1, 2, 0), np.float16)]
        for dtype in [np.bool_, np.int8, np.int16, np.float32, np.int64, np.float64]:
            rank = rng.randint(1, 5)
            shape = [rng.choice([1, 2, 3, 7, 33]) for _ in range(rank)]
            cases.append((shape, rng.sample(range(rank), rank), dtype))
        for i, (shape, order, dtype) in enumerate(cases):
            x = np.random.default_rng(i).integers(0, 99, shape).astype(dtype)
            request = type_of(x)[7:-1]
            request = re.sub(r"\d+x", "?x", request, count=2) if i % 3 == 2 else request
            request += ":" + ",".join(map(str, order))
            text = compile_cuda("", "--permute", request, "--print-schedule")
            outputs, report = emulate(text, [x], "--entry=permute")
            np.testing.assert_array_equal(outputs["result0"], x.transpose(order), request)
            self.assertEqual(report["kernel_launches"], 1)
            if i < 2:
                self.assertEqual(report["global_sector_efficiency"], 1, request)

    def test_printed_schedule_gives_the_same_kernels(self):
        def kernels(text):
            return without(compile_cuda(text), "// ")

        for path in INPUTS.glob("matmul_*.mlir"):
            text = path.read_text()
            payload = text.split("module attributes")[0]
            self.assertEqual(
                kernels(payload + compile_cuda(text, "--print-schedule")), kernels(text)
            )

    def test_scalar_ops_match_the_interpreter(self):
        text, inputs = scalar_ops()
        emulate(text, inputs, "--check")

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_nvcc_compiles_without_warnings(self):
        texts = [path.read_text() for path in sorted(INPUTS.glob("*.mlir"))]
        texts += [scalar_ops()[0], retype(STAGED, matrices(1, 1, 1, np.float16), dynamic=True)]
        sources = [compile_cuda(text.replace("@main", f"@f{i}")) for i, text in enumerate(texts)]
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "all.cu").write_text("".join(sources))
            command = ["nvcc", "-arch=sm_90", "-c", "all.cu", "-Xcompiler=-Wall"]
            done = subprocess.run(command, cwd=folder, text=True, capture_output=True, timeout=600)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))


INTEGER_OPS = "addi subi muli andi ori xori maxsi minsi maxui minui"
DIVISIONS = "divsi divui ceildivsi ceildivui floordivsi remsi remui"
FLOAT_OPS = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
FUNCTIONS = "absf ceil floor exp exp2 log log2 sqrt rsqrt tanh erf sin cos"
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "f16": 16, "bf16": 16, "f32": 32}


def integer_cases(t):
    """Each is an op on %x, %y, the odd divisor %d and the shift %s, and its result's type."""
    cases = [(f"arith.{op} %x, %y : {t}", t) for op in INTEGER_OPS.split()]
    predicates = ["eq", "ne", *(s + r for s in "su" for r in ["lt", "le", "gt", "ge"])]
    cases += [(f"arith.cmpi {p}, %x, %y : {t}", "i1") for p in predicates]
    if t != "i1":
        cases += [(f"arith.{op} %x, %d : {t}", t) for op in DIVISIONS.split()]
        cases += [(f"arith.{op} %x, %s : {t}", t) for op in ["shli", "shrsi", "shrui"]]
        cases.append((f"math.absi %x : {t}", t))
    if t == "index":
        return cases + [(f"arith.index_cast %x : index to {u}", u) for u in ["i8", "i32"]]
    for u in ["i1", "i8", "i32", "i64"]:
        ops = ["extsi", "extui"] if WIDTHS[u] > WIDTHS[t] else ["trunci"] * (u != t)
        cases += [(f"arith.{op} %x : {t} to {u}", u) for op in ops]
    cases += [(f"arith.index_cast{s} %x : {t} to index", "index") for s in ["", "ui"]]
    floats = ["f16", "bf16", "f32", "f64"]
    return cases + [(f"arith.{s}itofp %x : {t} to {u}", u) for s in "su" for u in floats]


def float_cases(t):
    """As above. %d is a small positive number."""
    width = WIDTHS.get(t, 64)
    cases = [(f"arith.{op} %x, %y : {t}", t) for op in FLOAT_OPS.split()]
    cases += [(f"math.{op} %x : {t}", t) for op in FUNCTIONS.split()]
    cases += [(f"arith.cmpf {p}, %x, %y : {t}", "i1") for p in FLOAT_PREDICATES.split()]
    cases += [
        (f"{op} : {t}", t) for op in ["arith.negf %x", "math.powf %d, %y", "math.fma %x, %y, %d"]
    ]
    cases += [(f"arith.fpto{s}i %d : {t} to {u}", u) for s in "su" for u in ["i8", "i64"]]
    cases.append((f"arith.bitcast %d : {t} to i{width}", f"i{width}"))
    for u in ["f16", "bf16", "f32", "f64"]:
        if WIDTHS.get(u, 64) != width:
            op = "extf" if WIDTHS.get(u, 64) > width else "truncf"
            cases.append((f"arith.{op} %x : {t} to {u}", u))
    return cases


def scalar_ops():
    """A function with a result for every scalar op on every type, and inputs for it."""
    integers = [0, 1, -1, 7, -128, 255, 40000, -(2**31), 2**63 - 1, -(2**63) + 12345]
    reals = [0.0, -0.0, 1.5, -2.25, 0.1, 7.0, 1e-3, np.inf, -np.inf, np.nan]
    inputs = [grid.ravel() for grid in np.meshgrid(integers, integers)]
    inputs += [np.resize([3, -5, 9, -11, 101], 100), np.resize(np.arange(8), 100)]
    inputs += [grid.ravel() for grid in np.meshgrid(reals, reals)]
    inputs += [np.resize([0.75, 2.5, 99.9], 100)] * 2
    body, results = "", []
    for t in [*WIDTHS, "f64", "index"]:
        is_float = "f" in t
        source = "f64" if is_float else "i64"
        cast = "truncf" if is_float else "index_cast" if t == "index" else "trunci"
        cases = float_cases(t) if is_float else integer_cases(t)
        types = [f"tensor<100x{u}>" for _, u in cases]
        names = {name: f"%{name}" if t == source else f"%wide_{name}" for name in "xyds"}
        lines = [
            f"%{n} = arith.{cast} {v} : {source} to {t}" for n, v in names.items() if t != source
        ]
        lines += [f"%v{i} = {op}" for i, (op, _) in enumerate(cases)]
        body += "".join(f"%e{t}_{i} = tensor.empty() : {u}\n" for i, u in enumerate(types))
        body += f"""%{t}:{len(cases)} = linalg.generic {{iterator_types = ["parallel"],
              indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (4 + len(cases)))}]}}
            ins({", ".join(f"%a{i + 4 * is_float}" for i in range(4))}
                : {", ".join([f"tensor<100x{source}>"] * 4)})
            outs({", ".join(f"%e{t}_{i}" for i in range(len(cases)))} : {", ".join(types)}) {{
          ^bb0({", ".join(f"{v}: {source}" for v in names.values())},
               {", ".join(f"%o{i}: {u}" for i, (_, u) in enumerate(cases))}):
            {chr(10).join(lines)}
            linalg.yield {", ".join(f"%v{i}" for i in range(len(cases)))}
                : {", ".join(u for _, u in cases)}
          }} -> ({", ".join(types)})\n"""
        results += [(f"%{t}#{i}", u) for i, u in enumerate(types)]
    arguments = ", ".join(f"%a{i}: {type_of(a)}" for i, a in enumerate(inputs))
    values, types = (", ".join(column) for column in zip(*results, strict=True))
    return (
        f"func.func @main({arguments}) -> ({types}) {{\n{body}return {values} : {types}\n}}",
        inputs,
    )
