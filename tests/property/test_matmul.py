"""Automatic kernels for contractions: their results, their costs, and what nvcc makes of them.

A share of the cases runs by default. OPSMITH_FULL=1 runs all, and prints what each cost.
"""

import itertools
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
from running import RunError, optimize, run
from test_cuda import CUDA, INPUTS, compile_cuda, emulate, small_numbers

FULL = os.environ.get("OPSMITH_FULL") == "1"
LAYOUTS = ["mk,kn->mn", "mk,nk->mn", "km,kn->mn", "km,nk->mn"]
TYPES = [("f32", "f32"), ("f16", "f32"), ("bf16", "f32")]
OTHER_TYPES = [("f16", "f16"), ("bf16", "bf16"), ("f64", "f64"), ("i8", "i32"), ("i32", "i32")]
OTHER_TYPES += [("f32", "f64"), ("i16", "i16"), ("i8", "i8"), ("i64", "i64"), ("i8", "f32")]
DTYPES = {"f16": "f2", "bf16": "f4", "f32": "f4", "f64": "f8"}
DTYPES |= {"i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8"}


def count_bytes(element):
    return int(re.sub(r"\D", "", element)) // 8


@dataclass
class Case:
    """`init + einsum(spec, a, b)`. The loops in `dynamic` have sizes that the types leave open."""

    spec: str
    sizes: dict
    inputs: str = "f32"
    output: str = "f32"
    dynamic: str = ""
    kind: str = "tensor"

    def operands(self):
        elements = [self.inputs, self.inputs, self.output]
        return list(zip(re.split(",|->", self.spec), elements, strict=True))

    def function(self, name="main"):
        a, b, c = (
            "".join(f"{'?' if i in self.dynamic else self.sizes[i]}x" for i in loops) + element
            for loops, element in self.operands()
        )
        a, b, c = (f"{self.kind}<{text}>" for text in (a, b, c))
        loops = ", ".join(self.sizes)
        maps = [f"affine_map<({loops}) -> ({', '.join(o)})>" for o, _ in self.operands()]
        kinds = ['"parallel"' if i in self.operands()[2][0] else '"reduction"' for i in self.sizes]
        s, t = self.inputs, self.output
        suffix = "i" if t[0] == "i" else "f"
        cast = "extsi" if t[0] == "i" else "sitofp" if s[0] == "i" else "extf"
        casts = "".join(f"%w{v} = arith.{cast} %{v} : {s} to {t}\n" for v in "xy" if s != t)
        wide = "" if s == t else "w"
        result, arrow, returned = ("%r = ", f"-> {c}", f"%r : {c}")
        if self.kind == "memref":
            result = arrow = returned = ""
        return f"""func.func @{name}(%a: {a}, %b: {b}, %c: {c}) {arrow} {{
          {result}linalg.generic {{indexing_maps = [{", ".join(maps)}],
              iterator_types = [{", ".join(kinds)}]}} ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
          ^bb0(%x: {s}, %y: {s}, %z: {t}):
            {casts}%p = arith.mul{suffix} %{wide}x, %{wide}y : {t}
            %q = arith.add{suffix} %z, %p : {t}
            linalg.yield %q : {t}
          }} {arrow}
          return {returned}
        }}\n"""

    def arrays(self):
        return [
            small_numbers(seed, [self.sizes[i] for i in loops], DTYPES[element])
            for seed, (loops, element) in enumerate(self.operands())
        ]

    def run(self, text=None):
        """Checks the result against NumPy, and returns the report."""
        a, b, c = arrays = self.arrays()
        outputs, report = emulate(text or self.function(), arrays)
        expected = c + np.einsum(self.spec, a.astype("f8"), b.astype("f8"), optimize=True)
        expected = expected.astype("i8").astype(c.dtype)
        found = outputs["result0" if self.kind == "tensor" else "arg2"]
        rounding = 2**-8 if self.output == "bf16" else 0
        np.testing.assert_allclose(found, expected, rounding, err_msg=str(self))
        return report

    def least_efficiency(self):
        rows = [self.sizes[loops[-1]] * count_bytes(element) for loops, element in self.operands()]
        if all(row % 32 == 0 for row in rows):
            return 0.95
        return 0.5 if count_bytes(self.inputs) < 4 else 0.7

    def schedule(self):
        return compile_cuda(self.function(), "--print-schedule")


def matmul(spec, m, n, k, *rest, **more):
    return Case(spec, {"m": m, "n": n, "k": k}, *rest, **more)


