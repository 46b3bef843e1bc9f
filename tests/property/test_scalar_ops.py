"""The math dialect and extended arithmetic against NumPy and Python, edge values included.

Each op is interpreted, folded, and run on the emulator.
"""

import itertools
import math
import random
import re
import unittest

import numpy as np
from running import ELEMENTS, evaluate, optimize, run, type_of

EMULATOR = "--backend=cuda-emulator"
FLOAT_FUNCTIONS = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "cosh": np.cosh,
    "erfc": np.vectorize(math.erfc),
    "expm1": np.expm1,
    "log10": np.log10,
    "log1p": np.log1p,
    "sinh": np.sinh,
    "tan": np.tan,
}


def wrap(numbers, dtype):
    return np.array([n % 2**64 for n in numbers], np.uint64).astype(dtype)


def compute_integer_power(base, exponent):
    if exponent < 0:
        return base ** (exponent % 2) if abs(base) == 1 else 0
    return pow(base, exponent, 2**64)


def make_integer_cases(dtype, name):
    """Two operands, and for the text of each op its expected results."""
    info = np.iinfo(dtype)
    rng = random.Random(info.bits)
    values = [info.min, info.max, 0, 1, -1, 2, -3, info.max >> info.bits // 2]
    values += [rng.randint(info.min, info.max) for _ in range(4)]
    pairs = list(itertools.product(values, values))
    unsigned_pairs = [(a % 2**info.bits, b % 2**info.bits) for a, b in pairs]
    words = [a for a, _ in unsigned_pairs]
    cases = {
        f"arith.addui_extended %a0, %a1 : {name}, BOOL": [
            wrap([a + b for a, b in pairs], dtype),
            np.array([a + b >= 2**info.bits for a, b in unsigned_pairs]),
        ],
        f"math.ctlz %a0 : {name}": [wrap([info.bits - a.bit_length() for a in words], dtype)],
        f"math.cttz %a0 : {name}": [
            wrap([(a & -a).bit_length() - 1 if a else info.bits for a in words], dtype)
        ],
        f"math.ctpop %a0 : {name}": [wrap([a.bit_count() for a in words], dtype)],
        f"math.ipowi %a0, %a1 : {name}": [
            wrap(itertools.starmap(compute_integer_power, pairs), dtype)
        ],
    }
    for sign, factors in [("s", pairs), ("u", unsigned_pairs)]:
        products = [a * b for a, b in factors]
        halves = [wrap(products, dtype), wrap([p >> info.bits for p in products], dtype)]
        cases[f"arith.mul{sign}i_extended %a0, %a1 : {name}"] = halves
    return list(np.array(pairs, dtype).T.copy()), cases


@np.errstate(all="ignore")
def make_float_cases(dtype, name):
    info = np.finfo(dtype)
    magnitudes = [0, info.smallest_subnormal, info.tiny, 1e-3, 0.5, 1, 1.5, 2.5, 9.25, info.max]
    magnitudes += [np.nextafter(dtype(0.5), dtype(0)), np.inf]
    a = np.array([np.nan, *magnitudes, *np.negative(magnitudes)], dtype)
    b = np.roll(a, 7)
    x, y = a.astype(np.float64), b.astype(np.float64)
    unary = {op: function(x) for op, function in FLOAT_FUNCTIONS.items()}
    away = np.trunc(x) + np.copysign(abs(x - np.trunc(x)) >= 0.5, x)
    unary |= {"round": np.copysign(away, x), "roundeven": np.rint(x), "trunc": np.trunc(x)}
    cases = {f"math.{op} %a0 : {name}": [r.astype(dtype)] for op, r in unary.items()}
    cases[f"math.atan2 %a0, %a1 : {name}"] = [np.arctan2(x, y).astype(dtype)]
    cases[f"math.copysign %a0, %a1 : {name}"] = [np.copysign(a, b)]
    low, high = np.full_like(a, -1), np.full_like(a, 2)
    cases[f"math.clampf %a0 to [%a2, %a3] : {name}"] = [np.clip(a, low, high)]
    classes = {"isnan": np.isnan(a), "isinf": np.isinf(a), "isfinite": np.isfinite(a)}
    classes["isnormal"] = np.isfinite(a) & (abs(a) >= info.tiny)
    cases |= {f"math.{op} %a0 : {name}": [r] for op, r in classes.items()}
    return [a, b, low, high], cases


def write_body(cases, prefix=""):
    """The ops, with results %r0, %r1 ..., and their expected values."""
    lines, expected = [], []
    for text, results in cases.items():
        names = ", ".join(f"%{prefix}r{len(expected) + i}" for i in range(len(results)))
        lines.append(f"{names} = {text}")
        expected += [(text, result) for result in results]
    return "\n".join(lines), expected


def format_constant(number):
    if number.dtype.kind == "f":
        return "0x" + number.tobytes()[::-1].hex().upper()
    return str(number)


class ScalarOpTest(unittest.TestCase):
    def assert_results(self, results, expected, max_ulps):
        for result, (text, reference) in zip(results, expected, strict=True):
            if reference.dtype.kind != "f":
                np.testing.assert_array_equal(result, reference, text)
                continue
            info = np.finfo(reference.dtype)
            is_inexact = re.match(rf"math\.({'|'.join(FLOAT_FUNCTIONS)}|atan2|fpowi) ", text)
            ulps = max_ulps if is_inexact else 0
            tolerance = {"rtol": ulps * info.eps, "atol": ulps * info.smallest_subnormal}
            np.testing.assert_allclose(result, reference, err_msg=text, **tolerance)
            zeros = (reference == 0) & (result == 0)
            np.testing.assert_array_equal(np.signbit(result[zeros]), np.signbit(reference[zeros]))

    def check_on_tensors(self, make_cases, dtypes, *flags):
        """One function for all types, as the emulator compiles each function."""
        inputs, bodies, expected = [], [], []
        for dtype in dtypes:
            operands, _ = make_cases(dtype, "")
            _, cases = make_cases(dtype, type_of(operands[0]))
            body, references = write_body(cases)
            body = body.replace("BOOL", type_of(operands[0] != 0))
            offsets = {"a": len(inputs), "r": len(expected)}
            bodies.append(
                re.sub(r"%([ar])(\d+)", lambda m, o=offsets: f"%{m[1]}{int(m[2]) + o[m[1]]}", body)
            )
            inputs += operands
            expected += references
        results = evaluate("\n".join(bodies), inputs, [r for _, r in expected], *flags)
        self.assert_results(results, expected, max_ulps=6)

    def check_folded(self, make_cases, dtype, skipped_op="none"):
        element = ELEMENTS[np.dtype(dtype).name]
        operands, cases = make_cases(dtype, element)
        cases = {text: results for text, results in cases.items() if skipped_op not in text}
        lines, returned, types = [], [], []
        count = len(operands[0])
        for i in range(count):
            lines += [
                f"%e{i}a{k} = arith.constant {format_constant(operand[i])} : {element}"
                for k, operand in enumerate(operands)
            ]
            body, expected = write_body(cases, f"e{i}")
            lines.append(body.replace("%a", f"%e{i}a").replace("BOOL", "i1"))
            returned += [f"%e{i}r{k}" for k in range(len(expected))]
            types += [ELEMENTS[reference.dtype.name] for _, reference in expected]
        lines.append(f"return {', '.join(returned)} : {', '.join(types)}")
        text = f"func.func @main() -> ({', '.join(types)}) {{\n" + "\n".join(lines) + "\n}"
        folded = optimize(text, "--canonicalize")
        self.assertEqual(set(re.findall(r"= (\w+\.\w+)", folded)), {"arith.constant"})
        outputs = run(folded)
        results = [
            np.array([outputs[f"result{i * len(expected) + k}"] for i in range(count)])
            for k in range(len(expected))
        ]
        self.assert_results(results, expected, max_ulps=4)

    def test_integers(self):
        self.check_on_tensors(make_integer_cases, [np.int8, np.int16, np.int32, np.int64])
        self.check_on_tensors(make_integer_cases, [np.int8, np.int64], EMULATOR)

    def test_floats(self):
        self.check_on_tensors(make_float_cases, [np.float16, np.float32, np.float64])
        self.check_on_tensors(make_float_cases, [np.float32], EMULATOR)

    def test_constants_fold(self):
        for dtype in [np.int8, np.int64]:
            # A negative power is poison in MLIR, and stays.
            self.check_folded(make_integer_cases, dtype, skipped_op="ipowi")
        for dtype in [np.float16, np.float32]:
            self.check_folded(make_float_cases, dtype)

    @np.errstate(all="ignore")
    def test_integer_powers_of_floats(self):
        bases = [0, -0.0, 1, -1, 2, -2, 0.5, -1.0009765625, np.inf, -np.inf, np.nan]
        exponents = [0, 1, 2, 3, -1, -2, 15, -15, 2049, 2**62 + 1, -(2**63)]
        pairs = list(itertools.product(bases, exponents))
        powers = np.array(
            [
                np.float64(abs(x)) ** float(n) * (math.copysign(1, x) if n % 2 else 1)
                for x, n in pairs
            ]
        )
        inputs = [np.array([n for _, n in pairs], np.int64)]
        cases = {}
        for dtype in [np.float16, np.float32, np.float64]:
            inputs.append(np.array([x for x, _ in pairs], dtype))
            types = f"{type_of(inputs[-1])}, {type_of(inputs[0])}"
            cases[f"math.fpowi %a{len(inputs) - 1}, %a0 : {types}"] = [powers.astype(dtype)]
        body, expected = write_body(cases)
        for flags in [[], [EMULATOR]]:
            results = evaluate(body, inputs, [r for _, r in expected], *flags)
            self.assert_results(results, expected, max_ulps=6)

    def test_float_casts_and_comparisons_fold_to_what_they_compute(self):
        numbers = ["0.0", "-0.0", "1.5", "-2.75", "3.0e9", "0x7F800000", "0x7FC00000", "1.0e-40"]
        predicates = ["false", "true", "ord", "uno"]
        predicates += [
            order + test for order in "ou" for test in ["eq", "ne", "lt", "le", "gt", "ge"]
        ]
        ops = [(f"arith.cmpf {predicate}, X, Y : f32", "i1") for predicate in predicates]
        for op in ["maximumf", "minimumf", "maxnumf", "minnumf", "remf"]:
            ops.append((f"arith.{op} X, Y : f32", "f32"))
        ops += [("arith.negf X : f32", "f32"), ("math.fma X, Y, X : f32", "f32")]
        for op, result in [
            ("extf", "f64"),
            ("truncf", "f16"),
            ("bitcast", "i32"),
            ("fptosi", "i8"),
        ]:
            ops.append((f"arith.{op} X : f32 to {result}", result))
        ops += [(f"arith.{sign}itofp %n : i64 to f32", "f32") for sign in "su"]
        lines = [f"%c{i} = arith.constant {number} : f32" for i, number in enumerate(numbers)]
        lines.append("%n = arith.constant -16777217 : i64")
        types = []
        for (text, result), x, y in itertools.product(ops, *[range(len(numbers))] * 2):
            if "Y" in text or y == 0:
                op = text.replace("X", f"%c{x}").replace("Y", f"%c{y}")
                lines.append(f"%r{len(types)} = {op}")
                types.append(result)
        returned = ", ".join(f"%r{i}" for i in range(len(types)))
        lines.append(f"return {returned} : {', '.join(types)}")
        text = f"func.func @main() -> ({', '.join(types)}) {{\n" + "\n".join(lines) + "\n}"
        folded = optimize(text, "--canonicalize")
        # The three numbers that do not fit in i8 are left.
        self.assertEqual(re.findall(r"= (?!arith.constant)(\S+)", folded), ["arith.fptosi"] * 3)
        np.testing.assert_equal(run(folded), run(text))
