"""The IR patterns of front ends get tuned kernels, and large ops that do not get a remark.

The programs in scheduling/ have realistic sizes, which the tests reduce before they run them.
"""

import itertools
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from running import RunError, optimize, run
from test_cuda import CUDA, compile_cuda, emulate, small_numbers

PROGRAMS = Path(__file__).with_name("scheduling")


def read_program(name, sizes=None):
    """`sizes` maps each number to the one that replaces it."""
    text = (PROGRAMS / f"{name}.mlir").read_text()
    return re.sub(r"(?<![\d.fi])\d+", lambda n: str((sizes or {}).get(int(n[0]), n[0])), text)


def compile_with_diagnostics(text, *flags):
    return subprocess.run([CUDA, *flags], input=text, text=True, capture_output=True, timeout=120)


def get_remarks(text, *flags):
    """The line and the message of each remark."""
    done = compile_with_diagnostics(text, *flags)
    assert done.returncode == 0, done.stderr
    return [
        (int(line), rest) for line, rest in re.findall(r":(\d+):\d+: remark: (.*)", done.stderr)
    ]


def count_steps(text, step):
    return len(re.findall(step, compile_cuda(text, "--print-schedule")))


def waits_for_stream(text):
    return "opsmith::fetch(" in compile_cuda(text)


def tile_to_blocks(op, tile_sizes):
    return f"""
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        %op = transform.structured.match ops{{["linalg.{op}"]}} in %root
            : (!transform.any_op) -> !transform.any_op
        %tile, %loop = transform.structured.tile_using_forall %op tile_sizes {tile_sizes}
            (mapping = [#gpu.block<x>])
            : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        transform.yield
      }}
    }}"""


class SchedulingTest(unittest.TestCase):
    def check_results(self, text, inputs, *expected, launch_count=None):
        outputs, report = emulate(text, inputs)
        for index, data in enumerate(expected):
            np.testing.assert_array_equal(outputs[f"result{index}"], data, text)
        self.assertEqual(report["races"], 0)
        if launch_count is not None:
            self.assertEqual(report["kernel_launches"], launch_count)


