"""Automatic kernels for chains of elementwise ops, pads, packs and reductions.

OPSMITH_FULL=1 runs many more random chains.
"""

import math
import os
import random
import unittest

import numpy as np
from running import ELEMENTS
from test_cuda import compile_cuda, emulate, small_numbers

FULL = os.environ.get("OPSMITH_FULL") == "1"


class Chain:
    """A function that grows one op at a time, beside what NumPy says it gives."""

    def __init__(self, shape, dtype, dynamic=False):
        self.element, self.dynamic = ELEMENTS[np.dtype(dtype).name], dynamic
        self.suffix = self.element[0]
        self.inputs, self.lines = [], []
        self.name, self.data = self.argument(shape, dtype)

    def type(self, shape=None, tiles=0):
        """The last `tiles` sizes are always static."""
        shape = self.data.shape if shape is None else shape
        sizes = ["?" if self.dynamic and i < len(shape) - tiles else n for i, n in enumerate(shape)]
        return f"tensor<{''.join(f'{n}x' for n in sizes)}{self.element}>"

    def argument(self, shape, dtype):
        self.inputs.append(small_numbers(len(self.inputs), shape, dtype))
        return f"%a{len(self.inputs) - 1}", self.inputs[-1]

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, number):
        return self.add(f"arith.constant {number}{'.0' * (self.suffix == 'f')} : {self.element}")

    def empty(self, dims):
        """With the sizes of these dimensions."""
        sizes = []
        for dim in dims if self.dynamic else ():
            index = self.add(f"arith.constant {dim} : index")
            sizes.append(self.add(f"tensor.dim {self.name}, {index} : {self.type()}"))
        kind = self.type([self.data.shape[dim] for dim in dims])
        return f"{self.add(f'tensor.empty({chr(44).join(sizes)}) : {kind}')} : {kind}"

    def then(self, text, data):
        self.name, self.data = self.add(text), np.asarray(data)
        return self

    def operand(self):
        return f"{self.name} : {self.type()}"

    def transpose(self, *order):
        text = f"linalg.transpose ins({self.operand()}) outs({self.empty(order)})"
        return self.then(f"{text} permutation = {list(order)}", self.data.transpose(order))

    def plus(self, *dims):
        """Adds an argument that has only `dims`."""
        every = range(self.data.ndim)
        name, other = self.argument([self.data.shape[d] for d in dims], self.data.dtype)
        missing = [d for d in every if d not in dims]
        if missing:
            text = f"linalg.broadcast ins({name} : {self.type(other.shape)})"
            name = self.add(f"{text} outs({self.empty(every)}) dimensions = {missing}")
        text = f"arith.add{self.suffix} {self.name}, {name} : {self.type()}"
        return self.then(text, self.data + np.expand_dims(other, missing))

    def update(self):
        """Subtracts the position along the last dimension, in place."""
        loops = ", ".join(f"d{i}" for i in range(self.data.ndim))
        kinds = ", ".join(['"parallel"'] * self.data.ndim)
        cast = f"arith.sitofp %j : i8 to {self.element}" if self.suffix == "f" else None
        cast = cast or f"arith.index_cast %low : index to {self.element}"
        text = f"""linalg.generic {{indexing_maps = [affine_map<({loops}) -> ({loops})>],
            iterator_types = [{kinds}]}} outs({self.operand()}) {{
          ^bb0(%x: {self.element}):
            %i = linalg.index {self.data.ndim - 1} : index
            %low = affine.apply affine_map<(i) -> (i mod 3)>(%i)
            %j = arith.index_cast %low : index to i8
            %y = {cast}
            %z = arith.sub{self.suffix} %x, %y : {self.element}
            linalg.yield %z : {self.element}
          }} -> {self.type()}"""
        return self.then(
            text, self.data - (np.arange(self.data.shape[-1]) % 3).astype(self.data.dtype)
        )

    def pad(self, low, high):
        data = np.pad(self.data, list(zip(low, high, strict=True)), constant_values=2)
        indices = ", ".join(f"%i{i}: index" for i in range(data.ndim))
        region = f"{{ ^bb0({indices}): tensor.yield {self.constant(2)} : {self.element} }}"
        text = f"tensor.pad {self.name} low{low} high{high} {region}"
        return self.then(f"{text} : {self.type()} to {self.type(data.shape)}", data)

    def fresh(self, shape):
        return self.add(f"tensor.empty() : {self.type(shape)}")

    def pack(self, dims, tiles):
        """Of the last two dimensions."""
        tile_of = dict(zip(dims, tiles, strict=True))
        *lead, m, n = self.data.shape
        a, b, r = tile_of[len(lead)], tile_of[len(lead) + 1], len(lead)
        data = np.pad(self.data, [(0, 0)] * r + [(0, -m % a), (0, -n % b)], constant_values=1)
        data = data.reshape(*lead, -(-m // a), a, -(-n // b), b)
        data = data.transpose(*range(r), r, r + 2, *(2 * d - r + 1 for d in dims))
        text = f"linalg.pack {self.name} padding_value({self.constant(1)} : {self.element})"
        text += f" inner_dims_pos = {dims} inner_tiles = {tiles} into {self.fresh(data.shape)}"
        return self.then(f"{text} : {self.type()} -> {self.type(data.shape)}", data)

    def unpack(self, dims, shape):
        """To two dimensions."""
        p, q, *tiles = self.data.shape
        data = self.data.transpose(0, 2 + dims.index(0), 1, 2 + dims.index(1))
        data = data.reshape(p * data.shape[1], q * data.shape[3])[: shape[0], : shape[1]]
        text = f"linalg.unpack {self.name} inner_dims_pos = {dims} inner_tiles = {tiles}"
        text += f" into {self.fresh(shape)} : {self.type()} -> {self.type(shape)}"
        return self.then(text, data)

    def split_last(self, size):
        *lead, n = self.data.shape
        shape = [*lead, n // size, size]
        groups = [[i] for i in range(len(lead))] + [[len(lead), len(lead) + 1]]
        text = f"tensor.expand_shape {self.name} {groups} output_shape {shape}"
        return self.then(
            f"{text} : {self.type()} into {self.type(shape)}", self.data.reshape(shape)
        )

    def join_last(self):
        data = self.data.reshape(*self.data.shape[:-2], -1)
        groups = [[i] for i in range(data.ndim - 1)] + [[data.ndim - 1, data.ndim]]
        text = f"tensor.collapse_shape {self.name} {groups}"
        return self.then(f"{text} : {self.type()} into {self.type(data.shape)}", data)

    def every_other(self):
        data = self.data[..., ::2]
        text = f"tensor.extract_slice {self.name}{[0] * data.ndim} {list(data.shape)}"
        text += f" {[1] * (data.ndim - 1) + [2]} : {self.type()} to {self.type(data.shape)}"
        return self.then(text, data)

    def reduce(self, dims, op="add"):
        kept = [d for d in range(self.data.ndim) if d not in dims]
        name, init = self.argument([self.data.shape[d] for d in kept], self.data.dtype)
        total = self.data.sum(tuple(dims), self.data.dtype)
        data = {"add": init + total, "sub": init - total}.get(op)
        if op == "max":
            data = np.maximum(init, self.data.max(tuple(dims)))
        op = {"maxf": "maximumf", "maxi": "maxsi"}.get(op + self.suffix, op + self.suffix)
        text = f"linalg.reduce ins({self.operand()}) outs({name} : {self.type(init.shape)})"
        text += f""" dimensions = {dims} (%x: {self.element}, %sum: {self.element}) {{
            %next = arith.{op} %sum, %x : {self.element}
            linalg.yield %next : {self.element}
          }}"""
        return self.then(text, data)

    def generic(self, spec, sizes, data):
        """Sums the value, or its product with an argument, into a new argument. `spec` has the
        maps' results, and `data` makes the sum from the inputs."""
        *reads, written = maps = spec.split(";")
        shapes = [[sizes[i] for i in m.split(",")] for m in maps[1:]]
        operands = [(self.name, self.data), *(self.argument(s, self.data.dtype) for s in shapes)]
        names, arrays = zip(*operands, strict=True)
        types, e = [self.type(a.shape) for a in arrays], self.element
        maps = ", ".join(f"affine_map<({', '.join(sizes)}) -> ({m})>" for m in maps)
        kinds = ", ".join('"parallel"' if i in written else '"reduction"' for i in sizes)
        text = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins({", ".join(names[:-1])} : {", ".join(types[:-1])})
            outs({names[-1]} : {types[-1]}) {{
          ^bb0({"".join(f"%x{i}: {e}, " for i in range(len(reads)))}%sum: {e}):
            {f"%x2 = arith.mul{self.suffix} %x0, %x1 : {e}" * (len(reads) - 1)}
            %next = arith.add{self.suffix} %sum, %x{2 * (len(reads) - 1)} : {e}
            linalg.yield %next : {e}
          }} -> {types[-1]}"""
        return self.then(text, arrays[-1] + data(*arrays[:-1]))

    def sum_into(self, kept):
        """Keeps these of the dimensions `ijkl`, in that order."""
        loops = "ijkl"[: self.data.ndim]
        sizes = dict(zip(loops, self.data.shape, strict=True))
        spec = f"{','.join(loops)};{','.join(kept)}"
        return self.generic(spec, sizes, lambda x: np.einsum(f"{loops}->{kept}", x))

    def convolve(self, taps):
        sizes = {"i": len(self.data) - taps + 1, "k": taps}
        return self.generic("i + k;k;i", sizes, np.correlate)

    def broadcast(self, size):
        """Along a new last dimension."""
        data = np.repeat(self.data[..., None], size, -1)
        kind = self.type(data.shape)
        text = f"linalg.broadcast ins({self.operand()}) outs({self.fresh(data.shape)} : {kind})"
        return self.then(f"{text} dimensions = [{self.data.ndim}]", data)

    def text(self):
        arguments = ", ".join(f"%a{i}: {self.type(a.shape)}" for i, a in enumerate(self.inputs))
        body = "\n".join([*self.lines, f"return {self.operand()}"])
        return f"func.func @main({arguments}) -> {self.type()} {{\n{body}\n}}\n"


def random_chain(seed):
    rng = random.Random(seed)
    dtype = [np.float32, np.int8, np.float64, np.int16][seed % 4]
    rank = rng.randint(1, 4)
    sizes = [[1, 40, 333, 1024], [1, 3, 32, 70], [1, 2, 5, 16, 36], [1, 2, 7, 8]][rank - 1]
    chain = Chain([rng.choice(sizes) for _ in range(rank)], dtype, dynamic=seed % 3 == 2)
    for _ in range(rng.randint(2, 5)):
        rank, last = chain.data.ndim, chain.data.shape[-1]
        some = sorted(rng.sample(range(rank), rng.randint(1, rank)))
        amounts = [[rng.choice([0, 0, 1, 4]) for _ in range(rank)] for _ in range(2)]
        steps = [("transpose", *rng.sample(range(rank), rank)), ("plus", *some), ("update",)]
        steps += [("pad", *amounts)] + [("join_last",)] * (rank > 1)
        if not chain.dynamic:
            steps += [("every_other",), ("split_last", math.gcd(last, 12))]
            tiles = rng.choices([2, 3, 8], k=2)
            steps += [("pack", rng.sample([rank - 2, rank - 1], 2), tiles)] * (1 < rank < 5)
        name, *arguments = rng.choice(steps)
        getattr(chain, name)(*arguments)
    if seed % 5 < 2:
        dims = sorted(rng.sample(range(chain.data.ndim), rng.randint(1, chain.data.ndim)))
        chain.reduce(dims, rng.choice(["add", "sub", "max"]))
    return chain


class FusionTest(unittest.TestCase):
    def run_chain(self, chain):
        outputs, report = emulate(chain.text(), chain.inputs)
        np.testing.assert_array_equal(outputs["result0"], chain.data, chain.text())
        return report

    def check_costs(self, chain, launches, efficiency):
        with self.subTest(chain.text()):
            report = self.run_chain(chain)
            self.assertEqual(report["kernel_launches"], launches)
            self.assertEqual(report["shared_bank_conflicts"], 0)
            self.assertGreaterEqual(report["global_sector_efficiency"], efficiency)

    def test_a_chain_is_one_coalesced_kernel(self):
        f32, f16 = np.float32, np.float16
        for chain, efficiency in [
            (Chain([96, 256], f32).plus(1).transpose(1, 0).plus(0, 1).update(), 0.95),
            (Chain([96, 256], f16, dynamic=True).update().transpose(1, 0).plus(1), 0.95),
            (Chain([125, 120], f32).pad([0, 8], [3, 0]).transpose(1, 0), 0.95),
            (Chain([125, 131], f32).transpose(1, 0).pad([1, 1], [2, 2]).plus(0), 0.7),
            (Chain([250, 128], f16).pack([1, 0], [32, 16]), 0.95),
            (Chain([8, 4, 32, 16], f32).unpack([1, 0], [128, 120]).plus(1), 0.95),
            (Chain([8, 64, 8, 2], f16).unpack([0, 1], [64, 128]).update(), 0.95),
            (Chain([64, 250], f32).pad([0, 0], [0, 6]).split_last(32).transpose(1, 2, 0), 0.7),
        ]:
            self.check_costs(chain, 1, efficiency)
            self.assertNotIn("Workspace", compile_cuda(chain.text()).split("HELPERS")[-1])

    def test_reductions_are_coalesced(self):
        # One launch copies the init.
        self.check_costs(Chain([128, 256], np.float32).update().reduce([1]), 2, 0.95)
        self.check_costs(Chain([100, 320], np.float16).reduce([0], "max"), 2, 0.95)
        self.check_costs(Chain([5000, 5], np.int32).reduce([1], "sub"), 2, 0.7)
        self.check_costs(Chain([1 << 17], np.float64, dynamic=True).reduce([0]), 3, 0.9)
        self.check_costs(Chain([8192, 1, 16], np.int32).reduce([0]), 3, 0.95)

    def test_a_broadcast_reads_once_for_a_row(self):
        self.check_costs(Chain([130], np.float32).broadcast(168), 1, 0.97)
        self.check_costs(Chain([3, 5], np.float64).broadcast(4100), 1, 0.97)
        self.check_costs(Chain([300], np.int8).broadcast(256), 1, 0.95)

    def test_a_pad_before_a_transpose_splits_no_sector(self):
        self.check_costs(Chain([126, 160], np.float32).pad([1, 1], [1, 1]).transpose(1, 0), 1, 1)
        chain = Chain([190, 320], np.float16, dynamic=True)
        self.check_costs(chain.pad([1, 19], [1, 45]).transpose(1, 0), 1, 1)

    def test_reductions_into_a_transposed_init(self):
        self.check_costs(Chain([40, 24, 32], np.float32).sum_into("ki"), 2, 1)
        self.check_costs(Chain([64, 40, 16], np.int16).sum_into("ji"), 2, 1)
        self.check_costs(Chain([2, 32, 9, 160], np.int8).sum_into("ilj"), 2, 1)
        self.check_costs(Chain([37, 9, 51], np.float32).sum_into("ki"), 2, 0.7)
        for seed in range(150 if FULL else 3):
            rng = random.Random(seed)
            shape = rng.choices([1, 3, 8, 12, 33, 40], k=rng.choice([3, 4]))
            kept = "".join(rng.sample("ijkl"[: len(shape)], len(shape) - 1))
            dtype = [np.float32, np.int8, np.float64, np.int16][seed % 4]
            self.run_chain(Chain(shape, dtype, dynamic=seed % 5 == 2).sum_into(kept))

    def test_a_convolution_stages_its_window(self):
        self.check_costs(Chain([16386], np.float32).convolve(3), 2, 0.99)
        self.check_costs(Chain([33000], np.int16).convolve(41), 2, 0.95)

    def test_empty_tensors(self):
        self.run_chain(Chain([3, 0], np.int32, dynamic=True).update().join_last().pad([1], [2]))
        self.run_chain(Chain([3, 0], np.int32, dynamic=True).reduce([1]))

    def test_the_launcher_checks_fused_operands(self):
        chain = Chain([4, 8], np.float32, dynamic=True).transpose(1, 0).plus(0, 1)
        self.assertIn("if (!(arg1Size0 == arg0Size1))", compile_cuda(chain.text()))

    def test_random_chains(self):
        for seed in range(300 if FULL else 6):
            with self.subTest(seed):
                self.run_chain(random_chain(seed))
