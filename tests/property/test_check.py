"""`--check` and `--expected` pass right results, fail wrong ones, and say when they cannot tell."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from running import RUN, run, type_of
from transformer import evaluate_transformer, make_inputs, make_transformer

HAS_COMPILER = shutil.which(os.environ.get("CXX", "c++"))
DIFFERS, CANNOT_TELL = "result0 differs from", "cannot tell whether result0 matches"
# Stands in for the compiled kernels, and gives the bytes of a file as the first result.
MOCK_KERNELS = """
#include <stdio.h>
#include <stdlib.h>
extern "C" const char *opsmith_enter(void *, void *const *data, const size_t *bytes) {
  int index = atoi(getenv("RESULT_INDEX"));
  FILE *file = fopen(getenv("RESULT_FILE"), "rb");
  bool isComplete = fread(data[index], 1, bytes[index], file) == bytes[index];
  fclose(file);
  return isComplete ? nullptr : "the planted result is too short";
}
"""
MOCK_COMPILER = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
cp "$(dirname "$0")/kernels.so" "$2"
"""


def round_to_bf16(array):
    bits = np.asarray(array, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


ROUNDINGS = {"f16": np.float16, "bf16": round_to_bf16, "f32": np.float32, "f64": np.float64}


def make_matmul(rows, terms, columns, element, epilogue="", result_element=None):
    """`epilogue` makes %result from %product, whose type is !product, and may use %zeros."""
    lhs, rhs = f"tensor<{rows}x{terms}x{element}>", f"tensor<{terms}x{columns}x{element}>"
    result = f"tensor<{rows}x{columns}x{result_element or element}>"
    return f"""!product = tensor<{rows}x{columns}x{element}>
        !result = {result}
        func.func @main(%a: {lhs}, %b: {rhs}) -> !result {{
          %zeros = arith.constant dense<0.0> : !product
          %product = linalg.matmul ins(%a, %b : {lhs}, {rhs}) outs(%zeros : !product) -> !product
          {epilogue}
          return {"%result" if epilogue else "%product"} : !result
        }}"""


def make_repeated_matmul(size, count):
    """Gives `a + count * (a @ b)`, by a loop that has no trip count."""
    t = f"tensor<{size}x{size}xf32>"
    return f"""func.func @main(%a: {t}, %b: {t}) -> {t} {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %count = arith.constant {count} : index
        %r:2 = scf.while (%i = %zero, %x = %a) : (index, {t}) -> (index, {t}) {{
          %more = arith.cmpi slt, %i, %count : index
          scf.condition(%more) %i, %x : index, {t}
        }} do {{
        ^bb0(%i: index, %x: {t}):
          %y = linalg.matmul ins(%a, %b : {t}, {t}) outs(%x : {t}) -> {t}
          %next = arith.addi %i, %one : index
          scf.yield %next, %y : index, {t}
        }}
        return %r#1 : {t}
    }}"""


def make_elementwise(array, *statements):
    """The argument is %0, and each statement's result is %1, %2..."""
    t = type_of(array)
    body = "".join(f"%{i + 1} = {text} : {t}\n" for i, text in enumerate(statements))
    return f"func.func @main(%0: {t}) -> {t} {{\n{body}return %{len(statements)} : {t}\n}}"


def change_element(array, index, value):
    changed = array.copy()
    changed[index] = value
    return changed


@unittest.skipUnless(HAS_COMPILER, "needs a compiler")
class CheckTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        command = [HAS_COMPILER, "-shared", "-fPIC", "-xc++", "-", "-o", "kernels.so"]
        subprocess.run(command, input=MOCK_KERNELS, text=True, cwd=cls.directory, check=True)
        (cls.directory / "compiler").write_text(MOCK_COMPILER)
        (cls.directory / "compiler").chmod(0o755)

    def setUp(self):
        self.random = np.random.default_rng(0)

    def call(self, text, inputs, *flags, **variables):
        command = [RUN, "-", *flags]
        for i, array in enumerate(inputs):
            np.save(self.directory / f"{i}.npy", array)
            command += ["--input", self.directory / f"{i}.npy"]
        environment = {**os.environ, **variables}
        return subprocess.run(command, input=text, text=True, capture_output=True, env=environment)

    def assert_verdict(self, result, error):
        self.assertEqual(result.returncode, 1 if error else 0, result.stderr)
        self.assertIn(error or "check passed", result.stderr if error else result.stdout)

    def check_planted(self, text, inputs, planted, error=None):
        """Runs --check on a back end that gives `planted`. It must fail with `error`, or pass."""
        if "xbf16>" in text:
            planted = (planted.view(np.uint32) >> 16).astype(np.uint16)
        (self.directory / "result").write_bytes(planted.tobytes())
        result = self.call(
            text,
            inputs,
            "--backend=cuda-emulator",
            "--check",
            CXX=self.directory / "compiler",
            RESULT_INDEX=str(len(inputs)),
            RESULT_FILE=self.directory / "result",
        )
        self.assert_verdict(result, error)

    def check_expected(self, text, inputs, expected, error=None, *flags):
        np.save(path := self.directory / "expected.npy", expected)
        self.assert_verdict(self.call(text, inputs, "--expected", path, *flags), error)

    def make_factors(self, rows, terms, columns, element, low=-1):
        """Two matrices of `element`s, and their product in float64."""
        shapes = [(rows, terms), (terms, columns)]
        a, b = (ROUNDINGS[element](self.random.uniform(low, 1, shape)) for shape in shapes)
        return [a, b], a.astype(np.float64) @ b

    def test_six_layers_in_each_type(self):
        for element, round_array in ROUNDINGS.items():
            text = make_transformer(6, element)
            inputs = list(map(round_array, make_inputs(6, seed=1)))
            right = evaluate_transformer(inputs, round_array)
            # The constant 2^-2.5 is written with 7 digits, which is not enough for f64.
            if element == "f64":
                text = text.replace(f"{2**-2.5:e}", repr(2**-2.5))
            error = {"f16": 0.25, "bf16": 2, "f32": 1e-3, "f64": 1e-11}[element]
            wrong = {
                "zeros": np.zeros_like(right),
                "one element": round_array(change_element(right, (7, 9), right[7, 9] + error)),
                "transposed": right.T.copy(),
            }
            with self.subTest(element):
                self.check_planted(text, inputs, right)
                self.check_expected(text, inputs, right)
            for name, planted in wrong.items():
                with self.subTest(element, planted=name):
                    self.check_planted(text, inputs, planted, DIFFERS)
                    if element == "f16":
                        self.check_expected(text, inputs, planted, DIFFERS)

    def test_six_f16_layers_on_the_emulator_with_random_inputs(self):
        result = self.call(make_transformer(6, "f16"), [], "--backend=cuda-emulator", "--check")
        self.assert_verdict(result, None)
        self.assertIn("random inputs: scaled like weights", result.stdout)

    def test_long_sums_in_narrow_types(self):
        # With positive terms the function's own sum stops growing, far below the true one.
        for element, terms, low in [("f16", 8192, -1), ("f16", 16384, 0), ("bf16", 8192, -1)]:
            with self.subTest(element, terms=terms, low=low):
                text = make_matmul(16, terms, 16, element)
                inputs, product = self.make_factors(16, terms, 16, element, low)
                right = ROUNDINGS[element](product)
                self.check_planted(text, inputs, right)
                self.check_planted(text, inputs, run(text, inputs)["result0"])
                self.check_planted(text, inputs, np.zeros_like(right), "result0")
                self.check_planted(text, inputs, right.T.copy(), "result0")
        text = make_matmul(16, 8192, 16, "f16")
        self.assert_verdict(self.call(text, [], "--backend=cuda-emulator", "--check"), None)

    def test_each_element_has_its_own_tolerance(self):
        text = make_matmul(16, 256, 16, "f32")
        (a, b), _ = self.make_factors(16, 256, 16, "f32")
        a *= np.float32(100.0) ** np.arange(-8, 8, dtype=np.float32)[:, None]
        right = np.float32(a.astype(np.float64) @ b)
        self.check_planted(text, [a, b], right)
        wrong = change_element(right, (0, 3), right[0, 3] * 1.01)
        self.check_planted(text, [a, b], wrong, "element [0, 3] is ")

    def test_a_sum_that_is_exact_only_in_its_own_order(self):
        text = make_matmul(1, 4, 1, "f32")
        inputs = [np.float32([[2**24, -(2**24), 1, 1000]]), np.ones((4, 1), np.float32)]
        self.check_planted(text, inputs, np.float32([[1000]]))
        self.check_planted(text, inputs, np.float32([[1100]]), DIFFERS)

    def test_a_result_that_is_only_rounding_error_cannot_be_checked(self):
        text = make_matmul(8, 512, 8, "f32")
        (a, b), _ = self.make_factors(8, 256, 8, "f32")
        inputs = [np.hstack([a, -a]), np.vstack([b, b])]
        self.check_planted(text, inputs, np.full((8, 8), 1e-7, np.float32), CANNOT_TELL)

    def test_a_constant_majority_does_not_hide_the_tolerance_of_other_elements(self):
        inputs, product = self.make_factors(32, 4096, 32, "bf16")
        threshold = round(np.quantile(product, 0.97))
        for floor in [0, 1]:
            epilogue = f"""%threshold = arith.constant dense<{threshold}.0> : !product
                %floor = arith.constant dense<{floor}.0> : !product
                %excess = arith.subf %product, %threshold : !product
                %result = arith.maximumf %excess, %floor : !product"""
            text = make_matmul(32, 4096, 32, "bf16", epilogue)
            right = round_to_bf16(np.maximum(product - threshold, floor))
            with self.subTest(floor=floor):
                self.check_planted(text, inputs, right)
                self.check_planted(text, inputs, np.full_like(right, floor), CANNOT_TELL)

    def test_moved_data_does_not_hide_the_tolerance_of_computed_elements(self):
        epilogue = """%cache = arith.constant dense<1.0> : !result
            %result = tensor.insert_slice %product into %cache[0, 0] [8, 8] [1, 1]
                : !product into !result"""
        text = make_matmul(8, 512, 8, "f32", epilogue)
        text = text.replace("!result = tensor<8x", "!result = tensor<256x")
        (a, b), _ = self.make_factors(8, 256, 8, "f32")
        planted = np.ones((256, 8), np.float32)
        planted[:8] = 1e-7
        self.check_planted(text, [np.hstack([a, -a]), np.vstack([b, b])], planted, CANNOT_TELL)

    def test_a_function_with_no_arguments_may_give_infinity(self):
        text = """func.func @main() -> f32 {
            %zero = arith.constant 0.0 : f32
            %result = math.log %zero : f32
            return %result : f32
        }"""
        self.check_planted(text, [], np.float32(-np.inf))
        self.check_planted(text, [], np.float32(np.inf), DIFFERS)

    def test_overflow_cannot_be_checked(self):
        inputs = [np.full((8, 64), 100, np.float16), np.full((64, 8), 100, np.float16)]
        result = self.call(make_matmul(8, 64, 8, "f16"), inputs, "--check")
        self.assert_verdict(result, "the function gives NaN or infinity on these inputs")

    def test_nan_and_infinity_must_be_where_the_function_has_them(self):
        text = make_matmul(8, 64, 8, "f32")
        (a, b), _ = self.make_factors(8, 64, 8, "f32")
        a[0, 0], a[1, 0] = np.nan, np.inf
        right = np.float32(a.astype(np.float64) @ b)
        self.check_planted(text, [a, b], right)
        for row, value in [(0, 0), (1, -right[1, 0]), (1, np.nan), (2, np.nan), (2, np.inf)]:
            self.check_planted(text, [a, b], change_element(right, (row, 0), value), DIFFERS)

    def test_discontinuities(self):
        inputs, product = self.make_factors(128, 256, 128, "f16")
        right = np.float16(product)
        cases = {
            "%result = arith.fptosi %product : !product to !result": ("i32", np.int32(right)),
            "%result = math.floor %product : !product": ("f16", np.floor(right)),
            "%result = arith.cmpf ogt, %product, %zeros : !product": ("i1", right > 0),
        }
        clear_index = np.unravel_index(np.argmin(abs(product - 10.5)), product.shape)
        for epilogue, (element, planted) in cases.items():
            with self.subTest(epilogue):
                text = make_matmul(128, 256, 128, "f16", epilogue, element)
                self.assertFalse(np.array_equal(run(text, inputs)["result0"], planted))
                self.check_planted(text, inputs, planted)
                wrong = change_element(planted, clear_index, 0 if element == "i1" else 11)
                self.check_planted(text, inputs, wrong, "(1 of 16384 differ)")

    def test_rounding_after_a_sum(self):
        epilogue = "%result = arith.truncf %product : !product to !result"
        text = make_matmul(128, 256, 128, "f32", epilogue, "f16")
        inputs, product = self.make_factors(128, 256, 128, "f32")
        self.check_planted(text, inputs, np.float16(product))
        self.check_planted(text, inputs, np.float16(product * 1.005), DIFFERS)

    def test_elementwise_code_rounds_as_written(self):
        x = np.float32(self.random.uniform(-1, 1, 1000))
        fused = np.float32(x.astype(np.float64) * x + x)
        text = make_elementwise(x, "arith.mulf %0, %0", "arith.addf %1, %0")
        self.check_planted(text, [x], x * x + x)
        self.check_planted(text, [x], fused, DIFFERS)
        self.check_expected(text, [x], fused)
        self.check_planted(text.replace("%0 :", "%0 fastmath<contract> :", 2), [x], fused)

    def test_library_functions_may_be_off_by_a_few_ulps(self):
        x = np.float32(self.random.uniform(-5, 5, 1000))
        bits = np.float32(np.exp(x.astype(np.float64))).view(np.int32)
        text = make_elementwise(x, "math.exp %0")
        errors = self.random.integers(-2, 3, 1000, np.int32)
        self.check_planted(text, [x], (bits + errors).view(np.float32))
        self.check_planted(text, [x], (bits + 20).view(np.float32), DIFFERS)

    def test_moved_data_keeps_its_bits(self):
        x = np.float32([0, np.nan, 1])
        text = make_elementwise(x)
        self.check_planted(text, [x], x)
        for index in range(2):
            self.check_planted(text, [x], change_element(x, index, -x[index]), DIFFERS)

    def test_expected_on_the_emulator(self):
        text = make_matmul(16, 64, 16, "f16")
        inputs, product = self.make_factors(16, 64, 16, "f16")
        self.check_expected(text, inputs, np.float16(product), None, "--backend=cuda-emulator")
        self.check_expected(text, inputs, np.float16(product.T), DIFFERS, "--backend=cuda-emulator")

    def test_expected_must_fit_the_results(self):
        x = np.ones(3, np.float32)
        text = make_elementwise(x)
        self.check_expected(text, [x], x[:2], "expected.npy' has shape [2]")
        self.check_expected(text, [x], np.float16(x), "it holds float16, but f32 needs float32")
        self.check_expected(text, [x], np.int64(x), "it holds int64, but f32 needs float32")
        self.check_expected(text, [], x, "on random inputs (no --input)")
        self.check_expected(text, [x], x, "has 1 results, but --expected gives 2", "--expected=b")
        path = self.directory / "expected.npy"
        self.check_expected(text, [x], x, "it is the input", "--report", path)
        self.check_expected(text.replace("3x", "?x"), [x], x[:2], "the shape is [3], not [2]")

    def test_expected_may_have_a_wider_type(self):
        for element, dtype in [("f32", "f8"), ("f16", ">f8"), ("f16", "f4"), ("bf16", "f8")]:
            with self.subTest(element, dtype=dtype):
                text = make_matmul(16, 16, 16, element)
                inputs, product = self.make_factors(16, 16, 16, element)
                self.check_expected(text, inputs, np.asfortranarray(product, dtype))
                self.check_expected(text, inputs, product.T.astype(dtype), DIFFERS)
        x = np.int16([-300, 0, 300])
        text = make_elementwise(x)
        self.check_expected(text, [x], np.int64(x))
        self.check_expected(text, [x], np.int32(x) + 1, DIFFERS)
        self.check_expected(text, [x], np.int64(x) + 2**16, "value 1 of its data does not fit i16")
        self.assert_verdict(self.call(text, [np.int64(x)]), "it holds int64, but i16 needs int16")

    def test_ordinary_programs_run_with_default_limits(self):
        result = run(make_repeated_matmul(128, 1000), [np.ones((128, 128), np.float32)] * 2)[
            "result0"
        ]
        np.testing.assert_array_equal(result, 1 + 1000 * 128)

    def test_errors_that_repeat_in_a_loop(self):
        (a, b), _ = self.make_factors(48, 48, 48, "f32")
        right, product = a, a[:, ::-1] @ b[::-1]
        for _ in range(300):
            right = right + product
        self.check_planted(make_repeated_matmul(48, 300), [a, b], right)
        self.check_planted(make_repeated_matmul(48, 300), [a, b], right - product, DIFFERS)

    def test_unrolled_loops_are_not_steps_on_the_emulator(self):
        flags = ["--backend=cuda-emulator", "--check", f"--max-steps={256**3 // 8}"]
        self.assert_verdict(self.call(make_matmul(256, 256, 256, "f32"), [], *flags), None)

    def test_random_inputs_avoid_an_output_of_zeros(self):
        # The first output is all zero on scaled inputs, and the second on those that are not.
        epilogues = [
            """%threshold = arith.constant dense<12.0> : !product
            %excess = arith.subf %product, %threshold : !product
            %result = arith.maximumf %excess, %zeros : !product""",
            """%squares = arith.mulf %product, %product : !product
            %ones = arith.constant dense<1.0> : !product
            %norms = linalg.matmul ins(%squares, %ones : !product, !product)
                outs(%zeros : !product) -> !product
            %negated = arith.negf %norms : !product
            %result = math.exp %negated : !product""",
        ]
        for epilogue, element in zip(epilogues, ["f16", "f32"], strict=True):
            text = make_matmul(32, 512, 32, element, epilogue)
            result = self.call(text, [], "--check", "--output-dir", self.directory)
            self.assert_verdict(result, None)
            self.assertTrue(np.load(self.directory / "result0.npy").any(), result.stdout)

    def test_random_inputs_suit_the_function(self):
        text = """func.func @main(%table: tensor<128xf32>, %id: i32) -> f32 {
            %index = arith.index_cast %id : i32 to index
            %x = tensor.extract %table[%index] : tensor<128xf32>
            %y = math.rsqrt %x : f32
            return %y : f32
        }"""
        for seed in range(8):
            self.assert_verdict(self.call(text, [], "--check", f"--seed={seed}"), None)


if __name__ == "__main__":
    unittest.main()
