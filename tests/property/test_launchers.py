"""What a launcher computes and checks on the host, its constants, and opsmith-cuda's report."""

import itertools
import json
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from running import RUN, RunError, run, type_of

CUDA = RUN.with_name("opsmith-cuda")
EMULATOR = "--backend=cuda-emulator"
SAFETENSORS_TYPES = {"BOOL": "?", "I8": "i1", "I16": "i2", "I32": "i4", "I64": "i8"}
SAFETENSORS_TYPES |= {"F16": "f2", "F32": "f4", "F64": "f8"}


def read_safetensors(path):
    data = path.read_bytes()
    header_end = 8 + int.from_bytes(data[:8], "little")
    tensors, offset = {}, 0
    for name, entry in json.loads(data[8:header_end]).items():
        start, end = entry["data_offsets"]
        dtype = np.dtype(SAFETENSORS_TYPES[entry["dtype"]])
        assert start == offset and (header_end + start) % dtype.itemsize == 0
        elements = np.frombuffer(data[header_end + start : header_end + end], dtype)
        tensors[name], offset = elements.reshape(entry["shape"]), end
    assert header_end + offset == len(data)
    return tensors


def print_constant_module(arrays):
    """Returns a function whose results are `arrays`. Every second one is a resource."""
    lines, resources = [], []
    for index, array in enumerate(arrays):
        digits = array.tobytes().hex()
        if index % 2 == 0 or array.dtype == bool:
            resources.append(f'weight{index}: "0x08000000{digits}"')
            value = f"dense_resource<weight{index}>"
        else:
            value = f'dense<"0x{digits}">'
        lines.append(f"%c{index} = arith.constant {value} : {type_of(array)}\n")
    types = ", ".join(map(type_of, arrays))
    values = ", ".join(f"%c{index}" for index in range(len(arrays)))
    return (
        f"func.func @main() -> ({types}) {{\n{''.join(lines)}return {values} : {types}\n}}\n"
        f"{{-# dialect_resources: {{ builtin: {{ {', '.join(resources)} }} }} #-}}\n"
    )


def make_arrays(largest_size):
    rng = np.random.default_rng(0)
    arrays = [rng.integers(0, 99, (3, 5)).astype(dtype) for dtype in SAFETENSORS_TYPES.values()]
    return [*arrays, rng.random(largest_size, "f4")]


class DirectoryTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compile(self, text, *flags, source="model.mlir", expected_status=0):
        (self.directory / source).write_text(text)
        command = [CUDA, source, *flags]
        result = subprocess.run(command, cwd=self.directory, text=True, capture_output=True)
        self.assertEqual(result.returncode, expected_status, result.stderr)
        return result

    def get_report(self, text):
        report = self.compile(text, "-o", "/dev/null", "--report", "-").stdout
        return json.loads(report)["functions"][0]

    def list_files(self):
        return sorted(path.name for path in self.directory.iterdir())


