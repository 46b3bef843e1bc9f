"""The interpreter's blocked contractions give the bits that running their bodies gives."""

import unittest

import numpy as np
from running import RunError, run

# The loops with their ranges, the reduction loops, and the indices of both factors and the init.
CONTRACTIONS = [
    ({"m": 300, "n": 35, "k": 7}, "k", ["m, k", "k, n", "m, n"]),
    ({"k": 520, "m": 3, "n": 5}, "k", ["k, m", "n, k", "n, m"]),
    ({"b": 3, "m": 40, "k": 9}, "k", ["b, m, k", "b, k", "b, m"]),
    ({"k": 30, "j": 20}, "kj", ["k, j", "j, k", ""]),
    ({"f": 4, "h": 9, "c": 3, "r": 3}, "cr", ["c, h * 2 + r", "f, c, r", "f, h"]),
    ({"h": 40, "c": 3, "r": 3}, "r", ["42 - h - r, c", "r, c", "h, c"]),
]
# The types of the factors and the init, and the largest binary exponent of the data.
TYPES = [
    ("f16", "f16", 0),
    ("f16", "f16", 13),
    ("bf16", "bf16", 0),
    ("bf16", "bf16", 70),
    ("f16", "f32", 13),
    ("f32", "f32", 70),
    ("f64", "f64", 0),
    ("i8", "i8", 7),
    ("i8", "i32", 7),
    ("i32", "i64", 31),
]
STORED_TYPES = {"f16": np.float16, "bf16": np.float32, "f32": np.float32, "f64": np.float64}
STORED_TYPES |= {"i8": np.int8, "i32": np.int32, "i64": np.int64}


def get_shape(ranges, indices):
    corners = [dict.fromkeys(ranges, 0), {loop: size - 1 for loop, size in ranges.items()}]
    return [max(eval(i, {}, c) for c in corners) + 1 for i in indices.split(",") if i]


def make_function(ranges, reductions, indices, factor, init):
    """Its results are one contraction twice. An unused op keeps the second from being blocked."""
    shapes = ["".join(f"{size}x" for size in get_shape(ranges, i)) for i in indices]
    a, b, c = (f"tensor<{s}{t}>" for s, t in zip(shapes, [factor, factor, init], strict=True))
    maps = ", ".join(f"affine_map<({', '.join(ranges)}) -> ({i})>" for i in indices)
    kinds = ", ".join('"reduction"' if loop in reductions else '"parallel"' for loop in ranges)
    kind, casts = ("i", ["extsi", "extui"]) if init.startswith("i") else ("f", ["extf", "extf"])
    product = f"%p = arith.mul{kind} %x, %y : {init}"
    if factor != init:
        product = f"""%wide_x = arith.{casts[0]} %x : {factor} to {init}
            %wide_y = arith.{casts[1]} %y : {factor} to {init}
            %p = arith.mul{kind} %wide_x, %wide_y : {init}"""
    ops = [
        f"""%r{i} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
          ^bb0(%x: {factor}, %y: {factor}, %z: {init}):
            {unused} {product}
            %s = arith.add{kind} %z, %p : {init}
            linalg.yield %s : {init}
          }} -> {c}"""
        for i, unused in enumerate(["", f"%unused = arith.add{kind} %x, %x : {factor}"])
    ]
    return f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> ({c}, {c}) {{
        {ops[0]} {ops[1]} return %r0, %r1 : {c}, {c} }}"""


class ContractionTest(unittest.TestCase):
    def test_blocks_give_the_same_bits(self):
        random = np.random.default_rng(0)
        for ranges, reductions, indices in CONTRACTIONS:
            for factor, init, max_exponent in TYPES:
                inputs = []
                for index, element in zip(indices, [factor, factor, init], strict=True):
                    shape = get_shape(ranges, index)
                    # Whole rows are tiny or huge, so that sums are subnormal or overflow.
                    scale_shape = shape[:1] + [1] * (len(shape) - 1)
                    scales = 2.0 ** random.integers(-max_exponent, max_exponent + 1, scale_shape)
                    values = random.uniform(-1, 1, shape) * scales
                    inputs.append(np.asarray(values, STORED_TYPES[element]))
                with self.subTest(indices=indices, init=init, max_exponent=max_exponent):
                    outputs = run(make_function(ranges, reductions, indices, factor, init), inputs)
                    blocked, plain = (np.nan_to_num(outputs[f"result{i}"], nan=7) for i in range(2))
                    self.assertEqual(blocked.tobytes(), plain.tobytes())

    def test_a_step_is_32_multiply_adds(self):
        t = "tensor<128x128xf32>"
        text = f"""func.func @main(%a: {t}) -> {t} {{
            %r = linalg.matmul ins(%a, %a : {t}, {t}) outs(%a : {t}) -> {t}
            return %r : {t} }}"""
        run(text, (), f"--max-steps={128**3 // 32 + 128**2 + 10}")
        with self.assertRaisesRegex(RunError, "raise --max-steps"):
            run(text, (), f"--max-steps={128**3 // 32}")


if __name__ == "__main__":
    unittest.main()
