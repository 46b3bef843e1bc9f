"""Random tensor programs in the forms that front ends emit, before and after normalization.

OPSMITH_NORMALIZATION_CASES sets the number of programs (default 150).
"""

import math
import os
import random
import unittest
from dataclasses import dataclass

import numpy as np
from running import optimize, run, type_of
from test_cuda import emulate, small_numbers

CASE_COUNT = int(os.environ.get("OPSMITH_NORMALIZATION_CASES", "150"))
# Only dimensions of this size are dynamic, so that their types agree wherever they meet.
DYNAMIC_SIZE = 5


@dataclass
class Tensor:
    name: str
    data: np.ndarray


def format_map(loop_count, indices):
    loops = ", ".join(f"d{loop}" for loop in range(loop_count))
    results = ", ".join("0" if index is None else f"d{index}" for index in indices)
    return f"affine_map<({loops}) -> ({results})>"


def get_element_type(data):
    return type_of(data).split("<")[1].split("x")[-1][:-1]


class ProgramBuilder:
    """Builds a function one op at a time, and computes each value with NumPy."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_dynamic = seed % 3 == 0
        self.lines, self.arguments = [], []
        # Its size gives each dynamic size.
        self.add_argument([DYNAMIC_SIZE], np.float32)
        index = self.emit("arith.constant 0 : index")
        self.size = self.emit(f"tensor.dim %a0, {index} : {self.get_type(self.arguments[0].data)}")
        shape = self.random.choices([1, 1, 2, 4, DYNAMIC_SIZE], k=self.random.randint(1, 4))
        self.tensors = [self.add_argument(shape, self.random.choice([np.float16, np.float32]))]

    def is_dynamic_size(self, size):
        return self.is_dynamic and size == DYNAMIC_SIZE

    def get_type(self, data):
        sizes = "".join("?x" if self.is_dynamic_size(size) else f"{size}x" for size in data.shape)
        return f"tensor<{sizes}{get_element_type(data)}>"

    def format_operands(self, tensors):
        types = ", ".join(self.get_type(tensor.data) for tensor in tensors)
        return f"{', '.join(tensor.name for tensor in tensors)} : {types}"

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def add_argument(self, shape, dtype):
        data = np.asarray(small_numbers(len(self.arguments), shape, dtype))
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", data))
        return self.arguments[-1]

    def add_empty(self, data):
        sizes = ", ".join(self.size for size in data.shape if self.is_dynamic_size(size))
        return Tensor(self.emit(f"tensor.empty({sizes}) : {self.get_type(data)}"), data)

    def add_uniform(self, shape, dtype, number):
        data = np.full(shape, number, dtype)
        kind, element = self.get_type(data), get_element_type(data)
        literal = f"{number}.0" if data.dtype.kind == "f" else number
        if "?" not in kind and self.random.random() < 0.5:
            return Tensor(self.emit(f"arith.constant dense<{literal}> : {kind}"), data)
        scalar = self.emit(f"arith.constant {literal} : {element}")
        init = self.format_operands([self.add_empty(data)])
        text = f"linalg.fill ins({scalar} : {element}) outs({init}) -> {kind}"
        return Tensor(self.emit(text), data)

    def add_generic(self, inputs, inits, maps, body, results, reduced=()):
        """The body's arguments are %x0, %x1 and so on. `results` are NumPy's."""
        loop_count = max((i + 1 for indices in maps for i in indices if i is not None), default=0)
        kinds = ['"reduction"' if loop in reduced else '"parallel"' for loop in range(loop_count)]
        arguments = [f"%x{i}: {get_element_type(t.data)}" for i, t in enumerate(inputs + inits)]
        name = f"%v{len(self.lines)}"
        self.lines.append(f"""{name}:{len(inits)} = linalg.generic {{
            indexing_maps = [{", ".join(format_map(loop_count, indices) for indices in maps)}],
            iterator_types = [{", ".join(kinds)}]}}
            ins({self.format_operands(inputs)}) outs({self.format_operands(inits)}) {{
          ^bb0({", ".join(arguments)}):
            {body}
          }} -> ({", ".join(self.get_type(init.data) for init in inits)})""")
        return [Tensor(f"{name}#{i}", np.asarray(data)) for i, data in enumerate(results)]

    def add_elementwise(self, inputs, maps, body, result):
        result = np.asarray(result)
        body += f"\nlinalg.yield %y : {get_element_type(result)}"
        maps = [*maps, range(result.ndim)]
        return self.add_generic(inputs, [self.add_empty(result)], maps, body, [result])[0]

    def choose_indices(self, shape):
        """The identity, in which a dimension of size 1 may have the constant 0."""
        return [
            None if size == 1 and self.random.random() < 0.5 else dim
            for dim, size in enumerate(shape)
        ]

    def convert(self, source):
        is_half = source.data.dtype == np.float16
        result = source.data.astype(np.float32 if is_half else np.float16)
        op, types = ("extf", "f16 to f32") if is_half else ("truncf", "f32 to f16")
        if self.random.random() < 0.3:
            text = f"arith.{op} {self.format_operands([source])} to {self.get_type(result)}"
            return Tensor(self.emit(text), result)
        indices = self.choose_indices(result.shape)
        return self.add_elementwise([source], [indices], f"%y = arith.{op} %x0 : {types}", result)

    def add_operand(self, source):
        """Adds an earlier value, a splat or an argument, which may be broadcast."""
        shape, dtype = source.data.shape, source.data.dtype
        candidates = [
            tensor
            for tensor in self.tensors
            if (tensor.data.dtype, tensor.data.ndim) == (dtype, len(shape))
            and all(size in (1, full) for size, full in zip(tensor.data.shape, shape, strict=True))
        ]
        smaller = [self.random.choice([1, size]) for size in shape]
        choice = self.random.randrange(3)
        if choice == 0:
            other = self.random.choice(candidates)
        else:
            other = self.add_uniform(smaller, dtype, 2) if choice == 1 else None
            other = other or self.add_argument(smaller, dtype)
        indices = [None if size == 1 else dim for dim, size in enumerate(other.data.shape)]
        maps = [self.choose_indices(shape), indices]
        body = f"%y = arith.addf %x0, %x1 : {get_element_type(source.data)}"
        return self.add_elementwise([source, other], maps, body, source.data + other.data)

    def add_index(self, source):
        if source.data.ndim == 0:
            return source
        dim, element = self.random.randrange(source.data.ndim), get_element_type(source.data)
        body = f"""%i = linalg.index {dim} : index
            %j = arith.index_cast %i : index to i32
            %f = arith.sitofp %j : i32 to {element}
            %y = arith.subf %x0, %f : {element}"""
        result = source.data - np.indices(source.data.shape)[dim].astype(source.data.dtype)
        return self.add_elementwise([source], [range(result.ndim)], body, result)

    def move_data(self, source):
        """Transposes, and perhaps broadcasts."""
        rank = source.data.ndim + (source.data.ndim < 4 and self.random.random() < 0.4)
        order = self.random.sample(range(rank), rank)
        data = source.data if rank == source.data.ndim else np.stack([source.data] * 2, axis=-1)
        result = data.transpose(np.argsort(order))
        body = f"linalg.yield %x0 : {get_element_type(result)}"
        maps = [order[: source.data.ndim], range(rank)]
        return self.add_generic([source], [self.add_empty(result)], maps, body, [result])[0]

    def reshape(self, source):
        shape = list(source.data.shape)
        dim = self.random.randrange(max(len(shape), 1))
        can_merge = dim + 1 < len(shape) and (
            1 in shape[dim : dim + 2] or not any(map(self.is_dynamic_size, shape[dim : dim + 2]))
        )
        is_collapse = can_merge and self.random.random() < 0.6
        if is_collapse:
            shape[dim : dim + 2] = [math.prod(shape[dim : dim + 2])]
        elif shape:
            factor = self.random.choice([1, shape[dim], math.gcd(shape[dim], 2)])
            shape[dim : dim + 1] = [factor, shape[dim] // factor]
        result = source.data.reshape(shape or [1])
        rank = min(result.ndim, source.data.ndim)
        groups = [[i, i + 1] if i == dim else [i + (i > dim)] for i in range(rank)]
        types = f"{self.get_type(source.data)} into {self.get_type(result)}"
        if is_collapse:
            text = f"tensor.collapse_shape {source.name} {groups} : {types}"
            return Tensor(self.emit(text), result)
        sizes = ", ".join(self.size if self.is_dynamic_size(n) else str(n) for n in result.shape)
        text = f"tensor.expand_shape {source.name} {groups} output_shape [{sizes}] : {types}"
        return Tensor(self.emit(text), result)

    def pad(self, source):
        if source.data.ndim == 0 or source.data.shape[0] not in (1, 2):
            return source
        number = self.random.choice([0.0, 0.1])
        high = [2] + [0] * (source.data.ndim - 1)
        result = np.pad(source.data, [(0, amount) for amount in high], constant_values=number)
        element = get_element_type(result)
        padding = self.emit(f"arith.constant {number} : {element}")
        indices = ", ".join(f"%i{dim}: index" for dim in range(result.ndim))
        text = f"""tensor.pad {source.name} low{[0] * result.ndim} high{high} {{
          ^bb0({indices}): tensor.yield {padding} : {element}
        }} : {self.get_type(source.data)} to {self.get_type(result)}"""
        return Tensor(self.emit(text), result)

    def reduce(self, source):
        """A maximum, beside a count that is used only sometimes."""
        rank, element = source.data.ndim, get_element_type(source.data)
        if rank == 0:
            return source
        dim, keepdim = self.random.randrange(rank), self.random.random() < 0.7
        maximum = np.asarray(source.data.max(dim, keepdims=keepdim, initial=-9))
        count = np.full_like(maximum, source.data.shape[dim])
        indices = [None if i == dim else i for i in range(rank) if keepdim or i != dim]
        inits = [self.add_uniform(maximum.shape, maximum.dtype, start) for start in (-9, 0)]
        body = f"""%one = arith.constant 1.0 : {element}
            %maximum = arith.maximumf %x0, %x1 : {element}
            %count = arith.addf %x2, %one : {element}
            linalg.yield %maximum, %count : {element}, {element}"""
        maps = [range(rank), indices, indices]
        results = self.add_generic([source], inits, maps, body, [maximum, count], [dim])
        self.tensors.append(results[1])
        return results[0]

    def multiply(self, source):
        if source.data.ndim not in (2, 3):
            return source
        *batch, _, depth = source.data.shape
        weights = self.add_argument([*batch, depth, self.random.choice([1, 4, 16])], np.float16)
        weights = self.convert(weights) if source.data.dtype == np.float32 else weights
        result = source.data.astype(np.float32) @ weights.data.astype(np.float32)
        init = self.format_operands([self.add_uniform(result.shape, np.float32, 0)])
        op = "linalg.batch_matmul" if batch else "linalg.matmul"
        text = f"{op} ins({self.format_operands([source, weights])}) outs({init})"
        return Tensor(self.emit(f"{text} -> {self.get_type(result)}"), result)

    def build(self):
        """Returns the program, its inputs and its expected results."""
        steps = [self.convert, self.add_operand, self.reshape, self.multiply] * 2
        steps += [self.add_index, self.move_data, self.pad, self.reduce]
        for step in self.random.choices(steps, k=self.random.randint(3, 12)):
            is_branch = self.random.random() < 0.2
            source = self.random.choice(self.tensors) if is_branch else self.tensors[-1]
            self.tensors.append(step(source))
        results = [self.tensors[-1], self.random.choice(self.tensors)][: self.random.randint(1, 2)]
        arguments = ", ".join(self.format_operands([argument]) for argument in self.arguments)
        types = ", ".join(self.get_type(result.data) for result in results)
        body = "\n".join(self.lines)
        text = f"""func.func @main({arguments}) -> ({types}) {{
            {body}
            return {self.format_operands(results)}
        }}"""
        return text, [argument.data for argument in self.arguments], [r.data for r in results]


class NormalizationTest(unittest.TestCase):
    def assert_results(self, outputs, expected, text):
        for index, data in enumerate(expected):
            # Sums of padding that is not a whole number are rounded in any order.
            scale = max(np.abs(data).max(), 1)
            np.testing.assert_allclose(
                outputs[f"result{index}"], data, rtol=0, atol=2e-3 * scale, err_msg=text
            )

    def test_results_keep_their_bits(self):
        for seed in range(CASE_COUNT):
            with self.subTest(seed=seed):
                text, inputs, expected = ProgramBuilder(seed).build()
                original = run(text, inputs)
                self.assert_results(original, expected, text)
                normalized = optimize(text, "--normalize-tensor-ops")
                for name, data in run(normalized, inputs).items():
                    np.testing.assert_array_equal(data, original[name], text, strict=True)

    def test_kernels_match_numpy(self):
        for seed in range(CASE_COUNT // 25):
            with self.subTest(seed=seed):
                text, inputs, expected = ProgramBuilder(seed).build()
                self.assert_results(emulate(text, inputs)[0], expected, text)


if __name__ == "__main__":
    unittest.main()