class ConstantTest(DirectoryTest):
    def test_embedded_and_loaded_constants_of_every_type(self):
        for size in [7, 140_001]:
            arrays = make_arrays(size)
            outputs = run(print_constant_module(arrays), [], EMULATOR)
            for index, array in enumerate(arrays):
                np.testing.assert_array_equal(outputs[f"result{index}"], array, strict=True)

    def test_unsigned_bfloat_and_index_constants(self):
        text = """
          func.func @main() -> (tensor<3xui8>, tensor<2xui32>, tensor<2xbf16>, tensor<2xindex>) {
            %a = arith.constant dense<[1, 200, 3]> : tensor<3xui8>
            %b = arith.constant dense<4000000000> : tensor<2xui32>
            %c = arith.constant dense<[1.5, -3.0]> : tensor<2xbf16>
            %d = arith.constant dense<[1, -2]> : tensor<2xindex>
            return %a, %b, %c, %d : tensor<3xui8>, tensor<2xui32>, tensor<2xbf16>, tensor<2xindex>
          }"""
        outputs = run(text, [], EMULATOR)
        self.assertEqual(
            [list(outputs[f"result{index}"]) for index in range(4)],
            [[1, 200, 3], [4000000000] * 2, [1.5, -3], [1, -2]],
        )

    def test_large_constants_go_beside_the_source(self):
        self.compile(print_constant_module(make_arrays(7)), "-o", "small.cu")
        arrays = make_arrays(140_001)
        self.compile(print_constant_module(arrays), "-o", "large.cu")
        self.assertEqual(
            self.list_files(), ["large.cu", "large.safetensors", "model.mlir", "small.cu"]
        )
        tensors = read_safetensors(self.directory / "large.safetensors")
        self.assertCountEqual(
            [t.tobytes() for t in tensors.values()], [a.tobytes() for a in arrays]
        )
        np.testing.assert_array_equal(tensors["weight8"], arrays[8], strict=True)
        self.assertLess((self.directory / "large.cu").stat().st_size, 100_000)

    def test_many_small_constants_count_together(self):
        arrays = list(np.random.default_rng(0).random((70, 1000)))
        self.compile(print_constant_module(arrays), "-o", "k.cu")
        self.assertEqual(len(read_safetensors(self.directory / "k.safetensors")), 70)

    def test_weights_flag(self):
        text = print_constant_module(make_arrays(140_001))
        result = self.compile(text, expected_status=1)
        self.assertIn("give -o K.cu or --weights", result.stderr)
        self.assertEqual((result.stdout, self.list_files()), ("", ["model.mlir"]))
        for module, count in [
            (print_constant_module(make_arrays(7)), 9),
            ("func.func @f() { return }", 0),
        ]:
            source = self.compile(module, "--weights", "w").stdout
            self.assertEqual(len(read_safetensors(self.directory / "w")), count)
            self.assertEqual("load_weights_" in source, count > 0)

    def test_weights_replace_no_other_file(self):
        text = print_constant_module(make_arrays(140_001))
        self.compile(text, "-o", "k.cu", source="k.safetensors", expected_status=1)
        self.compile(text, "-o", "w.safetensors", source="k.safetensors", expected_status=1)
        self.assertEqual(self.list_files(), ["k.safetensors"])
        self.assertEqual((self.directory / "k.safetensors").read_text(), text)

    def test_invalid_resources(self):
        text = print_constant_module([np.arange(4, dtype="i4")])
        for old, new, message in [
            ("weight0:", "other:", 'no data for the resource "weight0"'),
            ('03000000"', '"', "has 12 bytes, but 'tensor<4xi32>' needs 16"),
        ]:
            errors = self.compile(text.replace(old, new), expected_status=1).stderr
            self.assertRegex(errors, f"^model.mlir:2:\\d+: error: .*{message}")

    def test_sparse_constant(self):
        text = """
          func.func @main(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
            %c = arith.constant sparse<[[0, 1], [1, 2]], [7, 9]> : tensor<2x3xi32>
            %sum = arith.addi %x, %c : tensor<2x3xi32>
            return %sum : tensor<2x3xi32>
          }"""
        result = run(text, [np.ones((2, 3), np.int32)], EMULATOR)["result0"]
        self.assertEqual(result.tolist(), [[1, 8, 1], [1, 1, 10]])

    def test_globals(self):
        text = """
          memref.global "private" @count : memref<2xi32> = dense<5>
          memref.global "private" constant @step : memref<2xi32> = sparse<[[1]], [7]>
          func.func @main(%out: memref<2xi32>) {
            %count = memref.get_global @count : memref<2xi32>
            scf.forall (%i) in (2) {
              %step = memref.get_global @step : memref<2xi32>
              %x = memref.load %count[%i] : memref<2xi32>
              %y = memref.load %step[%i] : memref<2xi32>
              %sum = arith.addi %x, %y : i32
              memref.store %sum, %count[%i] : memref<2xi32>
            }
            memref.copy %count, %out : memref<2xi32> to memref<2xi32>
            return
          }"""
        self.assertEqual(list(run(text, [], EMULATOR)["arg0"]), [5, 12])


class SparseConstantTest(unittest.TestCase):
    def test_sparse_tensor_constants(self):
        text = """
          func.func @main() -> (tensor<2x2xi8>, tensor<0xf32>) {
            %c = arith.constant sparse<[[0, 1], [1, 1], [0, 1]], [5, 7, 6]> : tensor<2x2xi8>
            %empty = arith.constant sparse<> : tensor<0xf32>
            return %c, %empty : tensor<2x2xi8>, tensor<0xf32>
          }"""
        self.assertEqual(run(text, [], EMULATOR)["result0"].tolist(), [[0, 5], [0, 7]])