class ReductionTest(SchedulingTest):
    def test_keepdim_is_coalesced(self):
        tensors = read_program("keepdim_sum", {8192: 5, 4096: 300})
        memrefs = re.sub(r" -> tensor<5x1xf32>|%result = |%result : .*", "", tensors)
        memrefs = memrefs.replace("tensor<", "memref<")
        x, init = small_numbers(0, (5, 300), np.float32), small_numbers(1, (5, 1), np.float32)
        for text, name in [(tensors, "result0"), (memrefs, "arg1")]:
            self.assertGreater(count_steps(text, "reduce_coalesced"), 0)
            outputs, _ = emulate(text, [x, init])
            np.testing.assert_array_equal(outputs[name], init + x.sum(1, keepdims=True))

    def test_unused_index_is_not_computed(self):
        text = read_program("unused_index", {128256: 70000})
        self.assertGreater(count_steps(text, "reduce_coalesced"), 0)
        self.assertNotIn("xi64>", optimize(text, "--normalize-tensor-ops"))
        x = np.random.default_rng(0).standard_normal((1, 70000), np.float32)
        self.check_results(text, [x, np.zeros(1, np.float32)], x.max(1))

    def test_extrema_expressed_with_select(self):
        """Each is shared among threads exactly if NaN leaves its result independent of order."""
        template = """func.func @main(%x: tensor<4x64xTYPE>) -> tensor<4xTYPE> {
          %init = arith.constant dense<INIT> : tensor<4xTYPE>
          %result = linalg.reduce ins(%x : tensor<4x64xTYPE>) outs(%init : tensor<4xTYPE>)
              dimensions = [1] (%value: TYPE, %best: TYPE) {
            BODY
            linalg.yield %next : TYPE
          }
          return %result : tensor<4xTYPE>
        }"""
        floats = np.random.default_rng(0).standard_normal((4, 64), np.float32)
        floats[1, 0] = floats[2, 30] = floats[3, 63] = np.nan
        integers = np.random.default_rng(0).integers(-99, 99, (4, 64), np.int32)
        cases = [("f", f"{kind}{order}") for kind in "ou" for order in ["gt", "ge", "lt", "le"]]
        cases += [("i", f"{kind}{order}") for kind in "su" for order in ["gt", "ge", "lt", "le"]]
        cases += [("f", "one"), ("i", "ne")]
        operands = ["%value, %best", "%best, %value"]
        for (kind, predicate), compared, selected, tests_nan in itertools.product(
            cases, operands, operands, [False, True]
        ):
            if tests_nan and kind == "i":
                continue
            first = selected.split(",")[0]
            body = f"""%order = arith.cmp{kind} {predicate}, {compared} : TYPE
                %is_nan = arith.cmp{kind} {"une" if kind == "f" else "ne"}, {first}, {first} : TYPE
                %either = arith.ori %order, %is_nan : i1
                %next = arith.select {"%either" if tests_nan else "%order"}, {selected} : TYPE"""
            text = template.replace("BODY", body).replace("TYPE", f"{kind}32")
            text = text.replace("INIT", "0.5" if kind == "f" else "5")
            normalized = optimize(text, "--normalize-tensor-ops")
            always_takes_nan = (
                kind == "f"
                and (predicate[0] == "u") == (first == "%value")
                and not (tests_nan and predicate[0] == "o")
            )
            keeps_order = predicate in ("one", "ne") or always_takes_nan
            self.assertEqual("arith.select" in normalized, keeps_order, text)
            inputs = [floats if kind == "f" else integers]
            expected = run(text, inputs)["result0"]
            np.testing.assert_array_equal(run(normalized, inputs)["result0"], expected, text)

    def test_extremum_that_skips_nan(self):
        """As TOSA's `nan_mode = IGNORE` is lowered."""
        x = np.random.default_rng(0).standard_normal((3, 300), np.float32)
        x[1, 7] = np.nan
        for op, reduce in [("maximumf", np.nanmax), ("minimumf", np.nanmin)]:
            body = f"""%extremum = arith.{op} %value, %sum : f32
                %is_nan = arith.cmpf uno, %value, %value : f32
                %next = arith.select %is_nan, %sum, %extremum : f32"""
            text = re.sub("%next = .*", body, read_program("keepdim_sum", {8192: 3, 4096: 300}))
            text = text.replace(", %init: tensor<3x1xf32>", "").replace(
                "  %result =", "%init = arith.constant dense<0.0> : tensor<3x1xf32>\n%result ="
            )
            self.assertGreater(count_steps(text, "reduce_coalesced"), 0)
            self.check_results(text, [x], reduce(x, 1, keepdims=True))

    def test_threads_of_a_block_share_a_reduction(self):
        for length in [4096, 77]:
            text = read_program("softmax_in_block", {64: 3, 4096: length})
            x = np.random.default_rng(0).standard_normal((3, length), np.float32)
            outputs, report = emulate(text, [x])
            exponentials = np.exp(x - x.max(1, keepdims=True))
            expected = exponentials / exponentials.sum(1, keepdims=True)
            np.testing.assert_allclose(outputs["result0"], expected, rtol=1e-5)
            self.assertEqual((report["kernel_launches"], report["races"]), (1, 0))
            # One thread that reads a row alone uses 4 bytes of each sector.
            self.assertGreater(report["global_sector_efficiency"], 0.7)

    def test_index_beside_a_maximum_in_a_block(self):
        argmax = """%no_index = arith.constant dense<0> : tensor<index>
          %maximum, %position = linalg.generic {indexing_maps = [#vector, #scalar, #scalar],
              iterator_types = ["reduction"]}
              ins(%row : !row) outs(%maximum_init, %no_index : tensor<f32>, tensor<index>) {
          ^bb0(%value: f32, %best: f32, %index: index):
            %j = linalg.index 0 : index
            %is_greater = arith.cmpf ogt, %value, %best : f32
            %next = arith.select %is_greater, %value, %best : f32
            %next_index = arith.select %is_greater, %j, %index : index
            linalg.yield %next, %next_index : f32, index
          } -> (tensor<f32>, tensor<index>)"""
        unused = re.sub("%maximum = .*", argmax, read_program("softmax_in_block"))
        self.assertEqual(get_remarks(unused), [])
        used = read_program("unused_index") + tile_to_blocks("generic", [1])
        ((_, message),) = get_remarks(used)
        self.assertIn("this op runs on one thread", message)

    def test_ragged_tiles_of_a_reduction(self):
        text = """func.func @main(%x: tensor<?x?xi32>, %init: tensor<?xi32>) -> tensor<?xi32> {
          %sums = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>)
              outs(%init : tensor<?xi32>) dimensions = [1]
          return %sums : tensor<?xi32>
        }""" + tile_to_blocks("reduce", [3])
        x, init = small_numbers(0, (7, 1000), np.int32), small_numbers(1, 7, np.int32)
        outputs, report = emulate(text, [x, init])
        np.testing.assert_array_equal(outputs["result0"], init + x.sum(1))
        self.assertGreater(report["global_sector_efficiency"], 0.7)


