"""The interpreter against NumPy and Python's integers, on seeded data."""

import itertools
import math
import operator
import random
import unittest

import numpy as np
from running import evaluate, run, type_of


def truncating_division(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SIGNED = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": max,
    "minsi": min,
    "divsi": truncating_division,
    "remsi": lambda a, b: a - b * truncating_division(a, b),
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
}
UNSIGNED = {
    "maxui": max,
    "minui": min,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": lambda a, b: -(-a // b),
}
RELATIONS = ["lt", "le", "gt", "ge"]


def wrap(numbers, dtype):
    return np.array([n % 2**64 for n in numbers], np.uint64).astype(dtype)


def shape_of(rng, rank):
    return [rng.randint(1, 4) for _ in range(rank)]


def counting(shape, dtype=np.int32):
    return np.arange(1, math.prod(shape) + 1).astype(dtype).reshape(shape)


class InterpreterTest(unittest.TestCase):
    def expect(self, inputs, cases, before="", **tolerance):
        """Each case is an op's text and its result. Without a tolerance they must be equal."""
        body = before + "".join(f"\n%r{i} = {text}" for i, text in enumerate(cases))
        results = evaluate(body, inputs, list(cases.values()))
        for (text, wanted), result in zip(cases.items(), results, strict=True):
            self.assertEqual(result.shape, wanted.shape, text)
            if tolerance:
                np.testing.assert_allclose(result, wanted, err_msg=text, **tolerance)
            else:
                np.testing.assert_array_equal(result, wanted, text)

    def test_integers(self):
        rng = random.Random(1)
        for dtype in [np.int8, np.int16, np.int32, np.int64]:
            low, high, width = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
            values = [low, high, 0, 1, -1, 2, -7] + [rng.randint(low, high) for _ in range(12)]
            pairs = [p for p in itertools.product(values, values) if p[1] and p != (low, -1)]
            unsigned = [(a % 2**width, b % 2**width) for a, b in pairs]
            a, b = np.array(pairs, dtype).T.copy()
            shifts = (b % width).astype(dtype)
            t = type_of(a)
            cases = {}
            for table, numbers, sign in [(SIGNED, pairs, "s"), (UNSIGNED, unsigned, "u")]:
                for name, f in table.items():
                    cases[f"arith.{name} %a0, %a1 : {t}"] = wrap(
                        itertools.starmap(f, numbers), dtype
                    )
                for name in RELATIONS:
                    answers = np.array([getattr(operator, name)(*p) for p in numbers])
                    cases[f"arith.cmpi {sign}{name}, %a0, %a1 : {t}"] = answers
                shifted = (x >> int(n) for (x, _), n in zip(numbers, shifts, strict=True))
                cases[f"arith.shr{sign}i %a0, %a2 : {t}"] = wrap(shifted, dtype)
                exact = np.array([x for x, _ in numbers], np.int64 if sign == "s" else np.uint64)
                real = exact.astype(np.float32)
                cases[f"arith.{sign}itofp %a0 : {t} to {type_of(real)}"] = real
                if width < 64:
                    wide = exact.astype(np.int64)
                    cases[f"arith.ext{sign}i %a0 : {t} to {type_of(wide)}"] = wide
            cases[f"arith.shli %a0, %a2 : {t}"] = a << shifts
            cases[f"math.absi %a0 : {t}"] = abs(a)
            cases[f"arith.trunci %a0 : {t} to {type_of(a == b)}"] = a % 2 == 1
            self.expect([a, b, shifts], cases)

    def test_floats_are_correctly_rounded(self):
        rng = np.random.default_rng(2)
        special = [0, -0.0, 1, np.inf, -np.inf, np.nan]
        for dtype in map(np.dtype, [np.float16, np.float32, np.float64]):
            noise = np.frombuffer(rng.bytes(30 * dtype.itemsize), dtype)
            values = np.concatenate([np.array([*special, *rng.normal(size=30)], dtype), noise])
            a, b = (grid.ravel() for grid in np.meshgrid(values, values))
            t = type_of(a)
            with np.errstate(all="ignore"):
                binary = {"addf": a + b, "subf": a - b, "mulf": a * b, "divf": a / b}
                binary |= {"remf": np.fmod(a, b), "maximumf": np.maximum(a, b)}
                binary |= {"minimumf": np.minimum(a, b)}
                binary |= {"maxnumf": np.where(a != a, b, np.where(b > a, b, a))}
                cases = {f"arith.{name} %a0, %a1 : {t}": r for name, r in binary.items()}
                for name in ["sqrt", "floor", "ceil"]:
                    cases[f"math.{name} %a0 : {t}"] = getattr(np, name)(a)
                unordered = np.isnan(a) | np.isnan(b)
                for name in [*RELATIONS, "eq", "ne"]:
                    holds = getattr(operator, name)(a, b)
                    cases[f"arith.cmpf o{name}, %a0, %a1 : {t}"] = holds & ~unordered
                    cases[f"arith.cmpf u{name}, %a0, %a1 : {t}"] = holds | unordered
                cases[f"arith.cmpf uno, %a0, %a1 : {t}"] = unordered
                cases[f"arith.cmpf ord, %a0, %a1 : {t}"] = ~unordered
                bits = a.view(f"i{dtype.itemsize}")
                cases[f"arith.bitcast %a0 : {t} to {type_of(bits)}"] = bits
                if dtype != np.float16:
                    half = a.astype(np.float16)
                    cases[f"arith.truncf %a0 : {t} to {type_of(half)}"] = half
            self.expect([a, b], cases)

    def test_math(self):
        a = np.random.default_rng(3).uniform(0.1, 5, 50).astype(np.float32)
        t = type_of(a)
        names = ["exp", "exp2", "log", "log2", "tanh", "sin", "cos"]
        cases = {f"math.{name} %a0 : {t}": getattr(np, name)(a) for name in names}
        cases[f"math.rsqrt %a0 : {t}"] = 1 / np.sqrt(a)
        cases[f"math.erf %a0 : {t}"] = np.float32([math.erf(x) for x in a])
        cases[f"math.powf %a0, %a0 : {t}"] = a**a
        cases[f"math.fma %a0, %a0, %a0 : {t}"] = a * a + a
        cases[f"arith.fptosi %a0 : {t} to tensor<50xi8>"] = a.astype(np.int8)
        self.expect([a], cases, rtol=1e-6)

    def test_contractions(self):
        rng = np.random.default_rng(4)
        named = {"matmul": "ik,kj->ij", "batch_matmul": "bik,bkj->bij", "matvec": "ik,k->i"}
        for name, spec in (named | {"vecmat": "k,kj->j", "dot": "k,k->"}).items():
            sizes = {"b": 2, "i": 3, "j": 4, "k": 5}
            shapes = [[sizes[c] for c in part] for part in spec.replace("->", ",").split(",")]
            a, b, c = (np.array(rng.integers(-99, 99, shape), np.int8) for shape in shapes)
            c = c.astype(np.int32)
            ins = f"ins(%a0, %a1 : {type_of(a)}, {type_of(b)})"
            op = f"linalg.{name} {ins} outs(%a2 : {type_of(c)}) -> {type_of(c)}"
            self.expect([a, b, c], {op: c + np.einsum(spec, a, b, dtype=np.int32)})

    def test_transposes_slices_and_pads(self):
        rng = random.Random(5)
        for rank in [1, 2, 3, 4, 5] * 4:
            a = counting(shape_of(rng, rank))
            t, order = type_of(a), rng.sample(range(rank), rank)
            turned = a.transpose(order)
            parts = tuple(slice(rng.randrange(n), n, rng.randint(1, 2)) for n in a.shape)
            part, replaced = a[parts], a.copy()
            replaced[parts] = -5
            where = f"{[p.start for p in parts]} {list(part.shape)} {[p.step for p in parts]}"
            low, high = ([n - 1 for n in shape_of(rng, rank)] for _ in range(2))
            padded = np.pad(a, list(zip(low, high, strict=True)), constant_values=-5)
            indices = ", ".join(f"%i{i}: index" for i in range(rank))
            before = f"""%c = arith.constant -5 : i32
                %fives = arith.constant dense<-5> : {type_of(part)}
                %e = tensor.empty() : {type_of(turned)}"""
            cases = {
                f"tensor.insert_slice %fives into %a0{where} : {type_of(part)} into {t}": replaced,
                f"linalg.transpose ins(%a0 : {t}) outs(%e : {type_of(turned)})"
                f" permutation = {order}": turned,
                f"tensor.extract_slice %a0{where} : {t} to {type_of(part)}": part,
                f"tensor.pad %a0 low{low} high{high} {{ ^bb0({indices}): tensor.yield %c : i32 }}"
                f" : {t} to {type_of(padded)}": padded,
                f"tensor.collapse_shape %a0 {[list(range(rank))]} : {t}"
                f" into {type_of(a.ravel())}": a.ravel(),
            }
            self.expect([a], cases, before)

    def test_pack_and_unpack(self):
        a = counting([5, 2, 7])
        tiles = np.pad(a, [(0, 1), (0, 0), (0, 2)], constant_values=-1).reshape(3, 2, 2, 3, 3)
        packed = tiles.transpose(2, 3, 0, 4, 1)
        t, p = type_of(a), type_of(packed)
        how = "outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2]"
        before = (
            f"%c = arith.constant -1 : i32\n%e = tensor.empty() : {p}\n%f = tensor.empty() : {t}"
        )
        cases = {
            f"linalg.pack %a0 padding_value(%c : i32) {how} into %e : {t} -> {p}": packed,
            f"linalg.unpack %r0 {how} into %f : {p} -> {t}": a,
        }
        self.expect([a], cases, before)

    def test_maps_that_are_not_projections(self):
        a, out = counting([12]), np.zeros((3, 4), np.int32)
        i, j = np.indices(out.shape)
        for index, wanted in [
            ("i * 2 + j", i * 2 + j),
            ("11 - j * 3", 11 - j * 3),
            ("(i * 5 + j) mod 7 + j floordiv 2", (i * 5 + j) % 7 + j // 2),
        ]:
            op = f"""linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps = [
                affine_map<(i, j) -> ({index})>, affine_map<(i, j) -> (i, j)>]}}
                ins(%a0 : tensor<12xi32>) outs(%a1 : tensor<3x4xi32>) {{
              ^bb0(%x: i32, %y: i32):
                %j = linalg.index 1 : index
                %n = arith.index_cast %j : index to i32
                %z = arith.muli %x, %n : i32
                linalg.yield %z : i32
              }} -> tensor<3x4xi32>"""
            self.expect([a, out], {op: (a[wanted] * j).astype(np.int32)})

    def test_a_transposed_view_moves_no_data(self):
        a = counting([2, 3, 4])
        view = "memref<4x2x3xi32, strided<[1, 12, 4]>>"
        text = f"""func.func @main(%a: memref<2x3x4xi32>, %b: memref<4x2x3xi32>) {{
          %t = memref.transpose %a (i, j, k) -> (k, i, j) : memref<2x3x4xi32> to {view}
          memref.copy %t, %b : {view} to memref<4x2x3xi32>
          return
        }}"""
        outputs = run(text, [a, np.zeros((4, 2, 3), np.int32)])
        np.testing.assert_array_equal(outputs["arg0"], a)
        np.testing.assert_array_equal(outputs["arg1"], a.transpose(2, 0, 1))