class SizeTest(DirectoryTest):
    def test_result_size_needs_no_run_on_the_interpreter(self):
        text = """
          func.func @main(%a: tensor<?x2xi32>, %extra: index) -> tensor<?x2xi32> {
            %zero = arith.constant 0 : i32
            %padded = tensor.pad %a low[%extra, 0] high[1, 0] {
            ^bb0(%i: index, %j: index):
              tensor.yield %zero : i32
            } : tensor<?x2xi32> to tensor<?x2xi32>
            // The interpreter stops at this division, which compiling removes.
            %unused = arith.divsi %zero, %zero : i32
            return %padded : tensor<?x2xi32>
          }"""
        inputs = [np.ones((3, 2), "i4"), np.array(2)]
        self.assertRaisesRegex(RunError, "divides by zero", run, text, inputs)
        result = run(text, inputs, EMULATOR)["result0"]
        np.testing.assert_array_equal(result, np.pad(inputs[0], [(2, 1), (0, 0)]))

    def test_sizes_of_reshaped_and_called_results(self):
        text = """
          func.func @double(%a: tensor<?xi32>) -> tensor<?xi32> {
            %sum = arith.addi %a, %a : tensor<?xi32>
            return %sum : tensor<?xi32>
          }
          func.func @main(%a: tensor<?xi32>, %rows: index) -> tensor<?x2xi32> {
            %sum = call @double(%a) : (tensor<?xi32>) -> tensor<?xi32>
            %matrix = tensor.expand_shape %sum [[0, 1]] output_shape [%rows, 2]
                : tensor<?xi32> into tensor<?x2xi32>
            return %matrix : tensor<?x2xi32>
          }"""
        result = run(text, [np.arange(6, dtype="i4"), np.array(3)], EMULATOR)["result0"]
        self.assertEqual(result.tolist(), [[0, 2], [4, 6], [8, 10]])
        sizes = re.findall(r"setOutput\(result0Shape, \d, (.*)\)", self.compile(text).stdout)
        self.assertEqual(sizes, ["arg0Size0", "arg1", "2"])

    def test_result_size_that_depends_on_data(self):
        text = """
          func.func @main(%a: tensor<8xi32>, %count: tensor<index>) -> tensor<?xi32> {
            %n = tensor.extract %count[] : tensor<index>
            %head = tensor.extract_slice %a[0] [%n] [1] : tensor<8xi32> to tensor<?xi32>
            return %head : tensor<?xi32>
          }"""
        result = run(text, [np.arange(8, dtype="i4"), np.array(3)], EMULATOR)["result0"]
        self.assertEqual(list(result), [0, 1, 2])
        self.assertIn("setOutput(result0Shape, 0, -1)", self.compile(text).stdout)

    def test_temporaries_share_memory_only_when_their_lifetimes_allow(self):
        for seed in range(3):
            rng, lines, live = random.Random(seed), [], []
            for index in range(16):
                size, element = rng.choice(["5", "70", "300", "?"]), rng.choice(["i8", "i64"])
                type_name = f"memref<{size}x{element}>"
                lines.append(f"""
                  %t{index} = memref.alloc({"%n" * (size == "?")}) : {type_name}
                  %x{index} = arith.constant {index} : {element}
                  linalg.fill ins(%x{index} : {element}) outs(%t{index} : {type_name})""")
                live.append((index, element, type_name))
                while live and (index == 15 or rng.random() < 0.4):
                    last, element, type_name = live.pop(rng.randrange(len(live)))
                    lines.append(f"""
                      %sum{last} = memref.subview %sums_{element}[{last}] [1] [1]
                          : memref<16x{element}> to memref<{element}, strided<[], offset: {last}>>
                      linalg.reduce {{ arith.maxui }} ins(%t{last} : {type_name})
                          outs(%sum{last} : memref<{element}, strided<[], offset: {last}>>)
                          dimensions = [0]
                      memref.dealloc %t{last} : {type_name}""")
            text = f"""func.func @main(%n: index, %sums_i8: memref<16xi8>,
                %sums_i64: memref<16xi64>) {{
                {"".join(lines)}
                return
              }}"""
            outputs = run(text, [np.array(100), np.zeros(16, "i1"), np.zeros(16, "i8")], EMULATOR)
            self.assertEqual(list(outputs["arg1"] + outputs["arg2"]), list(range(16)))

    def test_report(self):
        matrix = "tensor<256x256xf16>"
        products = "".join(
            f"%x{i + 1} = linalg.matmul ins(%x{i}, %x{i} : {matrix}, {matrix})"
            f" outs(%zeros : {matrix}) -> {matrix}\n"
            for i in range(5)
        )
        text = f"""func.func @main(%x0: {matrix}) -> {matrix} {{
            %zeros = arith.constant dense<0.0> : {matrix}
            {products} return %x5 : {matrix}
          }}"""
        report, source = self.get_report(text), self.compile(text).stdout
        # Of the four temporaries, only two are live at once.
        self.assertEqual((report["name"], report["workspace_bytes"]), ("main", 2 * 256 * 256 * 2))
        self.assertEqual([k["matrix_instruction"] for k in report["kernels"]], ["mma.sync"] * 5)
        for kernel in report["kernels"]:
            launch = (
                f"{kernel['name']}, {{{kernel['blocks']}, 1, 1}}, {{{kernel['threads']}, 1, 1}}"
            )
            self.assertIn(launch, source)
            self.assertGreater(kernel["shared_bytes"], 0)

    def test_report_of_dynamic_sizes(self):
        report = self.get_report("""
          func.func @main(%a: memref<?xf32>, %n: index) {
            %t = memref.alloc(%n) : memref<?xf32>
            memref.copy %a, %t : memref<?xf32> to memref<?xf32>
            memref.copy %t, %a : memref<?xf32> to memref<?xf32>
            return
          }""")
        self.assertIsNone(report["workspace_bytes"])
        self.assertEqual(
            [(k["blocks"], k["matrix_instruction"]) for k in report["kernels"]], [(None, None)] * 2
        )