class ArgmaxTest(SchedulingTest):
    TORCH = """%next = arith.maximumf %value, %best : f32
        %is_better = arith.cmpf ogt, %value, %best : f32
        %next_index = arith.select %is_better, %position, %index : i32"""
    TOSA = """%is_greater = arith.cmpf ugt, %value, %best : f32
        %is_number = arith.cmpf ord, %best, %best : f32
        %is_better = arith.andi %is_greater, %is_number : i1
        %next = arith.select %is_better, %value, %best : f32
        %next_index = arith.select %is_better, %position, %index : i32"""
    JAX = """%is_greater = arith.cmpf ogt, %best, %value : f32
        %is_nan = arith.cmpf une, %best, %best : f32
        %keeps_value = arith.ori %is_greater, %is_nan : i1
        %is_equal = arith.cmpf oeq, %best, %value : f32
        %is_earlier = arith.cmpi slt, %index, %stored : i32
        %wins_tie = arith.andi %is_equal, %is_earlier : i1
        %keeps_index = arith.ori %keeps_value, %wins_tie : i1
        %next = arith.select %keeps_value, %best, %value : f32
        %next_index = arith.select %keeps_index, %index, %stored : i32"""

    @staticmethod
    def build_program(body, shape="7x1100"):
        rows, columns = shape.split("x")
        return f"""!x = tensor<{shape}xf32>
        !iota = tensor<{columns}xi32>
        !values = tensor<{rows}xf32>
        !indices = tensor<{rows}xi32>
        #row = affine_map<(i, j) -> (i)>
        func.func @main(%x: !x, %values: !values, %indices: !indices) -> (!values, !indices) {{
          %empty = tensor.empty() : !iota
          %iota = linalg.generic {{indexing_maps = [affine_map<(j) -> (j)>],
              iterator_types = ["parallel"]}} outs(%empty : !iota) {{
          ^bb0(%out: i32):
            %j = linalg.index 0 : index
            %position = arith.index_cast %j : index to i32
            linalg.yield %position : i32
          }} -> !iota
          %result:2 = linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps =
              [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, #row, #row]}}
              ins(%x, %iota : !x, !iota) outs(%values, %indices : !values, !indices) {{
          ^bb0(%value: f32, %stored: i32, %best: f32, %index: i32):
            %j = linalg.index 1 : index
            %position = arith.index_cast %j : index to i32
            {body}
            linalg.yield %next, %next_index : f32, i32
          }} -> (!values, !indices)
          return %result#0, %result#1 : !values, !indices
        }}"""

    def setUp(self):
        # Each row has ties. The last five have a NaN, or an init that is NaN, wins or ties.
        x = small_numbers(0, (7, 1100), np.float32)
        x[2, 600], x[2, 900] = np.nan, 9
        values = np.array([-np.inf, np.inf, 0, np.nan, 3, 3, -3], np.float32)
        self.inputs = [x, values, np.array([0, 0, 0, 5, -1, 2000, 2000], np.int32)]

    def test_positive_zero_exceeds_an_earlier_negative_zero(self):
        x = np.full((7, 1100), -1, np.float32)
        x[:, 5], x[:, 9] = -0.0, 0.0
        inputs = [x, np.full(7, -np.inf, np.float32), np.zeros(7, np.int32)]
        outputs, _ = emulate(self.build_program(self.TORCH), inputs)
        self.assertEqual(outputs["result0"].tobytes(), np.zeros(7, np.float32).tobytes())
        self.assertEqual(outputs["result1"].tolist(), [5] * 7)

    def test_each_pattern_keeps_its_results(self):
        bodies = [self.TORCH, self.TOSA, self.JAX]
        bodies += [body.replace("gt,", "lt,").replace("maximumf", "minimumf") for body in bodies]
        bodies.append(self.TORCH.replace("maximumf", "maxnumf"))
        bodies += [self.TORCH.replace("ogt", "oge"), self.TOSA.replace("ugt", "uge")]
        unsplit = [self.TORCH.replace("ogt", "olt"), self.JAX.replace("slt", "sgt")]
        # Indices that are compared must increase.
        reversal = "%c0 = arith.constant 0 : i32\n%negated = arith.subi %c0, %stored : i32\n"
        unsplit.append(reversal + self.JAX.replace("%stored", "%negated"))
        for body in bodies + unsplit:
            text = self.build_program(body)
            normalized = optimize(text, "--normalize-tensor-ops")
            self.assertEqual("scf.for" in normalized, body in bodies, body)
            expected = run(text, self.inputs)
            for name, data in run(normalized, self.inputs).items():
                np.testing.assert_array_equal(data, expected[name], body)

    def test_integer_keys(self):
        inputs = [small_numbers(0, (7, 1100), np.int32), np.zeros(7, np.int32), self.inputs[2]]
        for op, predicate in [("maxsi", "sgt"), ("minui", "ule"), ("maxsi", "ugt")]:
            body = self.TORCH.replace("maximumf", op).replace("cmpf ogt", f"cmpi {predicate}")
            text = self.build_program(body).replace("f32", "i32")
            normalized = optimize(text, "--normalize-tensor-ops")
            self.assertEqual("scf.for" in normalized, op[3] == predicate[0], body)
            expected = run(text, inputs)
            for name, data in run(normalized, inputs).items():
                np.testing.assert_array_equal(data, expected[name], body)

    def test_kernels_share_the_terms(self):
        for body, shape in [(self.TORCH, "?x1100"), (self.JAX, "7x1100")]:
            text = self.build_program(body, shape)
            self.assertEqual(get_remarks(text), [])
            self.assertEqual(count_steps(text, r"rest\d+ = transform.structured.reduce_"), 2)
            expected = run(text, self.inputs)
            self.check_results(text, self.inputs, expected["result0"], expected["result1"])


