"""Folding and lowering transposes, packs and invariant code keeps every result.

`--check-rewrites` runs each random function before and after each pass.
OPSMITH_TRANSPOSE_CASES sets the number of functions of each kind (default 60).
"""

import math
import os
import random
import unittest

from running import optimize

CASES = int(os.environ.get("OPSMITH_TRANSPOSE_CASES", "60"))
ROW = "memref<1xindex, strided<[1], offset: ?>>"


def spell(kind, shape, layout=""):
    return f"{kind}<{''.join(f'{n}x' for n in shape)}i32{layout}>"


def permute(items, order):
    return [items[i] for i in order]


def shuffled(rng, rank):
    return rng.sample(range(rank), rank)


def random_shape(rng, least=0, most=5):
    return [rng.randint(1, 4) for _ in range(rng.randint(least, most))]


def hide(rng, shape):
    return [n if rng.random() < 0.6 else "?" for n in shape]


def dims(order):
    return f"({', '.join(f'd{i}' for i in order)})"


def function(n, parameters, lines, result=None):
    """`result` is a value and its type."""
    ending = f"return {result[0]} : {result[1]}" if result else "return"
    arrow = f" -> {result[1]}" if result else ""
    return f"func.func @f{n}({parameters}){arrow} {{\n" + "\n".join([*lines, ending]) + "\n}\n"


def cast(kind, name, source, shape, hidden):
    return f"{name} = {kind}.cast {source} : {spell(kind, shape)} to {spell(kind, hidden)}"


def transposing_generic(rng, n):
    kind = rng.choice(["tensor", "memref"])
    loops = random_shape(rng)
    reads, writes = shuffled(rng, len(loops)), shuffled(rng, len(loops))
    a, b = permute(loops, reads), permute(loops, writes)
    x, y = hide(rng, a), hide(rng, b)
    maps = ", ".join(f"affine_map<{dims(range(len(loops)))} -> {dims(m)}>" for m in (reads, writes))
    iterators = ", ".join(['"parallel"'] * len(loops))
    generic = (
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
        f"ins(%x : {spell(kind, x)}) outs(%y : {spell(kind, y)}) "
        "{ ^bb0(%in: i32, %out: i32): linalg.yield %in : i32 }"
    )
    lines = [cast(kind, "%x", "%a", a, x), cast(kind, "%y", "%b", b, y)]
    parameters = f"%a: {spell(kind, a)}, %b: {spell(kind, b)}"
    if kind == "memref":
        return function(n, parameters, [*lines, generic])
    result = spell(kind, y)
    return function(n, parameters, [*lines, f"%r = {generic} -> {result}"], ("%r", result))


def strided(shape, strides, offset):
    return spell("memref", shape, f", strided<[{', '.join(map(str, strides))}], offset: {offset}>")


def view_chain(rng, n):
    """Copies out, and updates one element of, transposes and slices of a buffer."""
    shape = random_shape(rng, 1, 4)
    parameters = f"%a: {spell('memref', shape)}"
    strides = [math.prod(shape[i + 1 :]) for i in range(len(shape))]
    offset = 0
    if rng.random() < 0.5:
        strides, offset = ["?"] * len(shape), "?"
    typed = hide(rng, shape) if offset == "?" else shape
    now = strided(typed, strides, offset)
    lines = [f"%v0 = memref.cast %a : {spell('memref', shape)} to {now}"]
    steps = rng.randint(1, 4)
    for i in range(steps):
        before, rank = now, len(shape)
        if rng.random() < 0.6:
            order = shuffled(rng, rank)
            shape, typed, strides = (permute(x, order) for x in (shape, typed, strides))
            op = f"memref.transpose %v{i} {dims(range(rank))} -> {dims(order)}"
        else:
            starts = [rng.randrange(size) for size in shape]
            by = [rng.choice([1, 2]) for _ in shape]
            typed = shape = [len(range(*r)) for r in zip(starts, shape, by, strict=True)]
            if offset != "?":
                offset += sum(s * t for s, t in zip(starts, strides, strict=True))
                strides = [s * t for s, t in zip(by, strides, strict=True)]
            op = f"memref.subview %v{i}{starts} {shape} {by}"
        now = strided(typed, strides, offset)
        lines.append(f"%v{i + 1} = {op} : {before} to {now}")
    out = spell("memref", shape)
    lines += [f"%i{d} = arith.constant {rng.randrange(s)} : index" for d, s in enumerate(shape)]
    at = f"%v{steps}[{', '.join(f'%i{d}' for d in range(len(shape)))}] : {now}"
    lines += [
        f"memref.copy %v{steps}, %b : {now} to {out}",
        f"%old = memref.load {at}\n%new = arith.muli %old, %old : i32\nmemref.store %new, {at}",
    ]
    return function(n, f"{parameters}, %b: {out}", lines)