class HostCheckTest(unittest.TestCase):
    def test_operand_sizes_inside_control_flow(self):
        text = """
          func.func @main(%in: memref<?xi32>, %out: memref<?xi32>, %count: index) {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            scf.for %i = %c0 to %count step %c1 {
              linalg.add ins(%in, %out : memref<?xi32>, memref<?xi32>) outs(%out : memref<?xi32>)
            }
            return
          }"""
        short, full = np.ones(3, "i4"), np.ones(4, "i4")
        self.assertEqual(list(run(text, [full, full, np.array(2)], EMULATOR)["arg1"]), [3] * 4)
        self.assertEqual(list(run(text, [short, full, np.array(0)], EMULATOR)["arg1"]), [1] * 4)
        with self.assertRaisesRegex(RunError, "invalid argument"):
            run(text, [short, full, np.array(2)], EMULATOR)

    def test_operand_sizes_for_any_indexing_map(self):
        """The launcher accepts exactly the sizes that hold every index."""
        indices = {
            "i + k": lambda i, k: i + k,
            "2 * i - k + 2": lambda i, k: 2 * i - k + 2,
            "(i + k) floordiv 2": lambda i, k: (i + k) // 2,
            "(2 * i) mod 8 + k": lambda i, k: 2 * i % 8 + k,
            "3 - i": lambda i, k: 3 - i,
        }
        for (expression, evaluate), row_count in zip(indices.items(), [4, 3, 6, 2, 5], strict=True):
            text = f"""
              func.func @main(%in: memref<?xf32>, %w: memref<3xf32>, %out: memref<?xf32>) {{
                linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps = [
                    affine_map<(i, k) -> ({expression})>, affine_map<(i, k) -> (k)>,
                    affine_map<(i, k) -> (i)>]}}
                    ins(%in, %w : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>) {{
                ^bb0(%x: f32, %y: f32, %s: f32):
                  %t = arith.addf %s, %x : f32
                  linalg.yield %t : f32
                }}
                return
              }}"""
            values = [evaluate(i, k) for i, k in itertools.product(range(row_count), range(3))]
            cases = [
                (max(values), row_count, False),
                (max(values) + 1, row_count, min(values) >= 0),
            ]
            for size, count, is_valid in cases + [(0, 0, True)] * (expression == "i + k"):
                inputs = [np.ones(size, "f4"), np.ones(3, "f4"), np.zeros(count, "f4")]
                with self.subTest(expression, size=size):
                    if is_valid:
                        self.assertEqual(list(run(text, inputs, EMULATOR)["arg2"]), [3] * count)
                    else:
                        self.assertRaisesRegex(
                            RunError, "invalid argument", run, text, inputs, EMULATOR
                        )

    def test_division_never_raises_a_signal(self):
        def divide(op, lhs, rhs):
            text = f"""func.func @main(%a: i32, %b: i32) -> i32 {{
                %r = arith.{op} %a, %b : i32
                return %r : i32
              }}"""
            return run(text, [np.array(lhs, "i4"), np.array(rhs, "i4")], EMULATOR)["result0"]

        self.assertEqual(divide("remsi", -(2**31), -1), 0)
        for operands in [("remui", 1, 0), ("floordivsi", -(2**31), -1)]:
            self.assertRaisesRegex(RunError, "invalid argument", divide, *operands)

    def test_conversions_round_once(self):
        text = """func.func @main(%a: i64, %x: bf16, %y: bf16, %z: bf16) -> (bf16, bf16) {
            %converted = arith.sitofp %a : i64 to bf16
            %fused = math.fma %x, %y, %z : bf16
            return %converted, %fused : bf16, bf16
          }"""
        # Each exact result is just above a tie, by less than a double can hold.
        inputs = [np.array(2**62 + 2**54 + 1), *(np.array(x, "f4") for x in [7, 39, 2.0**-100])]
        outputs = run(text, inputs, EMULATOR)
        self.assertEqual((outputs["result0"], outputs["result1"]), (2**62 + 2**55, 274))