class TensorCoreTest(SchedulingTest):
    def setUp(self):
        self.matrices = [small_numbers(seed, (32, 32), np.float16) for seed in range(3)]
        self.x, self.a, self.b = (matrix.astype(np.float32) for matrix in self.matrices)

    def test_shared_extension(self):
        text = read_program("shared_extension", {1024: 32})
        self.assertEqual(count_steps(text, "tensor_cores"), 2)
        self.check_results(text, self.matrices, self.x @ self.a, self.x @ self.b, launch_count=2)

    def test_chained_extension(self):
        text = read_program("chained_matmuls", {1024: 32})
        self.assertEqual(count_steps(text, "tensor_cores"), 2)
        self.check_results(text, self.matrices, self.x @ self.a @ self.b, launch_count=2)

    def test_extension_behind_views(self):
        """A linear layer with a batch of one, for several rows and for one."""
        for row_count in [32, 1]:
            text = read_program("batched_linear", {8192: row_count, 4096: 32})
            self.assertEqual(count_steps(text, "tensor_cores"), 1)
            inputs = [self.matrices[0][:row_count], self.matrices[1], self.matrices[2][0]]
            expected = self.x[:row_count] @ self.a.T + self.b[0]
            self.check_results(text, inputs, expected, launch_count=1)

    def test_extensions_behind_a_concatenation(self):
        concatenation = """
          %top = tensor.extract_slice %x32[0, 0] [16, 32] [1, 1] : !f to !half
          %bottom = tensor.extract_slice %query32[16, 0] [16, 32] [1, 1] : !f to !half
          %first = tensor.insert_slice %top into %empty[0, 0] [16, 32] [1, 1] : !half into !f
          %both = tensor.insert_slice %bottom into %first[16, 0] [16, 32] [1, 1] : !half into !f
          %key = linalg.matmul ins(%both,"""
        text = read_program("shared_extension", {1024: 32})
        text = text.replace("%key = linalg.matmul ins(%x32,", concatenation)
        text = "!half = tensor<16x32xf32>\n" + text
        self.assertEqual(count_steps(text, "tensor_cores"), 2)
        both = np.concatenate([self.x[:16], self.a[16:]])
        self.check_results(text, self.matrices, self.x @ self.a, both @ self.b)

    def test_assertions_in_a_contraction(self):
        template = """!h = tensor<32x32xf16>
        !f = tensor<32x32xf32>
        func.func @main(%x: !h, %weight: !h) -> !f {
          %zeros = arith.constant dense<0.0> : !f
          %result = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"],
              indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                               affine_map<(m, n, k) -> (m, n)>]}
              ins(%x, %weight : !h, !h) outs(%zeros : !f) {
          ^bb0(%a: f16, %b: f16, %sum: f32):
            %is_a_number = arith.cmpf ord, %a, %a : f16
            cf.assert %is_a_number, "x has a NaN"
            %is_b_number = arith.cmpf ord, OPERANDS : f16
            cf.assert %is_b_number, "weight has a NaN"
            %a64 = arith.extf %a : f16 to f64
            %a32 = arith.truncf %a64 : f64 to f32
            %b32 = arith.extf %b : f16 to f32
            %product = arith.mulf %a32, %b32 : f32
            %next = arith.addf %sum, %product : f32
            linalg.yield %next : f32
          } -> !f
          return %result : !f
        }"""
        for operands, tensor_core_count in [("%b, %b", 1), ("%a, %b", 0)]:
            text = template.replace("OPERANDS", operands)
            self.assertEqual(count_steps(text, "tensor_cores"), tensor_core_count)
            self.check_results(text, self.matrices[:2], self.x @ self.a.T)
            for index in range(2):
                inputs = [matrix.copy() for matrix in self.matrices[:2]]
                inputs[index][31, 7] = np.nan
                with self.assertRaisesRegex(RunError, "trap"):
                    emulate(text, inputs)

    def test_splat_factor(self):
        for number, tensor_core_count in [(0.5, 2), (0.1, 1)]:
            splat = f"%key32 = arith.constant dense<{number}> : !f"
            text = re.sub("%key32 = .*", splat, read_program("shared_extension", {1024: 32}))
            self.assertEqual(count_steps(text, "tensor_cores"), tensor_core_count)
            expected = self.x @ np.full((32, 32), number, np.float32)
            outputs, _ = emulate(text, self.matrices)
            np.testing.assert_allclose(outputs["result1"], expected, atol=1e-5)

    def test_printed_schedule_gives_the_same_kernels(self):
        for name in ["batched_linear", "chained_matmuls", "embedding", "keepdim_sum"]:
            text = read_program(name)
            scheduled = text + compile_cuda(text, "--print-schedule")
            self.assertEqual(compile_cuda(scheduled), compile_cuda(text))

    def test_warp_count_error_names_the_counts(self):
        text = read_program("batched_linear")
        schedule = compile_cuda(text, "--print-schedule")
        schedule = re.sub(r"warps = \[.*?\]", "warps = [4, 4]", schedule)
        schedule = re.sub(r"block_dims = \[.*?\]", "block_dims = [256, 1, 1]", schedule)
        done = compile_with_diagnostics(text + schedule)
        self.assertEqual(done.returncode, 1)
        self.assertIn(
            "16 warps need 512 threads along x, but block_dims = [256, 1, 1]", done.stderr
        )