def packing(rng, n):
    plain = [rng.randint(1, 7) for _ in range(rng.randint(0, 3))]
    tiled = rng.sample(range(len(plain)), rng.randint(0, len(plain)))
    tiles = [rng.randint(1, 4) for _ in tiled]
    outer = shuffled(rng, len(plain))
    counts = [-(-s // tiles[tiled.index(d)]) if d in tiled else s for d, s in enumerate(plain)]
    packed = permute(counts, outer) + tiles
    x, y = hide(rng, plain), hide(rng, packed)
    lines = [cast("tensor", "%x", "%a", plain, x), cast("tensor", "%y", "%b", packed, y)]
    lines += [f"%t{i} = arith.constant {t} : index" for i, t in enumerate(tiles)]
    inner = ", ".join(f"%t{i}" if t == "?" else str(t) for i, t in enumerate(y[len(plain) :]))
    layout = f"outer_dims_perm = {outer} inner_dims_pos = {tiled} inner_tiles = [{inner}]"
    x, y = spell("tensor", x), spell("tensor", y)
    parameters = f"%a: {spell('tensor', plain)}, %b: {spell('tensor', packed)}, %pad: i32"
    if rng.random() < 0.4:
        lines.append(f"%r = linalg.unpack %y {layout} into %x : {y} -> {x}")
        return function(n, parameters, lines, ("%r", x))
    ragged = any(plain[d] % t for d, t in zip(tiled, tiles, strict=True))
    padding = "padding_value(%pad : i32)" if ragged or rng.random() < 0.3 else ""
    lines.append(f"%r = linalg.pack %x {padding} {layout} into %y : {x} -> {y}")
    return function(n, parameters, lines, ("%r", y))


def vector_chain(rng, n):
    shape = random_shape(rng, 1, 4)
    first = now = spell("vector", shape)
    lines = [f"%v0 = vector.broadcast {rng.choice([f'%a : {now}', '%s : i32'])} to {now}"]
    steps = rng.randint(1, 3)
    for i in range(steps):
        order = shuffled(rng, len(shape))
        shape = permute(shape, order)
        before, now = now, spell("vector", shape)
        lines.append(f"%v{i + 1} = vector.transpose %v{i}, {order} : {before} to {now}")
    depth = rng.randint(1, len(shape))
    part = spell("vector", shape[depth:]) if depth < len(shape) else "i32"
    position = [rng.randrange(size) for size in shape[:depth]]
    lines.append(f"%r = vector.extract %v{steps}{position} : {part} from {now}")
    return function(n, f"%a: {first}, %s: i32", lines, ("%r", part))


def loop_nest(rng, n):
    """Where a loop is empty, its body may divide by zero and slice out of bounds."""
    lines = [f"%c{i} = arith.constant {i} : index" for i in range(4)]
    values, depth = ["%p", "%c2", "%c3"], rng.randint(1, 3)
    for d in range(depth):
        trips = rng.randint(0, 2)
        lines += [
            # Bounds do not see through this, so the trip count is known only at run time.
            f"%hidden{d} = arith.xori %c{trips}, %c0 : index",
            f"%n{d} = arith.addi {rng.choice([f'%hidden{d}', f'%c{trips}'])}, %c0 : index",
            f"scf.for %i{d} = %c0 to %n{d} step %c1 {{",
            f"%q{d} = arith.divui {rng.choice(values)}, %c{trips} : index",
            f"%at{d} = arith.subi %c{trips}, %c1 : index",
            f"%s{d} = memref.subview %m[%at{d}] [1] [1] : memref<2xindex> to {ROW}",
            f"%x{d} = memref.load %s{d}[%c0] : {ROW}",
        ]
        values += [f"%i{d}", f"%q{d}", f"%x{d}"]
        for k in range(3):
            op = rng.choice(["addi", "muli", "xori"])
            lines.append(f"%v{d}_{k} = arith.{op} {', '.join(rng.choices(values, k=2))} : index")
            values.append(f"%v{d}_{k}")
        lines.append(f"memref.store {values[-1]}, %s{d}[%c0] : {ROW}")
    return function(n, "%m: memref<2xindex>, %p: index", lines + ["}"] * depth)


class SameResults(unittest.TestCase):
    def rewrite(self, generate, *passes):
        rng = random.Random(generate.__name__)
        text = "".join(generate(rng, n) for n in range(CASES))
        return optimize(text, "--check-rewrites", *passes)

    def test_generic_to_named_to_view_to_strides(self):
        passes = ["--linalg-specialize-generic-ops", "--lower-buffer-transposes"]
        lowered = self.rewrite(transposing_generic, *passes, "--expand-strided-metadata")
        self.assertNotRegex(lowered, r"linalg\.generic|memref\.transpose|linalg\..*memref<")

    def test_folding_named_transposes(self):
        self.rewrite(transposing_generic, "--linalg-specialize-generic-ops", "--canonicalize")

    def test_expanding_views(self):
        lowered = self.rewrite(view_chain, "--expand-strided-metadata", "--canonicalize")
        self.assertNotRegex(lowered, r"memref\.(transpose|subview)")

    def test_folding_views(self):
        self.rewrite(view_chain, "--canonicalize")

    def test_folding_vectors(self):
        self.rewrite(vector_chain, "--canonicalize")

    def test_lowering_packs(self):
        passes = ["--bufferize", "--lower-buffer-transposes", "--expand-strided-metadata"]
        self.assertNotIn("pack", self.rewrite(packing, "--lower-packs", "--canonicalize"))
        self.rewrite(packing, "--lower-packs", *passes)

    def test_hoisting_invariants(self):
        self.assertNotEqual(
            self.rewrite(loop_nest, "--loop-invariant-code-motion"), self.rewrite(loop_nest)
        )
