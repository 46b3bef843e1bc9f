"""Automatic kernels for shapes and layouts that the usual tiles do not suit."""

import unittest

import numpy as np
from test_cuda import compile_cuda, emulate, small_numbers
from test_matmul import FULL, LAYOUTS, TYPES, Case, matmul

ADD = """iterator_types = [{kinds}]}} ins(%x, %bias : {t}, tensor<{n}xf32>) outs(%out : {t}) {{
  ^bb0(%u: f32, %v: f32, %w: f32):
    %s = arith.addf %u, %v : f32
    linalg.yield %s : f32
  }} -> {t}"""


def linear(m, n, k, element, rows=None):
    """`a @ w.T + bias`. With `rows`, the product is first reshaped to matrices of that many."""
    a, w, wt = (f"tensor<{i}x{j}x{element}>" for i, j in [(m, k), (n, k), (k, n)])
    c = t = f"tensor<{m}x{n}xf32>"
    loops, reshape = ["i", "j"], f"tensor.cast %p : {c} to {c}"
    if rows:
        t, loops = f"tensor<{m // rows}x{rows}x{n}xf32>", ["b", "i", "j"]
        reshape = f"""tensor.expand_shape %p [[0, 1], [2]]
            output_shape {[m // rows, rows, n]} : {c} into {t}"""
    every = ", ".join(loops)
    maps = ", ".join(f"affine_map<({every}) -> ({to})>" for to in [every, "j", every])
    add = ADD.format(kinds=", ".join(['"parallel"'] * len(loops)), t=t, n=n)
    return f"""func.func @main(%a: {a}, %weights: {w}, %bias: tensor<{n}xf32>) -> {t} {{
      %zero = arith.constant 0.0 : f32
      %e0 = tensor.empty() : {wt}
      %t = linalg.transpose ins(%weights : {w}) outs(%e0 : {wt}) permutation = [1, 0]
      %e1 = tensor.empty() : {c}
      %init = linalg.fill ins(%zero : f32) outs(%e1 : {c}) -> {c}
      %p = linalg.matmul ins(%a, %t : {a}, {wt}) outs(%init : {c}) -> {c}
      %x = {reshape}
      %out = tensor.empty() : {t}
      %r = linalg.generic {{indexing_maps = [{maps}], {add}
      return %r : {t}
    }}\n"""


def alternating_sum(rows, columns, element):
    """A reduction that has to keep its order."""
    a, b = f"memref<{rows}x{columns}x{element}>", f"memref<{rows}x{element}>"
    return f"""func.func @main(%a: {a}, %b: {b}) {{
      linalg.reduce ins(%a : {a}) outs(%b : {b}) dimensions = [1] (%x: {element}, %y: {element}) {{
        %z = arith.subi %x, %y : {element}
        linalg.yield %z : {element}
      }}
      return
    }}\n"""


class AwkwardShapeTest(unittest.TestCase):
    def check_costs(self, report, launches):
        self.assertEqual(report["kernel_launches"], launches)
        self.assertEqual(report["shared_bank_conflicts"], 0)
        self.assertGreaterEqual(report["global_sector_efficiency"], 0.95)

    def assert_no_temporary(self, text):
        self.assertNotIn("Workspace", compile_cuda(text).split("HELPERS")[-1])

    def test_a_linear_layer_is_one_launch(self):
        cases = [(1, 256, 128, "f16", None), (160, 160, 1, "f32", None), (96, 80, 48, "f32", 24)]
        cases += [(256, 1, 128, "f32", None), (2, 16, 2048, "f32", None)] * FULL
        for m, n, k, element, rows in cases:
            with self.subTest(m=m, n=n, k=k):
                dtype = np.float16 if element == "f16" else np.float32
                a, w = small_numbers(0, (m, k), dtype), small_numbers(1, (n, k), dtype)
                bias = small_numbers(2, n, np.float32)
                text = linear(m, n, k, element, rows)
                outputs, report = emulate(text, [a, w, bias])
                expected = a.astype("f4") @ w.T + bias
                np.testing.assert_array_equal(outputs["result0"].reshape(m, n), expected)
                self.check_costs(report, 1)
                self.assert_no_temporary(text)

    def test_operands_that_no_tile_follows_are_transposed(self):
        sizes = {"m": 32, "n": 32, "k": 16, "l": 16}
        cases = [("mkl,nlk->mn", 2), ("lmk,lkn->mnl", 3)]
        cases += [("mkl,lkn->lmn", 2), ("km,lkn->mnl", 2), ("mkl,knl->mnl", 5)] * FULL
        for i, (spec, launches) in enumerate(cases):
            with self.subTest(spec):
                case = Case(spec, sizes, *TYPES[(i + 1) % 2], "m" * (i % 2), "memref")
                self.check_costs(case.run(), launches)
                schedule = case.schedule()
                self.assertIn("stage_contraction", schedule)
                text = case.function()
                self.assertEqual(compile_cuda(text + schedule), compile_cuda(text))

    def test_a_result_whose_strides_are_all_unknown_is_coalesced(self):
        text = matmul(LAYOUTS[0], 96, 80, 48, kind="memref").function()
        text = text.replace("96x80xf32", "96x80xf32, strided<[?, ?], offset: ?>")
        self.check_costs(emulate(text, [], "--check")[1], 1)

    def test_ordered_reductions_are_staged(self):
        for shape in [(1024, 24, "i32"), (512, 64, "i64")]:
            with self.subTest(shape):
                self.check_costs(emulate(alternating_sum(*shape), [], "--check")[1], 1)

    def test_staged_inputs_of_two_sizes_have_no_bank_conflicts(self):
        text = """func.func @main(%a: memref<96x128xi8>, %b: memref<96x128xi32>,
                                  %c: memref<128x96xi32>) {
          linalg.generic {iterator_types = ["parallel", "parallel"], indexing_maps = [
              affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>,
              affine_map<(i, j) -> (i, j)>]}
              ins(%a, %b : memref<96x128xi8>, memref<96x128xi32>) outs(%c : memref<128x96xi32>) {
          ^bb0(%x: i8, %y: i32, %z: i32):
            %wide = arith.extsi %x : i8 to i32
            %s = arith.addi %wide, %y : i32
            linalg.yield %s : i32
          }
          return
        }"""
        self.check_costs(emulate(text, [], "--check")[1], 1)

    def test_a_returned_buffer_is_the_output(self):
        text = """func.func @main(%a: memref<?x64xf32>) -> memref<64x?xf32> {
          %c0 = arith.constant 0 : index
          %rows = memref.dim %a, %c0 : memref<?x64xf32>
          %r = memref.alloc(%rows) : memref<64x?xf32>
          linalg.transpose ins(%a : memref<?x64xf32>) outs(%r : memref<64x?xf32>)
              permutation = [1, 0]
          return %r : memref<64x?xf32>
        }"""
        a = np.arange(256 * 64, dtype=np.float32).reshape(256, 64)
        outputs, report = emulate(text, [a])
        np.testing.assert_array_equal(outputs["result0"], a.T)
        self.check_costs(report, 1)
        self.assert_no_temporary(text)