class ElementwiseTest(SchedulingTest):
    def test_splat_is_not_stored(self):
        x = small_numbers(0, (6, 40), np.float32)
        text = read_program("splat_operand", {8192: 6, 4096: 40})
        for schedule in ["", tile_to_blocks("map", [2])]:
            self.check_results(text + schedule, [x], x / 2, launch_count=1)

    def test_assertion_in_a_gather(self):
        text = read_program("embedding", {16384: 9, 4096: 520, 32000: 11})
        self.assertGreater(count_steps(text, "tile_coalesced"), 0)
        table = small_numbers(0, (11, 520), np.float16)
        indices = np.arange(9, dtype=np.int64) * 7 % 11
        self.check_results(text, [indices, table], table[indices], launch_count=1)
        indices[5] = 11
        with self.assertRaisesRegex(RunError, "trap"):
            emulate(text, [indices, table])

    def test_gather_reads_rows_as_vectors(self):
        """Unless an assertion depends on the column, or the rows are not whole vectors."""
        table, indices = small_numbers(0, (11, 24), np.float16), np.array([3, 10, 0], np.int64)
        text = read_program("embedding", {16384: 3, 4096: 24, 32000: 11})
        self.assertEqual(count_steps(text, "vector_bytes 16"), 1)
        self.check_results(text, [indices, table], table[indices])
        by_column = text.replace("ult, %row,", "ult, %column,")
        ragged = read_program("embedding", {16384: 3, 4096: 20, 32000: 11})
        for scalar in [by_column, ragged]:
            self.assertEqual(count_steps(scalar, "vector_bytes 16"), 0)

    def test_assertion_precedes_an_affine_load(self):
        text = """!t = tensor<512xf32>
        func.func @main(%x: !t, %shift: index) -> !t {
          %size = arith.constant 512 : index
          %empty = tensor.empty() : !t
          %result = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
              iterator_types = ["parallel"]} outs(%empty : !t) {
          ^bb0(%out: f32):
            %i = linalg.index 0 : index
            %j = affine.apply affine_map<(i)[s] -> (i + s * 4)>(%i)[%shift]
            %in_bounds = arith.cmpi ult, %j, %size : index
            cf.assert %in_bounds, "the index is out of bounds"
            %value = tensor.extract %x[%j] : !t
            linalg.yield %value : f32
          } -> !t
          return %result : !t
        }"""
        x = small_numbers(0, 512, np.float32)
        self.check_results(text, [x, np.int64(0)], x)
        with self.assertRaisesRegex(RunError, "trap"):
            emulate(text, [x, np.int64(1)])