def layout_cases():
    """Every layout and type: whole sectors, ragged and dynamic. The share has each pair once."""
    variants = [((144, 160, 208), ""), ((131, 150, 203), ""), ((144, 160, 208), "mnk")]
    variants += [((131, 150, 203), "mnk"), ((256, 256, 256), ""), ((130, 264, 300), "mk")]
    for i, (spec, types) in enumerate(itertools.product(LAYOUTS, TYPES)):
        for sizes, dynamic in variants if FULL else [variants[i % 4]]:
            yield matmul(spec, *sizes, *types, dynamic, ["tensor", "memref"][i % 2])


def random_case(seed):
    """A contraction of up to six loops, in any order in each operand."""
    rng = random.Random(seed)
    extra = rng.sample("bpql", rng.randint(0, 3))
    unit = rng.choice([1, 16])
    sizes = {i: rng.randint(33, 150) // unit * unit for i in "mnk"}
    sizes |= {i: rng.randint(1, 3) for i in extra}

    def order(main, others):
        fastest, rest = rng.sample(main, 2)
        outer = [rest, *(i for i in others if i in extra)]
        return "".join(rng.sample(outer, len(outer))) + fastest

    a, b = rng.sample([order("mk", "bpl"), order("nk", "bql")], 2)
    sizes = dict(rng.sample(sorted(sizes.items()), len(sizes)))
    dynamic = "".join(i for i in sizes if rng.random() < 0.2)
    types = (TYPES + OTHER_TYPES)[seed % 13]
    kind = rng.choice(["tensor", "memref"])
    return Case(f"{a},{b}->{order('mn', 'bpq')}", sizes, *types, dynamic, kind)


class ResultTest(unittest.TestCase):
    def check_costs(self, cases):
        for case in cases:
            with self.subTest(case=case):
                report = case.run()
                if FULL:
                    print(case, report["global_sector_efficiency"], report["shared_bank_conflicts"])
                self.assertEqual(report["kernel_launches"], 1)
                self.assertEqual(report["shared_bank_conflicts"], 0)
                self.assertGreaterEqual(report["global_sector_efficiency"], case.least_efficiency())

    def test_layouts_and_types(self):
        self.check_costs(layout_cases())

    def test_generic_contractions(self):
        self.check_costs(map(random_case, range(260) if FULL else [3, 5, 6, 9]))

    def test_batches_of_small_matrices(self):
        rng = random.Random(0)
        cases = []
        for i in range(72 if FULL else 2):
            sizes = {"b": 40} | {loop: rng.choice([8, 9, 13, 16, 17, 24, 32, 33]) for loop in "mnk"}
            spec = re.sub(r"\w+", r"b\g<0>", LAYOUTS[i % 4])
            cases.append(Case(spec, sizes, *(TYPES + OTHER_TYPES)[i % 9]))
        self.check_costs(cases)

    def test_ragged_rows_of_bytes(self):
        self.check_costs(
            [
                Case("kn,km->nm", {"k": 101, "n": 35, "m": 67}, "i8", "i8", kind="memref"),
                matmul(LAYOUTS[1], 33, 65, 1001, "i8", "i32", "mk"),
            ]
        )
        small = matmul(LAYOUTS[0], 131, 151, 203, "i8", "i8")
        large = matmul(LAYOUTS[0], 4097, 4099, 4101, "i8", "i8")
        report = small.run(small.function() + large.schedule())
        self.assertEqual(report["shared_bank_conflicts"], 0)
        self.assertGreaterEqual(report["global_sector_efficiency"], 0.5)

    def test_narrow_integer_sums_wrap(self):
        for output, cast in [("i8", "extsi"), ("i16", "extui")]:
            text = matmul(LAYOUTS[0], 20, 35, 70, "i8", output).function().replace("extsi", cast)
            self.assertIn("stage_contraction", compile_cuda(text, "--print-schedule"))
            rng = np.random.default_rng(0)
            a, b, c = (rng.integers(-128, 128, s, "i1") for s in [(20, 70), (70, 35), (20, 35)])
            c = c.astype(DTYPES[output])
            found = emulate(text, [a, b, c])[0]["result0"]
            wide = [x.view("u1").astype("i8") for x in (a, b)]
            np.testing.assert_array_equal(found, (c + wide[0] @ wide[1]).astype(c.dtype))

    def test_short_loops_merge(self):
        sizes = {"p": 8, "q": 4, "m": 3, "r": 16, "n": 3, "l": 24, "k": 2}
        specs = ["lkpqm,lkrn->pqmrn", "pqmlk,rnlk->pqmrn", "pmqlk,lkrn->rnpmq"]
        cases = [Case(specs[0], sizes, "f16", "f16"), Case(specs[1], sizes, dynamic="p")]
        cases.append(Case(specs[2], sizes, kind="memref"))
        for case in cases if FULL else cases[:2]:
            report = case.run()
            self.assertEqual(report["shared_bank_conflicts"], 0)
            self.assertEqual(report["global_sector_efficiency"], 1)
            self.assertIn("stage_contraction", case.schedule())

    def test_the_tiles_of_large_matmuls(self):
        for spec, types in (
            itertools.product(LAYOUTS, TYPES[:2]) if FULL else [(LAYOUTS[0], TYPES[1])]
        ):
            small = matmul(spec, 144, 272, 336, *types)
            report = small.run(small.function() + matmul(spec, 4096, 4096, 4096, *types).schedule())
            self.assertEqual(report["shared_bank_conflicts"], 0)
            self.assertEqual(report["global_sector_efficiency"], 1)

    def test_small_and_empty_sizes(self):
        shapes = [(5, 9, 0), (0, 9, 3), (1, 1, 1), (9, 8, 2), (2, 40, 17), (33, 9, 65), (7, 0, 3)]
        for i, sizes in enumerate(shapes if FULL else shapes[:1]):
            for dynamic in ["mnk", ""] if FULL else ["mnk"]:
                matmul(LAYOUTS[i % 4], *sizes, *TYPES[i % 3], dynamic).run()

    def test_a_gpu_with_no_tensor_cores_or_asynchronous_copies(self):
        case = matmul(LAYOUTS[2], 70, 90, 100, "f16", "f32")
        self.assertNotIn("Matrices", compile_cuda(case.function(), "--arch=sm_75"))
        case.run(
            case.function() + compile_cuda(case.function(), "--arch=sm_75", "--print-schedule")
        )

    def test_kernel_cases(self):
        for path in INPUTS.glob("matmul_*.mlir"):
            if FULL or "swizzled" in path.name:
                _, report = emulate(path.read_text(), [], "--check")
                self.assertEqual(report["races"], 0)
                # The others bring schedules of their own.
                if "swizzled" in path.name:
                    self.assertEqual(report["kernel_launches"], 1)
                    self.assertEqual(report["shared_bank_conflicts"], 0)
                    self.assertEqual(report["global_sector_efficiency"], 1)


def random_program(seed):
    """Matmuls and elementwise ops on a few square buffers, which they share at random."""
    rng = random.Random(seed)
    t, temporaries = "memref<8x8xi32>", ["%t0", "%t1", "%t2"]
    ready, lines = ["%a", "%b", "%c", "%view"], []
    for _ in range(rng.randint(3, 8)):
        x, y = (rng.choice([ready[-1], rng.choice(ready)]) for _ in range(2))
        out = rng.choice(ready + temporaries * 2)
        kind = rng.choice(["fill", "move", "mix", "mix", *["matmul"] * 3 * (out in ready)])
        if kind == "fill":
            lines.append(f"linalg.fill ins(%s : i32) outs({out} : {t})")
        elif kind == "move":
            order = rng.sample([0, 1], 2)
            lines.append(f"linalg.transpose ins({x} : {t}) outs({out} : {t}) permutation = {order}")
        elif kind == "matmul":
            x, y = rng.choices([name for name in ready if name != out], k=2)
            lines.append(f"linalg.matmul ins({x}, {y} : {t}, {t}) outs({out} : {t})")
        else:
            maps = [*rng.choices(["i, j", "j, i", "0, j"], [6, 1, 1], k=2), "i, j"]
            maps = ", ".join(f"affine_map<(i, j) -> ({m})>" for m in maps)
            lines.append(f"""linalg.generic {{indexing_maps = [{maps}],
                iterator_types = ["parallel", "parallel"]}}
                ins({x}, {y} : {t}, {t}) outs({out} : {t}) {{
              ^bb0(%x: i32, %y: i32, %z: i32):
                %p = arith.subi %x, {rng.choice(["%y", "%z" if out in ready else "%y"])} : i32
                linalg.yield %p : i32
              }}""")
        ready = [name for name in ready if name != out] + [out]
    return f"""func.func @main(%a: {t}, %b: {t}, %c: {t}, %s: i32) {{
      %view = memref.reinterpret_cast %c to offset: [0], sizes: [8, 8], strides: [8, 1] : {t} to {t}
      {" ".join(f"{name} = memref.alloc() : {t}" for name in temporaries)}
      {chr(10).join(lines)}
      {" ".join(f"memref.dealloc {name} : {t}" for name in temporaries)}
      return
    }}\n"""


class FusionTest(unittest.TestCase):
    """Each function of fusion.mlir says how many kernels run, and how many temporaries it needs."""

    TEXT = (INPUTS / "fusion.mlir").read_text()

    def test_fusion(self):
        cases = re.findall(r"// KERNELS (\d+), TEMPORARIES (\d+)\nfunc.func @(\w+)", self.TEXT)
        self.assertEqual(len(cases), self.TEXT.count("func.func"))
        source = compile_cuda(self.TEXT)
        for i, (kernels, temporaries, name) in enumerate(cases):
            with self.subTest(name):
                launcher = re.search(rf"cudaError_t enqueue_{name}\(.*?\n}}", source, re.S)[0]
                self.assertEqual(launcher.count("getTemporary<"), int(temporaries))
                if FULL or i < 8:
                    _, report = emulate(self.TEXT, [], "--check", f"--entry={name}")
                    self.assertEqual(report["kernel_launches"], int(kernels))
                    self.assertEqual(report["shared_bank_conflicts"], 0)

    def test_random_programs_keep_their_results(self):
        """The fusing steps alone, on the interpreter, with four blocks in the place of one."""
        fused = 0
        for seed in range(2000 if FULL else 60):
            text = random_program(seed)
            start, *kernels = compile_cuda(text, "--print-schedule").split("\n    // ")
            steps = [k[k.index("\n") : k.index("    %step")] for k in kernels if "%fused" in k]
            steps = "".join(steps).replace("[8, 8]", "[4, 4]")
            if steps:
                run(text + start + steps + "transform.yield } }", [], "--check")
                fused += " with " in start
        self.assertGreater(fused, 10)

    def test_the_printed_schedule_gives_the_same_kernels(self):
        schedule = compile_cuda(self.TEXT, "--print-schedule")
        self.assertEqual(compile_cuda(self.TEXT + schedule), compile_cuda(self.TEXT))


class ScheduleTest(unittest.TestCase):
    CASE = matmul(LAYOUTS[0], 70, 72, 200, "f16", "f32", kind="memref")

    def steps(self):
        """The printed schedule, as its start, its steps for the contraction and its end."""
        start, *steps = re.split(
            r"\n(?=    [%t])(?!    (?:%op|transform.gpu.prep))", self.CASE.schedule()
        )
        return self.CASE.function() + start, steps[:-1], steps[-1]

    def apply(self, steps):
        start, _, end = self.steps()
        return "\n".join([start, *steps, end])

    def test_the_first_steps_keep_the_result_on_the_interpreter(self):
        steps = self.steps()[1]
        for count in range(1, 7):
            run(self.apply(steps[:count]), [], "--check")

    def test_steps_may_be_left_out(self):
        steps = self.steps()[1]
        for name in ["gpu.pipeline", "map_rows", "overlay", "map_nested"][: 4 if FULL else 1]:
            self.CASE.run(self.apply([step for step in steps if name not in step]))

    def test_edits_are_applied_or_refused(self):
        text = self.apply(self.steps()[1])
        for old, new, message in [
            ("warps = [2, 2]", "warps = [8, 1]", "each warp needs at least 16 rows"),
            ("warps = [2, 2]", "warps = [3, 1]", "warps must be powers of two"),
            ("sizes = [64, 64, 64]", "sizes = [64, 64, 32]", "loop 2 may be longer than 32"),
            ("sizes = [64, 64, 64]", "sizes = [64, 64]", "a size for each loop"),
            ("async_copies, ", "", "with 'async_copies'"),
            ("stages = 3", "stages = 99", "1 to 16 stages"),
            ("block_dims = [128", "block_dims = [64", "cannot distribute"),
        ]:
            self.assertIn(old, text)
            done = subprocess.run(
                [CUDA], input=text.replace(old, new), text=True, capture_output=True
            )
            self.assertEqual(done.returncode, 1, new)
            self.assertIn(message, done.stderr)
        self.CASE.run(text.replace("stages = 3", "stages = 5").replace("[2, 2]", "[1, 4]"))

    def test_mangled_schedules_never_crash(self):
        start, steps, end = self.steps()
        handles = re.findall(r"%\w+", "".join(steps))
        for seed in range(3000 if FULL else 60):
            rng = random.Random(seed)
            text = "\n".join(steps)
            if seed % 2:
                spot = rng.choice(list(re.finditer(r"(?<=[\[<, ])\d+", text)))
                new = str(rng.choice([-1, 0, 1, 2, 3, 8, 16, 32, 128, 1024, 2**31, 2**62]))
            else:
                spot = rng.choice(list(re.finditer(r"(?<=\w )%\w+", text)))
                new = rng.choice(
                    [name for name in handles if name in text[: spot.start()]] + ["%root"]
                )
            text = f"{start}\n{text[: spot.start()]}{new}{text[spot.end() :]}\n{end}"
            done = subprocess.run([CUDA], input=text, text=True, capture_output=True, timeout=60)
            self.assertIn(done.returncode, [0, 1], text)
            if FULL and seed < 300 and done.returncode == 0 and new != spot[0]:
                self.CASE.run(text)

    def test_an_unswizzled_tile_shows_as_bank_conflicts(self):
        text = self.apply(self.steps()[1])
        for name in ["lhs", "rhs", "sum"][: 3 if FULL else 1]:
            report = self.CASE.run(text.replace(f"{name}_swizzle", "unused"))
            self.assertGreater(report["shared_bank_conflicts"], 0)

    def test_planted_faults_are_found(self):
        kernels = optimize(self.apply(self.steps()[1]), "--transform-interpreter")
        kernels = kernels.replace("__transform_main", "applied")
        if judge := shutil.which("mlir-opt-22"):
            payload = kernels[: kernels.index("  module attributes")] + "}"
            subprocess.run([judge], input=payload, text=True, capture_output=True, check=True)
        for pattern, replacement, finding in [
            ("gpu.barrier", "", "race on"),
            ("numGroups = 1", "numGroups = 2", "has not been waited for"),
            (r"(device_async_copy .*, 8), %\w+", r"\1", "out-of-bounds read"),
        ]:
            faulty = re.sub(pattern, replacement, kernels, count=pattern == "gpu.barrier")
            with self.assertRaisesRegex(RunError, finding):
                self.CASE.run(faulty)


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class CompilerTest(unittest.TestCase):
    def compile(self, text):
        """The PTX for each architecture. Any warning, spill or local memory is a failure."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "all.cu").write_text(text)
            for arch in ["sm_80", "sm_90"] if FULL else ["sm_90"]:
                command = ["nvcc", f"-arch={arch}", "-cubin", "-keep", "all.cu"]
                command.append("-Xptxas=-warn-spills,-warn-lmem-usage")
                done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
                self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))
                yield (folder / "all.ptx").read_text()

    def test_matmuls(self):
        cases = [matmul(s, 4096, 4096, 4096, *t) for s in LAYOUTS for t in TYPES]
        if FULL:
            cases += [matmul(s, 4097, 2050, 1001, *t) for s in LAYOUTS for t in TYPES]
            cases += [matmul(s, 4096, 4100, 4104, *t, "m") for s in LAYOUTS for t in TYPES[:2]]
            cases += [matmul(s, 50000, 50000, 50000, *t) for s in LAYOUTS[:2] for t in TYPES[:2]]
            cases += [matmul(LAYOUTS[0], 4096, 4096, 4096, *t) for t in OTHER_TYPES]
            cases += [*layout_cases(), *map(random_case, range(26))]
        else:
            cases = cases[4:5]
        text = "".join(case.function(f"f{i}") for i, case in enumerate(cases))
        for ptx in self.compile(compile_cuda(text)):
            entries = ptx.split(".entry ")[1:]
            first = {int(m[1]): e for e in entries if (m := re.search(r"kernel0_f(\d+)", e))}
            for i, case in enumerate(cases):
                is_narrow = case.inputs.endswith("f16")
                self.assertEqual("mma.sync.aligned.m16n8k16" in first[i], is_narrow, case)
                self.assertEqual("ldmatrix" in first[i], is_narrow, case)
                if case.least_efficiency() == 0.95:
                    self.assertRegex(first[i], r"cp\.async\.cg\.shared\.global .*, 16,", case)
                    if count_bytes(case.output) >= 4:
                        self.assertRegex(first[i], r"st\.global\.(v4\.\w32|v2\.\w64)", case)

    @unittest.skipUnless(FULL, "is part of the full run")
    def test_kernel_cases_and_fusions(self):
        paths = [*INPUTS.glob("matmul_*.mlir"), INPUTS / "fusion.mlir"]
        texts = [path.read_text().replace("@main", f"@f{i}") for i, path in enumerate(paths)]
        self.assertEqual(len(list(self.compile("".join(map(compile_cuda, texts))))), 2)
