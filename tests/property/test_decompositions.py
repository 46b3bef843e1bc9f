"""Ops that run by their decompositions, against NumPy: shipped ones, and those of Composite.td.

Each program is interpreted, bufferized, and run on the emulator.
"""

import math
import random
import subprocess
import unittest

import numpy as np
from running import ELEMENTS, RUN, RunError, run, type_of

EMULATOR = "--backend=cuda-emulator"


class Program:
    """A function under construction, with its inputs and its expected results."""

    def __init__(self):
        self.lines, self.parameters, self.inputs, self.results = [], [], [], []

    def add_input(self, array, type_text=None):
        self.parameters.append(f"%a{len(self.inputs)}: {type_text or type_of(array)}")
        self.inputs.append(array)
        return f"%a{len(self.inputs) - 1}"

    def add_op(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def expect(self, value, array, type_text=None):
        self.results.append((value, type_text or type_of(array), array))

    def expect_op(self, text, array, type_text=None):
        self.expect(self.add_op(text), array, type_text)

    def __str__(self):
        values, types, _ = zip(*self.results, strict=True)
        header = f"func.func @main({', '.join(self.parameters)}) -> ({', '.join(types)}) {{"
        return "\n".join(
            [header, *self.lines, f"return {', '.join(values)} : {', '.join(types)}\n}}"]
        )


def hide_sizes(rng, array, kind="tensor"):
    """The array's type, with some sizes dynamic."""
    sizes = "".join(f"{size}x" if rng.random() < 0.6 else "?x" for size in array.shape)
    return f"{kind}<{sizes}{ELEMENTS[array.dtype.name]}>"


def make_array(rng, shape, dtype=np.float32):
    return (
        np.array([rng.uniform(-9, 9) for _ in range(math.prod(shape))]).astype(dtype).reshape(shape)
    )


def compute_softmax(x, axis):
    wide = x.astype(np.float64)
    exponentials = np.exp(wide - wide.max(axis, keepdims=True))
    return (exponentials / exponentials.sum(axis, keepdims=True)).astype(x.dtype)


class DecompositionTest(unittest.TestCase):
    def check(self, program, tools="opsmith", prelude="", max_ulps=0, arguments=()):
        """`arguments` are the expected final values of memref arguments, by index."""
        text = prelude + str(program)
        expected = {f"result{i}": array for i, (_, _, array) in enumerate(program.results)}
        expected |= {f"arg{i}": array for i, array in dict(arguments).items()}
        for flags in [[], [EMULATOR]]:
            outputs = run(text, program.inputs, *flags, tool=RUN.with_name(f"{tools}-run"))
            self.assert_outputs(outputs, expected, max_ulps, text)

        command = [RUN.with_name(f"{tools}-opt"), "--bufferize"]
        bufferized = subprocess.check_output(command, input=text, text=True)
        self.assertNotIn("tensor<", bufferized)
        # Tensor results have become trailing arguments.
        inputs, expected = list(program.inputs), {f"arg{i}": a for i, a in dict(arguments).items()}
        scalars = [array for _, type_text, array in program.results if "tensor" not in type_text]
        expected |= {f"result{i}": array for i, array in enumerate(scalars)}
        for _, type_text, array in program.results:
            if "tensor" in type_text:
                expected[f"arg{len(inputs)}"] = array
                inputs.append(np.zeros_like(array))
        outputs = run(bufferized, inputs, tool=RUN.with_name(f"{tools}-run"))
        self.assert_outputs(outputs, expected, max_ulps, bufferized)

    def assert_outputs(self, outputs, expected, max_ulps, text):
        for name, array in expected.items():
            self.assertEqual(outputs[name].shape, array.shape, f"{name} of\n{text}")
            if array.dtype.kind == "f":
                info = np.finfo(array.dtype)
                tolerance = {
                    "rtol": max_ulps * info.eps,
                    "atol": max_ulps * info.smallest_subnormal,
                }
                np.testing.assert_allclose(outputs[name], array, **tolerance, err_msg=name + text)
            else:
                np.testing.assert_array_equal(outputs[name], array, name + text)

    def test_concat(self):
        rng, program = random.Random(1), Program()
        for _ in range(8):
            shape = [rng.choice([0, 1, 2, 3, 3, 5, 5]) for _ in range(rng.randint(1, 3))]
            axis = rng.randrange(len(shape))
            arrays = [
                make_array(rng, [*shape[:axis], rng.randint(0, 4), *shape[axis + 1 :]])
                for _ in range(rng.randint(1, 4))
            ]
            types = [hide_sizes(rng, array) for array in arrays]
            operands = ", ".join(map(program.add_input, arrays, types))
            joined = np.concatenate(arrays, axis)
            result_type = hide_sizes(rng, joined)
            text = f"tensor.concat dim({axis}) {operands} : ({', '.join(types)}) -> {result_type}"
            program.expect_op(text, joined, result_type)
        self.check(program)

    def test_reshape(self):
        rng, program = random.Random(2), Program()
        shapes = [[24], [4, 6], [2, 3, 4], [1, 24], [6, 1, 4]]
        pairs = [rng.sample(shapes, 2) for _ in range(9)] + [([], [1, 1]), ([1], []), ([0, 3], [0])]
        for i, (source_shape, shape) in enumerate(pairs):
            array = make_array(rng, source_shape)
            source_type, result_type = hide_sizes(rng, array), hide_sizes(rng, array.reshape(shape))
            source = program.add_input(array, source_type)
            sizes = np.array(shape, np.int32 if i % 2 else np.int64)
            if i % 3 == 0:
                operand = program.add_op(f"arith.constant dense<{shape}> : {type_of(sizes)}")
            elif i % 3 == 1:
                scalars = [program.add_input(size, ELEMENTS[sizes.dtype.name]) for size in sizes]
                operand = program.add_op(
                    f"tensor.from_elements {', '.join(scalars)} : {type_of(sizes)}"
                )
            else:
                # The sizes of a result cannot depend on device memory.
                operand, result_type = program.add_input(sizes), type_of(array.reshape(shape))
            types = f"({source_type}, {type_of(sizes)}) -> {result_type}"
            program.expect_op(
                f"tensor.reshape {source}({operand}) : {types}", array.reshape(shape), result_type
            )
        self.check(program)

    def test_softmax(self):
        rng, program, arguments = random.Random(3), Program(), {}
        for i, dtype in enumerate([np.float32, np.float16, np.float64] * 2):
            x = make_array(rng, [rng.randint(2, 5) for _ in range(1 + i % 3)], dtype)
            # exp(x) alone would overflow; a masked element adds nothing.
            x += dtype(1000)
            x.flat[0] = -np.inf
            axis = rng.randrange(x.ndim)
            kind = "tensor" if i < 3 else "memref"
            types = [hide_sizes(rng, x, kind) for _ in range(2)]
            source, output = program.add_input(x, types[0]), program.add_input(x, types[1])
            if i == 5:
                source, types[0] = output, types[1]
            text = f"linalg.softmax dimension({axis}) ins({source} : {types[0]})"
            text += f" outs({output} : {types[1]})"
            if kind == "tensor":
                program.expect_op(f"{text} -> {types[1]}", compute_softmax(x, axis), types[1])
            else:
                program.lines.append(text)
                arguments[len(program.inputs) - 1] = compute_softmax(x, axis)
        # A sum in f16 would stop growing at 2048.
        row = np.zeros([1, 4096], np.float16)
        operand = f"{program.add_input(row)} : {type_of(row)}"
        text = f"linalg.softmax dimension(1) ins({operand}) outs({operand}) -> {type_of(row)}"
        program.expect_op(text, compute_softmax(row, 1))
        self.check(program, max_ulps=16, arguments=arguments)

    def test_tensors_from_scalars(self):
        program = Program()
        x, y = (program.add_input(np.float32(value), "f32") for value in (1.5, -2))
        n = program.add_input(np.int64(3), "index")
        table = np.arange(5, dtype=np.int64) ** 2
        lookup = program.add_input(table)
        full = np.full([3, 2], 1.5, np.float32)
        program.expect_op(f"tensor.splat {x}[{n}] : tensor<?x2xf32>", full, "tensor<?x2xf32>")
        program.expect_op(f"tensor.from_elements {y} : tensor<f32>", np.array(-2, np.float32))
        matrix = np.array([[1.5, -2, -2], [1.5, 1.5, -2]], np.float32)
        elements = ", ".join([x, y, y, x, x, y])
        program.expect_op(f"tensor.from_elements {elements} : tensor<2x3xf32>", matrix)
        generate = f"""tensor.generate {n} {{
        ^bb0(%i: index, %j: index):
          %k = arith.addi %i, %j : index
          %square = tensor.extract {lookup}[%k] : tensor<5xi64>
          %row = arith.index_cast %i : index to i64
          %element = arith.subi %square, %row : i64
          tensor.yield %element : i64
        }} : tensor<2x?xi64>"""
        program.expect_op(generate, np.array([table[:3], table[1:4] - 1]), "tensor<2x?xi64>")
        program.expect_op(f"tensor.rank {lookup} : tensor<5xi64>", np.int64(1), "index")
        floats = program.add_input(matrix, "tensor<?x3xf32>")
        bits = program.add_op(f"tensor.bitcast {floats} : tensor<?x3xf32> to tensor<2x?xui32>")
        text = f"tensor.bitcast {bits} : tensor<2x?xui32> to tensor<2x3xi32>"
        program.expect_op(text, matrix.view(np.int32))
        self.check(program)

    def test_buffers_and_tensors(self):
        program, data = Program(), np.arange(6, dtype=np.float32).reshape(2, 3)
        tensor, memref = "tensor<?x3xf32>", "memref<?x3xf32>"
        read_only, written = program.add_input(data, memref), program.add_input(data + 10, memref)
        aligned = program.add_op(f"memref.assume_alignment {read_only}, 4 : {memref}")
        first = program.add_op(f"bufferization.to_tensor {aligned} restrict : {memref} to {tensor}")
        second = program.add_op(
            f"bufferization.to_tensor {written} restrict : {memref} to {tensor}"
        )
        # Neither tensor may see a later write, nor change its buffer.
        total = program.add_op(
            f"linalg.map {{ arith.addf }} ins({first}, {second} : {tensor}, {tensor})"
            f" outs({first} : {tensor})"
        )
        program.lines.append(
            f"bufferization.materialize_in_destination {total} in writable {written}"
            f" : ({tensor}, {memref}) -> ()"
        )
        program.expect_op(
            f"bufferization.alloc_tensor() copy({second}) : {tensor}", data + 10, tensor
        )
        strided = "memref<?x3xf32, strided<[?, ?], offset: ?>>"
        buffer = program.add_op(
            f"bufferization.to_buffer {total} read_only : {tensor} to {strided}"
        )
        program.expect_op(
            f"bufferization.to_tensor {buffer} : {strided} to {tensor}", 2 * data + 10, tensor
        )
        # An update of a constant must leave it as it is for its other users.
        constant = program.add_op("arith.constant dense<[1.0, 2.0]> : tensor<2xf32>")
        index = program.add_op("arith.constant 1 : index")
        element = program.add_op(f"tensor.extract {second}[{index}, {index}] : {tensor}")
        text = f"tensor.insert {element} into {constant}[{index}] : tensor<2xf32>"
        program.expect_op(text, np.array([1, 14], np.float32))
        program.expect(constant, np.array([1, 2], np.float32))
        self.check(program, arguments={0: data, 1: 2 * data + 10})

    def test_sizes_that_disagree_are_errors(self):
        matrix = "tensor<?x?xf32>"
        ops = {
            f"tensor.concat dim(0) %a, %b : ({matrix}, {matrix}) -> {matrix}": "dimension 1 differ",
            f"linalg.softmax dimension(0) ins(%a : {matrix}) outs(%b : {matrix}) -> {matrix}": (
                "dimension 1 differ"
            ),
            f"tensor.reshape %a(%shape) : ({matrix}, tensor<2xi32>) -> {matrix}": "elements differ",
        }
        inputs = [np.zeros([2, 3], np.float32), np.zeros([2, 4], np.float32)]
        for op, message in ops.items():
            text = f"""func.func @main(%a: {matrix}, %b: {matrix}) -> {matrix} {{
              %shape = arith.constant dense<[2, 4]> : tensor<2xi32>
              %r = {op}
              return %r : {matrix}
            }}"""
            with self.subTest(op), self.assertRaisesRegex(RunError, f":3:.*{message}"):
                run(text, inputs)
        with self.assertRaises(RunError):
            run(text, inputs, EMULATOR)

    def test_ops_of_a_dialect_without_cpp(self):
        rng, program = random.Random(4), Program()
        x = make_array(rng, [3, 5])
        silu = (x / (1 + np.exp(-x.astype(np.float64)))).astype(np.float32)
        t = "tensor<?x5xf32>"
        floats = program.add_input(x, t)
        program.expect_op(f"composite.silu {floats} : {t}", silu, t)
        program.expect_op(f"composite.square {floats} : {t}", x * x, t)
        operands = f"ins({floats} : {t}) outs({floats} : {t})"
        program.expect_op(f"composite.activate {operands} -> {t}", silu, t)
        program.expect_op(f"linalg.map {{ composite.silu }} {operands}", silu, t)
        program.expect_op(f"composite.repeat {floats}, 3 : {t} to {t}", np.tile(x, [3, 1]), t)

        a, b = (make_array(rng, [7], np.int16) for _ in range(2))
        operands = f"{program.add_input(a)}, {program.add_input(b)}"
        program.lines.append(f"%low, %high = composite.sort {operands} : {type_of(a)}")
        program.expect("%low", np.minimum(a, b))
        program.expect("%high", np.maximum(a, b))

        scalars = [program.add_input(value, "f32") for value in x[0, :4]]
        vector = program.add_op(f"vector.from_elements {', '.join(scalars)} : vector<2x2xf32>")
        vector = program.add_op(f"composite.silu {vector} : vector<2x2xf32>")
        program.expect_op(
            f"vector.extract {vector}[1, 0] : f32 from vector<2x2xf32>", silu[0, 2], "f32"
        )

        word, long = program.add_input(np.int32(21), "i32"), program.add_input(np.int64(5), "i64")
        program.expect_op(f"composite.double {word} : i32", np.int32(42), "i32")
        program.expect_op(f"composite.call_helper {word} : i32", np.int32(42), "i32")
        program.expect_op(f"composite.polynomial {long} [2, 0, -3]", np.int64(47), "i64")
        program.expect_op(f"composite.polynomial {long} [] + {long}", np.int64(5), "i64")
        count = program.add_input(np.int64(6), "index")
        program.expect_op(f"composite.factorial {count} : index", np.int64(720), "index")
        helper = """func.func private @helper(%x: i32) -> i32 {
          %r = composite.double %x : i32
          return %r : i32
        }\n"""
        self.check(program, "composite", helper, max_ulps=8)