class DeviceScalarTest(SchedulingTest):
    def test_offset_of_a_row(self):
        text = read_program("cache_update", {32: 2, 4096: 6, 128: 16})
        cache, token = (small_numbers(n, (2, n, 16), np.float16) for n in (6, 1))
        expected = cache.copy()
        expected[:, 4:5] = token
        self.assertFalse(waits_for_stream(text))
        self.check_results(text, [cache, token, np.int32(4)], expected, launch_count=2)

    def test_offset_that_decides_the_alignment(self):
        text = """func.func @main(%x: tensor<8x96xf32>, %at: tensor<i64>) -> tensor<8x32xf32> {
          %scalar = tensor.extract %at[] : tensor<i64>
          %signed = arith.index_cast %scalar : i64 to index
          %c0 = arith.constant 0 : index
          %c96 = arith.constant 96 : index
          %is_negative = arith.cmpi slt, %signed, %c0 : index
          %offset = scf.if %is_negative -> index {
            %wrapped = arith.addi %signed, %c96 : index
            scf.yield %wrapped : index
          } else {
            scf.yield %signed : index
          }
          %slice = tensor.extract_slice %x[0, %offset] [8, 32] [1, 1]
              : tensor<8x96xf32> to tensor<8x32xf32>
          return %slice : tensor<8x32xf32>
        }"""
        self.assertFalse(waits_for_stream(text))
        x = small_numbers(0, (8, 96), np.float32)
        for offset in [8, -51]:
            self.check_results(text, [x, np.int64(offset)], x[:, offset : offset + 32])

    def test_buffer_is_overwritten_after_the_load(self):
        text = """func.func @main(%x: memref<600xi32>, %y: memref<600xi32>) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c3 = arith.constant 3 : index
          scf.for %i = %c0 to %c3 step %c1 {
            %first = memref.load %x[%i] : memref<600xi32>
            %position = arith.index_cast %first : i32 to index
            %second = memref.load %y[%position] : memref<600xi32>
            linalg.map ins(%y : memref<600xi32>) outs(%x : memref<600xi32>) (%a: i32, %b: i32) {
              %sum = arith.addi %a, %first : i32
              linalg.yield %sum : i32
            }
            linalg.map ins(%x : memref<600xi32>) outs(%y : memref<600xi32>) (%a: i32, %b: i32) {
              %sum = arith.addi %a, %second : i32
              linalg.yield %sum : i32
            }
          }
          return
        }"""
        self.assertFalse(waits_for_stream(text))
        inputs = [np.abs(small_numbers(seed, 600, np.int32)) + 1 for seed in range(2)]
        outputs, expected = emulate(text, inputs)[0], run(text, inputs)
        for name in ["arg0", "arg1"]:
            np.testing.assert_array_equal(outputs[name], expected[name])

    def test_condition_and_loop_bound(self):
        text = """!t = tensor<300xf32>
        func.func @main(%x: !t, %count: tensor<index>) -> !t {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = tensor.extract %count[] : tensor<index>
          %is_zero = arith.cmpi eq, %n, %c0 : index
          %result = CONTROL
          return %result : !t
        }"""
        choice = """scf.if %is_zero -> !t {
            %negated = arith.negf %x : !t
            scf.yield %negated : !t
          } else {
            %doubled = arith.addf %x, %x : !t
            scf.yield %doubled : !t
          }"""
        loop = """scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> !t {
            %doubled = arith.addf %y, %y : !t
            scf.yield %doubled : !t
          }"""
        choice, loop = (text.replace("CONTROL", control) for control in (choice, loop))
        x = small_numbers(0, 300, np.float32)
        self.assertFalse(waits_for_stream(choice))
        self.check_results(choice, [x, np.int64(0)], -x)
        self.check_results(choice, [x, np.int64(3)], 2 * x)
        # The host needs the trip count of a loop around kernels.
        self.assertTrue(waits_for_stream(loop))
        self.check_results(loop, [x, np.int64(3)], 8 * x)


