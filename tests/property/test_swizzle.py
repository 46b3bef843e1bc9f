"""Promoting and swizzling keep every value, and put each element where the formula says.

OPSMITH_SWIZZLE_CASES sets the number of cases of each test (default 60); 1 in 30 of that many
kernels run on the emulator.
"""

import math
import os
import random
import re
import unittest

import numpy as np
from running import optimize, run

CASES = int(os.environ.get("OPSMITH_SWIZZLE_CASES", "60"))
BATCH = 30


def choose_swizzle(rng):
    """Its spelling, its row width, and the place of each offset."""
    access = rng.choice([1, 2, 3, 4, 8])
    if rng.random() < 0.3:
        chunks = rng.randint(1, 6)
        row = chunks * access
        text = f"rotate_rows<{row}, {access}>"

        def move(o, j):
            return (j + o // row) % chunks
    else:
        chunks = rng.choice([1, 2, 4, 8])
        row = chunks * access
        stride, per_phase = row * rng.choice([1, 1, 2, 3]), rng.choice([1, 1, 2])
        if row % 2 == 0 and rng.random() < 0.2:
            stride, per_phase = row // 2, 2
        text = f"xor_shuffle<{row}, {access}, {stride}, {per_phase}>"

        def move(o, j):
            return j ^ (o // stride // per_phase % chunks)

    return text, row, lambda o: o - o % row + move(o, o % row // access) * access + o % access


def spell(view, storage):
    """The memref type of a NumPy view of `storage`."""
    offset = (view.ctypes.data - storage.ctypes.data) // 4
    strides = [s // 4 for s in view.strides]
    return f"memref<{'x'.join(map(str, view.shape))}xi32, strided<{strides}, offset: {offset}>>"


class Case:
    """Fills a swizzled buffer, then swaps vectors and copies a tile through random views of it."""

    def __init__(self, rng, n):
        self.n = n
        swizzle, row, self.place = choose_swizzle(rng)
        shape = (rng.randint(2, 5), rng.randint(2, 4), row * rng.randint(1, 2))
        size = int(np.prod(shape))
        self.input = np.arange(size, dtype=np.int32).reshape(shape) + 1000 * n
        self.storage = self.input.copy()
        flat, self.whole = f"memref<{size}xi32>", f"memref<{'x'.join(map(str, shape))}xi32>"
        self.lines = [
            f"%flat{n} = memref.alloc() : {flat}",
            f"%hint{n} = iree_codegen.swizzle_hint %flat{n}[#iree_codegen.{swizzle}] : {flat}",
            f"%all{n} = memref.expand_shape %hint{n} [[0, 1, 2]] output_shape {list(shape)} "
            f": {flat} into {self.whole}",
            f"memref.copy %in{n}, %all{n} : {self.whole} to {self.whole}",
        ]
        for step in range(2):
            self.swap_vectors(rng, f"{n}_{step}")
        tile = self.copy_tile(rng)
        self.lines.append(f"memref.dealloc %flat{n} {{case = {n}}} : {flat}")
        self.parameters = f"%in{n}: {self.whole}, %tile{n}: {tile}, %raw{n}: {flat}"

    def swap_vectors(self, rng, name):
        depth, rows, columns = self.storage.shape
        length = rng.randint(1, min(columns, 9))
        height = rng.choice([1, 1, 2])
        vector = f"vector<{length}xi32>" if height == 1 else f"vector<{height}x{length}xi32>"
        step = rng.choice([length, length + 1, 2 * length])
        start = rng.randrange(min(step, columns - length + 1))
        y = rng.randint(0, rows - height)
        # Adding `zero`, which only the running program knows, hides the alignment.
        blur = rng.choice(["%zero", "%c0"])
        numbers = {"lo": start, "hi": columns - length + 1, "by": step, "y": y, "z": depth - 1}
        self.lines += [f"%{key}{name} = arith.constant {n} : index" for key, n in numbers.items()]
        divisor = math.gcd(start, step, columns, 8)
        aligned = rng.choice(["", f"{{alignment = {4 * divisor} : i64}}"])
        first, last = (
            f"%all{self.n}[{z}, %y{name}, %x] {aligned} : {self.whole}, {vector}"
            for z in ["%c0", f"%z{name}"]
        )
        self.lines.append(
            f"scf.for %i = %lo{name} to %hi{name} step %by{name} {{\n"
            f"%x = arith.addi %i, {blur} : index\n"
            f"%p = vector.load {first}\n%q = vector.load {last}\n"
            f"vector.store %q, {first}\nvector.store %p, {last}\n}}"
        )
        for x in range(start, columns - length + 1, step):
            part = self.storage[:, y : y + height, x : x + length]
            part[[0, -1]] = part[[-1, 0]]

    def copy_tile(self, rng):
        n = self.n
        order = rng.choice([(1, 2, 0), (2, 0, 1), (0, 2, 1)])
        turned = self.storage.transpose(order)
        offsets = [rng.randrange(size) for size in turned.shape]
        steps = [rng.randint(1, 2) for _ in order]
        part = turned[tuple(slice(o, None, s) for o, s in zip(offsets, steps, strict=True))]
        self.tile = part.copy()
        turned_type, part_type = spell(turned, self.storage), spell(part, self.storage)
        tile = f"memref<{'x'.join(map(str, part.shape))}xi32>"
        self.lines += [
            f"%turned{n} = memref.transpose %all{n} (d0, d1, d2) -> "
            f"({', '.join(f'd{d}' for d in order)}) : {self.whole} to {turned_type}",
            f"%part{n} = memref.subview %turned{n}{offsets} {list(part.shape)} {steps} "
            f": {turned_type} to {part_type}",
            f"linalg.copy ins(%part{n} : {part_type}) outs(%tile{n} : {tile})",
        ]
        return tile


class Resolving(unittest.TestCase):
    def check_batch(self, cases):
        text = (
            f"func.func @main(%blur: i32, {', '.join(c.parameters for c in cases)}) {{\n"
            "%c0 = arith.constant 0 : index\n%zero = arith.index_cast %blur : i32 to index\n"
            + "\n".join(line for c in cases for line in c.lines)
            + "\nreturn\n}"
        )
        resolved = optimize(text, "--iree-codegen-resolve-swizzle-hints")
        self.assertNotIn("swizzle_hint", resolved)
        # Only now is the raw buffer read, or the rewrite would swizzle that access too.
        resolved = re.sub(
            r"memref.dealloc (\S+) \{case = (\d+) : i64\} : (\S+)",
            lambda m: f"memref.copy {m[1]}, %arg{3 * int(m[2]) + 3} : {m[3]} to {m[3]}",
            resolved,
        )
        inputs = [np.int32(0)]
        for c in cases:
            inputs += [c.input, np.zeros_like(c.tile), np.zeros(c.input.size, np.int32)]
        outputs = run(resolved, inputs)
        for c in cases:
            message = "\n".join(c.lines)
            np.testing.assert_array_equal(outputs[f"arg{3 * c.n + 2}"], c.tile, message)
            places = c.place(np.arange(c.input.size))
            raw = outputs[f"arg{3 * c.n + 3}"]
            np.testing.assert_array_equal(raw[places], c.storage.ravel(), message)

    def test_random_accesses(self):
        rng = random.Random(1)
        for _ in range(0, CASES, BATCH):
            self.check_batch([Case(rng, n) for n in range(BATCH)])


def random_contraction(rng, name):
    """A batch matmul whose operands have random producers and requests."""
    b, m, n, k = rng.randint(1, 3), *(rng.randint(1, 12) for _ in range(3))

    def tensor(shape):
        return f"tensor<{'x'.join(map(str, shape))}xi32>"

    parameters, lines = [], []
    for i, shape in enumerate([(b, m, k), (b, k, n)]):
        order = rng.sample(range(3), 3)
        source, t = [shape[order.index(d)] for d in range(3)], tensor(shape)
        parameters += [f"%plain{i}: {t}", f"%turned{i}: {tensor(source)}"]
        outs = f"outs(%e{i} : {t})"
        producer = rng.choice(
            [
                f"tensor.cast %plain{i} : {t} to {t}",
                f"linalg.transpose ins(%turned{i} : {tensor(source)}) {outs} permutation = {order}",
                f"linalg.map {{ math.absi }} ins(%plain{i} : {t}) {outs}",
                f"linalg.fill ins(%scalar : i32) {outs} -> {t}",
            ]
        )
        lines += [f"%e{i} = tensor.empty() : {t}", f"%x{i} = {producer}"]
    operands, types = rng.sample(range(3), rng.randint(1, 3)), []
    for _ in operands:
        copy = "#iree_gpu." + rng.choice(["derived_thread_config", "use_global_load_dma"])
        swizzled = f"<copy_config = {copy}, swizzle = #iree_codegen.{choose_swizzle(rng)[0]}>"
        types.append(rng.choice([copy, *["#iree_gpu.swizzle_operand" + swizzled] * 3]))
    config = f"{{promote_operands = {operands}, promotion_types = [{', '.join(types)}]}}"
    c = tensor((b, m, n))
    return (
        f"func.func @{name}({', '.join(parameters)}, %scalar: i32, %c: {c}) -> {c} {{\n"
        + "\n".join(lines)
        + f"\n%r = linalg.batch_matmul {{lowering_config = #iree_gpu.lowering_config<{config}>}} "
        f"ins(%x0, %x1 : {tensor((b, m, k))}, {tensor((b, k, n))}) outs(%c : {c}) -> {c}\n"
        f"return %r : {c}\n}}\n"
    )


def schedule(*steps):
    body = "\n".join(steps).replace("!op", "!transform.any_op")
    return (
        "transform.sequence failures(propagate) {\n^bb0(%root: !transform.any_op):\n"
        '%op = transform.structured.match ops{["linalg.batch_matmul"]} in %root '
        f": (!transform.any_op) -> !transform.any_op\n{body}\n}}\n"
    )


def tile(rng, handle):
    sizes = [rng.randint(1, 7) for _ in range(4)]
    return (
        f"%tile, %loops:4 = transform.structured.tile_using_for {handle} tile_sizes {sizes} "
        ": (!op) -> (!op, !op, !op, !op, !op)"
    )


class Promoting(unittest.TestCase):
    def check(self, first_pass, make_script):
        rng = random.Random(first_pass)
        passes = [first_pass, "--bufferize", "--iree-codegen-resolve-swizzle-hints"]
        # Only a fill or a computed operand may go without its swizzle.
        allowed = "this swizzle is not applied: operand . is (a fill|computed in place)"
        swizzled = 0
        for _ in range(0, CASES, BATCH):
            text = "".join(random_contraction(rng, f"f{n}") for n in range(BATCH))
            text = optimize(text + make_script(rng), "--check-rewrites", *passes, remarks=allowed)
            swizzled += text.count("arith.xori")
        self.assertGreater(swizzled, 0)

    def test_whole_operands(self):
        self.check("--iree-codegen-gpu-promote-matmul-operands", lambda rng: "")

    def test_ragged_tiles(self):
        promote = "transform.gpu.promote_operands %tile : !op"
        self.check("--transform-interpreter", lambda rng: schedule(tile(rng, "%op"), promote))

    def test_kernels(self):
        rng = random.Random(4)
        blocks = (
            "%block, %grid = transform.structured.tile_using_forall %op tile_sizes [1, 5, 8] "
            "(mapping = [#gpu.block<z>, #gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)"
        )
        for _ in range(0, CASES, BATCH):
            text = random_contraction(rng, "main")
            if rng.random() < 0.3:
                text = optimize(text, "--iree-codegen-gpu-promote-matmul-operands", remarks=".")
                text = text.rstrip().removesuffix("}") + "SCRIPT}"
            else:
                text += "SCRIPT"
            script = rng.choice(["", schedule(blocks), schedule(blocks, tile(rng, "%block"))])
            with self.subTest(text=text, script=script):
                run(text.replace("SCRIPT", script), [], "--backend=cuda-emulator", "--check")