class RemarkTest(unittest.TestCase):
    def test_tuned_kernels_get_no_remark(self):
        for path in PROGRAMS.iterdir():
            self.assertEqual(get_remarks(path.read_text()), [], path.name)

    def test_reduction_that_keeps_its_order(self):
        def get_recurrence_remarks(sizes):
            text = read_program("keepdim_sum", sizes)
            return get_remarks(text.replace("arith.addf %value, %sum", "arith.divf %value, %sum"))

        reason = "result 0 is not updated by one associative op"
        for row_count, scope in [(1, ":"), (8, " for each result:")]:
            ((line, message),) = get_recurrence_remarks({8192: row_count})
            self.assertEqual(line, 3)
            self.assertIn(f"this op runs on one thread{scope} {reason}", message)
        self.assertEqual(get_recurrence_remarks({8192: 8, 4096: 100}), [])

    def test_overlapping_operands(self):
        ((line, message),) = get_remarks("""func.func @main(%x: memref<64x64xf32>) {
          linalg.transpose ins(%x : memref<64x64xf32>) outs(%x : memref<64x64xf32>)
              permutation = [1, 0]
          return
        }""")
        self.assertEqual(line, 2)
        self.assertEqual(message, "this op runs on one thread: operands 0 and 1 may overlap")

    def test_loop_of_stores(self):
        ((line, message),) = get_remarks("""func.func @main(%x: memref<?xindex>, %n: index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          scf.for %i = %c0 to %n step %c1 {
            memref.store %i, %x[%i] : memref<?xindex>
          }
          return
        }""")
        self.assertEqual(line, 4)
        self.assertIn("this op runs on one thread: 'scf.for' loops keep their order", message)

    def test_convolution(self):
        ((line, message),) = get_remarks("""!image = tensor<8x32x32x64xf16>
        !padded = tensor<8x34x34x64xf16> !filter = tensor<3x3x64x64xf16>
        func.func @main(%x: !padded, %w: !filter, %y: !image) -> !image {
          %result = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !padded, !filter)
              outs(%y : !image) -> !image
          return %result : !image
        }""")
        self.assertEqual(line, 4)
        self.assertRegex(message, "uses scalar arithmetic.* indexed by distinct loops")

    def test_contraction_without_tensor_cores(self):
        text = read_program("batched_linear")
        ((_, message),) = get_remarks(text, "--arch", "sm_75")
        self.assertIn("not tensor cores: --arch sm_75", message)
        mixed = read_program("shared_extension").replace("%key_weight: !h", "%key_weight: !f")
        ((line, message),) = get_remarks(mixed.replace("%key_weight : !h", "%key_weight : !f"))
        self.assertEqual(line, 12)
        self.assertIn("not tensor cores: it multiplies 'f16' by 'f32'", message)


if __name__ == "__main__":
    unittest.main()
